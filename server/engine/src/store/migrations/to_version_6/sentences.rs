//! The warnings and remarks that no run gives any more, which become stored sentences.

use goalpost_model::phrase;
use serde_json::{Value, json};

pub fn warning(old: &Value) -> Value {
    let folder = old["workspace"]["folder"].as_str().unwrap_or_default();
    let sentence = match old["workspace"]["code"].as_str() {
        Some("git-destroyed") => phrase!(
            "git no longer works in %{folder}. Undo restores its files, but not its history.",
            folder
        ),
        Some("history-lost") => phrase!(
            "The earlier commits of %{folder} are gone. Undo restores its files, but not its history.",
            folder
        ),
        Some("git-settings-changed") => phrase!(
            "The git settings of %{folder} changed during the run. If that was not you, read .git/config before you use git there.",
            folder
        ),
        Some("new-repository") => phrase!(
            "The repository %{folder} was made during the run, so it has no diff and no undo.",
            folder
        ),
        _ => return old.clone(),
    };
    json!({ "worded": sentence })
}

pub fn refused_write(old: &Value) -> Value {
    let path = old["path"].as_str().unwrap_or_default();
    json!({ "worded": phrase!("The boundary refused a write to %{path}.", path) })
}

/// None for a remark that stays as it is.
pub fn remark(old: &Value) -> Option<Value> {
    if let Some(write) = old.get("write-refused") {
        return Some(refused_write(write));
    }
    let sentence = if let Some(folder) = old["part-of-repository"]["folder"].as_str() {
        phrase!(
            "%{folder} is only part of a repository, so the agent can edit it but not commit.",
            folder
        )
    } else if let Some(folder) = old["not-under-git"]["folder"].as_str() {
        phrase!(
            "%{folder} is not under git, so it has no diff and no undo.",
            folder
        )
    } else if old == "copy-impossible" {
        phrase!(
            "No private copy can be made of this project, so the agent works in your own folder."
        )
    } else if old == "read-after-crash" {
        phrase!("The changes were read after the crash, so they include any edits made since.")
    } else {
        return None;
    };
    Some(json!({ "worded": sentence }))
}
