//! The folders with files that would otherwise be lost. Goalpost never deletes one.

use std::path::PathBuf;

use goalpost_support::{RunId, text};

use crate::settings::home::Home;

/// One for each time that edits of the user's were saved, the oldest first.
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

/// For the ignored files that an agent added, and that keeping does not bring.
pub fn folder_for_ignored(home: &Home, run: &RunId) -> PathBuf {
    home.rescued(run).join("ignored")
}
