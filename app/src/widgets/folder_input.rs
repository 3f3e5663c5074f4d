//! The boxes in which a folder is typed.

use goalpost_model::folder::{Folder, FolderKind};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{Binding, Button, InlineForm, InputKind, TaskError, TextInput};
use crate::{
    api::{self, Task},
    browser,
};

/// Completes the path as it is typed. It must stand in a `Field`.
#[component]
pub fn FolderInput(
    id: String,
    kind: FolderKind,
    path: Binding<String>,
    #[prop(into)] error: Signal<String>,
    is_required: bool,
) -> impl IntoView {
    view! {
        <TextInput
            id
            text=path
            kind=InputKind::Code
            placeholder=example(kind)
            suggestions=completions(path)
            error
            is_required
        />
    }
}

/// Has Goalpost remember a folder.
#[component]
pub fn AddFolder(
    #[prop(into)] id: String,
    kind: FolderKind,
    #[prop(optional, into)] on_added: Option<Callback<String>>,
) -> impl IntoView {
    let path = Binding::from(RwSignal::new(String::new()));
    let task = Task::new();
    let add = move || {
        let folder = Folder {
            kind,
            path: path.get_untracked(),
            name: String::new(),
        };
        task.run(api::remember_folder(&folder), move |folder| {
            path.set(String::new());
            if let Some(on_added) = on_added {
                on_added.run(folder.path);
            }
        });
    };
    let (name, label) = match kind {
        FolderKind::Project => (t!("Folder of a project"), t!("Add project")),
        FolderKind::Vault => (t!("Folder of a vault"), t!("Add vault")),
    };
    view! {
        <InlineForm on_submit=add>
            <TextInput
                id
                name
                text=path
                kind=InputKind::Code
                placeholder=example(kind)
                suggestions=completions(path)
            />
            <Button icon=lu::LuPlus label is_busy=task.busy />
        </InlineForm>
        <TaskError task />
    }
}

fn example(kind: FolderKind) -> &'static str {
    match kind {
        FolderKind::Project => "~/code/shop",
        FolderKind::Vault => "~/notes",
    }
}

fn completions(path: Binding<String>) -> Signal<Vec<String>> {
    let first = path.get_untracked();
    let typed = browser::settled(move || path.get());
    let found = api::load_later(move || {
        let typed = typed.get();
        (typed != first && !typed.is_empty()).then(|| api::complete_path(&typed))
    });
    Signal::derive(move || found.get().unwrap_or_default())
}
