//! What the user has answered so far: from a link, a past run, or the browser's storage.

use goalpost_model::{share::segment, submission::Submission};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::{api, browser};

#[derive(Clone, Copy)]
pub struct Draft {
    pub answers: RwSignal<Submission>,
    key: StoredValue<String>,
}

impl Draft {
    pub fn open(preset: &str) -> Self {
        let location = use_location();
        let (query, past_run) = (
            location.search.get_untracked(),
            location.query.get_untracked().get("from"),
        );
        let linked = Submission::from_query(preset, if past_run.is_some() { "" } else { &query });
        let draft = Self {
            answers: RwSignal::new(linked.clone()),
            key: StoredValue::new(format!("goalpost.draft.{preset}")),
        };
        if let Some(id) = past_run {
            draft.fill_from_run(id);
        }
        let address = format!("/presets/{}", segment(preset));
        Effect::new(move |earlier: Option<()>| {
            if earlier.is_none() && query.is_empty() {
                draft.restore();
            }
            let answers = draft.answers.get();
            if answers != linked {
                // From now on a reload must show the draft, not the link again.
                browser::show_address(&address);
            }
            if answers != linked || !query.is_empty() {
                browser::remember(
                    &draft.key.get_value(),
                    serde_json::to_string(&answers).ok().as_deref(),
                );
            }
        });
        draft
    }

    fn fill_from_run(self, id: String) {
        let (request, is_filled) = (
            api::load(move || Some(api::run_request(&id))),
            StoredValue::new(false),
        );
        let fill = move || {
            if let Some(request) = request.get().filter(|_| !is_filled.get_value()) {
                is_filled.set_value(true);
                self.answers.set(request.submission);
            }
        };
        untrack(fill);
        Effect::new(fill);
    }

    /// What was typed before the wasm had loaded goes over the stored draft.
    fn restore(self) {
        let stored = browser::recall(&self.key.get_value())
            .and_then(|json| serde_json::from_str::<Submission>(&json).ok());
        let Some(mut stored) = stored else { return };
        let typed = self.answers.get_untracked();
        stored.values.extend(typed.values);
        (stored.agent, stored.done_when) = (
            typed.agent.or(stored.agent),
            typed.done_when.or(stored.done_when),
        );
        stored.workspace = typed.workspace.or(stored.workspace);
        if !typed.project.is_empty() {
            (stored.project, stored.repositories) = (typed.project, typed.repositories);
        }
        if !typed.commands.is_empty() {
            stored.commands = typed.commands;
        }
        self.answers.set(stored);
    }

    pub fn discard(self) {
        browser::remember(&self.key.get_value(), None);
    }
}
