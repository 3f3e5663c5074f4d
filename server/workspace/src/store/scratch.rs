//! The folders in a shadow that are needed only for a moment.

use std::path::Path;

use fs_err as fs;
use goalpost_support::{Result, text::file_name};

use super::references::entries_of;

/// How `tempfile` begins its names.
const SCRATCH_PREFIX: &str = ".tmp";

/// Removes what a killed process was working on.
pub fn remove_scratch(shadow: &Path) -> Result<()> {
    for path in entries_of(shadow)? {
        if file_name(&path).starts_with(SCRATCH_PREFIX) {
            remove(&path)?;
        }
    }
    Ok(())
}

pub fn remove(path: &Path) -> Result<()> {
    if path.is_dir() {
        fs::remove_dir_all(path)?;
    } else {
        fs::remove_file(path)?;
    }
    Ok(())
}
