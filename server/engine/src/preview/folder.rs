//! The files through which a preview's process and the others hear of each other.

use std::{
    fs::{File, TryLockError},
    path::PathBuf,
    thread,
    time::Duration,
};

use fs_err as fs;
use goalpost_model::{Phrase, Problem};
use goalpost_support::{Result, RunId, remove_folder, text};
use goalpost_workspace::remove_side_copy;
use serde::{Deserialize, Serialize};

use crate::store::{bell::Topic, storage::Storage};

pub const LOOK_EVERY: Duration = Duration::from_millis(25);

pub struct PreviewFolder(PathBuf);

#[derive(Clone, Serialize, Deserialize)]
pub struct Report {
    pub port: u16,
    pub phase: Phase,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Phase {
    Starting,
    Ready,
    Failed { why: Phrase, output: String },
}

impl PreviewFolder {
    pub fn of(storage: &Storage, run: &RunId) -> Self {
        Self(
            storage
                .previews()
                .join(text::file_name(run.as_str().as_ref())),
        )
    }

    pub fn copy(&self) -> PathBuf {
        self.0.join("copy")
    }

    /// Whoever serves the preview holds the file. None if another does.
    pub fn occupy(&self) -> Result<Option<File>> {
        fs::create_dir_all(&self.0)?;
        let file = File::create(self.0.join("lock"))?;
        // Whoever asks whether it is served holds the lock for a moment.
        for _ in 0..8 {
            match file.try_lock() {
                Ok(()) => {
                    let _ = fs::remove_file(self.0.join("stop"));
                    return Ok(Some(file));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(LOOK_EVERY),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    pub fn is_served(&self) -> bool {
        File::open(self.0.join("lock")).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.0.join("stop").exists()
    }

    /// The latest, also of a process that has ended.
    pub fn report(&self) -> Option<Report> {
        serde_json::from_slice(&fs::read(self.0.join("report.json")).ok()?).ok()
    }

    pub fn tell(&self, storage: &Storage, report: &Report) -> Result<()> {
        let draft = self.0.join("report.draft");
        fs::write(
            &draft,
            serde_json::to_vec(report).map_err(Problem::internal)?,
        )?;
        fs::rename(draft, self.0.join("report.json"))?;
        storage.bell.ring(Topic::Lists);
        Ok(())
    }
}

/// Returns once its server has ended, and its copy is gone. It is safe to repeat.
pub fn stop(storage: &Storage, run: &RunId) -> Result<()> {
    let folder = PreviewFolder::of(storage, run);
    if !folder.0.exists() {
        return Ok(());
    }
    while folder.is_served() {
        File::create(folder.0.join("stop"))?;
        thread::sleep(LOOK_EVERY);
    }
    remove_side_copy(&folder.copy())?;
    remove_folder(&folder.0)?;
    storage.bell.ring(Topic::Lists);
    Ok(())
}

/// Frees the copies of previews that were killed.
pub fn clear_abandoned(storage: &Storage) -> Result<()> {
    for entry in storage
        .previews()
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
    {
        let folder = PreviewFolder(entry.path());
        if folder.copy().exists()
            && !folder.is_served()
            && let Some(_lock) = folder.occupy()?
        {
            remove_side_copy(&folder.copy())?;
        }
    }
    Ok(())
}
