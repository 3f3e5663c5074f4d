//! What the words of an error say about its cause.
//!
//! A run waits for a rate limit without end, so only the forms that providers and CLIs really use
//! count. Words are matched whole: a path, an id or a position in a file is one word.

pub const UNAUTHORIZED: i64 = 401;
pub const PAYMENT_REQUIRED: i64 = 402;
pub const NOT_FOUND: i64 = 404;
pub const TOO_MANY_REQUESTS: i64 = 429;
pub const SERVICE_UNAVAILABLE: i64 = 503;
/// Those that pass by themselves: a timeout, and the faults of a server or of the proxy before it.
pub const OUTAGES: [i64; 12] = [408, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529, 530];

/// Faults of the machine, or of something other than the model's provider.
const OTHER_CAUSES: &[&str] = &[
    "disk quota",
    "disc quota",
    "storage quota",
    "filesystem quota",
    "inode quota",
    "no space left",
    "os error",
    "errno",
    "edquot",
    "enospc",
    "enoent",
    "eacces",
    "erofs",
    "econnrefused",
    "enotfound",
    "fetch failed",
    "mcp server",
    "proxy authentication",
    "password authentication",
    "fatal authentication failed",
];

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "billing_error",
    "billing_not_active",
    "billing_hard_limit_reached",
    "account_on_hold",
    "payment required",
    "credit balance is too low",
    "insufficient balance",
    "insufficient credits",
    "insufficient funds",
    "out of credits",
    "spend cap",
    "to use codex with your chatgpt plan",
];
/// `OpenAI` says this of an empty account. Google says it of any rate limit, and adds one of `OF_GOOGLE`.
const CHECK_BILLING: &str = "check your plan and billing details";
const OF_GOOGLE: &[&str] = &["resource_exhausted", "ai.google.dev", "metric", "retry in"];

const UNREACHABLE: &[&str] = &[
    "econnrefused",
    "econnreset",
    "enotfound",
    "etimedout",
    "eai_again",
    "enetunreach",
    "fetch failed",
    "socket hang up",
    "connection error",
    "connection closed",
    "network error",
    "error sending request",
    "stream disconnected",
    "request timed out",
    "cannot connect to api",
    "unable to connect to api",
    "overloaded",
    "overloaded_error",
    "server_error",
    "service unavailable",
    "bad gateway",
    "gateway timeout",
    "internal server error",
];
const NO_MODEL: &[&str] = &[
    "model_not_found",
    "model not found",
    "unknown model",
    "invalid model",
    "providermodelnotfounderror",
];

const RATE_LIMITED: &[&str] = &[
    "too many requests",
    "rate limited",
    "rate-limited",
    "rate limit error",
    "rate_limit",
    "rate_limited",
    "rate_limit_error",
    "rate_limit_exceeded",
    "ratelimiterror",
    "usage_limit_reached",
    "quota_exceeded",
    "resource_exhausted",
    "resource exhausted",
    "resource has been exhausted",
    "exhausted your capacity",
    "hit your limit",
    "throttlingexception",
];
const LIMITS: &[&str] = &[
    "rate limit",
    "rate limits",
    "rate-limit",
    "usage limit",
    "usage limits",
    "session limit",
    "5-hour limit",
    "daily limit",
    "weekly limit",
    "monthly limit",
];
const USED_UP: &[&str] = &[
    "exceed",
    "exceeds",
    "exceeded",
    "reached",
    "hit",
    "exhausted",
    "reset",
    "resets",
    "insufficient",
    "out of",
    "no quota",
    "try again",
];
/// What tells a provider's quota from a disk's.
const QUOTA_CONTEXT: &[&str] = &[
    "you", "your", "plan", "billing", "api", "metric", "model", "requests", "tokens", "daily",
    "monthly",
];

const SIGNED_OUT: &[&str] = &[
    "401 unauthorized",
    "unauthenticated",
    "not authenticated",
    "authentication_error",
    "authentication_failed",
    "authenticationerror",
    "authentication error",
    "authentication failed",
    "authentication fails",
    "authentication required",
    "invalid authentication",
    "missing authentication",
    "no authentication information",
    "no auth credentials",
    "missing bearer",
    "invalid bearer token",
    "invalid_api_key",
    "token expired",
    "token has expired",
    "token is expired",
    "not logged in",
    "not signed in",
    "login required",
    "run /login",
    "use /login",
    "please log in",
    "please login",
    "please sign in",
    "log in again",
    "sign in again",
];
const KEYS: &[&str] = &["api key", "api-key", "x-api-key", "apikey", "api_key"];
const KEY_FAULTS: &[&str] = &[
    "invalid",
    "incorrect",
    "missing",
    "expired",
    "revoked",
    "rejected",
    "required",
    "must",
    "no api",
    "not valid",
    "not set",
    "not found",
];

/// What stands before an HTTP status.
const STATUS_LABELS: &[&str] = &[
    "status",
    "statuscode",
    "status_code",
    "httpstatuscode",
    "code",
    "http",
    "http/1.1",
    "http/2",
    "http error",
    "api error",
    "last error",
    "internal error",
];
const EXIT_LABELS: &[&str] = &[
    "exit code",
    "exit status",
    "exited with code",
    "exited with status",
];
/// What opens the body that follows a status without a label.
const BODY_OPENINGS: &[&str] = &["type", "error", "message", "detail", "status"];
/// What stands before a number that is a position or an amount.
const NUMBER_LABELS: &[&str] = &[
    "line", "column", "row", "position", "offset", "index", "char", "port", "id", "pid", "length",
    "size", "at", "of", "is", "got", "than",
];

/// Whose words an error holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Anything that can go wrong in a CLI.
    Cli,
    /// The provider's answer to a model call, passed on without its status.
    Provider,
}

pub struct Wording {
    /// In lower case, with one space before and after each word.
    words: String,
    source: Source,
}

impl Wording {
    pub fn new(error: &str, source: Source) -> Self {
        let error = error.to_lowercase().replace("\\n", " ");
        let mut words = " ".to_owned();
        for piece in error.split(|c: char| c.is_whitespace() || "\"'`()[]{},;=\\".contains(c)) {
            let word = piece.trim_matches(['.', ':', '!', '?']);
            if word.is_empty() {
                continue;
            }
            // One colon follows a label, as in `code:429`. Two give a position, as in `http:429:17`.
            if word.matches(':').count() == 1 && !word.contains(['.', '/']) {
                words.push_str(&word.replace(':', " "));
            } else {
                words.push_str(word);
            }
            words.push(' ');
        }
        Self { words, source }
    }

    /// The HTTP status that the words amount to, if they tell of one that Goalpost acts on.
    pub fn status(&self) -> Option<i64> {
        let is_unreachable = self.tells_of_outage().then_some(SERVICE_UNAVAILABLE);
        if self.names_other_cause() {
            return is_unreachable;
        }
        for status in [TOO_MANY_REQUESTS, UNAUTHORIZED, PAYMENT_REQUIRED]
            .into_iter()
            .chain(OUTAGES)
        {
            if self.states(status) {
                return Some(status);
            }
        }
        if self.tells_of_rate_limit() {
            return Some(TOO_MANY_REQUESTS);
        }
        self.tells_of_sign_out()
            .then_some(UNAUTHORIZED)
            .or(is_unreachable)
    }

    pub fn tells_of_outage(&self) -> bool {
        // It is all that Node says of an answer that breaks off.
        let broke_off = self.words == " terminated ";
        (broke_off || self.has_any(UNREACHABLE)) && !self.has_any(&["mcp server", "mcp error"])
    }

    /// These come with any status, 429 too.
    pub fn tells_of_no_credit(&self) -> bool {
        let is_of_google = OF_GOOGLE.iter().any(|mark| self.words.contains(mark));
        // With a time to try again, it is a free plan's limit.
        let needs_plan = self.has_any(&["upgrade to plus"]) && !self.has_any(&["try again"]);
        self.has_any(NO_CREDIT) || needs_plan || (self.has_any(&[CHECK_BILLING]) && !is_of_google)
    }

    pub fn tells_of_unknown_model(&self, status: Option<i64>) -> bool {
        let is_missing =
            status == Some(NOT_FOUND) || self.has_any(&["does not exist", "not found"]);
        self.has_any(NO_MODEL) || (is_missing && self.has_any(&["model"]))
    }

    pub fn names_other_cause(&self) -> bool {
        self.has_any(OTHER_CAUSES)
    }

    /// Google rejects a key with the status 400.
    pub fn rejects_google_key(&self) -> bool {
        self.has_any(&["api key not valid", "api key expired"])
    }

    fn tells_of_rate_limit(&self) -> bool {
        let is_providers = self.source == Source::Provider || self.has_any(QUOTA_CONTEXT);
        let names_limit = self.has_any(LIMITS) || (is_providers && self.has_any(&["quota"]));
        self.has_any(RATE_LIMITED) || (names_limit && self.has_any(USED_UP))
    }

    fn tells_of_sign_out(&self) -> bool {
        let is_unauthorized = match self.source {
            Source::Cli => ends_with_any(self.words.trim_end(), &["unauthorized"]),
            Source::Provider => self.has_any(&["unauthorized"]),
        };
        let names_key = self.has_any(KEYS) || self.words.contains("_api_key ");
        is_unauthorized || self.has_any(SIGNED_OUT) || (names_key && self.has_any(KEY_FAULTS))
    }

    /// Whether the number stands somewhere as an HTTP status.
    fn states(&self, status: i64) -> bool {
        let number = format!(" {status} ");
        self.words.match_indices(&number).any(|(start, _)| {
            let before = &self.words[..start];
            let after = &self.words[start + number.len()..];
            self.is_place_of_status(before, after.split_whitespace().next())
        })
    }

    fn is_place_of_status(&self, before: &str, next_word: Option<&str>) -> bool {
        if ends_with_any(before, STATUS_LABELS) {
            return !ends_with_any(before, EXIT_LABELS);
        }
        let opens_error = before.is_empty() || ends_with_any(before, &["error", "ai_apicallerror"]);
        match (self.source, next_word) {
            (Source::Cli, None) | (Source::Provider, Some(_)) => opens_error,
            (Source::Cli, Some(word)) => opens_error && BODY_OPENINGS.contains(&word),
            (Source::Provider, None) => !ends_with_any(before, NUMBER_LABELS),
        }
    }

    fn has_any(&self, phrases: &[&str]) -> bool {
        phrases
            .iter()
            .any(|phrase| self.words.contains(&format!(" {phrase} ")))
    }
}

fn ends_with_any(words: &str, phrases: &[&str]) -> bool {
    phrases
        .iter()
        .any(|phrase| words.ends_with(&format!(" {phrase}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE_LIMITS: &[&str] = &[
        "429",
        "HTTP 429",
        "Rate limit exceeded",
        "Request failed with status code 429",
        "429 status code (no body)",
        "API Error: 429 slow down",
        "exceeded retry limit, last status: 429 Too Many Requests",
        "Error: Failed to get response from the AI model; retried 5 times. Last error: 429 no",
        r#"[Retry 1/10] {"error":{"code":429,"message":"no"}}. Retrying in 6s..."#,
        r#"{"message":"{\n \"code\": 429,\n \"message\": \"no\"}"}"#,
        r#"{"type":"rate_limit_error"}"#,
        "Rate limit reached for gpt-5 in organization org-1 on tokens per min",
        "This request would exceed your account's rate limit. Please try again later.",
        "You exceeded your current quota, please check your plan and billing details.",
        "Quota exceeded for quota metric 'Requests' of service 'generativelanguage'",
        "Quota exceeded. Check your plan and billing details.",
        "You have exhausted your capacity on this model. Your quota will reset after 1h2m3s.",
        "Resource has been exhausted (e.g. check quota).",
        "Claude AI usage limit reached",
        "You've hit your limit · resets 3pm",
        "You have hit your ChatGPT usage limit (plus plan). Try again in ~12 min.",
        "Sorry, you have been rate-limited.",
    ];

    const SIGN_OUTS: &[&str] = &[
        "Unauthorized",
        "Authentication required",
        "unexpected status 401 Unauthorized: no, url: http://127.0.0.1/v1/responses",
        "Error: Authentication failed with provider at http://127.0.0.1/v1 (HTTP 401).",
        r#"401: {"type":"authentication_error","message":"no"}"#,
        "Not logged in · Please run /login",
        "Invalid API key · Fix external API key",
        "invalid x-api-key",
        "Incorrect API key provided: sk-1",
        "No API key found for anthropic.",
        "Gemini API key is missing or not configured.",
        "Missing environment variable: `OPENAI_API_KEY`.",
        "OAuth token has expired.",
        "Authentication failed for \"anthropic\". Run '/login anthropic' to re-authenticate.",
        "Your access token could not be refreshed. Please log out and sign in again.",
    ];

    const OTHER_ERRORS: &[&str] = &[
        "",
        "Disk quota exceeded",
        "Disc quota exceeded",
        "EDQUOT: disk quota exceeded, write '/home/your/api'",
        "failed to save your session: Quota exceeded (os error 122)",
        "QuotaExceededError: the storage is full",
        "the quota service is down",
        "TypeError: x is not a function\n    at run (file:///opt/cli.js:429:17)",
        "at emit (node:http:429:17)",
        "at main.rs:401",
        "Unexpected token at line 401",
        "SyntaxError on line 429, column 401",
        "cannot open /tmp/429/a.txt",
        "cannot open report-429.txt",
        "no conversation 7c6be46b-429-a36a, request req_401",
        "14010 tokens are too many",
        "the prompt has 429,000 tokens",
        "the helper ended with exit code 429",
        "cannot read src/rate_limit.rs",
        "cannot load src/authentication/api_key.ts",
        "rateLimit is not defined",
        "the route /login has no handler",
        "fatal: Authentication failed for 'https://example.com/shop.git'",
        "MCP server docs: HTTP 401",
    ];

    fn assert_status(errors: &[&str], expected: Option<i64>) {
        for error in errors {
            for source in [Source::Cli, Source::Provider] {
                assert_eq!(Wording::new(error, source).status(), expected, "{error}");
            }
        }
    }

    #[test]
    fn real_forms_are_recognised() {
        assert_status(RATE_LIMITS, Some(TOO_MANY_REQUESTS));
        assert_status(SIGN_OUTS, Some(UNAUTHORIZED));
    }

    #[test]
    fn what_only_looks_like_them_is_not() {
        assert_status(OTHER_ERRORS, None);
    }

    #[test]
    fn some_words_count_only_from_a_provider() {
        for (error, status) in [
            ("Quota exceeded", TOO_MANY_REQUESTS),
            ("429 slow down", TOO_MANY_REQUESTS),
            ("refused with 401", UNAUTHORIZED),
            ("Unauthorized access to this workspace", UNAUTHORIZED),
        ] {
            assert_eq!(
                Wording::new(error, Source::Provider).status(),
                Some(status),
                "{error}"
            );
            assert_eq!(Wording::new(error, Source::Cli).status(), None, "{error}");
        }
    }
}
