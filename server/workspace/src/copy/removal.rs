//! Removes a copy from the disk.

use std::{
    io::{self, ErrorKind},
    path::Path,
};

use fs_err as fs;
use goalpost_support::{Result, remove_folder};
use ignore::{WalkBuilder, WalkState};

use crate::copy_layout::CopyLayout;

/// More than there may be cores, since removing a file can wait for the disk.
const REMOVING_THREADS: usize = 8;

pub fn remove(copy: &CopyLayout) -> Result<()> {
    ignore_absence(fs::remove_file(copy.manifest()))?;
    remove_files_in(copy.folder());
    Ok(remove_folder(copy.folder())?)
}

/// This only saves time. What it cannot remove is left for the removal of the folder.
fn remove_files_in(folder: &Path) {
    // A walk follows the link that it starts at.
    if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return;
    }
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).threads(REMOVING_THREADS);
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && entry.file_type().is_some_and(|kind| kind.is_file())
            {
                let _ = fs::remove_file(entry.path());
            }
            WalkState::Continue
        })
    });
}

fn ignore_absence(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn all_of_a_copy_goes_and_nothing_that_its_links_lead_to() {
        let root = Folder::temporary();
        let project = root.folder("project");
        project.write("src/a.txt", "the user's");
        let before = project.listing();
        root.shell(
            "mkdir -p copy/closed copy/.hidden
            touch copy/closed/a copy/.hidden/a
            chmod 500 copy/closed
            ln project/src/a.txt copy/hard
            ln -s ../project/src copy/folder
            ln -s ../project/src/a.txt copy/file
            ln -s project link",
        );

        for name in ["copy", "link", "absent"] {
            remove(&CopyLayout::at(root.at(name))).unwrap();
            assert!(root.at(name).symlink_metadata().is_err(), "{name}");
            assert_eq!(project.listing(), before, "{name}");
        }
    }
}
