//! A run's private copies, as the engine orders and clears them.

use std::path::{Path, PathBuf};

use goalpost_model::run::Boundary;
use goalpost_support::{Result, RunId, text};
use goalpost_workspace::{CopyOrder, PrivateCopy, Scope};

use crate::{
    storage::Storage,
    store::{queue, runs},
};

pub fn order<'a>(storage: &'a Storage, scope: &'a Scope, boundary: Boundary) -> CopyOrder<'a> {
    CopyOrder {
        scope,
        boundary,
        left_out: &storage.real_home,
    }
}

/// Frees the copies that a process was about to free when it was killed.
pub fn clear_abandoned(storage: &Storage) -> Result<()> {
    for entry in fs_err::read_dir(&storage.copies)? {
        let id = RunId::from(text::file_name(&entry?.path()).as_str());
        let is_spent = storage.store.read(|tables| {
            if queue::find(tables, &id)?.is_some() {
                return Ok(None);
            }
            Ok(Some(
                runs::find(tables, &id)?.is_none_or(|record| record.is_decided()),
            ))
        })?;
        let copies = storage.copies_of(&id);
        let Some(is_spent) = is_spent.filter(|is_spent| *is_spent || copies.has_trial()) else {
            continue;
        };
        // Whoever has the claim is at work on them.
        let Ok(_claim) = copies.claim() else { continue };
        if is_spent {
            copies.free()?;
        } else {
            copies.free_trial()?;
        }
    }
    Ok(())
}

/// A text that names the user's folders would lead a program out of a copy with a path of its own.
pub fn text_inside(copy: Option<&PrivateCopy>, text: &str) -> String {
    copy.map_or_else(|| text.to_owned(), |copy| copy.text_inside(text))
}

pub fn path_inside(copy: Option<&PrivateCopy>, path: &Path) -> PathBuf {
    copy.map_or_else(|| path.to_owned(), |copy| copy.path_inside(path))
}
