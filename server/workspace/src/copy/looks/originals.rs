//! In place, the agent overwrites the only originals of what git ignores. So a strict proof saves
//! those that may decide a check. They are real copies, since a hard link would share the write.

use fs_err as fs;
use goalpost_sandbox::Stop;
use goalpost_support::Result;

use crate::{
    changes::Changes,
    copy::{
        Copies,
        bulk::sample_if_large,
        removal::remove,
        transfer::{Method, Transfer},
    },
    generated::{holds_dependencies, is_build_output},
    snapshot::ignored_paths,
};

/// Does nothing if an earlier stretch of the run has left them.
pub fn save_originals(copies: &Copies, changes: &Changes, stop: &Stop) -> Result<()> {
    let layout = copies.originals();
    if layout.manifest().exists() {
        return Ok(());
    }
    remove(&layout)?;
    fs::create_dir_all(layout.folder())?;
    let transfer = Transfer::new(stop);
    for tracked in changes.writable() {
        for path in ignored_paths(&tracked.folder, stop)? {
            let entry = tracked.folder.join(path);
            let is_small = || !is_build_output(&entry) && sample_if_large(&entry).is_none();
            let holds_copies = layout.folder().starts_with(&entry);
            if !holds_copies && (holds_dependencies(&entry) || is_small()) {
                transfer.tree(&entry, &layout.place_of(&entry), Method::Copy, &|_, _| {
                    false
                })?;
            }
        }
    }
    transfer.finish()?;
    Ok(fs::write(layout.manifest(), "")?)
}

pub fn free_originals(copies: &Copies) -> Result<()> {
    remove(&copies.originals())
}
