//! What happened to the user's folders that the list of changes does not show.

use goalpost_model::{Phrase, phrase};
use goalpost_sandbox::boundary::{Backend, Excess};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Warning {
    Workspace(goalpost_workspace::ChangeWarning),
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
    PredecessorLeftOut {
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
    NotMerged {
        cause: Phrase,
    },
    PullRequestNotUpdated {
        cause: Phrase,
    },
    LocalBranchLeft {
        name: String,
    },
    EditsLeftInEditor {
        folder: String,
    },
    ChangedSinceKept {
        files: String,
    },
    IgnoredSaved {
        files: String,
        folder: String,
    },
    SavedMeanwhile {
        folder: String,
    },
    EditsRescued {
        folder: String,
    },
    Exceeded(Excess),
    /// By the agent's own rules.
    PermissionDenied {
        action: String,
    },
    BoundaryHasGaps(Backend),
    NotAllowedYet {
        actions: String,
        preset: String,
    },
    TasksSkipped {
        ids: String,
    },
    RewrittenByHooks {
        files: String,
    },
    TasksWithoutWork {
        ids: String,
    },
    OfTask {
        id: String,
        warning: Box<Warning>,
    },
    NotTicked {
        file: String,
    },
    RequestTakenBack {
        round: u32,
    },
    /// One that has no code of its own.
    Worded(Phrase),
}

impl Warning {
    /// Whether it stays true when the run goes on.
    pub fn outlasts_work(&self) -> bool {
        matches!(
            self,
            Self::IgnoredSaved { .. }
                | Self::SavedMeanwhile { .. }
                | Self::PredecessorLeftOut { .. }
                | Self::Exceeded(_)
                | Self::PermissionDenied { .. }
                | Self::NotAllowedYet { .. }
        )
    }

    #[expect(clippy::too_many_lines, reason = "one arm for each warning")]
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
            Self::PredecessorLeftOut { run } => phrase!(
                "This run started on a result of run %{run} that has since been replaced. Only the later changes are kept or synced.",
                run
            ),
            Self::CheckNeedsLeftovers => {
                phrase!("The done-when command fails without the ignored files that the run changed, so it will fail in your folder.")
            }
            Self::CheckWrittenByAgent { names } => phrase!(
                "The agent itself wrote what the check calls, so read that too: %{names}",
                names
            ),
            Self::ProtectedChanged { files } => {
                phrase!("Protected files were changed: %{files}", files)
            }
            Self::EditedByHand => {
                phrase!("The copy was changed by hand after the run. That is part of its changes, and is checked when you keep them.")
            }
            Self::PullRequestNotOpened { link: Some(link) } => phrase!(
                "The branch was pushed, but neither `gh` nor `glab` could open a pull request. Open it here: %{link}",
                link
            ),
            Self::PullRequestNotOpened { link: None } => {
                phrase!("The branch was pushed, but its remote is no forge that takes a pull request.")
            }
            Self::OwnCommitsPushed { count } => phrase!(
                "Commits of yours that were not pushed before went with the branch: %{count}",
                count
            ),
            Self::FurtherPullRequest { url } => {
                phrase!("Another repository has a pull request too: %{url}", url)
            }
            Self::PullRequestNotUpdated { cause } => {
                phrase!("The commits were pushed, but the pull request still shows the earlier evidence. %{cause}")
                    .with("cause", cause.clone())
            }
            Self::LocalBranchLeft { name } => phrase!(
                "Your own copy of the branch %{name} was left as it is. `git pull` there brings the new commits.",
                name
            ),
            Self::EditsLeftInEditor { folder } => phrase!(
                "Some of your work by hand is no part of the run. It is still in %{folder}",
                folder
            ),
            Self::NotMerged { cause } => {
                phrase!("The changes are still in the run's copy. %{cause}")
                    .with("cause", cause.clone())
            }
            Self::SavedMeanwhile { folder } => phrase!(
                "You saved a file just as Goalpost replaced it. Your version is in %{folder}",
                folder
            ),
            Self::ChangedSinceKept { files } => phrase!(
                "You have since changed the run's lines in these files, and they were left as they are: %{files}",
                files
            ),
            Self::IgnoredSaved { files, folder } => phrase!(
                "Git ignores these new files of the agent's, so they were not kept but saved in %{folder}: %{files}",
                folder,
                files
            ),
            Self::EditsRescued { folder } => phrase!(
                "Your own edits that undo overwrote are saved in %{folder}",
                folder
            ),
            Self::Exceeded(excess) => excess.phrase(),
            Self::PermissionDenied { action } => {
                phrase!("The agent's own rules denied it: %{action}", action)
            }
            Self::BoundaryHasGaps(backend) => {
                backend.gaps().unwrap_or_else(|| Phrase::verbatim(""))
            }
            Self::NotAllowedYet { actions, preset } => phrase!(
                "The preset or the project asks to %{actions}. Allow that on the form, or with `goalpost allow asked %{preset}`.",
                actions,
                preset
            ),
            Self::TasksSkipped { ids } => phrase!(
                "You skipped these tasks, so the result lacks them: %{ids}",
                ids
            ),
            Self::RewrittenByHooks { files } => phrase!(
                "Your commit hooks changed these files after the checks had run: %{files}",
                files
            ),
            Self::TasksWithoutWork { ids } => phrase!(
                "These tasks changed nothing, and no check of their own shows that they are done: %{ids}",
                ids
            ),
            Self::OfTask { id, warning } => {
                phrase!("Task %{id}: %{what}", id).with("what", warning.phrase())
            }
            Self::NotTicked { file } => {
                phrase!("The finished tasks could not be ticked in %{file}.", file)
            }
            Self::RequestTakenBack { round } => phrase!(
                "Round %{round} answered a message or a review, and was taken back. The result lacks that work.",
                round
            ),
            Self::Worded(phrase) => phrase.clone(),
        }
    }
}
