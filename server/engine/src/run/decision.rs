//! What has become of a run's changes.

use goalpost_model::{Problem, copy::KeepAs, phrase};
use goalpost_support::{Result, RunId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// They are only in its copy.
    #[default]
    Open,
    Discarded,
    /// They are being written into the user's folders. If that fails, the earlier decision holds.
    Landing {
        earlier: Box<Decision>,
        files: KeptAsFiles,
    },
    Files(KeptAsFiles),
    Branch(Branch),
    /// A later run started on them, and its keep brought them along.
    With {
        run: RunId,
        branch: Option<Branch>,
    },
    /// The run was merged and has gone on. Its later work is only in its copy.
    Continued {
        branch: Option<Branch>,
        #[serde(default)]
        is_committed: bool,
    },
    /// The run was kept on this branch and has gone on. Its later work is only in its copy.
    OnBranch(Branch),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptAsFiles {
    pub by: KeptBy,
    pub state: FilesState,
    /// The earlier runs whose changes came along.
    pub brought: Vec<RunId>,
    pub branch: Option<Branch>,
    /// The user had made the same changes, so there is nothing to undo.
    #[serde(default)]
    pub was_there_already: bool,
    /// They are on the branch that was checked out, so it is for git to take them back.
    #[serde(default)]
    pub is_committed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeptBy {
    User,
    /// At its end, as `in-place` asks. It can still be continued.
    Itself,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FilesState {
    Present,
    Undone,
    /// A keep, undo or redo was cut short.
    HalfRestored,
    /// An undo or redo of another run has taken some of them out.
    Overwritten {
        by: RunId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub pull_request: Option<PullRequestLink>,
    /// Later work of the run has been kept as files.
    #[serde(default)]
    pub is_behind: bool,
    /// Of a branch of the user's own: the run's last commit on it, in each repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<String>,
    /// The pull request lacks commits that were kept on the branch.
    #[serde(default)]
    pub is_unpushed: bool,
    /// Of the run's own branch: the commits that Goalpost has made on it. Any other is somebody else's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs_commits: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PullRequestLink {
    Opened(String),
    /// The forge's page that opens one.
    Form(String),
}

impl Branch {
    /// Whether Goalpost has made it for this run alone.
    pub fn is_runs_own(&self) -> bool {
        self.commits.is_empty()
    }

    /// The address of its pull request, if one was opened.
    pub fn pull_request_url(&self) -> Option<&String> {
        match &self.pull_request {
            Some(PullRequestLink::Opened(url)) => Some(url),
            _ => None,
        }
    }
}

impl Decision {
    /// Whether the run's copy holds its latest work, and nothing else does.
    pub fn is_open(&self) -> bool {
        matches!(
            self,
            Self::Open | Self::Continued { .. } | Self::OnBranch(_)
        )
    }

    /// Also if it was undone or has gone on since.
    pub fn has_been_kept(&self) -> bool {
        !matches!(self, Self::Open | Self::Discarded | Self::Landing { .. })
    }

    pub fn is_landing(&self) -> bool {
        matches!(self, Self::Landing { .. })
    }

    pub fn files(&self) -> Option<&KeptAsFiles> {
        match self {
            Self::Files(files) => Some(files),
            _ => None,
        }
    }

    pub fn can_undo(&self) -> bool {
        self.files()
            .is_some_and(|files| !files.was_there_already && !files.is_committed)
    }

    pub fn has_files_in(&self, state: &FilesState) -> bool {
        self.files().is_some_and(|files| files.state == *state)
    }

    pub fn is_undone(&self) -> bool {
        let state = self.files().map(|files| &files.state);
        matches!(
            state,
            Some(FilesState::Undone | FilesState::Overwritten { .. })
        )
    }

    pub fn is_merged_by_itself(&self) -> bool {
        self.files().is_some_and(|files| files.by == KeptBy::Itself)
    }

    /// It does nothing unless the run is kept as files.
    pub fn set_files_state(&mut self, state: FilesState) {
        if let Self::Files(files) = self {
            files.state = state;
        }
    }

    pub fn branch(&self) -> Option<&Branch> {
        match self {
            Self::Open | Self::Discarded => None,
            Self::Branch(branch) | Self::OnBranch(branch) => Some(branch),
            Self::Landing { earlier, .. } => earlier.branch(),
            Self::Files(KeptAsFiles { branch, .. })
            | Self::With { branch, .. }
            | Self::Continued { branch, .. } => branch.as_ref(),
        }
    }

    pub fn add_branch(&mut self, new: Branch) {
        match self {
            Self::Files(KeptAsFiles { branch, .. })
            | Self::With { branch, .. }
            | Self::Continued { branch, .. } => {
                *branch = Some(new);
            }
            _ => *self = Self::Branch(new),
        }
    }

    /// How a keep goes that names no way.
    pub fn next_keep(&self) -> KeepAs {
        match self {
            Self::OnBranch(branch) if !branch.is_runs_own() => KeepAs::Commit,
            Self::OnBranch(branch) if branch.pull_request.is_some() => KeepAs::Pr,
            Self::OnBranch(_) => KeepAs::Branch,
            Self::Continued {
                is_committed: true, ..
            } => KeepAs::Commit,
            _ => KeepAs::Files,
        }
    }

    /// What is left of it once the user's files lack the changes.
    pub fn without_files(&self) -> Self {
        self.branch().cloned().map_or(Self::Open, Self::Branch)
    }

    pub fn ensure_open(&self) -> Result<()> {
        if self.is_open() {
            return Ok(());
        }
        if *self == Self::Discarded {
            let message = phrase!("This run was discarded.");
            let hint = phrase!("Its diff can still be read, or you can start a new run.");
            return Err(Problem::conflict("run-discarded", message).hint(hint));
        }
        let message = phrase!("This run was kept, and its copy is gone.");
        let hint = phrase!("Continue it, which makes the copy again.");
        Err(Problem::conflict("run-kept", message).hint(hint))
    }

    pub fn ensure_not_half_restored(&self) -> Result<()> {
        if !self.has_files_in(&FilesState::HalfRestored) {
            return Ok(());
        }
        let message = phrase!("An undo or redo was cut short. Repeat it to complete it.");
        Err(Problem::conflict("undo-unfinished", message))
    }

    pub fn ensure_can_go_on(&self) -> Result<()> {
        self.ensure_not_half_restored()?;
        match self {
            Self::Files(_) | Self::Branch(_) => Ok(()),
            Self::With { run, .. } => {
                let message = phrase!(
                    "This run's changes were kept together with those of run %{run}.",
                    run
                );
                Err(Problem::conflict("run-kept", message).hint(phrase!("Continue that run.")))
            }
            _ => self.ensure_open(),
        }
    }
}
