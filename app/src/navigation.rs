//! What Goalpost adds to the router: a link opens its page afresh and moves the focus there, and
//! Back returns to where the reader was.

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate, use_params_map, use_url},
    location::State,
};
use web_sys::Event;

use crate::{browser, live::Live};

/// How often, and how far apart, a page that is still loading is scrolled to its old place.
const SCROLL_TRIES: u32 = 60;
const SCROLL_PAUSE: Duration = Duration::from_millis(30);

/// How the reader came to the page.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    WithDocument,
    ByLink,
    /// With Back or Forward.
    ByHistory,
}

type Navigate = Arc<dyn Fn(&str, NavigateOptions) + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Navigation {
    navigate: StoredValue<Navigate>,
    path: Memo<String>,
    arrival: StoredValue<Arrival>,
    /// While it is true, a new address is the page's own doing.
    is_rewriting: StoredValue<bool>,
    /// The router ignores a request to go where it is.
    reopened: Trigger,
}

/// Call it before the `Router` is made, so that it hears each event first.
pub fn watch_arrivals() -> StoredValue<Arrival> {
    let arrival = StoredValue::new(Arrival::WithDocument);
    browser::listen("click", move |click: Event| {
        if browser::around_target(&click, "a[href^='/']").is_some() {
            remember_scroll();
            arrival.set_value(Arrival::ByLink);
        }
    });
    browser::listen("popstate", move |_: Event| {
        arrival.set_value(Arrival::ByHistory);
    });
    arrival
}

impl Navigation {
    pub fn provide(arrival: StoredValue<Arrival>) {
        let navigate: Navigate = Arc::new(use_navigate());
        let navigation = Self {
            navigate: StoredValue::new(navigate),
            path: use_location().pathname,
            arrival,
            is_rewriting: StoredValue::new(false),
            reopened: Trigger::new(),
        };
        provide_context(navigation);
        // The router's own list of addresses can miss a step back, and a link to the page that was
        // left would then not change the address.
        browser::listen("popstate", move |_: Event| {
            navigation.replace(&present_address());
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn has_returned(self) -> bool {
        self.arrival.get_value() == Arrival::ByHistory
    }

    pub fn go(self, address: &str) {
        remember_scroll();
        self.arrival.set_value(Arrival::ByLink);
        if address == present_address() {
            self.reopened.notify();
        } else {
            self.navigate.get_value()(address, NavigateOptions::default());
        }
    }

    /// Changes the address without going anywhere.
    pub fn show(self, address: &str) {
        // Until the router has arrived, the entry in the history is that of the page before.
        let has_arrived = location().pathname().ok() == Some(self.path.get_untracked());
        if has_arrived && address != present_address() {
            self.is_rewriting.set_value(true);
            self.replace(address);
            browser::after(Duration::ZERO, move || self.is_rewriting.set_value(false));
        }
    }

    fn replace(self, address: &str) {
        let state = window().history().and_then(|history| history.state());
        let options = NavigateOptions {
            replace: true,
            scroll: false,
            state: State::new(state.ok()),
            ..NavigateOptions::default()
        };
        untrack(|| self.navigate.get_value()(address, options));
    }

    /// Call it when a page is built.
    pub fn arrive(self) {
        let live = Live::get();
        Effect::new(move || {
            if self.arrival.get_value() == Arrival::WithDocument {
                return;
            }
            live.page_opened.notify();
            let _ = browser::find("main").map(|main| main.focus());
            window().scroll_to_with_x_and_y(0.0, 0.0);
            if let Some(place) = remembered_scroll().filter(|_| self.has_returned()) {
                scroll_back(place, present_address(), SCROLL_TRIES);
            }
        });
    }
}

/// A route's view that is built anew each time that the reader is led to it, also from itself.
pub fn afresh<V: IntoView + 'static>(page: fn() -> V) -> impl IntoView {
    let (navigation, url) = (Navigation::get(), use_url());
    let visits = Memo::new(move |visits: Option<&u32>| {
        url.track();
        navigation.reopened.track();
        let is_visit = !navigation.is_rewriting.get_value();
        visits.map_or(0, |visits| visits + u32::from(is_visit))
    });
    move || {
        visits.with(|_| ());
        navigation.arrive();
        untrack(page)
    }
}

/// The `:id` in the route's path, as the page was opened.
pub fn id_in_path() -> String {
    use_params_map().with_untracked(|params| params.get("id").unwrap_or_default())
}

/// What the page was opened with. It does not tell of changes.
pub fn query() -> String {
    use_location().search.get_untracked()
}

/// The same for one parameter, or empty. `use_query_map` would decode a typed `%41` twice.
pub fn parameter(name: &str) -> String {
    let query = query();
    let found = form_urlencoded::parse(query.as_bytes()).find(|(other, _)| other == name);
    found.unwrap_or_default().1.into_owned()
}

fn present_address() -> String {
    let whole = location().href().unwrap_or_default();
    let origin = location().origin().unwrap_or_default();
    whole.strip_prefix(&origin).unwrap_or("/").to_owned()
}

fn remember_scroll() {
    if let (Ok(history), Ok(scrolled)) = (window().history(), window().scroll_y()) {
        let _ = history.replace_state(&scrolled.into(), "");
    }
}

fn remembered_scroll() -> Option<f64> {
    window().history().ok()?.state().ok()?.as_f64()
}

/// The page grows as its data comes, so the place may not be there yet.
fn scroll_back(place: f64, address: String, tries: u32) {
    browser::after(SCROLL_PAUSE, move || {
        if address != present_address() {
            return;
        }
        window().scroll_to_with_x_and_y(0.0, place);
        let is_short = window()
            .scroll_y()
            .is_ok_and(|reached| reached < place - 1.0);
        if tries > 0 && is_short {
            scroll_back(place, address, tries - 1);
        }
    });
}
