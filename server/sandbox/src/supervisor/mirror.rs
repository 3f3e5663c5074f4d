//! Copies a cache, where it cannot have an overlay.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::symlink,
    path::Path,
};

use walkdir::WalkDir;

/// More would hold up each check. A part of a cache is worse than none.
const MOST_ENTRIES: usize = 10_000;
const MOST_BYTES: u64 = 256 * 1024 * 1024;

pub fn mirror_if_small(cache: &Path, place: &Path) -> io::Result<()> {
    let walk = WalkDir::new(cache).min_depth(1).into_iter().flatten();
    let entries: Vec<_> = walk.take(MOST_ENTRIES + 1).collect();
    let sizes = entries
        .iter()
        .filter_map(|entry| Some(entry.metadata().ok()?.len()));
    if entries.len() > MOST_ENTRIES || sizes.sum::<u64>() > MOST_BYTES {
        return Ok(());
    }
    for entry in entries {
        let copy = place.join(entry.path().strip_prefix(cache).unwrap_or(entry.path()));
        let kind = entry.file_type();
        let copied = if kind.is_dir() {
            fs::create_dir(copy)
        } else if kind.is_symlink() {
            fs::read_link(entry.path()).and_then(|target| symlink(target, copy))
        } else if kind.is_file() {
            copy_with_date(entry.path(), &copy)
        } else {
            Ok(())
        };
        // The user's tools are at work in it.
        let is_gone = |error: &io::Error| {
            matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
            )
        };
        copied.or_else(|error| if is_gone(&error) { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

pub fn copy_with_date(file: &Path, copy: &Path) -> io::Result<()> {
    let date = file.metadata()?.modified()?;
    fs::copy(file, copy)?;
    File::open(copy)?.set_modified(date)
}
