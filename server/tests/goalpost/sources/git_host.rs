//! Local repositories that a world's git fetches in place of those on GitHub.

use super::files::Files;
use crate::harness::{Folder, World};

/// `name` is `owner/repository`.
pub fn publish(world: &World, name: &str, files: &Files) -> Folder {
    let host = world.root.folder("git-host");
    let key = format!("url.file://{}/.insteadOf", host.path_text());
    for prefix in ["https://github.com/", "git@github.com:"] {
        // With the prefix as the pattern, a second call replaces what the first one wrote.
        world.home.git(&[
            "config",
            "--file=.gitconfig",
            "--replace-all",
            &key,
            prefix,
            prefix,
        ]);
    }
    files.write_to(&host.folder(name));
    host.repository(name, &[])
}

pub fn commit(repository: &Folder, files: &Files) {
    files.write_to(repository);
    repository.git(&["add", "--all"]);
    repository.git(&["commit", "--message=Change the files"]);
}
