//! What a run changed in its copy that keeping does not bring back, since no snapshot holds it.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::warning::Warning;

const MOST_NAMED: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Leftovers {
    /// Files and whole folders, by their full paths in the user's folders.
    pub entries: BTreeSet<String>,
    /// Those of them that no tool would make again, as users see them.
    pub notable: Vec<String>,
    /// The changed files that say which packages are needed, as users see them.
    pub dependency_files: Vec<String>,
    /// The stash, and the branches besides the one that is checked out, if the agent has moved them.
    pub references: Vec<String>,
}

impl Leftovers {
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.iter().map(PathBuf::from)
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if !self.notable.is_empty() {
            let files = some_of(&self.notable);
            warnings.push(Warning::IgnoredNotKept { files });
        }
        if !self.dependency_files.is_empty() {
            let files = some_of(&self.dependency_files);
            warnings.push(Warning::PackagesNotKept { files });
        }
        if !self.references.is_empty() {
            let names = some_of(&self.references);
            warnings.push(Warning::ReferencesNotKept { names });
        }
        warnings
    }
}

pub fn some_of(names: &[String]) -> String {
    let named = names[..names.len().min(MOST_NAMED)].join(", ");
    if names.len() > MOST_NAMED {
        return format!("{named}, …");
    }
    named
}
