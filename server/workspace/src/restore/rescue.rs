//! Saves files that would otherwise be lost, where they outlive the run.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::Stop;
use goalpost_support::Result;
use tempfile::NamedTempFile;

use crate::{
    snapshot::version_of,
    store::{Content, ObjectId, Shadow},
};

/// Holds the files of repositories outside the project, by their whole path.
const OUTSIDE: &str = "outside-the-project";

/// Nothing in it is overwritten: a name that is taken gets a number.
pub struct Rescue {
    into: PathBuf,
    /// As users see it.
    repository: String,
}

impl Rescue {
    pub fn new(into: &Path, repository: &str) -> Self {
        Self {
            into: into.to_owned(),
            repository: repository.to_owned(),
        }
    }

    /// Saves a `file` under its `path` in the repository, as a plain file that only the user can read.
    /// A link becomes a file that holds its target.
    pub fn copy(&self, file: &Path, path: &Path) -> Result<()> {
        let Some(version) = version_of(file) else {
            return Ok(());
        };
        let Some((folder, target)) = self.free_place_for(path, &version.id)? else {
            return Ok(());
        };
        let mut draft = NamedTempFile::new_in(&folder)?;
        Content::of_file(file, version.mode)?.copy_to(&mut draft, &Stop::default())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(&target).map_err(io::Error::from)?;
        fs::File::open(&folder)?.sync_all()?;
        tracing::info!(file = %target.display(), "rescued a file");
        Ok(())
    }

    /// The same for content in a shadow. It does nothing if that is damaged.
    pub fn copy_stored(&self, shadow: &Shadow, id: &ObjectId, path: &Path) -> Result<()> {
        let scratch = shadow.scratch()?;
        let file = scratch.path().join("content");
        if shadow.objects.copy(id, &mut fs::File::create(&file)?)? {
            self.copy(&file, path)?;
        }
        Ok(())
    }

    /// The same for a file in Goalpost's own folder. It needs no room.
    pub fn take(&self, file: &Path, path: &Path) -> Result<()> {
        if let Some(version) = version_of(file)
            && let Some((_, target)) = self.free_place_for(path, &version.id)?
            && fs::rename(file, target).is_err()
        {
            return self.copy(file, path);
        }
        Ok(())
    }

    /// With its folder. None if that content has been saved already.
    fn free_place_for(&self, path: &Path, id: &ObjectId) -> Result<Option<(PathBuf, PathBuf)>> {
        let mut folder = self.into.clone();
        fs::create_dir_all(&folder)?;
        let place = place_in_rescue(&self.repository, path);
        for part in place.parent().unwrap_or(&place) {
            folder = first_that_suits(&folder.join(part), Path::is_dir);
            fs::create_dir_all(&folder)?;
        }
        let wanted = folder.join(place.file_name().unwrap_or_default());
        let holds_it = |file: &Path| version_of(file).is_some_and(|found| found.id == *id);
        let target = first_that_suits(&wanted, holds_it);
        let is_free = target.symlink_metadata().is_err();
        Ok(is_free.then_some((folder, target)))
    }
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
