//! Lets the arrow keys and Enter pick from a list while the focus stays in a text box.

use leptos::{ev::KeyboardEvent, prelude::*};

use crate::browser;

#[derive(Clone, Copy)]
pub struct Highlight {
    /// The selector of the list, whose options are marked `data-option`.
    list: &'static str,
    place: RwSignal<usize>,
}

impl Highlight {
    pub fn new(list: &'static str, search: Signal<String>) -> Self {
        let place = RwSignal::new(0);
        Effect::watch(move || search.get(), move |_, _, _| place.set(0), false);
        Self { list, place }
    }

    /// An option's `aria-current`.
    pub fn mark(self, place: usize) -> Memo<Option<&'static str>> {
        Memo::new(move |_| (self.place.get() == place).then_some("true"))
    }

    pub fn obey(self, event: &KeyboardEvent) {
        let options = browser::find_all(&format!("{} [data-option]", self.list));
        if options.is_empty() || browser::is_composing(event) || browser::is_submit_key(event) {
            return;
        }
        let place = self.place.get_untracked().min(options.len() - 1);
        let step = match event.key().as_str() {
            "ArrowDown" => 1,
            "ArrowUp" => options.len() - 1,
            "Enter" => 0,
            _ => return,
        };
        event.prevent_default();
        let next = (place + step) % options.len();
        self.place.set(next);
        browser::reveal(&options[next]);
        if event.key() == "Enter" {
            options[next].click();
        }
    }
}
