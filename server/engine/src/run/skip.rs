//! Why a schedule started no run when its time came.

use goalpost_model::{Phrase, phrase};
use goalpost_support::RunId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    StillAtWork { run: RunId },
    Refused { code: String, message: Phrase },
}

impl Skip {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::StillAtWork { run } => {
                phrase!("Skipped, because its last run, %{run}, had not ended.", run)
            }
            Self::Refused { message, .. } => {
                phrase!("No run could be started: %{why}").with("why", message.clone())
            }
        }
    }
}
