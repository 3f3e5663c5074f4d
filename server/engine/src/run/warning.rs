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
    EditedByHand,
    BroughtDiscarded {
        run: String,
    },
    CheckNeedsLeftovers,
    CheckWrittenByAgent {
        names: String,
    },
    ProtectedChanged {
        files: String,
    },
    PullRequestNotOpened {
        link: Option<String>,
    },
    OwnCommitsPushed {
        count: usize,
    },
    FurtherPullRequest {
        url: String,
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
            Self::BroughtDiscarded { run } => phrase!(
                "This run started on the result of run %{run}, so the keep also brought those changes, although that run was discarded or deleted.",
                run
            ),
            Self::CheckNeedsLeftovers => phrase!(
                "The done-when command fails without the ignored files that the run changed, so it will fail in your folder."
            ),
            Self::CheckWrittenByAgent { names } => phrase!(
                "The agent itself wrote what the check calls, so read that too: %{names}",
                names
            ),
            Self::ProtectedChanged { files } => {
                phrase!("Protected files were changed: %{files}", files)
            }
            Self::EditedByHand => phrase!(
                "The copy was changed by hand after the run. That is part of its changes, and is checked when you keep them."
            ),
            Self::PullRequestNotOpened { link: Some(link) } => phrase!(
                "The branch was pushed, but neither `gh` nor `glab` could open a pull request. Open it here: %{link}",
                link
            ),
            Self::PullRequestNotOpened { link: None } => {
                phrase!(
                    "The branch was pushed, but its remote is no forge that takes a pull request."
                )
            }
            Self::OwnCommitsPushed { count } => phrase!(
                "Commits of yours that were not pushed before went with the branch: %{count}",
                count
            ),
            Self::FurtherPullRequest { url } => {
                phrase!("Another repository has a pull request too: %{url}", url)
            }
            Self::Worded(phrase) => phrase.clone(),
        }
    }
}
