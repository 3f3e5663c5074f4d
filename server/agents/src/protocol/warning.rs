//! What the user should know about a turn that goes on all the same.

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

/// Warnings are stored, so their codes and fields must keep their names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum AgentWarning {
    Retrying {
        detail: String,
    },
    PermissionDenied {
        action: String,
    },
    GoalNotMet {
        reason: String,
    },
    /// `cause` is the CLI's own word, such as `max_tokens`.
    CutShort {
        cause: String,
    },
    /// The agent offers no way to take it.
    EffortIgnored {
        effort: String,
    },
    PictureIgnored {
        path: String,
    },
    /// Words of the CLI itself, not of the model.
    CliNotice {
        text: String,
    },
}

impl AgentWarning {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Retrying { detail } => {
                phrase!(
                    "The model call failed and is being retried: %{detail}",
                    detail
                )
            }
            Self::PermissionDenied { action } => {
                phrase!("Permission was denied for: %{action}", action)
            }
            Self::GoalNotMet { reason } => {
                phrase!(
                    "The agent's own judge finds the goal not met: %{reason}",
                    reason
                )
            }
            Self::CutShort { cause } => phrase!(
                "The agent's turn was cut short (%{cause}), so it does not count as finished.",
                cause
            ),
            Self::EffortIgnored { effort } => {
                phrase!(
                    "The agent offers no choice of effort for this model, so “%{effort}” has no effect.",
                    effort
                )
            }
            Self::PictureIgnored { path } => {
                phrase!(
                    "The agent takes no pictures, so it was only told where this one is: %{path}",
                    path
                )
            }
            Self::CliNotice { text } => Phrase::verbatim(text),
        }
    }

    /// The part that came from the CLI, and so can be of any length.
    pub(super) fn text_mut(&mut self) -> &mut String {
        match self {
            Self::Retrying { detail: text }
            | Self::PermissionDenied { action: text }
            | Self::GoalNotMet { reason: text }
            | Self::CutShort { cause: text }
            | Self::EffortIgnored { effort: text }
            | Self::PictureIgnored { path: text }
            | Self::CliNotice { text } => text,
        }
    }
}
