//! The folders with the user's edits that a forced undo overwrote. Goalpost never deletes one.

use std::path::PathBuf;

use goalpost_support::{Result, RunId, text};
use goalpost_workspace::Changes;

use crate::{home::Home, run::Record, storage::Storage};

/// One for each forced undo or redo that overwrote something, the oldest first.
pub fn folders(home: &Home, run: &RunId) -> Vec<String> {
    let mut numbers = numbers_in_use(home, run);
    numbers.sort_unstable();
    let path_of = |number: u32| home.rescued(run).join(number.to_string());
    numbers
        .into_iter()
        .map(|number| text::path_text(&path_of(number)))
        .collect()
}

pub fn next_folder(home: &Home, run: &RunId) -> PathBuf {
    let last = numbers_in_use(home, run).into_iter().max().unwrap_or(0);
    home.rescued(run).join((last + 1).to_string())
}

fn numbers_in_use(home: &Home, run: &RunId) -> Vec<u32> {
    let Ok(entries) = home.rescued(run).read_dir() else {
        return Vec::new();
    };
    let names = entries.flatten().map(|entry| entry.file_name());
    names
        .filter_map(|name| name.to_str()?.parse().ok())
        .collect()
}

/// To be called before an undone run's snapshots go. Version 1 kept overwritten edits only there.
pub fn save_from_snapshots(
    storage: &Storage,
    record: &mut Record,
    changes: &Changes,
) -> Result<()> {
    let home = &storage.home;
    if record.snapshots_may_hold_users_edits() {
        let snapshots = storage.snapshots_of(&record.id);
        changes.rescue_contested(&snapshots, &next_folder(home, &record.id))?;
    }
    record.rescued_edits = folders(home, &record.id);
    Ok(())
}
