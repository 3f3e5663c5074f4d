//! The name of a new branch.

use std::{fmt, path::Path};

use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, RunId};

const MOST_CHARACTERS_OF_TITLE: usize = 40;
const CHARACTERS_OF_ID: usize = 6;

/// One that git accepts, without `refs/heads/`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchName(String);

impl BranchName {
    pub fn parse(typed: &str) -> Result<Self> {
        let name = Self(typed.trim().to_owned());
        // Git takes these for references, but no command could then name the branch.
        let is_usable = !name.0.starts_with('-')
            && !name.0.contains('\0')
            && !["HEAD", "@"].contains(&name.0.as_str());
        let command = ["check-ref-format", &name.reference()];
        if is_usable && Git::at(Path::new("/")).ask(&command, &[])?.is_some() {
            return Ok(name);
        }
        let message = phrase!("“%{typed}” cannot be the name of a branch.", typed);
        Err(Problem::bad_input("branch-invalid", message)
            .hint(phrase!("Use letters, digits, hyphens and slashes."))
            .at("branch"))
    }

    pub fn for_run(title: &str, run: &RunId) -> Self {
        let title = title.to_lowercase();
        let mut words = Vec::new();
        let mut room = MOST_CHARACTERS_OF_TITLE;
        for word in title.split(|character: char| !character.is_alphanumeric()) {
            let length = word.chars().count();
            if length > room && !words.is_empty() {
                break;
            }
            if length > 0 {
                words.push(word.chars().take(room).collect::<String>());
                room = room.saturating_sub(length + 1);
            }
        }
        words.push(run.as_str().chars().take(CHARACTERS_OF_ID).collect());
        Self(format!("goalpost/{}", words.join("-")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn reference(&self) -> String {
        format!("refs/heads/{}", self.0)
    }
}

/// `folder` is a repository, or the name of a remote.
pub fn branch_exists(name: &str, folder: &str) -> Problem {
    let message = phrase!(
        "The branch %{name} already exists in %{folder}.",
        name,
        folder
    );
    Problem::conflict("branch-exists", message)
        .hint(phrase!("Choose another name for the branch."))
        .on_command_line("--branch NAME")
        .at("branch")
}

impl fmt::Display for BranchName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_gives_a_name_that_git_accepts() {
        for (title, expected) in [
            (
                "Fix rounding in `totals.js`!",
                "fix-rounding-in-totals-js-3f9a61",
            ),
            ("修复 购物车", "修复-购物车-3f9a61"),
            ("../~^:?*", "3f9a61"),
            (
                &"long ".repeat(20),
                "long-long-long-long-long-long-long-long-3f9a61",
            ),
        ] {
            let name = BranchName::for_run(title, &RunId::from("3f9a61c2d0"));
            assert_eq!(name.as_str(), format!("goalpost/{expected}"));
            assert_eq!(BranchName::parse(name.as_str()).unwrap(), name);
        }
    }

    #[test]
    fn a_name_that_git_could_not_use_is_refused() {
        for typed in [
            "",
            "two words",
            "a..b",
            "-f",
            "HEAD",
            "a.lock",
            "a/",
            "@{-1}",
            "a\0",
        ] {
            assert_eq!(
                BranchName::parse(typed).unwrap_err().code,
                "branch-invalid",
                "{typed}"
            );
        }
    }
}
