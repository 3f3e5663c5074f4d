//! What a run's list of changes does not cover.

use goalpost_model::run::{Run, path_in_project};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::widgets::{Callout, Empty, Output, Tone, status};

#[component]
pub fn CoverageWarnings(run: Run) -> impl IntoView {
    let untracked = run.untracked_folders.iter().map(|folder| {
        view! {
            <Callout
                tone=Tone::Warning
                text=t!("%{folder} is not under git, so it has no diff and no undo.", folder)
            />
        }
    });
    let names: Vec<String> = run
        .trespasses
        .iter()
        .map(|file| path_in_project(&file.repository, &file.path))
        .collect();
    let trespasses = (!names.is_empty()).then(|| {
        view! {
            <Callout
                tone=Tone::Bad
                text=t!("These changed in read-only repositories, and undo leaves them:")
            >
                <Output text=names.join("\n") />
            </Callout>
        }
    });
    view! {
        {untracked.collect_view()}
        {trespasses}
    }
}

/// It says so only where that is known.
#[component]
pub fn NothingChanged(run: Run) -> impl IntoView {
    let is_known =
        run.untracked_folders.is_empty() && run.trespasses.is_empty() && !status::is_damaged(&run);
    let title = if run.status.is_final() {
        t!("No files changed")
    } else {
        t!("No changes so far")
    };
    is_known.then(|| view! { <Empty icon=lu::LuFileCheck title /> })
}
