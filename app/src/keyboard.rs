//! The keys that work on every page.

use std::{cell::RefCell, rc::Rc};

use leptos::{ev::KeyboardEvent, prelude::*, wasm_bindgen::JsCast};
use web_sys::{Element, Event, HtmlElement};

use crate::{browser, navigation::Navigation, overlays::Overlay};

/// Where letters are text.
const TYPING_PLACES: &str = "textarea, select, input:not([type=checkbox], [type=radio])";

pub fn listen_to_keys(overlay: RwSignal<Option<Overlay>>) {
    let navigation = Navigation::get();
    let comment_box = Rc::new(RefCell::new(None::<Element>));
    let left = Rc::clone(&comment_box);
    browser::listen("pointerdown", move |_: Event| drop(left.take()));
    browser::listen("keydown", move |event: KeyboardEvent| {
        // Whoever was typing in a box that has gone does not mean a shortcut.
        let has_gone = comment_box
            .borrow()
            .as_ref()
            .is_some_and(|known| !known.is_connected());
        let is_typing_on = has_gone && event.key() != "Escape";
        if !is_typing_on {
            comment_box.replace(
                browser::around_target(&event, ".comment-box textarea")
                    .filter(|_| event.key() != "Escape"),
            );
        }
        let is_taken = is_typing_on || event.default_prevented() || browser::is_composing(&event);
        if !is_taken
            && browser::find("dialog[open]").is_none()
            && obey(&event, overlay, navigation).is_some()
        {
            event.prevent_default();
        }
    });
}

/// None for a key that is not Goalpost's.
fn obey(
    event: &KeyboardEvent,
    overlay: RwSignal<Option<Overlay>>,
    navigation: Navigation,
) -> Option<()> {
    let key = event.key();
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        let opens_palette = key == "k" && !event.alt_key();
        return opens_palette.then(|| overlay.set(Some(Overlay::Palette)));
    }
    if let Some(field) = browser::around_target(event, TYPING_PLACES) {
        return (key == "Escape").then(|| _ = field.unchecked_into::<HtmlElement>().blur());
    }
    match key.as_str() {
        "?" => overlay.set(Some(Overlay::Help)),
        "j" => step(true)?,
        "k" => step(false)?,
        "c" => navigation.go("/"),
        "/" => browser::find("main :is([type=search], [autofocus], #follow-up)")?
            .focus()
            .ok()?,
        _ => return None,
    }
    Some(())
}

/// Moves the focus to the next or the previous run or file.
fn step(is_forward: bool) -> Option<()> {
    let stops = browser::find_all("[data-stop] [data-handle]");
    let holds_focus =
        |handle: &HtmlElement| matches!(handle.closest("[data-stop]:focus-within"), Ok(Some(_)));
    let place = match stops.iter().position(holds_focus) {
        Some(place) if is_forward => place + 1,
        Some(place) => place.checked_sub(1)?,
        None => stops
            .iter()
            .position(|stop| stop.get_bounding_client_rect().top() >= 0.0)?,
    };
    let handle = stops.get(place)?;
    // A file's handle sticks to the window's edge, so it is the file that must come into view.
    if let Ok(Some(file)) = handle.closest("[data-stop=top]") {
        file.scroll_into_view();
    }
    handle.focus().ok()
}
