//! The tab's title, which counts the runs that wait for the user.

use leptos::prelude::*;

use crate::{
    api,
    live::Live,
    reactive::{effect, memo},
};

/// The server counts no further.
const MOST_COUNTED: u32 = 100;

#[derive(Clone, Copy)]
pub struct Title {
    page: RwSignal<String>,
    marks: StoredValue<Signal<String>>,
}

impl Title {
    pub fn new() -> Self {
        Self {
            page: RwSignal::new(String::new()),
            marks: StoredValue::new(Signal::default()),
        }
    }

    pub fn provide(self) {
        provide_context(self);
        let (waiting, live) = (api::load(|| Some(api::count_of_news())), Live::get());
        let marks = memo(move || {
            let count = match waiting.get().unwrap_or(0) {
                0 => String::new(),
                MOST_COUNTED.. => "(99+) ".to_owned(),
                count => format!("({count}) "),
            };
            match live.unseen_ending.get() {
                ending if ending.is_empty() => count,
                ending => format!("{count}● {ending} · "),
            }
        });
        self.marks.set_value(marks.into());
        effect(move || document().set_title(&self.whole()));
    }

    pub fn whole(self) -> String {
        match self.page.get() {
            page if page.is_empty() => self.marks.get_value().get() + "Goalpost",
            page => format!("{}{page} · Goalpost", self.marks.get_value().get()),
        }
    }
}

/// Names the page in its tab.
pub fn set_title(text: String) {
    expect_context::<Title>().page.set(text);
}
