//! Why a keep, undo or redo does not go ahead, and how that is worded.

use std::path::PathBuf;

use goalpost_model::{Phrase, Problem, phrase};
use goalpost_support::RunId;
use goalpost_workspace::{RestoreError, some_of};

/// After each of these the user's folders are as they were.
pub enum KeepRefusal {
    NothingToKeep,
    Protected {
        files: Vec<String>,
    },
    Unresolved {
        files: Vec<String>,
    },
    GitBusy {
        command: &'static str,
        folder: PathBuf,
    },
    Conflict {
        run: RunId,
        files: Vec<String>,
    },
    MergeFails {
        run: RunId,
        check: FailedCheck,
    },
    BranchFails(FailedCheck),
    /// It changed during each of several checks.
    ProjectBusy,
}

pub struct FailedCheck {
    pub command: String,
    /// Its end. The transcript has more.
    pub output: String,
}

impl KeepRefusal {
    fn command_line(&self) -> Option<String> {
        let sync = |run| format!("`goalpost runs continue {run} --sync`");
        match self {
            Self::Conflict { run, .. } => Some(sync(run)),
            Self::MergeFails { run, .. } => Some(format!("{}, or --unchecked", sync(run))),
            Self::Protected { .. } | Self::BranchFails(_) | Self::ProjectBusy => {
                Some("--unchecked".to_owned())
            }
            _ => None,
        }
    }
}

impl From<KeepRefusal> for Problem {
    fn from(refusal: KeepRefusal) -> Self {
        let (code, message, hint) = match &refusal {
            KeepRefusal::NothingToKeep => (
                "nothing-to-keep",
                phrase!("This run has no changes to keep."),
                phrase!("What git ignores is never brought back."),
            ),
            KeepRefusal::Protected { files } => (
                "keep-protected",
                phrase!(
                    "Nothing was kept, because protected files were changed: %{files}",
                    files = some_of(files)
                ),
                phrase!("Continue the run and have the agent put them back, or keep it unchecked."),
            ),
            KeepRefusal::Unresolved { files } => (
                "keep-conflict",
                phrase!(
                    "Nothing was kept, because these still have conflict markers: %{files}",
                    files = some_of(files)
                ),
                phrase!("Continue the run, and ask the agent to resolve them."),
            ),
            KeepRefusal::GitBusy { command, folder } => (
                "git-busy",
                phrase!(
                    "A `git %{command}` is under way in %{folder}.",
                    command,
                    folder = folder.display()
                ),
                phrase!("Finish or abort it, then keep the run again."),
            ),
            KeepRefusal::Conflict { files, .. } => (
                "keep-conflict",
                phrase!(
                    "Nothing was kept, because the run's changes conflict with yours in: %{files}",
                    files = some_of(files)
                ),
                phrase!("Bring the run up to date, and the agent resolves that."),
            ),
            KeepRefusal::MergeFails { check, .. } => (
                "keep-check-failed",
                phrase!(
                    "Nothing was kept, because `%{command}` fails on the merged result.",
                    command = check.command
                ),
                phrase!("Bring the run up to date, or keep it unchecked."),
            ),
            KeepRefusal::BranchFails(check) => (
                "keep-check-failed",
                phrase!(
                    "Nothing was committed, because `%{command}` fails on the commits. They have none of your uncommitted work.",
                    command = check.command
                ),
                phrase!("Keep the run as files, or keep it unchecked."),
            ),
            KeepRefusal::ProjectBusy => (
                "project-busy",
                phrase!(
                    "Nothing was kept, because the project changed each time while it was checked."
                ),
                phrase!("Try again when nothing writes there, or keep it unchecked."),
            ),
        };
        let mut problem = Self::conflict(code, message).hint(hint);
        problem.command_line = refusal
            .command_line()
            .map(|words| Box::new(Phrase::verbatim(words)));
        if let KeepRefusal::MergeFails { check, .. } | KeepRefusal::BranchFails(check) = refusal
            && !check.output.is_empty()
        {
            let output = Phrase::verbatim(check.output);
            problem.fields.insert("doneWhen".to_owned(), output);
        }
        problem
    }
}

/// For files that could not be kept.
pub fn not_kept(error: RestoreError) -> Problem {
    match error {
        RestoreError::Conflict { files, .. } | RestoreError::KeepChanging { files } => {
            let message = phrase!(
                "Nothing was kept, because something of yours is in the way of: %{files}",
                files = files.join(", ")
            );
            Problem::conflict("keep-conflict", message).hint(make_way())
        }
        RestoreError::Failed(problem) => problem,
        RestoreError::Unfinished(cause) => unfinished(not_kept(*cause)),
    }
}

/// For an undo or redo.
pub fn not_restored(error: RestoreError) -> Problem {
    let (files, can_force) = match error {
        RestoreError::Conflict { files, can_force } => (files, can_force),
        RestoreError::KeepChanging { files } => (files, false),
        RestoreError::Failed(problem) => return problem,
        RestoreError::Unfinished(cause) => return unfinished(not_restored(*cause)),
    };
    let message = phrase!(
        "Nothing was restored, because these have changed since: %{files}",
        files = files.join(", ")
    );
    let problem = Problem::conflict("undo-conflict", message);
    if !can_force {
        return problem.hint(make_way());
    }
    problem.at("force").on_command_line("--force").hint(phrase!(
        "Move those changes out of the way, or force it. The opposite step brings your edits back."
    ))
}

fn unfinished(cause: Problem) -> Problem {
    tracing::warn!(problem = %cause, "the files could be neither written nor taken back");
    let message = phrase!("Only some of the files were written, and they could not be taken back.");
    let hint = phrase!("Redo writes the rest, and undo takes them all out.");
    Problem::conflict("undo-unfinished", message)
        .hint(hint)
        .caused_by(cause)
}

fn make_way() -> Phrase {
    phrase!("Move those changes out of the way, then try again.")
}
