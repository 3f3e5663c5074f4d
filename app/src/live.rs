//! What changes while a page is open: runs, packages, the connection and the time.

use std::time::Duration;

use goalpost_model::{event::Update, run::Run};
use leptos::{ev, prelude::*};
use web_sys::{CustomEvent, Notification, NotificationOptions};

use crate::{browser, side::ON_SERVER, status_word::status_word};

pub const NOTIFY_SETTING: &str = "goalpost.notify";

#[derive(Clone, Copy)]
pub struct Live {
    anything: Trigger,
    runs: Trigger,
    pub connected: RwSignal<bool>,
    /// Milliseconds since 1970.
    pub now: RwSignal<i64>,
    /// How the latest run ended while nobody looked at this tab.
    pub unseen_ending: RwSignal<Option<String>>,
}

#[allow(
    clippy::cast_possible_truncation,
    reason = "a time in milliseconds fits"
)]
pub fn clock() -> i64 {
    if ON_SERVER {
        std::time::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis() as i64
    } else {
        js_sys::Date::now() as i64
    }
}

/// Calls `hear` with each update that `boot.js` passes on, for as long as the caller is shown.
fn on_update(hear: impl Fn(Update) + 'static) {
    if !ON_SERVER {
        let listener = window_event_listener(
            ev::Custom::<CustomEvent>::new("goalpost-update"),
            move |event| {
                event
                    .detail()
                    .as_string()
                    .and_then(|json| serde_json::from_str(&json).ok())
                    .map(&hear);
            },
        );
        on_cleanup(move || listener.remove());
    }
}

/// Calls `hear` whenever this run has new events or a new state.
pub fn on_news_of(run: String, hear: impl Fn() + 'static) {
    on_update(move |update| match update {
        Update::Output { id } if id == run => hear(),
        Update::Run(changed) if changed.id == run => hear(),
        _ => {}
    });
}

impl Live {
    pub fn provide() -> Self {
        let live = Self {
            anything: Trigger::new(),
            runs: Trigger::new(),
            connected: RwSignal::new(true),
            now: RwSignal::new(clock()),
            unseen_ending: RwSignal::new(None),
        };
        provide_context(live);
        if !ON_SERVER {
            live.listen();
        }
        live
    }

    pub fn get() -> Self {
        expect_context()
    }

    fn listen(self) {
        on_update(move |update| match update {
            Update::Presets => self.refresh(),
            Update::Run(run) => {
                self.runs.notify();
                self.tell_of_ending(&run);
            }
            Update::Output { .. } => {}
        });
        window_event_listener(
            ev::Custom::<CustomEvent>::new("goalpost-connection"),
            move |event| {
                self.connected.set(event.detail().is_truthy());
                // Something may have happened between the page's rendering and the stream's start, too.
                self.refresh();
            },
        );
        // The user may come back from installing something in a terminal.
        window_event_listener(ev::focus, move |_| {
            self.unseen_ending.set(None);
            self.refresh();
        });
        set_interval(move || self.now.set(clock()), Duration::from_secs(1));
    }

    fn tell_of_ending(self, run: &Run) {
        // An undo is announced too, long after the end.
        let has_just_ended = run.ended_at.is_some_and(|at| clock() - at < 60_000) && !run.undone;
        if has_just_ended && !document().has_focus().unwrap_or(false) {
            let ending = format!("{}: {}", status_word(run.status), run.title);
            if browser::setting(NOTIFY_SETTING).is_some() {
                // With one tag, several tabs make one notification.
                let options = NotificationOptions::new();
                options.set_tag(&run.id);
                options.set_body(run.reason.as_deref().unwrap_or_default());
                let _ = Notification::new_with_options(&ending, &options);
            }
            self.unseen_ending.set(Some(ending));
        }
    }

    /// Has everything on the page fetched again.
    pub fn refresh(self) {
        self.anything.notify();
    }

    pub fn track_anything(self) {
        self.anything.track();
    }

    pub fn track_runs(self) {
        self.runs.track();
    }
}
