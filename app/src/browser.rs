//! The few things that are asked of the browser itself. None may be called while rendering on the server.

use std::time::Duration;

use leptos::{
    ev::{Custom, KeyboardEvent},
    prelude::*,
    wasm_bindgen::{JsCast, JsValue},
};
use web_sys::{Element, Event, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::side::ON_SERVER;

const SETTLING_TIME: Duration = Duration::from_millis(250);

/// Hears an event of the window for as long as the caller is shown. On the server it does nothing.
pub fn listen<E: JsCast>(name: &'static str, hear: impl Fn(E) + 'static) {
    if !ON_SERVER {
        let listener = window_event_listener(Custom::<Event>::new(name), move |event: Event| {
            hear(event.unchecked_into());
        });
        on_cleanup(move || listener.remove());
    }
}

pub fn after(delay: Duration, act: impl FnOnce() + 'static) {
    set_timeout(act, delay);
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    Some(document().query_selector(selector).ok()??.unchecked_into())
}

/// Those that are shown, and those that only the palette shows.
pub fn find_all(selector: &str) -> Vec<HtmlElement> {
    let Ok(nodes) = document().query_selector_all(selector) else {
        return Vec::new();
    };
    let elements = (0..nodes.length()).filter_map(|place| Some(nodes.get(place)?.unchecked_into()));
    elements
        .filter(|element: &HtmlElement| {
            element.offset_parent().is_some() || element.matches(".only-in-palette > *") == Ok(true)
        })
        .collect()
}

/// The element that an event happened in, or the nearest one around it, that fits the selector.
pub fn around_target(event: &Event, selector: &str) -> Option<Element> {
    event
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest(selector)
        .ok()?
}

/// Waits for pending changes to be drawn, and no longer: a late focus would catch keys meant for another field.
pub fn focus_soon(selector: &str) {
    let selector = selector.to_owned();
    after(Duration::ZERO, move || {
        _ = find(&selector).map(|element| element.focus());
    });
}

/// Scrolls no further than it takes to show the element.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// While an input method composes a word, the keys are its own.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    const COMPOSING: u32 = 229;
    event.is_composing() || event.key_code() == COMPOSING
}

/// Ctrl or Cmd with Enter.
pub fn is_submit_key(event: &KeyboardEvent) -> bool {
    event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !is_composing(event)
}

pub fn random_key() -> String {
    window()
        .crypto()
        .map(|crypto| crypto.random_uuid())
        .unwrap_or_default()
}

/// Follows `source` once it has stood still for a moment.
pub fn settled(source: impl Fn() -> String + Send + Sync + 'static) -> Signal<String> {
    let source = Memo::new(move |_| source());
    let value = RwSignal::new(source.get_untracked());
    Effect::new(move || {
        let typed = source.get();
        after(SETTLING_TIME, move || {
            let is_latest = source.try_get_untracked().as_ref() == Some(&typed);
            if is_latest && value.get_untracked() != typed {
                value.set(typed);
            }
        });
    });
    value.into()
}

/// A time as the reader's clock and calendar show it.
#[expect(
    clippy::cast_precision_loss,
    reason = "JavaScript's own times are floats"
)]
pub fn local_time(milliseconds: i64) -> String {
    let locale = crate::language::current().tag();
    let time = js_sys::Date::new(&(milliseconds as f64).into());
    let options = if time.to_date_string() == js_sys::Date::new_0().to_date_string() {
        r#"{"timeStyle":"short"}"#
    } else {
        r#"{"timeStyle":"short","dateStyle":"medium"}"#
    };
    let options = js_sys::JSON::parse(options).unwrap_or(JsValue::UNDEFINED);
    time.to_locale_string(locale, &options).into()
}

/// Such as `Europe/Berlin`.
pub fn time_zone() -> String {
    let options = js_sys::Intl::DateTimeFormat::default().resolved_options();
    let zone = js_sys::Reflect::get(&options, &"timeZone".into()).ok();
    zone.and_then(|zone| zone.as_string()).unwrap_or_default()
}

/// While the focus is within the selector, that attribute of the nearest element around it which has one.
/// It stays while the user is in another window.
pub fn focused_part(selector: &'static str, attribute: &'static str) -> Memo<Option<String>> {
    let part = RwSignal::new(None);
    let read = move || {
        let within = document().active_element()?.closest(selector).ok()??;
        within
            .closest(&format!("[{attribute}]"))
            .ok()??
            .get_attribute(attribute)
    };
    for name in ["focusin", "focusout", "click"] {
        // When the focus leaves, it has not arrived yet.
        listen(name, move |_: Event| {
            after(Duration::ZERO, move || _ = part.try_set(read()));
        });
    }
    Memo::new(move |_| part.get())
}
