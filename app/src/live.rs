//! What changes while a page is open: runs, packages, the machine, the connection and the time.

use std::time::Duration;

use goalpost_model::run::Status;
use leptos::prelude::*;
use serde::Deserialize;
use web_sys::{CustomEvent, Event, Notification, NotificationOptions};

use crate::{browser, json, side::ON_SERVER, status_word::status_word, storage};

pub const NOTIFY_SETTING: &str = "goalpost.notify";
/// Output comes in bursts, and lists need not follow each line of it.
const PROGRESS_PAUSE: Duration = Duration::from_secs(2);

/// What makes an answer of the API go out of date, besides the user's own actions.
#[derive(Clone, Copy, Default)]
pub enum Topic {
    #[default]
    Packages,
    /// What is installed, which the user may change in a terminal.
    Machine,
    /// The states of runs, and the folders that they have used.
    Runs,
    /// The same, and what working runs have changed and spent.
    Progress,
    /// Not even the user's actions do.
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Live {
    anything: Trigger,
    machine: Trigger,
    runs: Trigger,
    progress: Trigger,
    pub is_connected: RwSignal<bool>,
    /// Milliseconds since 1970.
    pub now: RwSignal<i64>,
    /// How the latest run ended while nobody looked at this tab.
    pub unseen_ending: RwSignal<String>,
}

/// The few fields of an `Update` that every page needs. Reading all of them would take much wasm.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct News {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    id: String,
    #[serde(default)]
    title: String,
    status: Option<Status>,
    reason: Option<String>,
    ended_at: Option<i64>,
    #[serde(default)]
    undone: bool,
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "a time in milliseconds fits"
)]
fn clock() -> i64 {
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
fn on_news(hear: Box<dyn Fn(News)>) {
    browser::listen("goalpost-update", move |event: CustomEvent| {
        if let Some(news) = json::parse(&event.detail().as_string().unwrap_or_default()) {
            hear(news);
        }
    });
}

/// Calls `hear` whenever this run has new events or a new state, or may have been deleted.
pub fn on_news_of(run: String, hear: impl Fn() + 'static) {
    on_news(Box::new(move |news| {
        if news.id == run || news.kind == "lists" {
            hear();
        }
    }));
}

impl Live {
    pub fn provide() -> Self {
        let live = Self {
            anything: Trigger::new(),
            machine: Trigger::new(),
            runs: Trigger::new(),
            progress: Trigger::new(),
            is_connected: RwSignal::new(true),
            now: RwSignal::new(clock()),
            unseen_ending: RwSignal::new(String::new()),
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
        let has_progress = RwSignal::new(false);
        on_news(Box::new(move |news| match news.kind.as_str() {
            "presets" => self.refresh(),
            "output" => has_progress.set(true),
            _ => {
                self.runs.notify();
                self.tell_of_ending(&news);
            }
        }));
        browser::listen("goalpost-connection", move |event: CustomEvent| {
            let is_connected = event.detail().is_truthy();
            if is_connected != self.is_connected.get_untracked() {
                self.is_connected.set(is_connected);
            }
            // Something may have happened between the page's rendering and the stream's start, too.
            if is_connected {
                self.refresh();
            }
        });
        browser::listen("focus", move |_: Event| {
            self.unseen_ending.set(String::new());
            self.machine.notify();
        });
        every(
            Duration::from_secs(1),
            Box::new(move || self.now.set(clock())),
        );
        let tell_of_progress = move || {
            if has_progress.get_untracked() {
                has_progress.set(false);
                self.progress.notify();
            }
        };
        every(PROGRESS_PAUSE, Box::new(tell_of_progress));
    }

    fn tell_of_ending(self, run: &News) {
        // An undo is announced too, long after the end.
        let has_just_ended = run.ended_at.is_some_and(|at| clock() - at < 60_000) && !run.undone;
        let is_unseen = has_just_ended && !document().has_focus().unwrap_or(false);
        let Some(status) = run.status.filter(|_| is_unseen) else {
            return;
        };
        let ending = format!("{}: {}", status_word(status), run.title);
        if storage::setting(NOTIFY_SETTING).is_some() {
            // With one tag, several tabs make one notification.
            let options = NotificationOptions::new();
            options.set_tag(&run.id);
            options.set_body(run.reason.as_deref().unwrap_or_default());
            let _ = Notification::new_with_options(&ending, &options);
        }
        self.unseen_ending.set(ending);
    }

    /// Has everything on the page fetched again.
    pub fn refresh(self) {
        self.anything.notify();
    }

    pub fn track(self, topic: Topic) {
        match topic {
            // A fetch that met a lost connection must still be made up for.
            Topic::Nothing => return self.is_connected.track(),
            Topic::Packages => {}
            Topic::Machine => self.machine.track(),
            Topic::Runs => self.runs.track(),
            Topic::Progress => {
                self.runs.track();
                self.progress.track();
            }
        }
        self.anything.track();
    }
}

fn every(pause: Duration, act: Box<dyn Fn()>) {
    set_interval(act, pause);
}
