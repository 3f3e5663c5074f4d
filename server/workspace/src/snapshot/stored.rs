//! A snapshot as the run's record has it. The content lies in the shadow.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};

use crate::store::{Batch, Files, Kind, Mode, ObjectId, Shadow, Trees, Version, visit_files};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub tree: ObjectId,
    /// Git keeps only the run bit. This is what most files allow apart from that.
    usual_mode: u32,
    /// The permissions of the other files.
    modes: BTreeMap<String, u32>,
    /// The repositories inside this one that it does not track. Their files are not in the tree.
    pub nested: BTreeSet<String>,
    /// What would be in the tree if it could be read.
    #[serde(default)]
    pub unreadable: BTreeSet<String>,
}

impl Snapshot {
    /// Adds the trees to the batch. The content of the files is up to the caller.
    pub fn of_files(files: &Files, batch: &mut Batch) -> Result<Self> {
        let trees = Trees::of(files);
        for content in &trees.contents {
            batch.add_bytes(Kind::Tree, content)?;
        }
        let usual_mode = usual_mode(files);
        let mut modes = BTreeMap::new();
        for (path, version) in files.versions() {
            if let Mode::File(permissions) = version.mode
                && permissions != usual_mode
            {
                modes.insert(path_text(path), permissions);
            }
        }
        Ok(Self {
            tree: trees.root,
            usual_mode,
            modes,
            nested: BTreeSet::new(),
            unreadable: BTreeSet::new(),
        })
    }

    pub fn files(&self, shadow: &Shadow) -> Result<Files> {
        let mut files = Vec::new();
        visit_files(
            &shadow.objects,
            &self.tree,
            &shadow.work_tree,
            |path, version| {
                let permissions = self.permissions_of(&path.to_string_lossy());
                let mode = version.mode.with_permissions(permissions);
                files.push((path, Version { mode, ..version }));
            },
        )?;
        Ok(files.into_iter().collect())
    }

    pub fn paths(&self, shadow: &Shadow) -> Result<BTreeSet<PathBuf>> {
        let mut paths = Vec::new();
        visit_files(&shadow.objects, &self.tree, &shadow.work_tree, |path, _| {
            paths.push(path);
        })?;
        Ok(paths.into_iter().collect())
    }

    pub fn permissions_of(&self, name: &str) -> u32 {
        self.modes.get(name).copied().unwrap_or(self.usual_mode)
    }
}

fn usual_mode(files: &Files) -> u32 {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for (_, version) in files.versions() {
        if let Mode::File(permissions) = version.mode {
            *counts.entry(permissions & 0o666).or_default() += 1;
        }
    }
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
    commonest.map_or(0o644, |(mode, _)| mode)
}
