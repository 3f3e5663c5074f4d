//! A private copy, mounted in the place of the folders that it was made from.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Where a private copy lies. Each of these folders mirrors the whole file system.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers {
    /// Real copies, and all that is written in the copy.
    pub files: PathBuf,
    /// Hard links to the user's large ignored folders. They are only ever seen through an overlay.
    pub frozen: PathBuf,
    /// Room that overlays need for themselves.
    pub work: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Substitute {
    pub layers: Layers,
    /// The folders that were copied.
    pub roots: Vec<PathBuf>,
    /// What lies in the frozen layer, by its path in those folders.
    pub frozen: Vec<PathBuf>,
}

/// The place of a full path in a folder that mirrors the file system.
pub fn mirrored(mirror: &Path, path: &Path) -> PathBuf {
    mirror.join(path.strip_prefix("/").unwrap_or(path))
}

fn is_real(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

impl Substitute {
    pub(super) fn covers(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Whether the copy has something that can be mounted there. Behind a link it could be anything.
    pub(super) fn can_mount(&self, path: &Path) -> bool {
        let lies_in_frozen = path.parent().is_some_and(|parent| self.is_frozen(parent));
        !lies_in_frozen && is_real(&mirrored(&self.layers.files, path))
    }

    pub(super) fn is_frozen(&self, path: &Path) -> bool {
        self.frozen.iter().any(|frozen| path.starts_with(frozen))
    }

    /// In whichever layer has it.
    pub(crate) fn place_of_existing(&self, path: &Path) -> Option<PathBuf> {
        let places = [&self.layers.files, &self.layers.frozen].map(|layer| mirrored(layer, path));
        places.into_iter().find(|place| is_real(place))
    }

    pub(crate) fn needs_overlay(&self, path: &Path) -> bool {
        self.frozen.iter().any(|frozen| frozen.starts_with(path))
    }
}
