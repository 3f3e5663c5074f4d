//! The ignored files that an agent has added. Keeping does not bring them, so their copy is the only one.

use std::path::Path;

use goalpost_model::scope::ROOT;
use goalpost_support::Result;

use super::{carrying::place_seen, copies::Copies};
use crate::{changes::Changes, restore::Rescue, scope::Scope, snapshot::is_real_folder};

/// Moves them out of a copy that is about to be freed. Returns their names.
pub fn save_new_sources(
    copies: &Copies,
    changes: &Changes,
    scope: &Scope,
    into: &Path,
) -> Result<Vec<String>> {
    let rescue = Rescue::new(into, ROOT);
    let mut names = Vec::new();
    for path in changes.leftovers.new_sources.iter().map(Path::new) {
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
