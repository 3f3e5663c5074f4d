//! The few things that are asked of the browser itself. None may be called while rendering on the server.

use std::time::Duration;

use leptos::{ev::KeyboardEvent, prelude::*, wasm_bindgen::JsCast};
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition, Storage};

/// This tab's storage comes first, so that two tabs keep their own drafts.
fn storages() -> impl Iterator<Item = Storage> {
    [window().session_storage(), window().local_storage()]
        .into_iter()
        .flatten()
        .flatten()
}

pub fn recall(key: &str) -> Option<String> {
    storages().find_map(|storage| storage.get_item(key).ok().flatten())
}

pub fn remember(key: &str, value: Option<&str>) {
    storages().for_each(|storage| store(&storage, key, value));
}

/// For what all tabs must agree on.
pub fn setting(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

pub fn set_setting(key: &str, value: Option<&str>) {
    window()
        .local_storage()
        .into_iter()
        .flatten()
        .for_each(|storage| store(&storage, key, value));
}

fn store(storage: &Storage, key: &str, value: Option<&str>) {
    // A full storage loses the draft, not the form.
    let _ = value.map_or_else(
        || storage.remove_item(key),
        |value| storage.set_item(key, value),
    );
}

/// Changes the address without going anywhere.
pub fn show_address(address: &str) {
    let _ = window()
        .history()
        .and_then(|history| history.replace_state_with_url(&history.state()?, "", Some(address)));
}

/// Waits for pending changes to be drawn, and no longer: a late focus would catch keys meant for another field.
pub fn focus_soon(selector: &str) {
    let selector = selector.to_owned();
    let focus = move || {
        let element = document().query_selector(&selector).ok().flatten();
        let _ = element
            .and_then(|element| element.dyn_into::<HtmlElement>().ok())
            .map(|element| element.focus());
    };
    set_timeout(focus, Duration::ZERO);
}

/// Scrolls no further than it takes to show the element.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Ctrl or Cmd with Enter. During IME composition, Enter belongs to the input method.
pub fn is_submit_key(event: &KeyboardEvent) -> bool {
    const COMPOSING: u32 = 229;
    event.key() == "Enter"
        && (event.ctrl_key() || event.meta_key())
        && !event.is_composing()
        && event.key_code() != COMPOSING
}

/// Follows `source` once it has stood still for a moment.
pub fn settled(source: Signal<String>) -> Signal<String> {
    let value = RwSignal::new(source.get_untracked());
    Effect::new(move |earlier: Option<Option<TimeoutHandle>>| {
        earlier.flatten().inspect(TimeoutHandle::clear);
        let next = source.get();
        let follow = move || _ = value.try_maybe_update(|value| (*value != next, *value = next));
        set_timeout_with_handle(follow, Duration::from_millis(250)).ok()
    });
    value.into()
}

/// A time as the reader's clock and calendar show it.
#[allow(
    clippy::cast_precision_loss,
    reason = "JavaScript's own times are floats"
)]
pub fn local_time(milliseconds: i64) -> String {
    let locale = crate::language::current().tag();
    let time = js_sys::Date::new(&(milliseconds as f64).into());
    let is_today = time.to_date_string() == js_sys::Date::new_0().to_date_string();
    if is_today {
        time.to_locale_time_string(locale)
    } else {
        time.to_locale_string(locale, &leptos::wasm_bindgen::JsValue::UNDEFINED)
    }
    .into()
}
