//! What git lists of an index or a commit.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_sandbox::git::{path_of, records};

use crate::store::Shadow;

/// A note of what a copy's index held when it was made.
const INDEX_AT_START: &str = "index";

#[derive(Clone, PartialEq)]
pub struct GitEntry {
    pub mode: String,
    pub id: String,
}

impl GitEntry {
    pub const SUBMODULE_MODE: &str = "160000";

    pub fn is_submodule(&self) -> bool {
        self.mode == Self::SUBMODULE_MODE
    }
}

#[derive(Default)]
pub struct GitEntries(pub BTreeMap<PathBuf, GitEntry>);

impl GitEntries {
    /// From the output of `git ls-files -z --stage`.
    pub fn of_index(listing: &[u8]) -> Self {
        Self::parse(listing, 1)
    }

    /// From the output of `git ls-tree -z`.
    pub fn of_tree(listing: &[u8]) -> Self {
        Self::parse(listing, 2)
    }

    fn parse(listing: &[u8], column_of_id: usize) -> Self {
        let entry = |record: &[u8]| {
            let tab = record.iter().position(|byte| *byte == b'\t')?;
            let words: Vec<&str> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
            let entry = GitEntry {
                mode: words[0].to_owned(),
                id: (*words.get(column_of_id)?).to_owned(),
            };
            Some((path_of(&record[tab + 1..]), entry))
        };
        Self(records(listing).filter_map(entry).collect())
    }

    pub fn note_index_at_start(shadow: &Shadow, listing: &[u8]) -> std::io::Result<()> {
        fs_err::write(shadow.notes.join(INDEX_AT_START), listing)
    }

    /// The copy's index when it was made.
    pub fn at_start(shadow: &Shadow) -> Option<Self> {
        let listing = fs_err::read(shadow.notes.join(INDEX_AT_START)).ok()?;
        Some(Self::of_index(&listing))
    }

    /// The index of a repository in a copy. It is only read as data. None if it cannot be.
    pub fn in_copy(shadow: &Shadow, repository: &Path, index: &Path) -> Option<Self> {
        let git = shadow.objects.git_at(&shadow.work_tree);
        let git = git
            .with("GIT_WORK_TREE", repository)
            .with("GIT_INDEX_FILE", index);
        let listing = git.feed(&["ls-files", "-z", "--stage"], &[]).ok()?;
        Some(Self::of_index(&listing))
    }

    pub fn submodules(&self) -> impl Iterator<Item = (&PathBuf, &GitEntry)> {
        self.0.iter().filter(|(_, entry)| entry.is_submodule())
    }
}
