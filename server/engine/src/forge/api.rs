//! Calls a forge's API through its client, which has the user's sign-in.

use std::{error::Error, fmt, io::ErrorKind, path::Path, time::Duration};

use goalpost_model::{Problem, ProblemKind, phrase};
use goalpost_sandbox::{Exit, Output, Program};
use goalpost_support::{Result, text::printable};
use serde_json::{Value, json};

use super::web_address::WebAddress;
use crate::clock;

pub const TIME_LIMIT: Duration = Duration::from_mins(2);
const MOST_REPLY_BYTES: usize = 32 * 1024 * 1024;
const LOG_BYTES: usize = 512 * 1024;
pub const PAGE_SIZE: usize = 100;
pub const MOST_PAGES: usize = 30;
/// GitHub asks for at least this, where it names no time.
const USUAL_PAUSE_MS: i64 = 60_000;
const GH_SIGNED_OUT: Exit = Exit::Code(4);
const QUIET: [(&str, &str); 5] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GLAB_NO_PROMPT", "1"),
    ("GLAB_CHECK_UPDATE", "false"),
    ("NO_COLOR", "1"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Client {
    GitHub,
    GitLab,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Api {
    pub client: Client,
    pub host: String,
}

struct Reply {
    status: u16,
    /// The names are in lower case.
    headers: Vec<(String, String)>,
    body: Value,
}

/// The cause of a `forge-rate-limit`.
#[derive(Debug)]
struct RateLimit {
    until: i64,
}

impl Client {
    pub const ALL: [Self; 2] = [Self::GitHub, Self::GitLab];

    fn forge(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "gh",
            Self::GitLab => "glab",
        }
    }

    pub fn program(self) -> Program {
        Program::new([self.name()])
            .envs(QUIET)
            .without(&["GH_FORCE_TTY", "CLICOLOR_FORCE"])
    }

    /// A company's own forge can have any name, but the user has signed in to it.
    pub fn serves(self, address: &WebAddress) -> bool {
        if address.is_on("github") || address.is_on("gitlab") {
            return address.is_on(self.forge());
        }
        let host = format!("--hostname={}", address.host);
        let question = self.program().args(["auth", "status", &host]);
        question.probe().is_ok_and(|answer| answer.success)
    }
}

impl Api {
    pub fn get(&self, path: &str) -> Result<Value> {
        self.call(&[path], &[])
    }

    /// All pages of a list.
    pub fn list(&self, path: &str) -> Result<Vec<Value>> {
        let joint = if path.contains('?') { '&' } else { '?' };
        let mut all = Vec::new();
        for page in 1..=MOST_PAGES {
            let reply = self.request(
                &[&format!("{path}{joint}per_page={PAGE_SIZE}&page={page}")],
                &[],
            )?;
            all.extend_from_slice(items(&reply.body));
            // A page that is not full may still have a next: GitLab filters after it has paged.
            let has_next = reply
                .header("link")
                .is_some_and(|links| links.contains(r#"rel="next""#))
                || reply
                    .header("x-next-page")
                    .is_some_and(|next| !next.is_empty());
            if !has_next {
                break;
            }
        }
        Ok(all)
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        let method = format!("--method={method}");
        let words = [
            path,
            &method,
            "--input=-",
            "--header=Content-Type:application/json",
        ];
        self.call(&words, body.to_string().as_bytes())
    }

    /// The data, in which what cannot be found is null.
    pub fn graphql(&self, query: &str, variables: &Value) -> Result<Value> {
        let mut reply = self.send(
            "POST",
            "graphql",
            &json!({ "query": query, "variables": variables }),
        )?;
        let mut errors = items(&reply["errors"]).iter();
        match errors.find(|error| !matches!(text(&error["type"]), "NOT_FOUND" | "FORBIDDEN")) {
            Some(error) => Err(self.failed(text(&error["message"]))),
            None => Ok(reply["data"].take()),
        }
    }

    /// The end of a job's log. None if it has expired, or cannot be had.
    pub fn log(&self, path: &str) -> Option<String> {
        let fetch = |words: &[&str]| {
            self.program(words)
                .keeping_end()
                .output(&[], TIME_LIMIT, LOG_BYTES)
                .ok()
        };
        let mut output = fetch(&[path])?;
        // Older versions of `gh` print colours unasked, and refuse the flag.
        if output.stderr.contains("--allow-escape-sequences") {
            output = fetch(&[path, "--allow-escape-sequences"])?;
        }
        output.success.then(|| printable(&output.text()))
    }

    fn call(&self, words: &[&str], input: &[u8]) -> Result<Value> {
        Ok(self.request(words, input)?.body)
    }

    fn request(&self, words: &[&str], input: &[u8]) -> Result<Reply> {
        let program = self.program(words).args(["--include"]);
        let output = match program.output(input, TIME_LIMIT, MOST_REPLY_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(self.missing()),
            started => started?,
        };
        let Some(reply) = Reply::read(&output.text()) else {
            return Err(self.unanswered(&output));
        };
        if let Some(until) = reply.end_of_rate_limit() {
            let message = phrase!(
                "The rate limit of %{host} is used up until %{time}.",
                host = self.host,
                time = clock::local_text(until)
            );
            let problem = Problem::conflict("forge-rate-limit", message);
            return Err(problem
                .hint(phrase!("Try again then."))
                .caused_by(RateLimit { until }));
        }
        match reply.status {
            200..300 if reply.body.is_null() => Err(self.failed("the reply is no JSON")),
            200..300 => Ok(reply),
            401 => Err(self.signed_out()),
            403 | 404 | 410 => Err(Problem::not_found(
                "forge-refused",
                self.failed(&output.stderr).message,
            )),
            _ => Err(self.failed(&output.stderr)),
        }
    }

    /// The flag for the host takes no port. Outside any repository, no remote can change the host.
    fn program(&self, words: &[&str]) -> Program {
        let host = [("GH_HOST", &self.host), ("GITLAB_HOST", &self.host)];
        self.client
            .program()
            .args(["api"])
            .args(words)
            .envs(host)
            .folder(Path::new("/"))
    }

    fn unanswered(&self, output: &Output) -> Problem {
        match output.exit {
            Some(GH_SIGNED_OUT) if self.client == Client::GitHub => self.signed_out(),
            None => self.failed("timeout"),
            Some(_) => self.failed(&output.stderr),
        }
    }

    fn missing(&self) -> Problem {
        let (program, host) = (self.client.name(), &self.host);
        let message = phrase!(
            "`%{program}` is not installed, and Goalpost needs it to talk to %{host}.",
            program,
            host
        );
        Problem::new(ProblemKind::RequirementUnmet, "client-missing", message).hint(phrase!(
            "Install it, and sign in with `%{command}`.",
            command = self.sign_in()
        ))
    }

    fn signed_out(&self) -> Problem {
        let (program, host) = (self.client.name(), &self.host);
        let message = phrase!("`%{program}` is not signed in to %{host}.", program, host);
        Problem::new(ProblemKind::RequirementUnmet, "client-signed-out", message).hint(phrase!(
            "Sign in with `%{command}`.",
            command = self.sign_in()
        ))
    }

    pub fn sign_in(&self) -> String {
        format!("{} auth login --hostname {}", self.client.name(), self.host)
    }

    fn failed(&self, error: &str) -> Problem {
        let error = printable(error.trim());
        let message = phrase!(
            "A request to %{host} failed: %{error}",
            host = self.host,
            error
        );
        Problem::new(ProblemKind::Unreachable, "forge-failed", message)
            .hint(phrase!("Try again in a moment."))
    }
}

impl Reply {
    /// From what `api --include` prints.
    fn read(output: &str) -> Option<Self> {
        let mut lines = output.lines();
        let status = lines.next()?.strip_prefix("HTTP/")?.split(' ').nth(1)?;
        let headers = lines.by_ref().map_while(|line| line.split_once(':'));
        let headers = headers
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            .collect();
        let body = lines.collect::<Vec<_>>().join("\n");
        Some(Self {
            status: status.parse().ok()?,
            headers,
            body: serde_json::from_str(&body).unwrap_or_default(),
        })
    }

    fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(own, _)| own == name)?;
        Some(value)
    }

    fn end_of_rate_limit(&self) -> Option<i64> {
        let milliseconds =
            |name| Some(self.header(name)?.parse::<i64>().ok()?.saturating_mul(1000));
        let is_used_up = self.header("x-ratelimit-remaining") == Some("0");
        let is_limited = match self.status {
            429 => true,
            403 => is_used_up || text(&self.body["message"]).contains("rate limit"),
            _ => items(&self.body["errors"])
                .iter()
                .any(|error| text(&error["type"]).starts_with("RATE_LIMIT")),
        };
        let named = milliseconds("retry-after").map(|wait| clock::now().saturating_add(wait));
        let named = named
            .or(milliseconds("x-ratelimit-reset").filter(|_| is_used_up))
            .or(milliseconds("ratelimit-reset"));
        is_limited.then(|| named.unwrap_or(clock::now() + USUAL_PAUSE_MS))
    }
}

pub fn end_of_rate_limit(problem: &Problem) -> Option<i64> {
    Some(problem.source()?.downcast_ref::<RateLimit>()?.until)
}

/// Empty for anything but text.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl fmt::Display for RateLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("rate limit")
    }
}

impl Error for RateLimit {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_is_told_from_a_refusal() {
        let end = |output: &str| Reply::read(output).unwrap().end_of_rate_limit();
        let used_up = "X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 1900000000\r\n\r\n";
        assert_eq!(
            end(&format!("HTTP/2.0 403 Forbidden\n{used_up}{{}}")),
            Some(1_900_000_000_000)
        );
        assert_eq!(end(&format!("HTTP/2.0 200 OK\n{used_up}{{}}")), None);
        let of_graphql = r#"{"errors":[{"type":"RATE_LIMITED"}]}"#;
        assert_eq!(
            end(&format!("HTTP/2.0 200 OK\n{used_up}{of_graphql}")),
            Some(1_900_000_000_000)
        );
        assert_eq!(
            end("HTTP/1.1 403 Forbidden\nX-Ratelimit-Remaining: 9\r\n\r\n{}"),
            None
        );
        assert!(
            end("HTTP/1.1 429 Too Many\nRetry-After: 600\r\n\r\n").unwrap()
                > clock::now() + 590_000
        );
    }
}
