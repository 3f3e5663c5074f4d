//! What an update would change, as patches.

use std::{collections::BTreeSet, path::Path};

use fs_err as fs;
use goalpost_model::{review::Change, run::FileDiff};
use goalpost_support::{Result, text::path_text};
use similar::TextDiff;

use super::{placement::Placement, receipt::skill_files};

/// A change that several folders have in common is given once.
pub fn changes(placements: &[Placement]) -> Result<Vec<FileDiff>> {
    let mut changes: Vec<FileDiff> = Vec::new();
    for placement in placements {
        let mut files = BTreeSet::new();
        files.extend(skill_files(&placement.folder)?);
        files.extend(skill_files(placement.incoming)?);
        for staying in &placement.survey.staying {
            files.remove(staying);
        }
        for file in files {
            let Some(change) = compare(placement, &file) else {
                continue;
            };
            let is_known = changes
                .iter()
                .any(|known| known.path == change.path && known.patch == change.patch);
            if !is_known {
                changes.push(change);
            }
        }
    }
    Ok(changes)
}

fn compare(placement: &Placement, file: &Path) -> Option<FileDiff> {
    let old = fs::read(placement.folder.join(file)).ok();
    let new = fs::read(placement.incoming.join(file)).ok();
    if old == new {
        return None;
    }
    let change = match (&old, &new) {
        (None, _) => Change::Added,
        (_, None) => Change::Deleted,
        _ => Change::Modified,
    };
    let path = path_text(file);
    let patch = unified_diff(&path, &old.unwrap_or_default(), &new.unwrap_or_default());
    Some(FileDiff {
        repository: path_text(&placement.folder),
        path,
        change,
        patch,
    })
}

fn unified_diff(path: &str, old: &[u8], new: &[u8]) -> String {
    let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) else {
        return format!("Binary file {path} differs\n");
    };
    let diff = TextDiff::from_lines(old, new);
    diff.unified_diff().header(path, path).to_string()
}
