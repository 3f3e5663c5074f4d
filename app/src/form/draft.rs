//! What the user has answered so far: from a link, a past run, or the browser's storage.

use goalpost_model::{
    draft::{Draft, ScheduleTimes},
    run::RunRequest,
    schedule::Schedule,
};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::stored_draft;
use crate::{
    browser,
    navigation::{self, Navigation},
    route::{SCHEDULE_PREFIX, form_address},
    storage,
};

/// In `from=`, it marks a draft's name. Any other value is a schedule's name or a run's id.
const DRAFT_PREFIX: &str = "draft-";
/// The key and the text of the unedited draft that was used last, for a link that opens in a new tab.
const LATEST_GIVEN: &str = "goalpost.givenDraft";

/// The id of the run whose answers the page's address asks for.
pub fn run_in_address() -> Option<String> {
    Some(navigation::parameter("from")).filter(|from| {
        !from.is_empty() && !from.starts_with(DRAFT_PREFIX) && !from.starts_with(SCHEDULE_PREFIX)
    })
}

/// The name of the schedule that the page's address asks to edit.
pub fn schedule_in_address() -> Option<String> {
    navigation::parameter("from")
        .strip_prefix(SCHEDULE_PREFIX)
        .map(str::to_owned)
}

/// A preset has one draft of the user's own. A link or a past run makes another, with a name.
#[derive(Clone, Copy)]
pub struct KeptDraft {
    pub draft: RwSignal<Draft>,
    preset: StoredValue<String>,
    /// Empty for the user's own.
    name: RwSignal<String>,
    /// What it held when it was opened, which is no work of the user's.
    given: StoredValue<Draft>,
}

impl KeptDraft {
    fn new(preset: &str, name: String, query: &str) -> Self {
        let given = Draft::from_query(preset, query);
        Self {
            draft: RwSignal::new(given.clone()),
            preset: StoredValue::new(preset.to_owned()),
            name: RwSignal::new(name),
            given: StoredValue::new(given),
        }
    }

    pub fn own(preset: &str) -> Self {
        let kept = Self::new(preset, String::new(), "");
        Effect::new(move || kept.restore());
        Effect::new(move || _ = kept.save());
        kept
    }

    /// The one that the page's address asks for.
    pub fn of_address(preset: &str) -> Self {
        let navigation = Navigation::get();
        let fragment = use_location().hash;
        let from = navigation::parameter("from");
        let query = if from.is_empty() {
            navigation::query()
        } else {
            String::new()
        };
        let is_stored = from.starts_with(DRAFT_PREFIX);
        let kept = Self::new(
            preset,
            if is_stored {
                from.clone()
            } else {
                String::new()
            },
            &query,
        );
        Effect::new(move || {
            let has_long_link = kept.fill_from_fragment(&fragment.get_untracked());
            if has_long_link || !query.is_empty() || (!is_stored && !from.is_empty()) {
                kept.name
                    .set(format!("{DRAFT_PREFIX}{}", browser::random_key()));
            } else {
                kept.restore();
            }
        });
        Effect::new(move || {
            // From now on a reload must show the draft, not the link again.
            if kept.save() {
                navigation.show(&untrack(|| kept.address()));
            }
        });
        browser::listen("focus", move |_: web_sys::Event| {
            if !kept.name.get_untracked().is_empty() {
                untrack(|| kept.save());
            }
        });
        kept
    }

    /// Where its form is, as long as this tab is open.
    pub fn address(self) -> String {
        let form = form_address(&self.preset.read_value());
        match self.name.get() {
            name if name.is_empty() => form,
            name => format!("{form}?from={name}"),
        }
    }

    fn key(self) -> String {
        let name = self.name.get_untracked();
        let separator = if name.is_empty() { "" } else { "." };
        format!(
            "goalpost.draft.{}{separator}{name}",
            self.preset.read_value()
        )
    }

    fn give(self, draft: Draft) {
        self.given.set_value(draft.clone());
        self.draft.set(draft);
    }

    /// A link that is too long for a server has its answers after the `#`.
    fn fill_from_fragment(self, fragment: &str) -> bool {
        let answers = fragment
            .strip_prefix('#')
            .filter(|answers| answers.contains('='));
        answers
            .inspect(|answers| self.give(Draft::from_query(&self.preset.get_value(), answers)))
            .is_some()
    }

    pub fn fill_from_run(self, mut request: RunRequest) {
        // A run without a check must not get those of another.
        request.submission.done_when.get_or_insert_default();
        self.give(draft_of(request));
    }

    pub fn fill_from_schedule(self, schedule: Schedule) {
        let mut draft = draft_of(schedule.request);
        draft.schedule = Some(ScheduleTimes {
            name: schedule.name,
            cron: schedule.cron,
            time_zone: schedule.time_zone.unwrap_or_default(),
        });
        self.give(draft);
    }

    /// What was typed before the wasm had loaded goes over the stored draft.
    fn restore(self) {
        let given = || {
            Some(
                storage::setting(LATEST_GIVEN)?
                    .strip_prefix(&format!("{}\n", self.key()))?
                    .to_owned(),
            )
        };
        let text = storage::draft(&self.key())
            .or_else(given)
            .unwrap_or_default();
        if let Some(mut stored) = stored_draft::read(&text) {
            stored.take_in(self.draft.get_untracked());
            self.draft.set(stored);
        }
    }

    /// Whether it holds work of the user's.
    fn save(self) -> bool {
        let draft = self.draft.get();
        let text = serde_json::to_string(&draft).unwrap_or_default();
        // Once stored, a draft that is changed back must be stored again.
        let is_edited =
            draft != *self.given.read_value() || storage::setting(&self.key()).is_some();
        if is_edited {
            storage::set_draft(&self.key(), Some(&text));
        } else if !self.name.get_untracked().is_empty() {
            storage::set_in_this_tab(&self.key(), Some(&text));
            storage::set_setting(LATEST_GIVEN, Some(&format!("{}\n{text}", self.key())));
        }
        is_edited
    }

    pub fn discard(self) {
        storage::set_draft(&self.key(), None);
        storage::set_setting(LATEST_GIVEN, None);
    }
}

fn draft_of(request: RunRequest) -> Draft {
    let mut draft = Draft::from(request.submission);
    draft.attachments = request.attachments;
    draft
}
