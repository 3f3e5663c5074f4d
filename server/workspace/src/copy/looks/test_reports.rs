//! Finds the reports that a runner has left in a copy, in XML.

use std::{os::unix::fs::MetadataExt, path::Path};

use goalpost_support::{Result, text};
use walkdir::{DirEntry, WalkDir};

use crate::{
    copy::{PrivateCopy, private_copy::FileTime},
    generated::TOOL_FOLDERS,
};

const LARGEST_REPORT_BYTES: u64 = 32 * 1024 * 1024;

/// Made before a check starts.
pub struct TestReports<'a> {
    copy: &'a PrivateCopy,
    began_at: FileTime,
}

impl<'a> TestReports<'a> {
    pub fn from_now(copy: &'a PrivateCopy) -> Result<Self> {
        let began_at = copy.present_time()?;
        Ok(Self { copy, began_at })
    }

    /// Those that the check has written. `output` is the end of what it printed.
    pub fn read(&self, output: &str) -> impl Iterator<Item = String> {
        // Gradle leaves the report of a task that it need not repeat.
        let trusts_gradle = output.contains("actionable task") && output.contains("up-to-date");
        let is_searched = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !TOOL_FOLDERS.contains(&&*name) && ![".git", "incremental", "deps"].contains(&&*name)
        };
        let is_report = move |entry: &DirEntry| {
            let is_gradles = |path: &Path| path.iter().any(|part| part == "test-results");
            entry
                .path()
                .extension()
                .is_some_and(|ending| ending == "xml")
                && entry.metadata().is_ok_and(|found| {
                    let is_new = (found.ctime(), found.ctime_nsec()) > self.began_at;
                    found.is_file()
                        && found.len() <= LARGEST_REPORT_BYTES
                        && (is_new || (trusts_gradle && is_gradles(entry.path())))
                })
        };
        let roots = self.copy.roots().iter();
        roots
            .flat_map(move |root| {
                WalkDir::new(self.copy.place_of(root))
                    .into_iter()
                    .filter_entry(is_searched)
            })
            .flatten()
            .filter(is_report)
            .filter_map(|entry| text::read(entry.path()).ok())
    }
}
