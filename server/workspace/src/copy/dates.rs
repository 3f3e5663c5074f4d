//! Makes sources newer than any build output, which a build would otherwise take for fresh.

use std::{io, path::Path, time::SystemTime};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};

use crate::{snapshot::is_real_folder, store::Files};

const NOW: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: UTIME_NOW,
};

pub fn renew_all(files: &Files, folder: &Path) -> io::Result<()> {
    files.paths().try_for_each(|path| renew(&folder.join(path)))
}

/// Only those that are not as an earlier copy had them.
pub fn renew_changed(files: &Files, earlier: &Path, folder: &Path) -> io::Result<()> {
    for path in files.paths() {
        if stamp_of(&folder.join(path)) != stamp_of(&earlier.join(path)) {
            renew(&folder.join(path))?;
        }
    }
    Ok(())
}

/// A file's size and time.
pub fn stamp_of(file: &Path) -> Option<(u64, Option<SystemTime>)> {
    let found = file.symlink_metadata().ok()?;
    Some((found.len(), found.modified().ok()))
}

pub fn renew(file: &Path) -> io::Result<()> {
    // The agent may have removed it, or put a link on the way that leads out of the copy.
    if file.symlink_metadata().is_err() || !file.parent().is_some_and(is_real_folder) {
        return Ok(());
    }
    let times = Timestamps {
        last_access: NOW,
        last_modification: NOW,
    };
    Ok(utimensat(CWD, file, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}
