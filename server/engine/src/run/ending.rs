//! How a run stops working: for good, or in a wait.

use goalpost_model::Problem;
use goalpost_support::text;
use serde::{Deserialize, Serialize};

use super::reason::Reason;

const DETAIL_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub reason: Box<Reason>,
    /// The end of the output that shows the reason.
    pub detail: Option<String>,
    /// When a wait ends, in milliseconds since 1970.
    pub resumes_at: Option<i64>,
}

impl Ending {
    /// Whether the agent has finished or given up, so that a word from the user could change it.
    pub fn is_agents_own(&self) -> bool {
        self.reason.status().is_success()
            || matches!(
                *self.reason,
                Reason::Blocked
                    | Reason::NoProgress
                    | Reason::NoGain { .. }
                    | Reason::TargetMissed { .. }
                    | Reason::StuckOn(_)
                    | Reason::OldFailures(_)
                    | Reason::FailsAgain(_)
                    | Reason::TestsChanged { .. }
            )
    }

    pub fn until(self, time: i64) -> Self {
        Self {
            resumes_at: Some(time),
            ..self
        }
    }

    pub fn with_detail(reason: Reason, output: &str) -> Self {
        let detail = text::printable(text::tail(output.trim(), DETAIL_BYTES));
        Self {
            detail: (!detail.is_empty()).then_some(detail),
            ..reason.into()
        }
    }
}

impl From<Reason> for Ending {
    fn from(reason: Reason) -> Self {
        Self {
            reason: Box::new(reason),
            detail: None,
            resumes_at: None,
        }
    }
}

impl From<Problem> for Ending {
    fn from(problem: Problem) -> Self {
        Reason::from(problem).into()
    }
}
