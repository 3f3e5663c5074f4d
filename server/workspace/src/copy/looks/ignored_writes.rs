//! Finds what was written where no snapshot looks.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crate::{
    copy::{PrivateCopy, inspection::ignored_entry_around},
    generated::{holds_dependencies, is_build_output, is_bytecode, is_made_by_tool},
    scope::Scope,
    snapshot::Tracked,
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
    /// Of the last two, those that no tool is known to have made. Also new, empty folders.
    pub possible_sources: Vec<PathBuf>,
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
        let users_path =
            |place: &Path| Path::new("/").join(place.strip_prefix(&layers.files).unwrap_or(place));
        let mut writes = Self::default();
        let mut kinds = BTreeMap::new();
        for (place, is_agents) in by_agent.chain(by_checks) {
            let path = users_path(place);
            if path.iter().any(|part| part == ".git") {
                writes.of_git.push(path);
            } else if let Some(entry) = ignored_entry_around(&path, held, scope) {
                let place = copy.layout.place_of(&entry);
                let kind = *kinds.entry(entry).or_insert_with(|| Kind::of(&place));
                let is_new = || path.symlink_metadata().is_err();
                if is_agents
                    && (kind == Kind::BuildOutput || (kind == Kind::Other && is_new()))
                    && !is_made_by_tool(&copy.layout.place_of(&path), &place)
                {
                    writes.possible_sources.push(path.clone());
                }
                if is_agents || (kind == Kind::Packages && !is_bytecode(&path)) {
                    writes.add(path, kind);
                }
            }
        }
        // A snapshot holds no empty folder, and a check may need one all the same.
        for place in &survey.empty_folders {
            let path = users_path(place);
            if let Some(entry) = ignored_entry_around(&path, held, scope)
                && !kinds.contains_key(&entry)
                && entry.symlink_metadata().is_err()
                && !is_made_by_tool(place, &copy.layout.place_of(&entry))
            {
                writes.possible_sources.push(path);
            }
        }
        writes.entries = kinds.into_keys().collect();
        writes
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
