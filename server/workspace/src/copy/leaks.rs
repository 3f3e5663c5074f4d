//! A frozen file is a hard link, so a build of the user's that overwrites it also changes the copy.
//! A check there would then judge output that was made from other sources than the copy's.

use std::time::SystemTime;

use fs_err as fs;
use goalpost_support::Result;
use walkdir::WalkDir;

use super::{dates::renew_sources, private_copy::PrivateCopy};
use crate::{
    changes::Changes,
    generated::{is_bookkeeping, is_build_output},
    store::Snapshots,
};

/// Drops such output from the copy, and has the next build make it anew. False if there was none.
/// No program may be at work in the copy.
pub fn drop_leaked_output(
    copy: &PrivateCopy,
    snapshots: &Snapshots,
    changes: &Changes,
) -> Result<bool> {
    let mut leaked = Vec::new();
    for path in &copy.manifest.frozen {
        if !is_build_output(path) {
            continue;
        }
        for entry in WalkDir::new(copy.layout.frozen_place_of(path))
            .into_iter()
            .flatten()
        {
            let written = entry.metadata().ok().and_then(|file| file.modified().ok());
            let is_later = |time| time >= copy.manifest.began_at && time <= SystemTime::now();
            if entry.file_type().is_file()
                && written.is_some_and(is_later)
                && !is_bookkeeping(entry.path())
            {
                leaked.push(entry.into_path());
            }
        }
    }
    if leaked.is_empty() {
        return Ok(false);
    }
    tracing::info!(files = leaked.len(), first = ?leaked[0], "the user's build has reached the copy");
    // First, so that a kill in between leaves the leak to be found again.
    renew_sources(&copy.layout, snapshots, changes)?;
    for file in leaked {
        fs::remove_file(file)?;
    }
    Ok(true)
}
