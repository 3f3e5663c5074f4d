//! Paths whose last part may have wildcards, such as `/dev/nvidia*`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use globset::Glob;
use goalpost_support::text::file_name;

/// Those that exist now.
pub fn matching(pattern: &Path) -> Vec<PathBuf> {
    if pattern.exists() {
        return vec![pattern.to_owned()];
    }
    let (Some(folder), Ok(name)) = (pattern.parent(), Glob::new(&file_name(pattern))) else {
        return Vec::new();
    };
    let name = name.compile_matcher();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| name.is_match(entry.file_name()))
        .map(|entry| entry.path())
        .collect()
}
