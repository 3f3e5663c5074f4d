//! The protocol has no word for a model call that failed and is tried again, so each CLI tells it in its own way.

use goalpost_support::now;
use jiff::Timestamp;

use super::{
    ledger::LONG_SLEEP_MS,
    messages::{Retry, RetryNotice},
};
use crate::protocol::{
    failure::{Failure, RETRIES_ALLOWED},
    outbox::Outbox,
    reset::Reset,
    setup::Setup,
    signal::LogQuery,
    warning::AgentWarning,
    wording::Source,
};

const KIMI_MARK: &str = "llm request failed";

#[derive(Default)]
pub struct FailedCalls {
    pub in_a_row: u64,
}

impl FailedCalls {
    /// Ends the turn after a few. Left alone, these CLIs retry for over a minute.
    pub fn note(&mut self, failure: Failure, detail: &str, out: &mut Outbox) {
        self.in_a_row += 1;
        let has_had_enough = match failure {
            Failure::RateLimited { .. } | Failure::OutOfCredit(_) => {
                self.in_a_row >= RETRIES_ALLOWED
            }
            Failure::Unavailable(_) => self.in_a_row > RETRIES_ALLOWED,
            _ => false,
        };
        if has_had_enough {
            self.in_a_row = 0;
            out.fail(failure);
        } else {
            out.warn(AgentWarning::Retrying {
                detail: detail.to_owned(),
            });
        }
    }

    pub fn read_retry(&mut self, retry: &Retry, out: &mut Outbox) {
        let error = &retry.error;
        let detail = format!("{} {}", error.message, error.response.body);
        let failure = Failure::of_retried_call(error.status, detail.trim());
        match retry.next_retry_at.parse().map(Timestamp::as_millisecond) {
            Ok(next) if next.saturating_sub(now()) >= LONG_SLEEP_MS => {
                out.fail(failure.with_reset(Some(Reset::At(next))));
            }
            _ => self.note(failure, &error.message, out),
        }
    }

    pub fn read_notice(&mut self, notice: &RetryNotice, out: &mut Outbox) {
        let detail = format!("{} ({})", notice.detail, notice.category);
        self.note(Failure::of_retried_call(None, &detail), &detail, out);
    }
}

/// The error in a line of the CLI's log, if the line tells of a failed call to the main model.
pub fn logged_error<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    let (_, fields) = line.split_once(mark)?;
    // The small model only makes up titles.
    if line.contains("small=true") {
        return None;
    }
    match fields.split_once("error") {
        Some((_, error)) => Some(error.trim_start_matches(['=', '.'])),
        None => Some(fields),
    }
}

pub fn kimi_log(setup: &Setup) -> Option<LogQuery> {
    Some(LogQuery {
        folder: setup.state_folders.first()?.join("sessions"),
        file_name: format!("{}/logs/kimi-code.log", setup.conversation.as_ref()?.0),
        mark: KIMI_MARK,
    })
}

/// `since` is in milliseconds since 1970.
pub fn last_in_kimi_log(lines: &[String], since: i64) -> Option<Failure> {
    let line = lines.last()?;
    let time: Timestamp = line.split(' ').next()?.parse().ok()?;
    let (_, error) = line.split_once("errorMessage=")?;
    (time.as_millisecond() >= since).then(|| Failure::of_error(None, error, Source::Provider))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_of_this_turn_counts() {
        let line = r#"1970-01-01T00:00:02Z WARN  llm request failed  errorMessage="429 no" statusCode=429"#;
        let lines = [line.to_owned()];
        assert!(matches!(
            last_in_kimi_log(&lines, 1000),
            Some(Failure::RateLimited { .. })
        ));
        assert_eq!(last_in_kimi_log(&lines, 3000), None);
    }
}
