//! What the browser keeps between visits. None of it may be called while rendering on the server.

use leptos::prelude::*;
use web_sys::Storage;

fn of_this_tab() -> Option<Storage> {
    window().session_storage().ok()?
}

fn of_all_tabs() -> Option<Storage> {
    window().local_storage().ok()?
}

/// This tab's comes first, so that two tabs keep their own drafts.
pub fn draft(key: &str) -> Option<String> {
    let own = of_this_tab().and_then(|storage| storage.get_item(key).ok()?);
    own.or_else(|| setting(key))
}

pub fn set_draft(key: &str, value: Option<&str>) {
    set_in_this_tab(key, value);
    set_setting(key, value);
}

/// For a draft that need not outlast the tab.
pub fn set_in_this_tab(key: &str, value: Option<&str>) {
    store(of_this_tab(), key, value);
}

/// For what all tabs must agree on.
pub fn setting(key: &str) -> Option<String> {
    of_all_tabs()?.get_item(key).ok()?
}

pub fn set_setting(key: &str, value: Option<&str>) {
    store(of_all_tabs(), key, value);
}

fn store(storage: Option<Storage>, key: &str, value: Option<&str>) {
    // A full storage loses the draft, not the form.
    let _ = storage.map(|storage| match value {
        Some(value) => storage.set_item(key, value),
        None => storage.remove_item(key),
    });
}
