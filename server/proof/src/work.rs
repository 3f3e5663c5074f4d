//! A run's files before and after the agent's work, and changes to them for one look.

use std::collections::BTreeMap;

pub trait Work {
    /// Every file that the run began with, but for what git ignores.
    fn original_files(&self) -> &[String];
    /// The files that were added, changed or removed, and that keeping the run would bring back. Sorted.
    fn changed(&self) -> &[String];
    /// The same for what git ignores, without build output.
    fn ignored_changes(&self) -> &[String];
    /// A file's text, or a link's target. It is empty for a file that is very large.
    fn before(&self, name: &str) -> Option<String>;
    fn after(&self, name: &str) -> Option<String>;
}

/// What a look has in the place of the agent's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// The file as it was, or none if the agent has added it.
    Original,
    /// For a source that holds its own tests: the code of one version, and the tests of the other.
    Text(String),
}

pub type Edits = BTreeMap<String, Edit>;
