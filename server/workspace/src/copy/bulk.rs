//! Tells which ignored files and folders are too large to be really copied, and what can be done instead.

use std::path::{Path, PathBuf};

use goalpost_sandbox::boundary::can_overlay;
use goalpost_support::random_word;
use walkdir::WalkDir;

use super::removal::remove;
use crate::{copy_layout::CopyLayout, generated::is_generated};

const MIB: u64 = 1024 * 1024;

struct Limit {
    entries: usize,
    bytes: u64,
}

const FOR_GENERATED: Limit = Limit {
    entries: 500,
    bytes: 4 * MIB,
};
/// People overwrite their own files, and a hard link would pass that on. So the limit is high.
const FOR_OTHERS: Limit = Limit {
    entries: 10_000,
    bytes: 256 * MIB,
};

/// One file of it, to try on what the file system can do. None if it is small.
pub fn sample_if_large(path: &Path) -> Option<PathBuf> {
    let limit = if is_generated(path) {
        FOR_GENERATED
    } else {
        FOR_OTHERS
    };
    let mut sample = None;
    let mut bytes = 0;
    let entries = WalkDir::new(path).follow_root_links(false).into_iter();
    for (count, entry) in entries.flatten().enumerate() {
        if entry.file_type().is_file() {
            bytes += entry.metadata().map_or(0, |file| file.len());
            sample = Some(entry.into_path());
        }
        if sample.is_some() && (count > limit.entries || bytes > limit.bytes) {
            return sample;
        }
    }
    None
}

/// Whether a plain copy of the file shares its blocks, as on Btrfs and XFS.
#[cfg(target_os = "linux")]
pub fn can_clone(file: &Path, into: &Path) -> bool {
    match (std::fs::File::open(file), tempfile::tempfile_in(into)) {
        (Ok(original), Ok(clone)) => rustix::fs::ioctl_ficlone(clone, original).is_ok(),
        _ => false,
    }
}

/// Only Linux has overlays to choose instead.
#[cfg(not(target_os = "linux"))]
pub fn can_clone(_file: &Path, _into: &Path) -> bool {
    true
}

pub fn can_link(file: &Path, into: &Path) -> bool {
    let link = into.join("link");
    std::fs::hard_link(file, &link).is_ok() && std::fs::remove_file(link).is_ok()
}

pub fn overlays_work_in(folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else {
        return false;
    };
    let scratch = CopyLayout::at(folder.join(random_word()));
    let works = can_overlay(scratch.folder()).unwrap_or(false);
    let _ = remove(&scratch);
    works
}
