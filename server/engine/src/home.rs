//! The one folder in which Goalpost keeps everything.

use std::{
    fs::{self, DirBuilder},
    io::Write,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use etcetera::BaseStrategy;
use goalpost_model::{Problem, phrase};

use crate::{Result, text};

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(folder: &Path) -> Result<Self> {
        Ok(Self(std::path::absolute(folder)?))
    }

    /// `GOALPOST_HOME`, else the platform's place for a program's data.
    pub fn locate() -> Result<Self> {
        if let Some(folder) = std::env::var_os("GOALPOST_HOME").filter(|folder| !folder.is_empty())
        {
            return Self::at(Path::new(&folder));
        }
        let platform = etcetera::base_strategy::choose_native_strategy()
            .map_err(|error| unusable(Path::new("~"), error))?;
        Self::at(&platform.data_dir().join("goalpost"))
    }

    pub(crate) fn create(&self) -> Result<()> {
        for folder in [
            self.presets(),
            self.locks(),
            self.bell(),
            self.staging(),
            self.snapshots(),
        ] {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(folder)
                .map_err(|error| unusable(&self.0, error))?;
        }
        Ok(())
    }

    /// Removes what was fetched by a process that then crashed.
    pub(crate) fn clear_old_staging(&self) {
        let is_old = |entry: &fs::DirEntry| {
            let age = entry
                .metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            age.is_some_and(|age| age > Duration::from_hours(24))
        };
        for entry in self
            .staging()
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(is_old)
        {
            drop(fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path())));
        }
    }

    /// `GOALPOST_TOKEN`, else one that is generated once and readable by the owner alone.
    pub fn token(&self) -> Result<String> {
        if let Some(token) = std::env::var("GOALPOST_TOKEN")
            .ok()
            .filter(|token| !token.trim().is_empty())
        {
            return Ok(token.trim().to_owned());
        }
        let path = self.0.join("token");
        if text::read(&path).is_ok_and(|token| token.trim().is_empty()) {
            fs::remove_file(&path)?;
        }
        if !path.exists() {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{}", crate::random_word())?;
            // If another process got there first, its token stands.
            drop(file.persist_noclobber(&path));
        }
        Ok(text::read(&path)?.trim().to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("goalpost.db")
    }

    pub(crate) fn presets(&self) -> PathBuf {
        self.0.join("presets")
    }

    pub(crate) fn snapshots(&self) -> PathBuf {
        self.0.join("snapshots")
    }

    pub(crate) fn staging(&self) -> PathBuf {
        self.0.join("staging")
    }

    pub(crate) fn locks(&self) -> PathBuf {
        self.0.join("locks")
    }

    pub(crate) fn bell(&self) -> PathBuf {
        self.0.join("bell")
    }

    /// A file that only takes up room, so that a run can still be ended when the disk is full.
    pub(crate) fn keep_reserve(&self) -> Result<()> {
        let reserve = self.0.join("reserve");
        Ok(if reserve.exists() {
            Ok(())
        } else {
            fs::write(reserve, vec![0; 512 * 1024])
        }?)
    }

    pub(crate) fn give_up_reserve(&self) {
        drop(fs::remove_file(self.0.join("reserve")));
    }
}

fn unusable(folder: &Path, error: impl std::fmt::Display) -> Problem {
    let message = phrase!(
        "Cannot keep Goalpost's files in %{folder}: %{error}",
        folder = folder.display(),
        error
    );
    Problem::bad_input("home-unusable", message)
        .hint(phrase!("Set GOALPOST_HOME to a folder that you can write."))
}
