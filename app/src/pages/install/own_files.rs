//! Names the user's own files before a change takes them away.

use goalpost_model::skill::OwnFiles;
use icondata_lu as lu;
use leptos::prelude::*;

use crate::widgets::{self, Button, Tone, all};

pub fn warning(files: &OwnFiles) -> AnyView {
    if files.paths.is_empty() {
        return ().into_any();
    }
    let text = t!(
        "These files are yours, or may hold your edits. Copies will be kept in `%{folder}`.",
        folder = files.kept_in
    );
    all([widgets::callout(Tone::Warning, &text), list(&files.paths)])
}

/// Once there are `files`, shows their warning and a button that goes ahead.
pub fn confirmation(
    files: RwSignal<Option<OwnFiles>>,
    button: Button,
    go_ahead: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    widgets::dynamic(move || {
        let Some(files) = files.get() else {
            return ().into_any();
        };
        let button = button.clone().on_click(go_ahead);
        all([warning(&files), widgets::actions(button)])
    })
}

pub fn confirm_removal(
    files: RwSignal<Option<OwnFiles>>,
    remove: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let button = Button::new(lu::LuTrash2, t!("Remove, and keep the copies"));
    confirmation(files, button, remove)
}

pub fn list(paths: &[String]) -> AnyView {
    widgets::preformatted(&paths.join("\n"))
}
