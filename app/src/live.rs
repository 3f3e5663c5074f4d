//! What changes while a page is open: runs, packages, the machine, the connection and the time.

use std::time::Duration;

use goalpost_model::{event::Update, run::Run};
use leptos::prelude::*;
use web_sys::{CustomEvent, Event, Notification, NotificationOptions};

use crate::{browser, language::translate, side::ON_SERVER, status_word::status_word, storage};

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
    /// The reader has gone to another page.
    pub page_opened: Trigger,
    pub is_connected: RwSignal<bool>,
    /// Milliseconds since 1970.
    pub now: RwSignal<i64>,
    /// How the latest run ended while nobody looked at this tab.
    pub unseen_ending: RwSignal<String>,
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
fn on_update(hear: impl Fn(Update) + 'static) {
    browser::listen("goalpost-update", move |event: CustomEvent| {
        let json = event.detail().as_string().unwrap_or_default();
        if let Ok(update) = serde_json::from_str::<Update>(&json) {
            hear(update);
        }
    });
}

/// Calls `hear` whenever this run has new events, it or a task of it has a new state, or it may have been deleted.
pub fn on_news_of(run: String, hear: impl Fn() + 'static) {
    on_update(move |update| {
        let is_of_run = match update {
            Update::Run(changed) => {
                changed.id == run
                    || changed.attempt_of.as_ref() == Some(&run)
                    || changed.task.is_some_and(|task| task.plan == run)
            }
            Update::Output { id } => id == run,
            Update::Lists => true,
            Update::Presets => false,
        };
        if is_of_run {
            hear();
        }
    });
}

impl Live {
    pub fn provide() {
        let live = Self {
            anything: Trigger::new(),
            machine: Trigger::new(),
            runs: Trigger::new(),
            progress: Trigger::new(),
            page_opened: Trigger::new(),
            is_connected: RwSignal::new(true),
            now: RwSignal::new(clock()),
            unseen_ending: RwSignal::new(String::new()),
        };
        provide_context(live);
        if !ON_SERVER {
            live.listen();
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    fn listen(self) {
        let has_progress = RwSignal::new(false);
        on_update(move |update| match update {
            Update::Presets => self.refresh(),
            Update::Output { .. } => has_progress.set(true),
            Update::Lists => self.runs.notify(),
            Update::Run(run) => {
                self.runs.notify();
                self.tell_of_ending(&run);
            }
        });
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
        set_interval(move || self.now.set(clock()), Duration::from_secs(1));
        let tell_of_progress = move || {
            if has_progress.get_untracked() {
                has_progress.set(false);
                self.progress.notify();
            }
        };
        set_interval(tell_of_progress, PROGRESS_PAUSE);
    }

    fn tell_of_ending(self, run: &Run) {
        // An undo is announced too, long after the end.
        let has_just_ended = run.ended_at.is_some_and(|at| clock() - at < 60_000) && !run.undone;
        let is_unseen = has_just_ended && !document().has_focus().unwrap_or(false);
        if !is_unseen || run.task.is_some() || run.attempt_of.is_some() {
            return;
        }
        let level = run.lesser_level().map(|level| translate(&level.title()));
        let word = level.unwrap_or_else(|| status_word(run.status));
        let ending = format!("{word}: {}", run.title);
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
