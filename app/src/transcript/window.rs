//! The stretch of a run's events that is on the page. Its size does not depend on the run's.

use std::sync::Arc;

use goalpost_model::event::{Event, EventBody};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    api::{self, Task},
    live::{self, Live, Topic},
};

/// While following, the oldest entries beyond this many are dropped.
const KEPT: usize = 400;
/// While the reader is further up, no more are added beyond this many.
const MOST: usize = 2000;
/// A reader who is further behind than this skips to the end.
const LONGEST_CATCH_UP: u64 = 1000;

#[derive(Clone)]
pub struct Entry {
    pub event: Arc<Event>,
    /// Only a tool call gets one.
    pub ending: ArcRwSignal<Option<ToolEnding>>,
}

#[derive(Clone)]
pub struct ToolEnding {
    pub output: String,
    pub failed: bool,
    pub exit_code: Option<i32>,
}

#[derive(Clone, Copy)]
pub struct Window {
    run: StoredValue<String>,
    pub entries: RwSignal<Vec<Entry>>,
    pub following: RwSignal<bool>,
    pub loading_earlier: Task,
    /// The number of the newest event that was taken in.
    newest: StoredValue<u64>,
    /// None when idle. While fetching, whether there is more to fetch afterwards.
    fetching: StoredValue<Option<bool>>,
}

/// A result joins its call, and usage and changes are shown elsewhere.
fn append(entries: &mut Vec<Entry>, events: Vec<Event>) {
    for event in events {
        if let EventBody::ToolResult {
            id,
            output,
            failed,
            exit_code,
        } = &event.body
        {
            let is_its_call = |entry: &&Entry| matches!(&entry.event.body, EventBody::ToolCall { id: call, .. } if call == id);
            if let Some(call) = entries.iter().rev().find(is_its_call) {
                call.ending.set(Some(ToolEnding {
                    output: output.clone(),
                    failed: *failed,
                    exit_code: *exit_code,
                }));
                continue;
            }
        }
        if !matches!(
            event.body,
            EventBody::Usage { .. } | EventBody::Changed { .. }
        ) {
            entries.push(Entry {
                event: Arc::new(event),
                ending: ArcRwSignal::new(None),
            });
        }
    }
}

impl Window {
    pub fn open(run: &str, events: Vec<Event>) -> Self {
        let (run, live) = (StoredValue::new(run.to_owned()), Live::get());
        let (entries, following) = (RwSignal::new(Vec::new()), RwSignal::new(true));
        let window = Self {
            run,
            entries,
            following,
            loading_earlier: Task::new(),
            newest: StoredValue::new(0),
            fetching: StoredValue::new(None),
        };
        window.take_in(events);
        Effect::new(move || {
            live.track(Topic::Packages);
            window.catch_up();
        });
        live::on_news_of(run.get_value(), move || window.catch_up());
        window
    }

    pub fn has_earlier(self) -> bool {
        self.entries
            .read()
            .first()
            .is_some_and(|entry| entry.event.seq > 1)
    }

    pub fn set_following(self, following: bool) {
        if following != self.following.get_untracked() {
            self.following.set(following);
            self.catch_up();
        }
    }

    /// Calls `arriving` just before the entries are added.
    pub fn load_earlier(self, arriving: impl FnOnce() + 'static) {
        let Some(oldest) = self
            .entries
            .read_untracked()
            .first()
            .map(|entry| entry.event.seq)
        else {
            return;
        };
        self.following.set(false);
        self.loading_earlier.run(
            api::transcript(&self.run.read_value(), &[("before", &oldest.to_string())]),
            move |page| {
                arriving();
                let mut earlier = Vec::new();
                append(&mut earlier, page.events);
                self.entries
                    .update(|entries| drop(entries.splice(..0, earlier)));
            },
        );
    }

    fn take_in(self, events: Vec<Event>) {
        let Some((first, last)) = events
            .first()
            .zip(events.last())
            .map(|(first, last)| (first.seq, last.seq))
        else {
            return;
        };
        self.entries.update(|entries| {
            if first != self.newest.get_value() + 1 {
                entries.clear();
            }
            append(entries, events);
            if self.following.get_untracked() {
                entries.drain(..entries.len().saturating_sub(KEPT));
            }
        });
        self.newest.set_value(last);
    }

    /// Fetches by number, so after a lost connection it goes on where it was.
    fn catch_up(self) {
        if self
            .fetching
            .try_update_value(|fetching| fetching.replace(fetching.is_some()))
            != Some(None)
        {
            return;
        }
        spawn_local(async move {
            while self.fetch_more().await == Some(true) {}
            self.fetching.try_set_value(None);
        });
    }

    /// Whether to go on. None once the page is gone or the server does not answer.
    async fn fetch_more(self) -> Option<bool> {
        let (run, newest, following) = (
            self.run.try_get_value()?,
            self.newest.try_get_value()?,
            self.following.try_get_untracked()?,
        );
        if !following && self.entries.read_untracked().len() > MOST {
            return None;
        }
        let after = if newest == 0 {
            String::new()
        } else {
            newest.to_string()
        };
        let mut page = api::transcript(&run, &[("after", &after)])
            .answer()
            .await
            .ok()?;
        if following && newest > 0 && page.last.saturating_sub(newest) > LONGEST_CATCH_UP {
            page = api::transcript(&run, &[]).answer().await.ok()?;
            page.events.retain(|event| event.seq > newest);
        }
        let was_asked_again = self
            .fetching
            .try_update_value(|fetching| fetching.replace(false))??;
        self.take_in(page.events);
        Some(was_asked_again || self.newest.get_value() < page.last)
    }
}
