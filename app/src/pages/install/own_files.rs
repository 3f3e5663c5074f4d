//! Names the user's own files before a change takes them away.

use goalpost_model::skill::OwnFiles;
use leptos::prelude::*;

use crate::widgets::{self, Tone, all};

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

pub fn list(paths: &[String]) -> AnyView {
    widgets::preformatted(&paths.join("\n"))
}
