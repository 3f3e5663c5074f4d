//! Frees room in a shadow, without needing any. The caller holds the shadow's lock alone.

use std::{collections::HashSet, path::Path};

use goalpost_sandbox::Stop;
use goalpost_support::{Result, text::file_name};

use super::{
    object_id::ObjectId,
    objects::Objects,
    references::{References, entries_of},
    scratch::{remove, remove_scratch},
    tree::read_entries,
};

/// Removes all that no run keeps, which may be the whole shadow.
pub fn remove_unkept(shadow: &Path) -> Result<()> {
    let objects = Objects::new(shadow, &Stop::default());
    let kept = References::of_all_runs(shadow)?;
    if kept.is_empty() {
        return remove(shadow);
    }
    remove_scratch(shadow)?;
    // An index that git itself left here would name objects that are about to go.
    let index = shadow.join("index");
    if index.exists() {
        remove(&index)?;
    }

    let mut needed = HashSet::new();
    for id in kept {
        if objects.is_tree(&id)? {
            add_with_content(&objects, id, &mut needed)?;
        } else {
            needed.insert(id);
        }
    }
    for group in entries_of(&objects.folder())? {
        let start = file_name(&group);
        // Git's own folders, such as `pack`, have longer names.
        if start.len() != 2 {
            continue;
        }
        for file in entries_of(&group)? {
            let id = ObjectId::parse(&format!("{start}{}", file_name(&file)));
            if id.is_none_or(|id| !needed.contains(&id)) {
                remove(&file)?;
            }
        }
    }
    Ok(())
}

fn add_with_content(
    objects: &Objects,
    tree: ObjectId,
    needed: &mut HashSet<ObjectId>,
) -> Result<()> {
    if needed.contains(&tree) {
        return Ok(());
    }
    // A damaged tree leads nowhere.
    for entry in read_entries(objects, &tree)?.unwrap_or_default() {
        if entry.mode.is_some() {
            needed.insert(entry.id);
        } else {
            add_with_content(objects, entry.id, needed)?;
        }
    }
    needed.insert(tree);
    Ok(())
}
