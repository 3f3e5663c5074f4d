//! How a user saves a line, and the promise that no saved line is lost.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::harness::World;

pub struct UserLine {
    pub file: PathBuf,
    pub text: String,
}

impl UserLine {
    /// As `echo >>` does it.
    pub fn save_by_appending(&self) {
        let line = format!("{}\n", self.text);
        loop {
            let opened = OpenOptions::new()
                .create(true)
                .append(true)
                .open(&self.file);
            let mut file = opened.unwrap();
            file.write_all(line.as_bytes()).unwrap();
            // Nobody can notice a write to a file that was replaced while it was open.
            let written = file.metadata().unwrap().ino();
            if fs::metadata(&self.file).is_ok_and(|present| present.ino() == written) {
                return;
            }
        }
    }

    /// As most editors do it. The draft must be on the same disk.
    pub fn save_by_renaming(&self, draft: &Path) {
        let earlier = fs::read_to_string(&self.file).unwrap_or_default();
        fs::write(draft, format!("{earlier}{}\n", self.text)).unwrap();
        fs::rename(draft, &self.file).unwrap();
    }
}

#[track_caller]
pub fn assert_none_is_lost<'a>(world: &World, lines: impl IntoIterator<Item = &'a UserLine>) {
    let mut rescued = String::new();
    let entries = WalkDir::new(world.goalpost_home.at("rescued"));
    for entry in entries.into_iter().flatten() {
        rescued.push_str(&fs::read_to_string(entry.path()).unwrap_or_default());
    }
    for line in lines {
        let present = fs::read_to_string(&line.file).unwrap_or_default();
        assert!(
            present.contains(&line.text) || rescued.contains(&line.text),
            "{:?} is neither in {} nor rescued",
            line.text,
            line.file.display()
        );
    }
}
