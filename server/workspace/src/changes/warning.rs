//! What the user must know, and the diff does not show.

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum ChangeWarning {
    NewRepositoryInCopy { folder: String },
    IgnoredNotKept { files: String },
    ReferencesNotKept { names: String },
    ConflictsLeftToAgent { files: String },
    PackagesNotKept { files: String },
    UncommittedWorkPutBack { files: String },
    SubmodulesMoved { names: String },
}

impl ChangeWarning {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::NewRepositoryInCopy { folder } => phrase!(
                "The repository %{folder} was made during the run. Keeping brings its files, but not its history.",
                folder
            ),
            Self::IgnoredNotKept { files } => phrase!(
                "The run also changed what git ignores, which keeping does not bring back: %{files}",
                files
            ),
            Self::ReferencesNotKept { names } => phrase!(
                "Only the files in the copy are kept, and not what the agent may have left in: %{names}",
                names
            ),
            Self::ConflictsLeftToAgent { files } => phrase!(
                "The agent had to resolve conflicts with newer work, so read these with care: %{files}",
                files
            ),
            Self::UncommittedWorkPutBack { files } => phrase!(
                "The agent's git commands dropped uncommitted work of yours from the copy, and Goalpost put it back: %{files}",
                files
            ),
            Self::SubmodulesMoved { names } => phrase!(
                "The agent moved submodules to other commits. Keeping brings their files, but does not move yours: %{names}",
                names
            ),
            Self::PackagesNotKept { files } => phrase!(
                "The run changed %{files}. Keeping brings no installed packages, so install them afterwards.",
                files
            ),
        }
    }
}
