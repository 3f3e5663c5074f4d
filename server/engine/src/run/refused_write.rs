//! Finds, in what a program printed, the paths that the boundary kept it from writing.

use std::path::{Component, Path, PathBuf};

use goalpost_model::{Phrase, phrase};
use goalpost_support::text::{self, path_text};
use serde::{Deserialize, Serialize};

/// In lower case. The C library's words for `EROFS`, and those of Node's and Go's errors.
const SIGN: &str = "read-only file system";
/// What git says, since it replaces the file and that is a mount.
const SIGN_OF_GIT: &str = "/config: device or resource busy";
const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];
/// A longer line is the content of a file, and no error.
const LONGEST_LINE: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefusedWrite {
    path: String,
    remedy: Remedy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Remedy {
    Writable { folder: String },
    Scope,
    Copy,
}

impl RefusedWrite {
    pub fn all_in(output: &str, project: &Path) -> Vec<Self> {
        if !output.contains("only file system") && !output.contains("resource busy") {
            return Vec::new();
        }
        let lines: Vec<&str> = output.lines().collect();
        let mut found = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            let has = |sign| line.to_lowercase().contains(sign);
            if line.len() > LONGEST_LINE || !(has(SIGN) || has(SIGN_OF_GIT)) {
                continue;
            }
            // Rust's tools print the cause a few lines below the path.
            let mut near = lines[number.saturating_sub(3)..=number].iter().rev();
            let path = near.find_map(|line| path_in(&text::printable(line)));
            found.extend(path.map(|path| Self::of(&resolved(project, &path), project)));
        }
        found
    }

    fn of(path: &Path, project: &Path) -> Self {
        let is_git_setting = path
            .parent()
            .is_some_and(|folder| folder.iter().any(|part| part == ".git"));
        let remedy = if !path.starts_with(project) {
            Remedy::Writable {
                folder: path_text(smallest_place(path)),
            }
        } else if is_git_setting {
            Remedy::Copy
        } else {
            Remedy::Scope
        };
        let path = path_text(path);
        Self { path, remedy }
    }

    pub fn has_remedy_of(&self, other: &Self) -> bool {
        self.remedy == other.remedy
    }

    pub fn phrase(&self) -> Phrase {
        let path = &self.path;
        match &self.remedy {
            Remedy::Writable { folder } => phrase!(
                "The boundary refused a write to %{path}. To allow it, put `writable = [%{folder}]` in config.toml.",
                path,
                folder = toml_edit::Value::from(folder)
            ),
            Remedy::Scope => phrase!(
                "The boundary refused a write to %{path}. To allow it, mark its repository as write (`--write`), and do not protect it (`--protect`).",
                path
            ),
            Remedy::Copy => phrase!(
                "The boundary refused a write to %{path}. Git's settings can change only in a private copy (`--workspace copy`).",
                path
            ),
        }
    }
}

/// What `writable` has to name. It makes a folder that is missing, but no file.
fn smallest_place(path: &Path) -> &Path {
    let mut missing = None;
    for place in path.ancestors() {
        if place.exists() {
            // Rather a new tool's own folder than the whole home.
            let is_home = std::env::home_dir().is_some_and(|home| home == place);
            return missing.filter(|_| is_home).unwrap_or(place);
        }
        missing = place.extension().is_none().then_some(place);
    }
    path
}

/// The last one, since a shell and some tools name themselves first.
fn path_in(line: &str) -> Option<String> {
    let quoted = line.split(QUOTES).skip(1).step_by(2);
    let is_path = |text: &&str| text.contains('/') && !text.contains("://");
    if let Some(path) = quoted
        .filter(is_path)
        .filter(|text| !text.contains(": "))
        .last()
    {
        return Some(path.to_owned());
    }
    let part = line.split(": ").filter(is_path).last()?.trim();
    // Words may stand before the path, and the path may have spaces.
    let word = part.split(' ').find(is_path)?;
    let path = &part[part.find(word)?..];
    Some(path.trim_matches(QUOTES).to_owned())
}

fn resolved(project: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in project.join(path).components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
    }
    resolved
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(output: &str) -> Vec<(String, Remedy)> {
        let all = RefusedWrite::all_in(output, Path::new("/nowhere/shop"));
        all.into_iter().map(|one| (one.path, one.remedy)).collect()
    }

    #[test]
    fn the_path_is_found_as_each_tool_words_it() {
        for output in [
            "touch: cannot touch '/nowhere/a b': Read-only file system",
            "mkdir: cannot create directory ‘../a b’: Read-only file system",
            "/bin/bash: line 1: /nowhere/a b: Read-only file system",
            "sh: 1: cannot create /nowhere/a b: Read-only file system",
            "OSError: [Errno 30] Read-only file system: '/nowhere/a b'",
            "Error: EROFS: read-only file system, mkdir '/nowhere/a b'",
            "go: could not create cache: mkdir /nowhere/a b: read-only file system",
            "error: failed to create `/nowhere/a b`\n\nCaused by:\n  Read-only file system (os error 30)",
        ] {
            let folder = "/".to_owned();
            assert_eq!(
                found(output),
                [("/nowhere/a b".to_owned(), Remedy::Writable { folder })],
                "{output}"
            );
        }
        assert_eq!(
            found("It is a read-only file system.\n/a: Permission denied"),
            []
        );
    }

    #[test]
    fn in_the_project_the_remedy_is_another() {
        let git = "error: could not write config file .git/config: Device or resource busy";
        assert_eq!(
            found(git),
            [("/nowhere/shop/.git/config".to_owned(), Remedy::Copy)]
        );
        let vendored = "touch: cannot touch 'vendor/a': Read-only file system";
        assert_eq!(found(vendored)[0].1, Remedy::Scope);
    }
}
