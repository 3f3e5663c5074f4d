//! Why a turn failed, told from the CLI's own signals and never from what the model says.

use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    NotSignedIn(String),
    /// `resets_at` is in milliseconds since 1970.
    RateLimited {
        detail: String,
        resets_at: Option<i64>,
    },
    BudgetSpent,
    Refused,
    NoReply,
    /// The CLI no longer has the conversation that it was asked to resume.
    ConversationLost,
    Error(String),
}

/// How often a CLI may retry a refused call before Goalpost takes over. The first retry may refresh a login.
pub(super) const RETRIES_ALLOWED: u64 = 2;

impl Failure {
    /// Classifies a CLI's own error by its HTTP status, else by its wording.
    pub(super) fn of_error(status: Option<i64>, detail: &str) -> Self {
        let lower = detail.to_lowercase();
        let status = status.filter(|status| (400..600).contains(status));
        let says = |code: &str, phrases: &[&str]| {
            let has_code = lower
                .split(|c: char| !c.is_ascii_alphanumeric())
                .any(|word| word == code);
            status.is_none() && (has_code || phrases.iter().any(|phrase| lower.contains(phrase)))
        };
        let signed_out = [
            "unauthorized",
            "authentication",
            "api key",
            "api_key",
            "not logged in",
            "/login",
        ];
        if status == Some(429)
            || says(
                "429",
                &[
                    "rate limit",
                    "rate_limit",
                    "quota",
                    "usage limit",
                    "too many requests",
                ],
            )
        {
            Self::RateLimited {
                detail: detail.to_owned(),
                resets_at: stated_delay(&lower).map(after_seconds),
            }
        } else if status == Some(401)
            || says("401", &signed_out)
            || lower.contains("api key not valid")
        {
            Self::NotSignedIn(detail.to_owned())
        } else {
            Self::Error(detail.to_owned())
        }
    }

    /// Fills in when a rate limit ends, where the error itself did not say.
    pub(super) fn resetting_at(self, time: Option<i64>) -> Self {
        match self {
            Self::RateLimited { detail, resets_at } => Self::RateLimited {
                detail,
                resets_at: time.or(resets_at),
            },
            other => other,
        }
    }

    /// Whether retrying soon is of no use.
    pub(super) fn is_lasting(&self) -> bool {
        matches!(self, Self::NotSignedIn(_) | Self::RateLimited { .. })
    }
}

pub(super) fn after_seconds(seconds: u64) -> i64 {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    i64::try_from(
        now.saturating_add(seconds)
            .saturating_add(1)
            .saturating_mul(1000),
    )
    .unwrap_or(i64::MAX)
}

/// The seconds in "retry after 30s" or "reset after 1h2m3s".
fn stated_delay(error: &str) -> Option<u64> {
    let leads = ["retry after ", "retry in ", "reset after ", "try again in "];
    let mut rest = leads.iter().find_map(|lead| error.split_once(lead))?.1;
    let mut seconds = None;
    loop {
        let (number, after) = rest.split_at(
            rest.find(|c: char| !c.is_ascii_digit() && c != '.')
                .unwrap_or(rest.len()),
        );
        let Some(whole) = number
            .split('.')
            .next()
            .and_then(|whole| whole.parse::<u64>().ok())
        else {
            return seconds;
        };
        let after = after.trim_start();
        let (unit, after) = after.split_at(
            after
                .find(|c: char| !c.is_ascii_alphabetic())
                .unwrap_or(after.len()),
        );
        let factor = match unit {
            "s" | "second" | "seconds" => 1,
            "m" | "min" | "minute" | "minutes" => 60,
            "h" | "hour" | "hours" => 3600,
            "d" | "day" | "days" => 86_400,
            _ => return seconds,
        };
        seconds = Some(
            whole
                .saturating_mul(factor)
                .saturating_add(seconds.unwrap_or(0)),
        );
        rest = after.trim_start();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_delay_is_read_in_any_unit() {
        assert_eq!(stated_delay("please retry in 34.07s."), Some(34));
        assert_eq!(
            stated_delay("your quota will reset after 1h2m3s"),
            Some(3723)
        );
        assert_eq!(stated_delay("try again in 2 minutes 5 seconds"), Some(125));
        assert_eq!(stated_delay("retry after lunch"), None);
    }

    #[test]
    fn a_status_counts_for_more_than_words() {
        assert!(matches!(
            Failure::of_error(Some(500), "quota service is down"),
            Failure::Error(_)
        ));
        assert!(matches!(
            Failure::of_error(None, "401 no"),
            Failure::NotSignedIn(_)
        ));
        assert!(matches!(
            Failure::of_error(None, "14010 tokens are too many"),
            Failure::Error(_)
        ));
    }
}
