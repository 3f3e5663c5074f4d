//! What lies where in the folder of one private copy.

use std::path::{Path, PathBuf};

use goalpost_sandbox::boundary::{Layers, mirrored};

/// It must be a real path, since a snapshot follows no link.
#[derive(Clone, Debug)]
pub struct CopyLayout(PathBuf);

impl CopyLayout {
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn layers(&self) -> Layers {
        Layers {
            files: self.0.join("files"),
            frozen: self.0.join("frozen"),
            work: self.0.join("work"),
        }
    }

    /// Where the copy has one of the user's paths.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        mirrored(&self.0.join("files"), path)
    }

    pub fn frozen_place_of(&self, path: &Path) -> PathBuf {
        mirrored(&self.0.join("frozen"), path)
    }

    /// Hard links to the objects of the user's repositories. The copy's git only reads them.
    pub fn shared_objects(&self) -> PathBuf {
        self.0.join("objects")
    }

    /// What Goalpost remembers of the copy. No agent can reach it.
    pub fn notes(&self) -> PathBuf {
        self.0.join("notes")
    }

    /// Git logs the agent's commands into this file. The agent can write its folder.
    pub fn git_log(&self) -> PathBuf {
        self.0.join("git-log/commands")
    }

    /// What its programs write outside the project, and their supervisors' files.
    pub fn outside(&self) -> PathBuf {
        self.0.join("outside")
    }

    /// It is written last and removed first, so a copy that has one is whole.
    pub fn manifest(&self) -> PathBuf {
        self.0.join("manifest.json")
    }
}
