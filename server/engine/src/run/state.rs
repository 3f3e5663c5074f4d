//! Where a run stands.

use goalpost_support::now;
use serde::{Deserialize, Serialize};

use super::{ending::Ending, reason::Reason};

/// Times are milliseconds since 1970. A `detail` is the end of the output that shows the reason.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// For its turn, for a time, for another run or for a provider.
    Waiting {
        reason: Reason,
        detail: Option<String>,
        until: Option<i64>,
    },
    Running {
        /// When its working time was last counted.
        since: i64,
    },
    Ended {
        reason: Reason,
        detail: Option<String>,
        at: i64,
        /// Whether the user has seen it.
        is_dismissed: bool,
    },
}

impl From<Ending> for State {
    fn from(ending: Ending) -> Self {
        let (reason, detail) = (*ending.reason, ending.detail);
        if reason.status().is_final() {
            return Self::Ended {
                reason,
                detail,
                at: now(),
                is_dismissed: false,
            };
        }
        Self::Waiting {
            reason,
            detail,
            until: ending.resumes_at,
        }
    }
}

impl State {
    pub fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Waiting { reason, .. } | Self::Ended { reason, .. } => Some(reason),
            Self::Running { .. } => None,
        }
    }

    pub fn detail(&self) -> Option<&String> {
        match self {
            Self::Waiting { detail, .. } | Self::Ended { detail, .. } => detail.as_ref(),
            Self::Running { .. } => None,
        }
    }

    pub fn waiting_until(&self) -> Option<i64> {
        match self {
            Self::Waiting { until, .. } => *until,
            _ => None,
        }
    }

    pub fn running_since(&self) -> Option<i64> {
        match self {
            Self::Running { since } => Some(*since),
            _ => None,
        }
    }

    pub fn ended_at(&self) -> Option<i64> {
        match self {
            Self::Ended { at, .. } => Some(*at),
            _ => None,
        }
    }

    /// Whether it is queued for a time, or for another run's end.
    pub fn is_scheduled(&self) -> bool {
        matches!(
            self.reason(),
            Some(
                Reason::Scheduled
                    | Reason::AfterRun { .. }
                    | Reason::AwaitsTasks
                    | Reason::AwaitsAttempts
            )
        )
    }

    pub fn is_dismissed(&self) -> bool {
        matches!(
            self,
            Self::Ended {
                is_dismissed: true,
                ..
            }
        )
    }

    pub fn dismiss(&mut self) {
        if let Self::Ended { is_dismissed, .. } = self {
            *is_dismissed = true;
        }
    }
}
