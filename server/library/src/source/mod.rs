//! Fetches a folder, a zip or a git source into a place where it can be looked at. Nothing in it is run.

mod archive;
mod download;
mod remote;
mod staging;
mod tree;

use std::path::{Path, PathBuf};

use goalpost_model::{Problem, phrase};
use tempfile::TempDir;

pub(crate) use self::{
    archive::unpack,
    download::download,
    staging::Staging,
    tree::{Replacement, copy_tree, folders_holding},
};
use crate::{Engine, Result, git::Git, text};

pub(crate) struct Fetched {
    /// As it can be fetched again: a local path is made absolute.
    pub source: String,
    /// The folder that the source names.
    pub folder: PathBuf,
    /// The whole of what was fetched. A symlink may lead anywhere in it.
    pub root: PathBuf,
    pub commit: Option<String>,
    _scratch: Option<TempDir>,
}

impl Engine {
    pub(crate) fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(self.home.staging().canonicalize()?)?)
    }

    pub(crate) fn fetch(&self, typed: &str) -> Result<Fetched> {
        let typed = typed.trim().trim_matches(['"', '\'']);
        let local = self.expand_home(typed).canonicalize().ok();
        let is_bare_repository =
            |path: &Path| path.join("HEAD").is_file() && path.join("objects").is_dir();
        match local {
            Some(path) if path.is_dir() && !is_bare_repository(&path) => {
                let commit = Git::at(&path).text(&["rev-parse", "--verify", "HEAD"]).ok();
                Ok(Fetched {
                    source: text::path_text(&path),
                    folder: path.clone(),
                    root: path,
                    commit,
                    _scratch: None,
                })
            }
            Some(path) if path.is_file() => self.fetch_archive(text::path_text(&path), &path),
            Some(path) => self.fetch_remote(&text::path_text(&path)),
            None if url::Url::parse(typed).is_ok_and(|url| {
                url.scheme().starts_with("http") && url.path().to_lowercase().ends_with(".zip")
            }) =>
            {
                self.fetch_archive(
                    typed.to_owned(),
                    download(typed, &self.home.staging())?.path(),
                )
            }
            None => self.fetch_remote(typed),
        }
    }

    pub(crate) fn fetch_archive(&self, source: String, archive: &Path) -> Result<Fetched> {
        let scratch = self.scratch()?;
        let folder = unpack(archive, scratch.path())?;
        Ok(Fetched {
            source,
            root: scratch.path().to_owned(),
            folder,
            commit: None,
            _scratch: Some(scratch),
        })
    }

    fn fetch_remote(&self, typed: &str) -> Result<Fetched> {
        let remote = remote::Remote::parse(typed).ok_or_else(|| {
            let message = match typed {
                "" => phrase!("No source was given."),
                _ => phrase!("“%{typed}” is no folder, zip or git source.", typed),
            };
            Problem::bad_input("source-unknown", message).hint(phrase!(
                "Give owner/repo, a git URL, the URL of a zip, or the path of a folder or zip."
            ))
        })?;
        let scratch = self.scratch()?;
        // Named after the repository, for a skill at its root that has no name of its own.
        let root = scratch.path().join(remote.name());
        std::fs::create_dir(&root)?;
        let (commit, below) = remote.check_out(&root)?;
        let folder = root
            .join(&below)
            .canonicalize()
            .ok()
            .filter(|folder| folder.starts_with(&root) && folder.is_dir())
            .ok_or_else(|| {
                Problem::bad_input(
                    "source-unknown",
                    phrase!("The repository has no folder “%{below}”.", below),
                )
                .hint(phrase!("Check the address."))
            })?;
        Ok(Fetched {
            source: typed.to_owned(),
            folder,
            root,
            commit: Some(commit),
            _scratch: Some(scratch),
        })
    }
}
