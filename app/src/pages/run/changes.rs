//! A run's own changes, and undo.

use goalpost_model::{
    copy::Workspace,
    run::{ChangedFile, Run, path_in_project},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    widgets::{self, Button, Tone, all, status},
};

const MOST_FILES: usize = 500;
/// Up to this many files are shown opened.
const FEW_FILES: usize = 4;

pub fn changes(run: &Run) -> AnyView {
    if status::has_lost_its_record(run) {
        return ().into_any();
    }
    if !run.status.is_final() && run.changed_files.is_empty() {
        return ().into_any();
    }
    let (id, task) = (StoredValue::new(run.id.clone()), Task::new());
    let call = if run.undone {
        api::redo_run
    } else {
        api::undo_run
    };
    let send = move |force: bool| task.run(call(&id.read_value(), force), drop);
    let undo = (run.can_undo && run.status.is_final()).then(|| {
        let button = if run.undone {
            Button::new(lu::LuRedo2, t!("Redo"))
        } else {
            Button::new(lu::LuUndo2, t!("Undo"))
        };
        button.busy_with(task).on_click(move || send(false))
    });
    let has_conflict = move || {
        task.error
            .read()
            .as_ref()
            .is_some_and(|error| error.code == "undo-conflict")
    };
    let insist = move || {
        let button =
            Button::new(lu::LuTriangleAlert, t!("Go ahead anyway")).on_click(move || send(true));
        widgets::actions(button)
    };
    let mut warnings: Vec<String> = run
        .untracked_folders
        .iter()
        .map(|folder| {
            t!(
                "%{folder} is not under git, so it has no diff and no undo.",
                folder
            )
        })
        .collect();
    warnings.extend(run.undone.then(|| t!("The run's changes were undone.")));
    let trespasses = (!run.trespasses.is_empty()).then(|| {
        all([
            widgets::callout(
                Tone::Bad,
                &t!("These changed in read-only repositories, and undo leaves them:"),
            ),
            names(&run.trespasses),
        ])
    });
    view! {
        <section class="section changes">
            <header class="toolbar"><h2>{t!("Changes")}</h2>{undo}</header>
            {task.error_view()}
            {widgets::when(has_conflict, insist)}
            {all(warnings.iter().map(|warning| widgets::callout(Tone::Warning, warning)))}
            {trespasses}
            {if run.changed_files.is_empty() { widgets::empty(lu::LuFileCheck, t!("No files changed"), "") } else { files(run) }}
            {widgets::note(&coverage(run))}
        </section>
    }
    .into_any()
}

fn coverage(run: &Run) -> String {
    if run.workspace == Workspace::Copy {
        t!("Files that git ignores are neither shown nor kept.")
    } else if run.rescued_edits.is_empty() {
        t!(
            "Only the run's own changes are shown. Files that git ignores are not covered, by the diff or by undo."
        )
    } else {
        t!(
            "These changes may include edits of yours that were overwritten. Files that git ignores are not covered, by the diff or by undo."
        )
    }
}

fn names(files: &[ChangedFile]) -> AnyView {
    let name = |file: &ChangedFile| {
        view! { <li>{widgets::code(&path_in_project(&file.repository, &file.path))}</li> }
            .into_any()
    };
    view! { <ul class="file-names">{all(files.iter().take(MOST_FILES).map(name))}</ul> }.into_any()
}

/// The names stand in until the diff has come. While the run goes on, they are all there is.
fn files(run: &Run) -> AnyView {
    let (id, listed, has_ended) = (
        run.id.clone(),
        run.changed_files.clone(),
        run.status.is_final(),
    );
    let count = run
        .changed_count
        .saturating_sub(listed.len().min(MOST_FILES));
    let more = (count > 0).then(|| {
        widgets::note(&t!(
            "%{count} more files are listed by `goalpost runs diff`.",
            count
        ))
    });
    let diff = api::load_later(move || has_ended.then(|| api::diff(&id)));
    let shown = widgets::dynamic(move || match diff.result() {
        None => names(&listed),
        Some(Err(error)) => all([widgets::refusal(&error), names(&listed)]),
        Some(Ok(diff)) => {
            let open = diff.files.len() <= FEW_FILES;
            all(diff.files.into_iter().take(MOST_FILES).map(|file| {
                widgets::file_diff(path_in_project(&file.repository, &file.path), file, open)
            }))
        }
    });
    view! { <div class="diff">{shown}</div>{more} }.into_any()
}
