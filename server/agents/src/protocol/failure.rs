//! Why a turn failed, told from the CLI's own signals and never from what the model says.

use goalpost_support::text::cut_middle;

use super::{
    reset::Reset,
    wording::{OUTAGES, PAYMENT_REQUIRED, Source, TOO_MANY_REQUESTS, UNAUTHORIZED, Wording},
};

/// How often a CLI may retry a refused call before Goalpost takes over. The first retry may
/// refresh a login.
pub const RETRIES_ALLOWED: u64 = 2;
const DETAIL_BYTES: usize = 16 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    NotSignedIn(String),
    RateLimited {
        detail: String,
        reset: Option<Reset>,
    },
    /// The provider is down, overloaded or out of reach.
    Unavailable(String),
    /// No wait cures it.
    OutOfCredit(String),
    ModelUnknown(String),
    BudgetSpent,
    Refused,
    NoReply,
    /// The CLI no longer has the conversation that it was asked to resume.
    ConversationLost,
    Error(String),
}

impl Failure {
    /// Classifies an error by its HTTP status, else by its wording.
    pub(super) fn of_error(status: Option<i64>, detail: &str, source: Source) -> Self {
        let detail = shortened(detail);
        let wording = Wording::new(&detail, source);
        let status = match status {
            Some(400..600) => status,
            _ => wording.status(),
        };
        if status.is_some_and(|status| OUTAGES.contains(&status)) {
            return Self::Unavailable(detail);
        }
        if status == Some(PAYMENT_REQUIRED) || wording.tells_of_no_credit() {
            return Self::OutOfCredit(detail);
        }
        if status == Some(TOO_MANY_REQUESTS) {
            let reset = Reset::stated_in(&detail);
            return Self::RateLimited { detail, reset };
        }
        if status == Some(UNAUTHORIZED) || wording.rejects_google_key() {
            return Self::NotSignedIn(detail);
        }
        if wording.tells_of_unknown_model(status) {
            return Self::ModelUnknown(detail);
        }
        Self::Error(detail)
    }

    /// For an error that the CLI itself thinks worth another try. If nothing names its cause, the
    /// provider or the way to it is at fault.
    pub(super) fn of_retried_call(status: Option<i64>, detail: &str) -> Self {
        match Self::of_error(status, detail, Source::Provider) {
            Self::Error(detail) if status.is_none() => Self::Unavailable(detail),
            failure => failure,
        }
    }

    /// A CLI could not sign in. That is a sign-out, unless a full disk or the like was in the way.
    pub(super) fn of_sign_in(detail: &str) -> Self {
        let detail = shortened(detail);
        let wording = Wording::new(&detail, Source::Cli);
        if wording.tells_of_outage() {
            return Self::Unavailable(detail);
        }
        if wording.names_other_cause() {
            return Self::Error(detail);
        }
        Self::NotSignedIn(detail)
    }

    /// A reset that the CLI reported as data counts for more than one in the error's words.
    pub(super) fn with_reset(mut self, reported: Option<Reset>) -> Self {
        if let Self::RateLimited { reset, .. } = &mut self {
            *reset = reported.or(*reset);
        }
        self
    }

    /// Whether Goalpost deals with it better than the CLI's own retries do.
    pub(super) fn is_lasting(&self) -> bool {
        matches!(
            self,
            Self::NotSignedIn(_)
                | Self::RateLimited { .. }
                | Self::Unavailable(_)
                | Self::OutOfCredit(_)
        )
    }
}

fn shortened(detail: &str) -> String {
    let mut detail = detail.to_owned();
    cut_middle(&mut detail, DETAIL_BYTES);
    detail
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(status: Option<i64>, detail: &str) -> &'static str {
        match Failure::of_error(status, detail, Source::Cli) {
            Failure::Unavailable(_) => "outage",
            Failure::OutOfCredit(_) => "credit",
            Failure::RateLimited { .. } => "limit",
            Failure::ModelUnknown(_) => "model",
            _ => "other",
        }
    }

    #[test]
    fn what_a_wait_cures_is_told_from_what_it_does_not() {
        let billing =
            "You exceeded your current quota, please check your plan and billing details.";
        let googles = format!(
            "{billing} For more, head to: https://ai.google.dev/gemini-api/docs/rate-limits."
        );
        let cases = [
            (Some(529), "no", "outage"),
            (
                None,
                "Connection error.: other side closed (UND_ERR_SOCKET)",
                "outage",
            ),
            (
                None,
                "API Error: Unable to connect to API (ConnectionRefused)",
                "outage",
            ),
            (None, "Last error: 503 no", "outage"),
            (
                None,
                "error sending request: Connection refused (os error 111)",
                "outage",
            ),
            (None, "terminated", "outage"),
            (Some(402), "no", "credit"),
            (Some(429), r#"{"code":"insufficient_quota"}"#, "credit"),
            (Some(429), billing, "credit"),
            (
                Some(429),
                "Quota exceeded. Check your plan and billing details.",
                "credit",
            ),
            (
                Some(429),
                "To use Codex with your ChatGPT plan, upgrade to Plus.",
                "credit",
            ),
            (
                Some(400),
                "Your credit balance is too low to access the API.",
                "credit",
            ),
            (Some(429), &googles, "limit"),
            (
                Some(429),
                "You've hit your usage limit. Upgrade to Plus, or try again at 9.",
                "limit",
            ),
            (Some(404), "Model 'x' not found on provider", "model"),
            (
                None,
                "The model `x` does not exist or you do not have access to it.",
                "model",
            ),
            (Some(404), "no such page", "other"),
            (Some(501), "no", "other"),
            (None, "Internal error", "other"),
            (None, "MCP server docs: fetch failed", "other"),
            (None, "Unexpected token at line 503", "other"),
            (None, "the process was terminated", "other"),
        ];
        for (status, detail, expected) in cases {
            assert_eq!(kind(status, detail), expected, "{detail}");
        }
    }

    #[test]
    fn a_status_counts_for_more_than_words() {
        let classify = |status, detail| Failure::of_error(Some(status), detail, Source::Cli);
        let limited = |detail: &str, reset| Failure::RateLimited {
            detail: detail.to_owned(),
            reset,
        };

        assert_eq!(
            classify(500, "rate limit hit"),
            Failure::Unavailable("rate limit hit".into())
        );
        assert_eq!(
            classify(-32603, "rate limit hit"),
            limited("rate limit hit", None)
        );
        assert_eq!(
            classify(429, "Retry in 3s"),
            limited("Retry in 3s", Some(Reset::AfterSeconds(3)))
        );
        assert_eq!(
            classify(400, "API key not valid."),
            Failure::NotSignedIn("API key not valid.".into())
        );
    }
}
