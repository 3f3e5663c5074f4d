//! What the user must know, and the diff does not show.

use goalpost_model::{Phrase, phrase};
use goalpost_support::text::path_text;
use serde::{Deserialize, Serialize};

use crate::snapshot::Tracked;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Warning {
    GitDestroyed {
        folder: String,
    },
    /// Git works, but the commits from before the run are gone.
    HistoryLost {
        folder: String,
    },
    GitSettingsChanged {
        folder: String,
    },
    NewRepository {
        folder: String,
    },
    NewRepositoryInCopy {
        folder: String,
    },
    IgnoredNotKept {
        files: String,
    },
    ReferencesNotKept {
        names: String,
    },
    ConflictsLeftToAgent {
        files: String,
    },
    PackagesNotKept {
        files: String,
    },
}

impl Warning {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::GitDestroyed { folder } => phrase!(
                "git no longer works in %{folder}. Undo restores its files, but not its history.",
                folder
            ),
            Self::HistoryLost { folder } => phrase!(
                "The earlier commits of %{folder} are gone. Undo restores its files, but not its history.",
                folder
            ),
            Self::GitSettingsChanged { folder } => phrase!(
                "The git settings of %{folder} changed during the run. If that was not you, read .git/config before you use git there.",
                folder
            ),
            Self::NewRepository { folder } => phrase!(
                "The repository %{folder} was made during the run, so it has no diff and no undo.",
                folder
            ),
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
                "The agent had to resolve conflicts with your work, so read these with care: %{files}",
                files
            ),
            Self::PackagesNotKept { files } => phrase!(
                "The run changed %{files}. Keeping brings no installed packages, so install them afterwards.",
                files
            ),
        }
    }
}

pub fn warnings_of(tracked: &Tracked) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let folder = || path_text(&tracked.folder);
    match (&tracked.before.git, &tracked.after.git) {
        (Some(_), None) => warnings.push(Warning::GitDestroyed { folder: folder() }),
        (Some(before), Some(after)) => {
            if tracked.history_is_lost {
                warnings.push(Warning::HistoryLost { folder: folder() });
            }
            if before.settings != after.settings {
                warnings.push(Warning::GitSettingsChanged { folder: folder() });
            }
        }
        (None, _) => {}
    }
    for repository in tracked.new_repositories(&tracked.after.nested) {
        let folder = path_text(&repository);
        warnings.push(if tracked.is_in_copy() {
            Warning::NewRepositoryInCopy { folder }
        } else {
            Warning::NewRepository { folder }
        });
    }
    warnings
}
