//! Whether the run works in a private copy.

use goalpost_model::copy::Workspace;
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{self, all};

pub fn choice(state: State) -> AnyView {
    let is_copy = widgets::flag(move || state.workspace() == Workspace::Copy);
    let set = move |wants_copy| {
        let workspace = if wants_copy {
            Workspace::Copy
        } else {
            Workspace::InPlace
        };
        state.edit(|answers| answers.workspace = Some(workspace));
    };
    let meaning = widgets::dynamic(move || {
        widgets::note(&if is_copy.get() {
            t!("Your files stay as they are until you keep the result, so you can go on working.")
        } else {
            t!("The agent works in your own folder. Leave it alone until the run has ended.")
        })
    });
    let label = t!("Work in a private copy").into_any();
    let content = all([
        widgets::checkbox(None, is_copy, set, label),
        meaning,
        widgets::field_error(state.error_of("workspace")),
    ]);
    view! { <div class="field">{content}</div> }.into_any()
}
