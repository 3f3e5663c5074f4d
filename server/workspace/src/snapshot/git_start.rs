//! Where in git's history a folder stood when it was copied.

use std::path::{Path, PathBuf};

use goalpost_sandbox::Stop;
use goalpost_support::Result;
use serde::{Deserialize, Serialize};

use crate::{
    git_folders::{repository_around, users_git},
    store::ObjectId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitStart {
    /// The folder itself, or the repository that it is a part of.
    pub repository: PathBuf,
    /// The branch that was checked out, as a full name.
    pub branch: Option<String>,
    /// None before the first commit.
    pub commit: Option<ObjectId>,
}

impl GitStart {
    /// None for a folder that git does not cover.
    pub fn of(folder: &Path, stop: &Stop) -> Result<Option<Self>> {
        let Some(repository) = repository_around(folder, stop) else {
            return Ok(None);
        };
        let git = users_git(repository, stop);
        let commit = git.ask_text(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        Ok(Some(Self {
            repository: repository.to_owned(),
            branch: git.ask_text(&["symbolic-ref", "--quiet", "HEAD"])?,
            commit: commit.as_deref().and_then(ObjectId::parse),
        }))
    }
}
