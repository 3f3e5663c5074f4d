//! Removes a folder that programs have worked in.

use std::{
    fs::{self, Permissions},
    io::{self, ErrorKind},
    os::unix::fs::PermissionsExt,
    path::Path,
};

/// One that is not there is no failure.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    let remove = || match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    };
    remove().or_else(|_| {
        // An overlay's work folder is closed even to its owner, and so are Go's modules.
        open_folders(folder);
        remove()
    })
}

fn open_folders(top: &Path) {
    let mut unopened = vec![top.to_owned()];
    while let Some(folder) = unopened.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                unopened.push(entry.path());
            }
        }
    }
}
