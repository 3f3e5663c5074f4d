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
    /// The command that starts its dev server.
    pub preview: Option<String>,
    pub agent: Option<String>,
    #[serde(default)]
    pub fallbacks: Vec<String>,
    pub reviewer: Option<String>,
    pub workspace: Option<Workspace>,
    pub proof: Option<Proof>,
    #[serde(default)]
    pub allow_old_failures: bool,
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

/// A folder's name, with as much of its path as tells it from the others of that name.
pub fn distinct_name(path: &str, known: &[Folder]) -> String {
    let (parent, last_part) = path.rsplit_once('/').unwrap_or(("", path));
    let own = known.iter().find(|folder| folder.path == path);
    let name = own.map_or(last_part, |folder| &folder.name);
    let namesakes: Vec<&Folder> = known
        .iter()
        .filter(|folder| folder.name == name && folder.path != path)
        .collect();
    if namesakes.is_empty() {
        return name.to_owned();
    }
    let is_shared = |start: &usize| {
        namesakes
            .iter()
            .any(|folder| folder.path.ends_with(&path[*start..]))
    };
    let mut starts = parent.rmatch_indices('/').map(|(slash, _)| slash);
    let ending = starts
        .find(|start| !is_shared(start))
        .map_or(path, |start| &path[start + 1..]);
    if name == last_part {
        return ending.to_owned();
    }
    format!("{name} ({ending})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_projects_of_one_name_look_different() {
        let folders = [
            ("/a/work/v1/shop", "shop"),
            ("/a/home/v1/shop", "shop"),
            ("/a/x/store", "shop"),
            ("/a/blog", "Notes"),
        ];
        let known = folders.map(|(path, name)| Folder {
            kind: FolderKind::Project,
            path: path.into(),
            name: name.into(),
        });
        let names = folders.map(|(path, _)| distinct_name(path, &known));
        assert_eq!(
            names,
            ["work/v1/shop", "home/v1/shop", "shop (x/store)", "Notes"]
        );
        assert_eq!(distinct_name("/b/shop", &known), "b/shop");
    }
}
