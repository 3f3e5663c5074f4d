//! Names the user's own files before a change takes them away.

use goalpost_model::skill::OwnFiles;
use leptos::prelude::*;

use crate::widgets::{Button, Callout, Output, Symbol, Tone};

#[component]
pub fn OwnFilesWarning(files: OwnFiles) -> impl IntoView {
    let text = t!(
        "These files are yours, or may hold your edits. Copies will be kept in `%{folder}`.",
        folder = files.kept_in
    );
    (!files.paths.is_empty()).then(|| {
        view! {
            <Callout tone=Tone::Warning text />
            <Output text=files.paths.join("\n") />
        }
    })
}

/// Once there are `files`, shows their warning and a button that goes ahead.
#[component]
pub fn GoAhead(
    files: RwSignal<Option<OwnFiles>>,
    icon: Symbol,
    label: String,
    #[prop(into)] on_click: Callback<()>,
) -> impl IntoView {
    move || {
        files.get().map(|files| {
            view! {
                <OwnFilesWarning files />
                <Button icon label=label.clone() on_click />
            }
        })
    }
}
