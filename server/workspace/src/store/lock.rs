//! The lock on a shadow. It is taken on the folder itself, so it needs no room on the disk.

use std::{
    fs::TryLockError, io::ErrorKind, os::unix::fs::MetadataExt, path::Path, thread, time::Duration,
};

use fs_err as fs;
use goalpost_sandbox::Stop;
use goalpost_support::Result;

const PAUSE: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
pub enum Sharing {
    Shared,
    Exclusive,
}

/// Held until it is dropped, or until the process ends.
pub struct Lock(fs::File);

pub enum Attempt {
    Locked(Lock),
    Busy,
    FolderGone,
}

impl Lock {
    pub fn attempt(folder: &Path, sharing: Sharing) -> Result<Attempt> {
        let opened = match fs::File::open(folder) {
            Ok(opened) => opened,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Attempt::FolderGone),
            Err(error) => return Err(error.into()),
        };
        let locked = match sharing {
            Sharing::Shared => opened.file().try_lock_shared(),
            Sharing::Exclusive => opened.file().try_lock(),
        };
        match locked {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(Attempt::Busy),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        // The last holder may have removed the folder since it was opened.
        let inode = opened.metadata()?.ino();
        if folder.metadata().is_ok_and(|now| now.ino() == inode) {
            Ok(Attempt::Locked(Self(opened)))
        } else {
            Ok(Attempt::FolderGone)
        }
    }

    /// None if the folder is gone.
    pub fn wait_for(folder: &Path, sharing: Sharing, stop: &Stop) -> Result<Option<Self>> {
        loop {
            match Self::attempt(folder, sharing)? {
                Attempt::Locked(lock) => return Ok(Some(lock)),
                Attempt::FolderGone => return Ok(None),
                Attempt::Busy => {
                    stop.check()?;
                    thread::sleep(PAUSE);
                }
            }
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a program that another thread is starting has a copy of the file.
    fn drop(&mut self) {
        if let Err(error) = self.0.file().unlock() {
            tracing::debug!(%error, "cannot unlock a shadow");
        }
    }
}
