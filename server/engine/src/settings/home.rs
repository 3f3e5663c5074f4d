//! The one folder in which Goalpost keeps everything.

use std::{
    env, fmt,
    fs::DirBuilder,
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use etcetera::BaseStrategy;
use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, RunId, random_word, remove_folder, text};
use tempfile::NamedTempFile;

pub const DEFAULT_PORT: u16 = 7878;
const STAGING_LIFETIME: Duration = Duration::from_hours(24);

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(folder: &Path) -> Result<Self> {
        Ok(Self(std::path::absolute(folder)?))
    }

    /// `GOALPOST_HOME`, else the platform's place for a program's data.
    pub fn locate() -> Result<Self> {
        if let Some(folder) = env::var_os("GOALPOST_HOME")
            && !folder.is_empty()
        {
            return Self::at(Path::new(&folder));
        }
        let platform = etcetera::base_strategy::choose_native_strategy()
            .map_err(|error| unusable(Path::new("~"), error))?;
        Self::at(&platform.data_dir().join("goalpost"))
    }

    pub(crate) fn create(&self) -> Result<()> {
        let folders = [
            self.presets(),
            self.locks(),
            self.bell(),
            self.staging(),
            self.snapshots(),
            self.copies(),
        ];
        for folder in folders {
            let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            created.map_err(|error| unusable(&self.0, error))?;
        }
        Ok(())
    }

    /// Removes what was fetched by a process that then crashed.
    pub(crate) fn clear_old_staging(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.staging())? {
            let entry = entry?;
            let metadata = entry.metadata()?;
            let age = metadata.modified()?.elapsed().unwrap_or_default();
            if age < STAGING_LIFETIME {
                continue;
            }
            if metadata.is_dir() {
                remove_folder(&entry.path())?;
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    /// `GOALPOST_TOKEN`, else one that is generated once and readable by the owner alone.
    pub fn token(&self) -> Result<String> {
        if let Ok(token) = env::var("GOALPOST_TOKEN")
            && !token.trim().is_empty()
        {
            return Ok(token.trim().to_owned());
        }
        let path = self.0.join("token");
        if text::read(&path).is_ok_and(|token| token.trim().is_empty()) {
            fs::remove_file(&path)?;
        }
        if !path.exists() {
            let mut file = NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{}", random_word())?;
            // If another process got there first, its token stands.
            let _ = file.persist_noclobber(&path);
        }
        Ok(text::read(&path)?.trim().to_owned())
    }

    /// Where the server listens, or last did. Links in notifications lead there.
    pub fn port(&self) -> Option<u16> {
        text::read(&self.0.join("port")).ok()?.trim().parse().ok()
    }

    pub fn remember_port(&self, port: u16) -> io::Result<()> {
        fs::write(self.0.join("port"), port.to_string())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("goalpost.log")
    }

    pub(crate) fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("goalpost.db")
    }

    pub(crate) fn attachments_of(&self, run: &RunId) -> PathBuf {
        self.0.join("attachments").join(run.as_str())
    }

    /// The run's own copy of its agent's folder.
    pub(crate) fn conversations_of(&self, run: &RunId) -> PathBuf {
        self.0.join("conversations").join(run.as_str())
    }

    /// Where runs share their port numbers, whoever runs a check holds a lock on the file.
    pub(crate) fn check_lock(&self) -> PathBuf {
        self.0.join("checks.lock")
    }

    /// Whoever keeps a run unattended holds a lock on the file.
    pub(crate) fn keep_lock(&self) -> PathBuf {
        self.0.join("keep.lock")
    }

    /// Whoever measures a number holds it.
    pub(crate) fn measure_lock(&self) -> PathBuf {
        self.0.join("measure.lock")
    }

    pub(crate) fn attachments_of_schedule(&self, name: &str) -> PathBuf {
        self.0.join("attachments/schedules").join(name)
    }

    pub(crate) fn presets(&self) -> PathBuf {
        self.0.join("presets")
    }

    pub(crate) fn snapshots(&self) -> PathBuf {
        self.0.join("snapshots")
    }

    pub(crate) fn copies(&self) -> PathBuf {
        self.0.join("copies")
    }

    pub(crate) fn rescued(&self, run: &RunId) -> PathBuf {
        self.0.join("rescued").join(run.as_str())
    }

    pub(crate) fn staging(&self) -> PathBuf {
        self.0.join("staging")
    }

    pub(crate) fn locks(&self) -> PathBuf {
        self.0.join("locks")
    }

    /// Whoever sends to this target holds a lock on the file.
    pub(crate) fn notify_lock(&self, target: &str) -> PathBuf {
        self.0.join(format!("notify-{target}.lock"))
    }

    pub(crate) fn bell(&self) -> PathBuf {
        self.0.join("bell")
    }
}

fn unusable(folder: &Path, error: impl fmt::Display) -> Problem {
    let folder = folder.display();
    let message = phrase!(
        "Cannot keep Goalpost's files in %{folder}: %{error}",
        folder,
        error
    );
    Problem::bad_input("home-unusable", message)
        .hint(phrase!("Set GOALPOST_HOME to a folder that you can write."))
}
