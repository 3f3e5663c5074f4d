//! Git on one of the user's repositories, writing only to a scratch folder. So a refusal leaves no trace.
//!
//! It has the user's settings and runs in their folder. Their filters and merge drivers apply, and none
//! of those can be a script that the agent wrote.

use std::{
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::{Git, path_of, records};
use goalpost_support::{Result, text::path_text};
use tempfile::TempDir;

use crate::{
    git_folders::users_git,
    store::{Mode, Shadow, Version, snapshot_damaged},
};

/// These would make git write into the user's git folder, or pass over some files.
const PLAIN_INDEX: [&str; 4] = [
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.sparseCheckout=false",
];

const MODES: [&str; 4] = ["100644", "100755", "120000", "160000"];

#[derive(Clone)]
pub struct Message {
    pub text: String,
    /// In seconds since 1970. With a fixed time, trying again gives the same commit.
    pub time: i64,
}

/// A file as a tree has it.
pub struct Entry {
    pub mode: &'static str,
    pub id: String,
}

pub struct Drafting {
    repository: PathBuf,
    scratch: TempDir,
    /// Keeps the scratch folder from being cleared.
    shadow: Shadow,
}

impl Drafting {
    pub fn open(repository: &Path, shadow: Shadow) -> Result<Self> {
        let git = users_git(repository, &shadow.stop);
        let objects = repository.join(git.text(&["rev-parse", "--git-path", "objects"])?);
        let scratch = shadow.scratch()?;
        let info = scratch.path().join("objects/info");
        fs::create_dir_all(&info)?;
        fs::write(info.join("alternates"), path_text(&objects) + "\n")?;
        Ok(Self {
            repository: repository.to_owned(),
            scratch,
            shadow,
        })
    }

    pub fn repository(&self) -> &Path {
        &self.repository
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Adds a commit or a tree to the user's objects, where nothing points to it yet.
    pub fn import(&self, commit: &str, known: Option<&str>) -> Result<()> {
        let mut wanted = format!("{commit}\n");
        if let Some(known) = known {
            wanted = format!("{wanted}^{known}\n");
        }
        let command = [
            "pack-objects",
            "--quiet",
            "--revs",
            "--local",
            "--missing=allow-any",
            "--stdout",
        ];
        let pack = self.git().feed(&command, wanted.as_bytes())?;
        self.users_git().feed(&["unpack-objects", "-q"], &pack)?;
        Ok(())
    }

    /// The files that differ between two trees, as the second has them.
    pub fn differences(&self, from: &str, to: &str) -> Result<Vec<(PathBuf, Option<Entry>)>> {
        let output = self
            .git()
            .feed(&["diff-tree", "-r", "-z", "--no-renames", from, to], &[])?;
        let fields: Vec<&[u8]> = records(&output).collect();
        let difference = |fields: &[&[u8]]| {
            let line = String::from_utf8_lossy(fields[0]);
            let words: Vec<&str> = line.split(' ').collect();
            let mode = MODES.into_iter().find(|mode| words.get(1) == Some(mode));
            let entry = mode.zip(words.get(3)).map(|(mode, id)| Entry {
                mode,
                id: (*id).to_owned(),
            });
            (path_of(fields[1]), entry)
        };
        Ok(fields.chunks_exact(2).map(difference).collect())
    }

    /// It writes to the user's own objects and references.
    pub fn users_git(&self) -> Git {
        users_git(&self.repository, &self.shadow.stop)
    }

    pub fn git_at(&self, folder: &Path) -> Git {
        Git::at(folder).stopped_by(&self.shadow.stop)
    }

    pub fn git(&self) -> Git {
        self.users_git()
            .with("GIT_INDEX_FILE", self.scratch.path().join("index"))
            .with("GIT_OBJECT_DIRECTORY", self.scratch.path().join("objects"))
    }

    /// Stores a file of the run's as the `converter`'s `git add` would, or else exactly as it is.
    pub fn store(
        &self,
        shadow: &Shadow,
        path: &Path,
        version: &Version,
        converter: Option<&Git>,
    ) -> Result<Entry> {
        let file = self.scratch.path().join("content");
        if !shadow
            .objects
            .copy(&version.id, &mut fs::File::create(&file)?)?
        {
            return Err(snapshot_damaged(&[path_text(path)]));
        }
        let conversion = if converter.is_some() && version.mode != Mode::Link {
            format!("--path={}", path_text(path))
        } else {
            "--no-filters".to_owned()
        };
        Ok(Entry {
            mode: version.mode.in_git(),
            id: converter.unwrap_or(&self.git()).text(&[
                "hash-object",
                "-w",
                &conversion,
                &path_text(&file),
            ])?,
        })
    }

    /// The mode and the id that a commit has at a path.
    pub fn find_in(&self, commit: &str, path: &Path) -> Result<Option<(String, String)>> {
        let git = self.git().with("GIT_LITERAL_PATHSPECS", "1");
        let line = git.text(&["ls-tree", commit, "--", &path_text(path)])?;
        let words: Vec<&str> = line.split_whitespace().collect();
        Ok(match words[..] {
            [mode, _kind, id, ..] => Some((mode.to_owned(), id.to_owned())),
            _ => None,
        })
    }

    /// A commit's tree, with some paths set or removed.
    pub fn tree_with(
        &self,
        commit: Option<&str>,
        entries: &[(PathBuf, Option<Entry>)],
    ) -> Result<String> {
        let git = self.git();
        let plain =
            |command: &[&str], input: &[u8]| git.feed(&[&PLAIN_INDEX, command].concat(), input);
        let mut removed = Vec::new();
        let mut set = Vec::new();
        for (path, entry) in entries {
            let list = match entry {
                Some(Entry { mode, id }) => {
                    set.extend(format!("{mode} {id}\t").bytes());
                    &mut set
                }
                None => &mut removed,
            };
            list.extend(path.as_os_str().as_bytes());
            list.push(0);
        }
        plain(&["read-tree", commit.unwrap_or("--empty")], &[])?;
        if !entries.is_empty() {
            plain(
                &["update-index", "--force-remove", "-z", "--stdin"],
                &removed,
            )?;
            plain(&["update-index", "-z", "--index-info"], &set)?;
        }
        // A partial clone lacks the files that are not checked out.
        let tree = plain(&["write-tree", "--missing-ok"], &[])?;
        Ok(String::from_utf8_lossy(&tree).trim_end().to_owned())
    }

    pub fn commit(&self, tree: &str, parent: Option<&str>, message: &Message) -> Result<String> {
        let date = format!("@{}", message.time);
        let git = self
            .git()
            .with("GIT_AUTHOR_DATE", &date)
            .with("GIT_COMMITTER_DATE", &date);
        if git.text(&["var", "GIT_AUTHOR_IDENT"]).is_err() {
            let message = phrase!("Git does not know your name and address, which a commit needs.");
            let hint = phrase!(
                "Set `user.name` and `user.email` with `git config`, then keep the run again."
            );
            return Err(Problem::conflict("git-identity-missing", message).hint(hint));
        }
        let mut command = vec!["commit-tree", tree];
        if let Some(parent) = parent {
            command.extend(["-p", parent]);
        }
        // Unlike `git commit`, this command does not read the setting.
        if git
            .ask_text(&["config", "--bool", "commit.gpgSign"])?
            .as_deref()
            == Some("true")
        {
            command.push("--gpg-sign");
        }
        let id = git.feed(&command, message.text.as_bytes())?;
        Ok(String::from_utf8_lossy(&id).trim_end().to_owned())
    }
}
