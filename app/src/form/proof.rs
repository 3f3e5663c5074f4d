//! How strictly the work is judged, who reviews it, and which files it must leave alone.

use goalpost_model::evidence::Proof;
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{self, Text, all};

pub fn choices(state: State) -> AnyView {
    let is_strict = widgets::flag(move || state.proof() == Proof::Strict);
    let reviewer = widgets::text_of(move || {
        let chosen = state.answers.read().reviewer.clone();
        chosen
            .or_else(|| state.defaults().reviewer)
            .unwrap_or_default()
    });
    let protected = widgets::text_of(move || {
        let typed = state.answers.read().protect.clone();
        typed.unwrap_or_else(|| state.defaults().protect).join(",")
    });
    let summary = widgets::text_of(move || {
        let proof = if is_strict.get() {
            t!("Strict")
        } else {
            t!("Basic")
        };
        let mut parts = vec![proof, reviewer.get(), protected.get()];
        parts.retain(|part| !part.is_empty());
        parts.join(" · ")
    });
    let set_strict = move |is_on| {
        let proof = if is_on { Proof::Strict } else { Proof::Basic };
        state.edit(|answers| answers.proof = Some(proof));
    };
    let strict = all([
        widgets::checkbox(None, is_strict, set_strict, t!("Strict proof").into_any()),
        widgets::note(&t!(
            "The checks also run before the work and with the original tests, so weakening a test proves nothing."
        )),
        widgets::field_error(state.error_of("proof")),
    ]);
    let set_protected = move |typed: String| {
        state.edit(|answers| answers.protect = Some(globs_in(&typed)));
    };
    let protect = Text::new("protect", protected, set_protected)
        .monospace()
        .placeholder("migrations/**, *.lock".to_owned())
        .error(state.error_of("protect"))
        .labelled(
            t!("Protected files"),
            Some(&t!("The agent can read them, but not change them.")),
        );
    let errors = ["proof", "reviewer", "protect"].map(|name| state.error_of(name));
    let has_error = widgets::flag(move || errors.iter().any(|error| !error.read().is_empty()));
    // It opens for an error, and stays open while that is corrected.
    let is_open = Memo::new(move |was_open| was_open == Some(&true) || has_error.get());
    view! {
        <details class="fold" open=is_open>
            <summary>{t!("Proof and review")}<span class="note">{summary}</span></summary>
            <div class="fold-content fields"><div class="field">{strict}</div>{reviewer_picker(state, reviewer)}{protect}</div>
        </details>
    }
    .into_any()
}

/// A comma within braces belongs to its pattern.
fn globs_in(typed: &str) -> Vec<String> {
    let mut is_in_braces = false;
    let separates = |character| {
        is_in_braces = character == '{' || (is_in_braces && character != '}');
        character == ',' && !is_in_braces
    };
    typed.split(separates).map(str::to_owned).collect()
}

fn reviewer_picker(state: State, reviewer: Signal<String>) -> AnyView {
    let list = widgets::dynamic(move || {
        let mut options = vec![(String::new(), t!("None"))];
        for agent in state.agents.get().unwrap_or_default() {
            if agent.path.is_some() || agent.name == reviewer.get_untracked() {
                options.push((agent.name, agent.label));
            }
        }
        widgets::select("reviewer", None, options, reviewer, move |name| {
            state.edit(|answers| answers.reviewer = Some(name));
        })
    });
    let hint =
        t!("A second agent reads the work and must approve it. It can judge what no command can.");
    widgets::field(
        Some("reviewer"),
        t!("Reviewer"),
        false,
        Some(&hint),
        state.error_of("reviewer"),
        list,
    )
}
