//! Why a turn failed, told from the CLI's own signals and never from what the model says.

use goalpost_support::text::cut_middle;

use super::wording::{Source, TOO_MANY_REQUESTS, UNAUTHORIZED, Wording, stated_delay};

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
    BudgetSpent,
    Refused,
    NoReply,
    /// The CLI no longer has the conversation that it was asked to resume.
    ConversationLost,
    Error(String),
}

/// When a rate limit ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reset {
    /// In milliseconds since 1970.
    At(i64),
    AfterSeconds(u64),
}

impl Reset {
    pub(super) fn at_second(second: i64) -> Self {
        Self::At(second.saturating_mul(1000))
    }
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
        if status == Some(TOO_MANY_REQUESTS) {
            let reset = stated_delay(&detail).map(Reset::AfterSeconds);
            return Self::RateLimited { detail, reset };
        }
        if status == Some(UNAUTHORIZED) || wording.rejects_google_key() {
            return Self::NotSignedIn(detail);
        }
        Self::Error(detail)
    }

    /// A CLI could not sign in. That is a sign-out, unless a full disk or the like was in the way.
    pub(super) fn of_sign_in(detail: &str) -> Self {
        let detail = shortened(detail);
        if Wording::new(&detail, Source::Cli).names_other_cause() {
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

    /// Whether retrying soon is of no use.
    pub(super) fn is_lasting(&self) -> bool {
        matches!(self, Self::NotSignedIn(_) | Self::RateLimited { .. })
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

    #[test]
    fn a_status_counts_for_more_than_words() {
        let classify = |status, detail| Failure::of_error(Some(status), detail, Source::Cli);
        let limited = |detail: &str, reset| Failure::RateLimited {
            detail: detail.to_owned(),
            reset,
        };

        assert_eq!(
            classify(500, "rate limit hit"),
            Failure::Error("rate limit hit".into())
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
