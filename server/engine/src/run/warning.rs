//! What happened to the user's folders that the list of changes does not show.

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Warning {
    Workspace(goalpost_workspace::Warning),
    ChangesIncomplete {
        error: String,
    },
    Trespasses {
        count: usize,
    },
    /// A warning from version 1, which stored sentences.
    Worded(Phrase),
}

impl Warning {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Workspace(warning) => warning.phrase(),
            Self::ChangesIncomplete { error } => phrase!(
                "The list of changes may be incomplete: %{problem}",
                problem = error
            ),
            Self::Trespasses { count } => {
                phrase!("Files changed in read-only repositories: %{count}", count)
            }
            Self::Worded(phrase) => phrase.clone(),
        }
    }
}
