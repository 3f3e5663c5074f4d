//! The files of one repository at one moment, in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    path::{Path, PathBuf},
};

use super::object_id::ObjectId;

const RUN_BIT: u32 = 0o100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Link,
    /// With its permissions.
    File(u32),
}

impl Mode {
    /// Of the permissions, git knows only whether a file can be run.
    pub fn in_git(self) -> &'static str {
        match self {
            Self::Link => "120000",
            Self::File(permissions) if permissions & RUN_BIT == 0 => "100644",
            Self::File(_) => "100755",
        }
    }

    pub fn can_be_run(self) -> bool {
        matches!(self, Self::File(permissions) if permissions & RUN_BIT != 0)
    }

    /// Takes on these permissions, apart from what git knows.
    pub fn with_permissions(self, permissions: u32) -> Self {
        match self {
            Self::Link => Self::Link,
            Self::File(own) => Self::File((permissions & !RUN_BIT) | (own & RUN_BIT)),
        }
    }
}

/// One state of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub id: ObjectId,
    pub mode: Mode,
}

impl Version {
    /// All that git knows of it.
    pub fn in_git(&self) -> (&ObjectId, &'static str) {
        (&self.id, self.mode.in_git())
    }
}

/// Paths are relative to the repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files(BTreeMap<PathBuf, Version>);

impl FromIterator<(PathBuf, Version)> for Files {
    fn from_iter<Entries: IntoIterator<Item = (PathBuf, Version)>>(entries: Entries) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl Files {
    pub fn get(&self, path: &Path) -> Option<&Version> {
        self.0.get(path)
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn versions(&self) -> impl Iterator<Item = (&PathBuf, &Version)> {
        self.0.iter()
    }

    /// For a path that is known to collide with no other.
    pub fn insert(&mut self, path: PathBuf, version: Version) {
        self.0.insert(path, version);
    }

    pub fn remove(&mut self, path: &Path) -> Option<Version> {
        self.0.remove(path)
    }

    /// Makes a path here what it is in `other`, and drops whatever is in its way.
    pub fn take_from(&mut self, other: &Self, path: &Path) {
        let Some(version) = other.get(path) else {
            self.0.remove(path);
            return;
        };
        for obstacle in self.in_the_way_of(path) {
            self.0.remove(&obstacle);
        }
        self.0.insert(path.to_owned(), version.clone());
    }

    pub fn inside(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        // Paths are ordered part by part, so what lies in a folder comes right after it.
        let later = self
            .0
            .range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later
            .map(|(path, _)| path)
            .take_while(move |path| path.starts_with(folder))
    }

    /// The files that cannot exist beside a file at this path: those above it and those below it.
    pub fn in_the_way_of(&self, path: &Path) -> Vec<PathBuf> {
        let mut obstacles: Vec<PathBuf> = self.inside(path).cloned().collect();
        for above in path.ancestors().skip(1) {
            if self.contains(above) {
                obstacles.push(above.to_owned());
            }
        }
        obstacles
    }

    /// Whether git would see a difference.
    pub fn differs_at(&self, other: &Self, path: &Path) -> bool {
        self.get(path).map(Version::in_git) != other.get(path).map(Version::in_git)
    }

    pub fn differences(&self, other: &Self) -> BTreeSet<PathBuf> {
        let all = self.paths().chain(other.paths());
        all.filter(|path| self.differs_at(other, path))
            .cloned()
            .collect()
    }
}
