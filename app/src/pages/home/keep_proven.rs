//! Keeps all the proven runs of one project, after asking how.

use goalpost_model::{
    copy::{KeepAs, KeepRequest},
    run::Run,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::keeping::Keeping;
use crate::{
    language::translate,
    names::Names,
    storage,
    widgets::{Actions, Button, ButtonStyle, Dialog, Field, InputKind, Note, Select, TextField},
};

const WAY_SETTING: &str = "goalpost.keepAs";

/// `proven` has the newest first.
#[component]
pub fn KeepProven(proven: Memo<Vec<Run>>, names: Names, keeping: Keeping) -> impl IntoView {
    let is_asking = RwSignal::new(false);
    view! {
        <Show when=move || !proven.read().is_empty()>
            <Button
                icon=lu::LuCheckCheck
                label=t!("Keep proven")
                is_busy=keeping.is_busy
                on_click=move || is_asking.set(true)
            />
        </Show>
        <Show when=move || is_asking.get()>
            // What becomes proven while the user decides is not kept unseen.
            <Question proven=proven.get_untracked() names keeping is_asking />
        </Show>
    }
}

#[component]
fn Question(
    proven: Vec<Run>,
    names: Names,
    keeping: Keeping,
    is_asking: RwSignal<bool>,
) -> impl IntoView {
    let mut projects: Vec<(String, String)> = Vec::new();
    for run in &proven {
        if projects.iter().all(|(path, _)| *path != run.project) {
            projects.push((run.project.clone(), untrack(|| names.project(&run.project))));
        }
    }
    let project = RwSignal::new(
        projects
            .first()
            .map(|(path, _)| path.clone())
            .unwrap_or_default(),
    );
    let way_name = RwSignal::new(
        storage::setting(WAY_SETTING).unwrap_or_else(|| KeepAs::Files.name().to_owned()),
    );
    let way = Memo::new(move |_| KeepAs::parse(&way_name.read()).unwrap_or_default());
    let branch = RwSignal::new(String::new());
    let chosen = Memo::new(move |_| {
        // The oldest first, as they would have been kept one by one.
        let oldest_first = proven
            .iter()
            .rev()
            .filter(|run| run.project == *project.read());
        oldest_first.cloned().collect::<Vec<_>>()
    });

    let keep = move || {
        let way = way.get_untracked();
        let branch = Some(branch.get_untracked())
            .filter(|name| way == KeepAs::Commit && !name.trim().is_empty());
        storage::set_setting(WAY_SETTING, Some(way.name()));
        keeping.keep_all_but_rivals(
            chosen.get_untracked(),
            &KeepRequest {
                way: Some(way),
                branch,
                unchecked: false,
            },
        );
        is_asking.set(false);
    };
    let ways = Vec::from(KeepAs::ALL.map(|way| (way.name().to_owned(), translate(&way.title()))));
    let meaning = move || {
        let text = match way.get() {
            KeepAs::Files => t!("The changes go into your working tree, uncommitted."),
            KeepAs::Commit => t!(
                "Each run becomes a commit, with your hooks. Your uncommitted work stays as it is."
            ),
            KeepAs::Branch => t!("Each run gets a branch of its own."),
            KeepAs::Pr => t!("Each run gets a branch of its own, which is pushed."),
        };
        view! { <Note text /> }
    };
    view! {
        <Dialog title=t!("Keep proven") on_close=move || is_asking.set(false)>
            <Field control="keep-project" label=t!("Project")>
                <Select id="keep-project" options=projects value=project />
            </Field>
            <Field control="keep-way" label=t!("How")>
                <Select id="keep-way" options=ways value=way_name />
                {meaning}
            </Field>
            <Show when=move || way.get() == KeepAs::Commit>
                <TextField
                    id="keep-branch"
                    label=t!("Branch")
                    text=branch
                    kind=InputKind::Code
                    placeholder=t!("The one that is checked out")
                />
            </Show>
            <Actions>
                <Button
                    icon=lu::LuCheckCheck
                    label=move || t!("Keep runs: %{count}", count = chosen.read().len())
                    kind=ButtonStyle::Primary
                    on_click=keep
                />
            </Actions>
        </Dialog>
    }
}
