//! What the user lets through the boundary: for all runs, and for each project or preset.

use goalpost_model::{
    allowance::{AllowKind, Allowance},
    folder::{FolderKind, distinct_name},
    settings::{AllowedEntry, Settings, SettingsChange},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Common, Loaded, Task},
    widgets::{
        Badge, Button, ButtonStyle, Code, InlineForm, InputKind, Note, Row, Rows, Section, Select,
        TaskError, TextInput,
    },
};

fn word_for(kind: AllowKind) -> String {
    match kind {
        AllowKind::Read => t!("Read"),
        AllowKind::Write => t!("Write"),
        AllowKind::Reach => t!("Reach"),
        AllowKind::Variable => t!("Variable"),
    }
}

#[component]
pub fn Allowed(settings: Loaded<Settings>) -> impl IntoView {
    let entries = Memo::new(move |_| settings.get().map(|own| own.allowed).unwrap_or_default());
    let task = Task::new();
    let draw = move |entry: AllowedEntry| {
        let title = view! {
            <Badge text=word_for(entry.allowance.kind) />
            <Code text=entry.allowance.what.clone() />
        }
        .into_any();
        let remove = move || {
            task.run(
                api::change_settings(&SettingsChange::Disallow(entry.clone())),
                drop,
            );
        };
        let actions = view! { <Button icon=lu::LuX label=t!("Remove") kind=ButtonStyle::Quiet on_click=remove /> }.into_any();
        view! {
            <Row title actions>
                ""
            </Row>
        }
    };
    let group = move |entries: &[AllowedEntry]| {
        let heading = match (&entries[0].project, &entries[0].preset) {
            (Some(project), _) => project.clone(),
            (None, Some(name)) => t!("The preset %{name}", name),
            (None, None) => t!("All projects"),
        };
        let rows = entries.iter().cloned().map(draw).collect_view();
        view! {
            <h3>{heading}</h3>
            <Rows>{rows}</Rows>
        }
    };
    let groups = move || {
        entries
            .get()
            .chunk_by(|one, other| one.project == other.project && one.preset == other.preset)
            .map(group)
            .collect_view()
    };
    view! {
        <Section title=t!("What runs are allowed")>
            <Note text=t!(
                "Beyond its project, a run gets only your tools, the package registries and what is listed here."
            ) />
            {groups}
            <NewEntry task />
            <TaskError task />
        </Section>
    }
}

#[component]
fn NewEntry(task: Task) -> impl IntoView {
    let folders = Common::get().folders;
    let places = move || {
        let mut projects = folders.get().unwrap_or_default();
        projects.retain(|folder| folder.kind == FolderKind::Project);
        let named = projects
            .iter()
            .map(|folder| (folder.path.clone(), distinct_name(&folder.path, &projects)));
        named
            .chain([(String::new(), t!("All projects"))])
            .collect::<Vec<_>>()
    };
    // The narrowest choice comes first.
    let project = RwSignal::new(untrack(places).swap_remove(0).0);
    let (kind, what) = (
        RwSignal::new(AllowKind::Reach.name().to_owned()),
        RwSignal::new(String::new()),
    );
    let chosen_kind = move || {
        AllowKind::ALL
            .into_iter()
            .find(|one| one.name() == kind.get())
            .unwrap_or(AllowKind::Reach)
    };
    let example = move || {
        match chosen_kind() {
            AllowKind::Read | AllowKind::Write => "~/notes",
            AllowKind::Reach => "localhost:5432",
            AllowKind::Variable => "NPM_TOKEN",
        }
        .to_owned()
    };
    let add = move || {
        let entry = AllowedEntry {
            project: Some(project.get_untracked()).filter(|path| !path.is_empty()),
            preset: None,
            allowance: Allowance {
                kind: untrack(chosen_kind),
                what: what.get_untracked(),
            },
        };
        task.run(
            api::change_settings(&SettingsChange::Allow(entry)),
            move |_| what.set(String::new()),
        );
    };
    let kinds = AllowKind::ALL.map(|kind| (kind.name().to_owned(), word_for(kind)));
    view! {
        <InlineForm on_submit=add>
            <Select id="allow-project" name=t!("Project") options=places value=project />
            <Select id="allow-kind" name=t!("Kind") options=kinds.to_vec() value=kind />
            <TextInput
                id="allow-what"
                name=t!("What to allow")
                text=what
                kind=InputKind::Code
                placeholder=example
            />
            <Button icon=lu::LuPlus label=t!("Allow") is_busy=task.busy />
        </InlineForm>
    }
}
