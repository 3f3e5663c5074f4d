//! What becomes of the changes in a run's private copy.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase};

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum Workspace {
    /// Its changes are merged into the user's files when it ends.
    #[default]
    #[serde(rename = "in-place")]
    InPlace,
    /// Its changes wait for the user to keep or discard them.
    Copy,
}

impl Workspace {
    pub fn name(self) -> &'static str {
        match self {
            Self::InPlace => "in-place",
            Self::Copy => "copy",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        [Self::InPlace, Self::Copy]
            .into_iter()
            .find(|workspace| workspace.name() == name)
    }
}

/// What has become of the changes in a copy.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Review {
    Pending,
    Kept,
    Discarded,
}

impl Review {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Kept => "kept",
            Self::Discarded => "discarded",
        }
    }
}

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum KeepAs {
    /// Merged into the working tree.
    #[default]
    Files,
    /// On the branch that is checked out, or on a named one.
    Commit,
    Branch,
    /// A branch that is pushed, with a pull request.
    Pr,
}

impl KeepAs {
    pub const ALL: [Self; 4] = [Self::Files, Self::Commit, Self::Branch, Self::Pr];

    pub fn name(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Commit => "commit",
            Self::Branch => "branch",
            Self::Pr => "pr",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|way| way.name() == name)
    }

    pub fn title(self) -> Phrase {
        match self {
            Self::Files => phrase!("As files"),
            Self::Commit => phrase!("As commits"),
            Self::Branch => phrase!("As a branch"),
            Self::Pr => phrase!("As a pull request"),
        }
    }
}

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct KeepRequest {
    /// By default the run's `nextKeep`.
    #[serde(rename = "as", skip_serializing_if = "Option::is_none")]
    pub way: Option<KeepAs>,
    /// For commits, the one that is checked out by default. Otherwise a new one, named after the goal.
    pub branch: Option<String>,
    /// Keep it without running the checks on what is kept, and though protected files have changed.
    pub unchecked: bool,
}

/// A folder with a run's work, for the user's editor.
#[apply(wire)]
pub struct EditorFolder {
    pub folder: String,
}

/// What the private copies take on disk, apart from what they share with the projects.
#[apply(wire)]
#[derive(Copy, Default)]
pub struct CopyUsage {
    pub count: usize,
    pub bytes: u64,
}

/// `12 MB`, in the largest unit that fits.
pub fn short_size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        1_000_000..1_000_000_000 => format!("{} MB", bytes / 1_000_000),
        _ => format!("{}.{} GB", bytes / 1_000_000_000, bytes / 100_000_000 % 10),
    }
}
