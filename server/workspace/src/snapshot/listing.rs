//! Asks git which paths of a folder it ignores, and which not.

use std::{
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use goalpost_sandbox::git::{Git, joined, path_of, records};
use goalpost_support::Result;

#[derive(Default)]
pub struct Listing {
    /// Those that git tracks may not exist.
    pub files: Vec<PathBuf>,
    /// The repositories inside the folder that git does not track. It does not look into them.
    pub repositories: Vec<PathBuf>,
}

impl Listing {
    /// From the plain output of `git ls-files`.
    pub fn of(paths: Vec<PathBuf>) -> Self {
        let mut listing = Self::default();
        for path in paths {
            if path.as_os_str().as_bytes().ends_with(b"/") {
                listing.repositories.push(path.components().collect());
            } else {
                listing.files.push(path);
            }
        }
        listing
    }
}

/// An ignored folder is named as a whole.
pub fn ignored_paths(git: &Git) -> Result<Vec<PathBuf>> {
    let command = [
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ];
    let listed = git.paths(&command)?;
    if listed.is_empty() {
        return Ok(listed);
    }
    // The list also has folders that merely hold nothing but ignored files, so each is confirmed.
    // The dot keeps git from taking a name that begins with a colon for a pattern.
    let dotted: Vec<PathBuf> = listed
        .iter()
        .map(|path| Path::new(".").join(path))
        .collect();
    let confirmed = git.ask(&["check-ignore", "-z", "--stdin"], &joined(&dotted))?;
    let confirmed = confirmed.unwrap_or_default();
    let mut paths = Vec::new();
    for path in records(&confirmed) {
        let path = path.strip_prefix(b"./").unwrap_or(path);
        paths.push(path_of(path.strip_suffix(b"/").unwrap_or(path)));
    }
    Ok(paths)
}
