//! The folder with one run's copies: its own, and some that exist only for a while.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_model::{Problem, copy::CopyUsage, phrase};
use goalpost_sandbox::Stop;
use goalpost_support::{Result, RunId};

use super::{private_copy::PrivateCopy, removal::remove};
use crate::{
    copy_layout::CopyLayout,
    store::{Attempt, Lock, Sharing},
};

#[derive(Clone)]
pub struct Copies {
    folder: PathBuf,
}

/// Whoever mounts, changes or frees a run's copies has one.
pub struct Claim {
    folder: PathBuf,
    _lock: Lock,
}

impl Copies {
    /// `all` is the real path of the folder that has the copies of all runs.
    pub fn of(all: &Path, run: &RunId) -> Self {
        Self {
            folder: all.join(run.as_str()),
        }
    }

    pub fn own(&self) -> CopyLayout {
        CopyLayout::at(self.folder.join("own"))
    }

    /// The one before a sync, until the new one has taken over what it needs.
    pub(super) fn earlier(&self) -> CopyLayout {
        CopyLayout::at(self.folder.join("earlier"))
    }

    pub(super) fn latest(&self) -> CopyLayout {
        if self.has_own() {
            self.own()
        } else {
            self.earlier()
        }
    }

    /// The one in which a result is checked, for its proof or before it is kept.
    pub fn trial(&self) -> CopyLayout {
        CopyLayout::at(self.folder.join("trial"))
    }

    /// The one that a trial is measured against. Its name is as long, since a size may include the path.
    pub fn second_trial(&self) -> CopyLayout {
        CopyLayout::at(self.folder.join("rival"))
    }

    /// Refuses with `copy-in-use` while somebody else has a claim.
    pub fn claim(&self) -> Result<Claim> {
        loop {
            fs::create_dir_all(&self.folder)?;
            match Lock::attempt(&self.folder, Sharing::Exclusive)? {
                Attempt::Locked(lock) => return Ok(self.claimed_with(lock)),
                Attempt::FolderGone => {}
                Attempt::Busy => {
                    let message = phrase!("A shell is open in this run's copy.");
                    let problem = Problem::conflict("copy-in-use", message);
                    return Err(problem.hint(phrase!("Leave the shell, then try again.")));
                }
            }
        }
    }

    /// It makes no folder, so it works on a full disk.
    pub fn claim_if_any(&self) -> Result<Option<Claim>> {
        self.folder.exists().then(|| self.claim()).transpose()
    }

    pub fn wait_for_claim(&self, stop: &Stop) -> Result<Claim> {
        loop {
            fs::create_dir_all(&self.folder)?;
            if let Some(lock) = Lock::wait_for(&self.folder, Sharing::Exclusive, stop)? {
                return Ok(self.claimed_with(lock));
            }
        }
    }

    fn claimed_with(&self, lock: Lock) -> Claim {
        Claim {
            folder: self.folder.clone(),
            _lock: lock,
        }
    }

    pub fn has_own(&self) -> bool {
        self.own().manifest().exists()
    }

    /// Also one that was set aside.
    pub fn has_any(&self) -> bool {
        self.latest().manifest().exists()
    }

    pub fn has_trial(&self) -> bool {
        self.trial().folder().exists() || self.second_trial().folder().exists()
    }

    /// Makes way for a new copy, which takes over the ignored files that the agent has changed.
    pub fn set_own_aside(&self) -> Result<()> {
        if self.has_own() {
            remove(&self.earlier())?;
            fs::rename(self.own().folder(), self.earlier().folder())?;
        }
        Ok(())
    }

    /// Frees what a killed process had begun to make.
    pub fn free_unfinished(&self) -> Result<()> {
        if self.own().manifest().exists() {
            return Ok(());
        }
        remove(&self.own())
    }

    pub fn free_trial(&self) -> Result<()> {
        remove(&self.trial()).and(remove(&self.second_trial()))
    }

    /// It needs no room on the disk.
    pub fn free(&self) -> Result<()> {
        for copy in [
            self.trial(),
            self.second_trial(),
            self.earlier(),
            self.own(),
        ] {
            remove(&copy)?;
        }
        Ok(())
    }
}

impl Drop for Claim {
    /// The folder is the lock, and goes once it holds no copy.
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.folder);
    }
}

pub fn usage_of_all(all: &Path) -> CopyUsage {
    let mut usage = CopyUsage::default();
    for run in all.read_dir().into_iter().flatten().flatten() {
        let copies = Copies { folder: run.path() };
        if let Some(copy) =
            PrivateCopy::find(&copies.own()).or_else(|| PrivateCopy::find(&copies.earlier()))
        {
            usage.count += 1;
            usage.bytes += copy.survey(&copies.folder).bytes;
        }
    }
    usage
}
