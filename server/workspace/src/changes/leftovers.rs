//! What a run changed in its copy that keeping does not bring back, since no snapshot holds it.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::warning::ChangeWarning;

const MOST_NAMED: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Leftovers {
    /// Files and whole folders, by their full paths in the user's folders.
    pub entries: BTreeSet<String>,
    /// Those of them that no tool would make again, as users see them.
    pub notable: Vec<String>,
    /// The changed files that say which packages are needed, as users see them.
    pub dependency_files: Vec<String>,
    /// The stash, and the branches besides the one that is checked out, if the agent has moved them.
    pub references: Vec<String>,
    /// The ignored files that the agent has added and no tool would make again, by their full paths.
    pub new_sources: BTreeSet<String>,
    /// The submodules that the agent has moved to other commits, as users see them.
    pub moved_submodules: Vec<String>,
    /// The files in which the user's uncommitted work had to be put back, as users see them.
    pub put_back: Vec<String>,
    /// Those in which that was impossible. They conflict with the user's version.
    pub not_put_back: BTreeSet<String>,
}

impl Leftovers {
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.iter().map(PathBuf::from)
    }

    pub fn warnings(&self) -> Vec<ChangeWarning> {
        let named = |names: &[String]| (!names.is_empty()).then(|| some_of(names));
        let warnings = [
            named(&self.notable).map(|files| ChangeWarning::IgnoredNotKept { files }),
            named(&self.dependency_files).map(|files| ChangeWarning::PackagesNotKept { files }),
            named(&self.references).map(|names| ChangeWarning::ReferencesNotKept { names }),
            named(&self.moved_submodules).map(|names| ChangeWarning::SubmodulesMoved { names }),
            named(&self.put_back).map(|files| ChangeWarning::UncommittedWorkPutBack { files }),
        ];
        warnings.into_iter().flatten().collect()
    }
}

pub fn some_of(names: &[String]) -> String {
    let named = names[..names.len().min(MOST_NAMED)].join(", ");
    if names.len() > MOST_NAMED {
        return format!("{named}, …");
    }
    named
}
