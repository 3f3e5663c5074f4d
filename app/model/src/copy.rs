//! What becomes of the changes in a run's private copy.

use macro_rules_attribute::apply;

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
    Branch,
    /// A branch that is pushed, with a pull request.
    Pr,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct KeepRequest {
    #[serde(rename = "as")]
    pub way: KeepAs,
    /// The new branch's name. By default it is made from the goal.
    pub branch: Option<String>,
    /// Keep it without running the checks on what is kept, and though protected files have changed.
    pub unchecked: bool,
}

#[apply(wire)]
#[serde(deny_unknown_fields)]
pub struct SecondOpinion {
    pub agent: String,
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
