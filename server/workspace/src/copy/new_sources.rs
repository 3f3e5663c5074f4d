//! The ignored files that an agent has added. Keeping does not bring them, so their copy is the only one.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use goalpost_model::scope::ROOT;
use goalpost_support::Result;

use super::{carrying::place_seen, copies::Copies};
use crate::{changes::Changes, restore::Rescue, scope::Scope, snapshot::is_real_folder};

/// Moves them out of a copy that is about to be freed. Returns their names. Those that a proof has
/// named as `needed` count too, however much they look like a tool's.
pub fn save_new_sources(
    copies: &Copies,
    changes: &Changes,
    scope: &Scope,
    needed: &[PathBuf],
    into: &Path,
) -> Result<Vec<String>> {
    let rescue = Rescue::new(into, ROOT);
    let mut names = Vec::new();
    let leftovers = &changes.leftovers;
    let is_new_and_ignored = |path: &&Path| {
        let mut entries = leftovers.entries.iter();
        path.symlink_metadata().is_err() && entries.any(|entry| path.starts_with(entry))
    };
    let needed = needed
        .iter()
        .map(PathBuf::as_path)
        .filter(is_new_and_ignored);
    let paths: BTreeSet<_> = leftovers
        .new_sources
        .iter()
        .map(Path::new)
        .chain(needed)
        .collect();
    for path in paths {
        let mut places = [copies.own(), copies.earlier()].into_iter();
        // A link on the way could lead out of the copy.
        if let Some(file) = places.find_map(|copy| place_seen(&copy, path))
            && file.parent().is_some_and(is_real_folder)
        {
            let name = scope.name_of(path);
            rescue.take(&file, Path::new(&name))?;
            names.push(name);
        }
    }
    Ok(names)
}
