//! Which of a project's repositories a run may write.

use std::fmt;

use macro_rules_attribute::apply;

use crate::{Phrase, phrase};

/// The project's own folder, as a repository path.
pub const ROOT: &str = ".";

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Access {
    pub fn not_allowed_for(self, path: &str) -> Phrase {
        match self {
            Self::Read => phrase!("This preset does not let %{path} be marked read.", path),
            Self::Write => phrase!("This preset does not let %{path} be marked write.", path),
        }
    }
}

impl fmt::Display for Access {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
        })
    }
}

/// A repository that the user marked, by its path within the project.
#[apply(wire)]
pub struct Mark {
    pub path: String,
    pub access: Access,
}

/// The access that results for one repository. An unmarked one is writable, unless another is
/// marked writable or a marked one holds it.
pub fn access_of(path: &str, marks: &[Mark]) -> Access {
    if let Some(mark) = marks.iter().find(|mark| mark.path == path) {
        return mark.access;
    }
    let another_is_writable = marks.iter().any(|mark| mark.access == Access::Write);
    let is_within_marked = marks.iter().any(|mark| holds(&mark.path, path));
    if another_is_writable || is_within_marked {
        Access::Read
    } else {
        Access::Write
    }
}

/// `repos/api` for `./repos//api/`.
pub fn tidy_path(typed: &str) -> String {
    let parts: Vec<&str> = typed
        .split('/')
        .filter(|part| !["", ROOT].contains(part))
        .collect();
    match parts.join("/") {
        path if typed.starts_with('/') => format!("/{path}"),
        path if path.is_empty() => ROOT.to_owned(),
        path => path,
    }
}

fn holds(outer: &str, inner: &str) -> bool {
    if outer == ROOT {
        return true;
    }
    let below = inner.strip_prefix(outer);
    below.is_some_and(|rest| rest.starts_with('/'))
}

/// Reads a referenced project's answer: a folder, with `write:` before it if it is writable.
pub fn split_reference(answer: &str) -> (Access, &str) {
    match answer.strip_prefix("write:") {
        Some(folder) => (Access::Write, folder),
        None => (Access::Read, answer.strip_prefix("read:").unwrap_or(answer)),
    }
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Boundary {
    Enforced,
    Advisory,
}
