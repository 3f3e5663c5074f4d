//! A folder that git does not cover. Its `.gitignore` files count, and so do some rules of Goalpost's.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{generated::TOOL_FOLDERS, git_folders::is_repository};

pub const MOST_FILES: usize = 100_000;
pub const MOST_GIB: u64 = 2;

/// In the form of a `.gitignore`.
pub fn ignore_rules() -> String {
    TOOL_FOLDERS.join("/\n") + "/\n"
}

#[derive(Default)]
pub struct Contents {
    /// Whether the files outside those folders are more than can be copied.
    pub is_too_large: bool,
    /// Such as `node_modules`.
    pub tool_folders: Vec<PathBuf>,
}

/// It leaves out the repositories inside the folder, and stops at the limit.
pub fn contents_of(folder: &Path, left_out: &Path) -> Contents {
    let mut contents = Contents::default();
    let (mut files, mut bytes) = (0, 0_u64);
    let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
    while !contents.is_too_large
        && let Some(entry) = walk.next()
    {
        let Ok(entry) = entry else { continue };
        if !entry.file_type().is_dir() {
            files += 1;
            bytes = bytes.saturating_add(entry.metadata().map_or(0, |file| file.len()));
            contents.is_too_large = files > MOST_FILES || bytes > MOST_GIB << 30;
        } else if TOOL_FOLDERS.iter().any(|name| entry.file_name() == *name) {
            contents.tool_folders.push(entry.into_path());
            walk.skip_current_dir();
        } else if entry.path() == left_out || is_repository(entry.path()) {
            walk.skip_current_dir();
        }
    }
    contents
}
