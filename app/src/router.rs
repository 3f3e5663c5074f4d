//! Goes from page to page without a new load, and back to where the reader was.

use std::time::Duration;

use goalpost_model::share::is_local_path;
use leptos::{ev::MouseEvent, prelude::*, task::spawn_local, wasm_bindgen::JsValue};
use web_sys::Event;

use crate::{browser, parts::Part, route::Route};

/// How often, and how far apart, a page that is still loading is scrolled to its old place.
const SCROLL_TRIES: u32 = 60;
const SCROLL_PAUSE: Duration = Duration::from_millis(30);

#[derive(Clone, Copy)]
pub struct Router {
    address: RwSignal<String>,
    /// Counts the times that a page was opened afresh. Another tab of the same run is no such time.
    pub visits: RwSignal<usize>,
    /// Whether the page was reached with Back or Forward.
    pub has_returned: RwSignal<bool>,
}

/// The skip link's target is no part of it.
pub fn present_address() -> String {
    let whole = location().href().unwrap_or_default();
    let origin = location().origin().unwrap_or_default();
    let local = whole.strip_prefix(&origin).unwrap_or("/");
    local.trim_end_matches("#main").to_owned()
}

impl Router {
    pub fn provide(address: String) {
        let router = Self {
            address: RwSignal::new(address),
            visits: RwSignal::new(0),
            has_returned: RwSignal::new(false),
        };
        provide_context(router);
        browser::listen("click", move |click: MouseEvent| {
            if let Some(address) = address_in_app(&click) {
                click.prevent_default();
                router.go(&address);
            }
        });
        browser::listen("popstate", move |_: Event| {
            if present_address() != router.address.get_untracked() {
                router.follow(true);
            }
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn route(self) -> Route {
        Route::of(&self.address.get())
    }

    /// What the page was opened with. It does not tell of changes.
    pub fn query(self) -> String {
        let address = self.address.get_untracked();
        let before_fragment = address.split('#').next().unwrap_or_default();
        before_fragment
            .split_once('?')
            .unwrap_or_default()
            .1
            .to_owned()
    }

    /// The same for one parameter. It is empty if it is not there.
    pub fn parameter(self, name: &str) -> String {
        let query = self.query();
        let found = form_urlencoded::parse(query.as_bytes()).find(|(other, _)| other == name);
        found.unwrap_or_default().1.into_owned()
    }

    pub fn go(self, address: &str) {
        if let (Ok(history), Ok(scrolled)) = (window().history(), window().scroll_y()) {
            let _ = history.replace_state(&scrolled.into(), "");
            let _ = history.push_state_with_url(&JsValue::NULL, "", Some(address));
        }
        self.follow(false);
    }

    /// Changes the address without going anywhere.
    pub fn show(self, address: &str) {
        if address != present_address()
            && let Ok(history) = window().history()
        {
            let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(address));
            self.address.set(present_address());
        }
    }

    fn follow(self, has_returned: bool) {
        let address = present_address();
        spawn_local(async move {
            if !Part::of(&Route::of(&address)).fetch().await {
                // A newer Goalpost has taken the port, or none answers.
                let _ = location().reload();
            } else if address == present_address() {
                self.arrive(address, has_returned);
            }
        });
    }

    fn arrive(self, address: String, has_returned: bool) {
        let is_same_run = match (untrack(|| self.route()), Route::of(&address)) {
            (Route::Run(left, _), Route::Run(reached, _)) => left == reached,
            _ => false,
        };
        self.address.set(address);
        self.has_returned.set(has_returned);
        if !is_same_run {
            self.visits.update(|visits| *visits += 1);
            let _ = browser::find("main").map(|main| main.focus());
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        let state = window().history().and_then(|history| history.state());
        if let Some(place) = state.ok().and_then(|state| state.as_f64()) {
            scroll_back(place, present_address(), SCROLL_TRIES);
        }
    }
}

/// The page grows as its data comes, so the place may not be there yet.
fn scroll_back(place: f64, address: String, tries: u32) {
    browser::after(SCROLL_PAUSE, move || {
        if address != present_address() {
            return;
        }
        window().scroll_to_with_x_and_y(0.0, place);
        if tries > 0
            && window()
                .scroll_y()
                .is_ok_and(|reached| reached < place - 1.0)
        {
            scroll_back(place, address, tries - 1);
        }
    });
}

/// None for a click that is the browser's own business.
fn address_in_app(click: &MouseEvent) -> Option<String> {
    let wants_more = click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key();
    if wants_more || click.button() != 0 || click.default_prevented() {
        return None;
    }
    let address =
        browser::around_target(click, "a:not([target], [download])")?.get_attribute("href")?;
    is_local_path(&address).then_some(address)
}
