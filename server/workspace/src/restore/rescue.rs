//! Copies the user's versions of files out of the shadow, so that they outlive the run.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::Stop;
use goalpost_support::{Result, text::path_text};
use tempfile::NamedTempFile;

use crate::{
    snapshot::Tracked,
    store::{Content, Mode, ObjectId, Shadow, snapshot_damaged},
};

/// Holds the files of repositories outside the project, by their whole path.
const OUTSIDE: &str = "outside-the-project";

/// Rescues all that can be, also if one of the files is damaged.
pub fn rescue_contested(tracked: &Tracked, shadow: &Shadow, into: &Path) -> Result<()> {
    let mut outcome = Ok(());
    for (path, version) in tracked.after.files(shadow)?.versions() {
        if tracked.contested.contains(&path_text(path)) {
            let rescued = rescue(tracked, shadow, path, &version.id, into);
            outcome = outcome.and(rescued);
        }
    }
    outcome
}

/// Writes one version of a file as a plain file that only the user can read. A link becomes a file
/// that holds its target. Nothing is overwritten: a name that is taken gets a number.
pub fn rescue(
    tracked: &Tracked,
    shadow: &Shadow,
    path: &Path,
    id: &ObjectId,
    into: &Path,
) -> Result<()> {
    let mut folder = into.to_owned();
    fs::create_dir_all(&folder)?;
    let place = place_in_rescue(&tracked.name, path);
    for part in place.parent().unwrap_or(&place) {
        folder = first_that_suits(&folder.join(part), Path::is_dir);
        fs::create_dir_all(&folder)?;
    }
    let wanted = folder.join(place.file_name().unwrap_or_default());
    let target = first_that_suits(&wanted, |file| holds(file, id));
    if target.exists() {
        return Ok(());
    }

    let mut draft = NamedTempFile::new_in(&folder)?;
    if !shadow.objects.copy(id, &mut draft)? {
        return Err(snapshot_damaged(&[tracked.name_of(path)]));
    }
    draft.as_file().sync_all()?;
    draft.persist_noclobber(&target).map_err(io::Error::from)?;
    fs::File::open(&folder)?.sync_all()?;
    tracing::info!(file = %target.display(), "rescued the user's version of a file");
    Ok(())
}

/// A relative path that cannot lead out of the rescue folder.
fn place_in_rescue(repository: &str, path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for part in Path::new(repository).join(path).components() {
        match part {
            Component::RootDir => place.push(OUTSIDE),
            Component::Normal(name) => place.push(name),
            _ => {}
        }
    }
    place
}

/// The first of `name`, `name.2`, `name.3` and so on that is free, or that `suits` as it is.
fn first_that_suits(wanted: &Path, suits: impl Fn(&Path) -> bool) -> PathBuf {
    let mut candidate = wanted.to_owned();
    let mut number = 1;
    while candidate.symlink_metadata().is_ok() && !suits(&candidate) {
        number += 1;
        candidate = wanted.with_added_extension(number.to_string());
    }
    candidate
}

fn holds(file: &Path, id: &ObjectId) -> bool {
    let content = Content::of_file(file, Mode::File(0o600));
    let found = content.and_then(|content| content.copy_to(&mut io::sink(), &Stop::default()));
    found.is_ok_and(|found| found == *id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_lies_within_the_rescue_folder() {
        for (repository, expected) in [
            (".", "src/a.rs"),
            ("web", "web/src/a.rs"),
            ("/vault/notes", "outside-the-project/vault/notes/src/a.rs"),
            ("../up", "up/src/a.rs"),
        ] {
            let place = place_in_rescue(repository, Path::new("src/a.rs"));
            assert_eq!(place, Path::new(expected));
        }
    }
}
