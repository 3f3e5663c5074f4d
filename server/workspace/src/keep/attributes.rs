//! The `.gitattributes` of one of a run's snapshots, which say how its files go into a commit.

use std::path::{Path, PathBuf};

use goalpost_model::{Phrase, Problem, phrase};
use goalpost_sandbox::git::{Git, joined, records};
use goalpost_support::Result;

use super::drafting::{Drafting, Entry};

pub const FILE: &str = ".gitattributes";

/// A tree that holds them.
pub struct Attributes(String);

impl Attributes {
    /// Those of the `parent` commit, with these files set or removed.
    pub fn of(
        drafting: &Drafting,
        parent: Option<&str>,
        files: &[(PathBuf, Option<Entry>)],
    ) -> Result<Self> {
        drafting.tree_with(parent, files).map(Self)
    }

    /// Git that goes by them, and not by those in the user's folder.
    pub fn git(&self, drafting: &Drafting) -> Git {
        drafting.git().with("GIT_ATTR_SOURCE", &self.0)
    }

    /// The filter of each of these files, or git's word for none.
    pub fn filter_of_each(&self, drafting: &Drafting, paths: &[PathBuf]) -> Result<Vec<String>> {
        let command = ["check-attr", "-z", "--stdin", "filter"];
        let answer = self.git(drafting).feed(&command, &joined(paths))?;
        let values = records(&answer).skip(2).step_by(3);
        Ok(values
            .map(String::from_utf8_lossy)
            .map(String::from)
            .collect())
    }

    /// The names of the filters that apply to any of these files.
    pub fn filters_of(&self, drafting: &Drafting, paths: &[PathBuf]) -> Result<Vec<String>> {
        let mut names = self.filter_of_each(drafting, paths)?;
        names.retain(|name| !["unspecified", "unset", "set"].contains(&name.as_str()));
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// For attributes that differ from those in the user's folder, by which an older git would go.
    pub fn ensure_git_can_read(&self, drafting: &Drafting) -> Result<()> {
        let source = format!("--source={}", self.0);
        if drafting
            .git()
            .text(&["check-attr", &source, "filter", FILE])
            .is_ok()
        {
            return Ok(());
        }
        Err(branch_impossible(phrase!(
            "The run's .gitattributes differ from yours, and a branch of that needs git 2.40."
        )))
    }
}

/// Git would pass over a filter that it does not know.
pub fn ensure_defined(git: &Git, new_filters: &[&String]) -> Result<()> {
    for name in new_filters {
        if !is_defined(git, name)? {
            let message = phrase!(
                "The run's .gitattributes name the filter “%{name}”, which your git settings lack.",
                name
            );
            return Err(branch_impossible(message).hint(phrase!(
                "Set it up, as `git lfs install` does for its own, or keep the run as files."
            )));
        }
    }
    Ok(())
}

pub fn is_defined(git: &Git, filter: &str) -> Result<bool> {
    let setting = |key| git.ask_text(&["config", "--get", &format!("filter.{filter}.{key}")]);
    Ok(setting("clean")?.or(setting("process")?).is_some())
}

pub fn holds_attributes(path: &Path) -> bool {
    path.ends_with(FILE)
}

pub fn branch_impossible(message: Phrase) -> Problem {
    Problem::conflict("branch-impossible", message).hint(phrase!("Keep it as files."))
}
