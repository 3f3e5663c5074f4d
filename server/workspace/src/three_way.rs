//! Git's own merge of three trees, which touches no working tree and no index.

use std::path::PathBuf;

use goalpost_model::phrase;
use goalpost_sandbox::git::{Git, failed, path_of, records};
use goalpost_support::Result;

use crate::store::ObjectId;

/// How the sides of a conflict are labelled.
pub const USERS_SIDE: &str = "project";
pub const RUNS_SIDE: &str = "run";

const STAND_IN_IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "Goalpost"),
    ("GIT_AUTHOR_EMAIL", "goalpost@localhost"),
    ("GIT_COMMITTER_NAME", "Goalpost"),
    ("GIT_COMMITTER_EMAIL", "goalpost@localhost"),
];

pub struct Trees<'a> {
    pub base: &'a str,
    pub ours: &'a str,
    pub theirs: &'a str,
}

pub struct Merged {
    /// Its files have conflict markers, if there are conflicts.
    pub tree: ObjectId,
    pub conflicts: Vec<PathBuf>,
}

impl Trees<'_> {
    /// For where nobody reads the labels of a conflict.
    pub fn merge(&self, git: &Git) -> Result<Merged> {
        if let Some(tree) = ObjectId::parse(self.theirs).filter(|_| self.base == self.ours) {
            let conflicts = Vec::new();
            return Ok(Merged { tree, conflicts });
        }
        let [ours, theirs] = self.as_commits(git)?;
        merge(git, &ours, &theirs)
    }

    /// Two commits with a common parent. Only the newest versions of git merge bare trees.
    pub fn as_commits(&self, git: &Git) -> Result<[String; 2]> {
        let mut git = git.clone();
        for (variable, value) in STAND_IN_IDENTITY {
            git = git.with(variable, value);
        }
        let commit = ["commit-tree", "--no-gpg-sign", "-m", "merge"];
        let base = git.text(&[&commit[..], &[self.base]].concat())?;
        let child = |tree| git.text(&[&commit[..], &["-p", &base, tree]].concat());
        Ok([child(self.ours)?, child(self.theirs)?])
    }
}

/// The two names of the commits label the sides of a conflict.
pub fn merge(git: &Git, ours: &str, theirs: &str) -> Result<Merged> {
    let command = [
        "-c",
        "core.fsync=loose-object",
        "merge-tree",
        "--write-tree",
        "--name-only",
        "--no-messages",
        "-z",
        ours,
        theirs,
    ];
    let output = git.attempt(&command)?;
    let mut records = records(&output.stdout);
    let tree = String::from_utf8_lossy(records.next().unwrap_or_default());
    let Some(tree) = ObjectId::parse(&tree) else {
        let hint = phrase!("Merging needs git 2.38 or newer, and room on the disk.");
        return Err(failed(&output.stderr).hint(hint));
    };
    let mut conflicts: Vec<PathBuf> = records.map(path_of).collect();
    if !output.success && conflicts.is_empty() {
        // Some conflicts are about a folder that was moved, and name no file.
        conflicts.push(".".into());
    }
    Ok(Merged { tree, conflicts })
}
