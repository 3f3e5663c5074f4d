//! What the user has answered so far: from a link, a past run, or the browser's storage.

use goalpost_model::{draft::Draft, submission::Submission};
use leptos::prelude::*;

use crate::{
    api, browser, json,
    reactive::{effect, on_shown},
    route::form_address,
    router::Router,
    storage,
};

/// In `from=`, it marks a draft's name. Any other value is a run's id.
const DRAFT_PREFIX: &str = "draft-";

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
        on_shown(move || kept.restore());
        effect(move || _ = kept.save());
        kept
    }

    /// The one that the page's address asks for.
    pub fn of_address(preset: &str) -> Self {
        let router = Router::get();
        let from = router.parameter("from");
        let query = if from.is_empty() {
            router.query()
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
        if !is_stored && !from.is_empty() {
            kept.fill_from_run(from.clone());
        }
        on_shown(move || {
            let has_long_link = kept.fill_from_fragment();
            if has_long_link || !query.is_empty() || (!is_stored && !from.is_empty()) {
                kept.name
                    .set(format!("{DRAFT_PREFIX}{}", browser::random_key()));
            } else {
                kept.restore();
            }
        });
        effect(move || {
            // From now on a reload must show the draft, not the link again.
            if kept.save() {
                router.show(&untrack(|| kept.address()));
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
    fn fill_from_fragment(self) -> bool {
        let fragment = location().hash().unwrap_or_default();
        let answers = fragment
            .strip_prefix('#')
            .filter(|answers| answers.contains('='));
        answers
            .inspect(|answers| self.give(Draft::from_query(&self.preset.get_value(), answers)))
            .is_some()
    }

    fn fill_from_run(self, id: String) {
        let request = api::load(move || Some(api::run_request(&id)));
        let is_filled = StoredValue::new(false);
        let fill = move || {
            if let Some(request) = request.get().filter(|_| !is_filled.get_value()) {
                is_filled.set_value(true);
                let mut draft = Draft::from(request.submission);
                draft.attachments = request.attachments;
                self.give(draft);
            }
        };
        untrack(fill);
        effect(fill);
    }

    /// What was typed before the wasm had loaded goes over the stored draft.
    fn restore(self) {
        let text = storage::draft(&self.key()).unwrap_or_default();
        // The first release stored the answers alone.
        let stored =
            json::parse(&text).or_else(|| json::parse::<Submission>(&text).map(Draft::from));
        if let Some(mut stored) = stored {
            stored.take_in(self.draft.get_untracked());
            self.draft.set(stored);
        }
    }

    /// Whether it holds work of the user's.
    fn save(self) -> bool {
        let draft = self.draft.get();
        let text = json::write(&draft);
        // Once stored, a draft that is changed back must be stored again.
        let is_edited =
            draft != *self.given.read_value() || storage::setting(&self.key()).is_some();
        if is_edited {
            storage::set_draft(&self.key(), Some(&text));
        } else if !self.name.get_untracked().is_empty() {
            storage::set_in_this_tab(&self.key(), Some(&text));
        }
        is_edited
    }

    pub fn discard(self) {
        storage::set_draft(&self.key(), None);
    }
}
