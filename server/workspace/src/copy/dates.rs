//! Makes sources newer than any build output, which a build would otherwise take for fresh.

use std::{io, path::Path, time::SystemTime};

use goalpost_support::Result;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};

use crate::{
    changes::Changes,
    copy_layout::CopyLayout,
    snapshot::is_real_folder,
    store::{Files, Snapshots},
};

const NOW: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: UTIME_NOW,
};

/// The files that `changes` end with.
pub fn renew_sources(copy: &CopyLayout, snapshots: &Snapshots, changes: &Changes) -> Result<()> {
    for tracked in changes.writable() {
        let files = tracked.after.files(&snapshots.open(&tracked.folder)?)?;
        renew_all(&files, &copy.place_of(&tracked.folder))?;
    }
    Ok(())
}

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
