//! Finds what was written where no snapshot looks.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use goalpost_sandbox::Stop;
use goalpost_support::Result;
use walkdir::WalkDir;

use crate::{
    changes::Changes,
    copy::{PrivateCopy, dates::stamp_of, stock::unheld_around},
    copy_layout::CopyLayout,
    generated::{holds_dependencies, is_build_output, is_bytecode},
    scope::Scope,
    snapshot::{Tracked, ignored_paths},
    store::Files,
};

/// All paths are those in the user's folders.
#[derive(Default)]
pub struct IgnoredWrites {
    /// Among installed packages, by the agent or by a check.
    pub packages: Vec<PathBuf>,
    /// By the agent.
    pub build_output: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    /// In a copy's git folders.
    pub of_git: Vec<PathBuf>,
    /// The outermost ignored files and folders around all of them.
    pub entries: BTreeSet<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Packages,
    BuildOutput,
    Other,
}

impl Kind {
    fn of(entry: &Path) -> Self {
        if holds_dependencies(entry) {
            Self::Packages
        } else if is_build_output(entry) {
            Self::BuildOutput
        } else {
            Self::Other
        }
    }
}

impl IgnoredWrites {
    pub fn in_copy(copy: &PrivateCopy, held: &[(&Tracked, Files)], scope: &Scope) -> Self {
        let layers = copy.layout.layers();
        let survey = copy.survey(&layers.files);
        let by_agent = survey.written.iter().map(|place| (place, true));
        let by_checks = survey.written_by_checks.iter().map(|place| (place, false));
        let mut writes = Self::default();
        let mut kinds = BTreeMap::new();
        for (place, is_agents) in by_agent.chain(by_checks) {
            let path = Path::new("/").join(place.strip_prefix(&layers.files).unwrap_or(place));
            if path.iter().any(|part| part == ".git") {
                writes.of_git.push(path);
            } else if let Some(entry) = unheld_around(&path, held, scope) {
                let place = copy.layout.place_of(&entry);
                let kind = *kinds.entry(entry).or_insert_with(|| Kind::of(&place));
                if is_agents || (kind == Kind::Packages && !is_bytecode(&path)) {
                    writes.add(path, kind);
                }
            }
        }
        writes.entries = kinds.into_keys().collect();
        writes
    }

    pub fn in_place(originals: &CopyLayout, changes: &Changes, stop: &Stop) -> Result<Self> {
        let began = stamp_of(&originals.manifest()).and_then(|(_, time)| time);
        let mut writes = Self::default();
        for tracked in changes.writable().filter(|_| began.is_some()) {
            for path in ignored_paths(&tracked.folder, stop)? {
                let entry = tracked.folder.join(path);
                if originals.folder().starts_with(&entry) {
                    continue;
                }
                let kind = Kind::of(&entry);
                let has_original = stamp_of(&originals.place_of(&entry)).is_some();
                let walk = WalkDir::new(&entry).follow_root_links(false).into_iter();
                for file in walk.flatten().filter(|file| !file.file_type().is_dir()) {
                    let stamp = stamp_of(file.path());
                    let is_later = stamp.is_some_and(|(_, time)| time >= began);
                    let differs = || stamp != stamp_of(&originals.place_of(file.path()));
                    if is_later || (has_original && differs()) {
                        writes.add(file.into_path(), kind);
                    }
                }
            }
        }
        Ok(writes)
    }

    fn add(&mut self, path: PathBuf, kind: Kind) {
        match kind {
            _ if is_bytecode(&path) => self.build_output.push(path),
            Kind::Packages => self.packages.push(path),
            Kind::BuildOutput => self.build_output.push(path),
            Kind::Other => self.others.push(path),
        }
    }
}
