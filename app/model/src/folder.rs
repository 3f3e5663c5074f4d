//! Projects and vaults.

use macro_rules_attribute::apply;

use crate::{
    copy::Workspace,
    evidence::Proof,
    limits::RequestedLimits,
    scope::{Access, Mark, access_of},
};

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum FolderKind {
    Project,
    Vault,
}

/// A project or vault that Goalpost remembers.
#[apply(wire)]
pub struct Folder {
    pub kind: FolderKind,
    pub path: String,
    /// When adding, an empty name stands for the folder's own.
    #[serde(default)]
    pub name: String,
}

#[apply(wire)]
pub struct Project {
    pub path: String,
    /// Sorted by path, the project's own folder first.
    pub repositories: Vec<Repository>,
    /// A done-when command that the project's files suggest.
    pub suggested_check: Option<String>,
    /// What its `goalpost.toml` says.
    #[serde(default)]
    pub defaults: ProjectDefaults,
    /// Why that file cannot be used, if it cannot.
    pub defaults_error: Option<String>,
}

#[apply(wire)]
#[derive(Default)]
pub struct ProjectDefaults {
    pub done_when: Vec<String>,
    pub protect: Vec<String>,
    /// Prepares a copy that has a path of its own.
    pub setup: Option<String>,
    pub agent: Option<String>,
    pub reviewer: Option<String>,
    pub workspace: Option<Workspace>,
    pub proof: Option<Proof>,
    pub limits: RequestedLimits,
}

#[apply(wire)]
pub struct Repository {
    /// Relative to the project.
    pub path: String,
    pub name: String,
    pub under_git: bool,
    /// It is a symlink to a folder outside the project.
    pub linked: bool,
}

impl Repository {
    /// A link opens nothing unless the user marks it.
    pub fn access(&self, marks: &[Mark]) -> Access {
        if self.linked && !marks.iter().any(|mark| mark.path == self.path) {
            Access::Read
        } else {
            access_of(&self.path, marks)
        }
    }
}
