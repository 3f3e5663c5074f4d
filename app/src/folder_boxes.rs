//! The boxes in which a folder is typed.

use goalpost_model::folder::{Folder, FolderKind};
use icondata_lu as lu;
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    api::{self, Task},
    browser,
    widgets::{self, Button, Text},
};

pub fn add_folder(id: &str, kind: FolderKind, added: impl Fn(Folder) + Copy + 'static) -> AnyView {
    let (path, task) = (RwSignal::new(String::new()), Task::new());
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        task.run(
            api::remember_folder(&Folder {
                kind,
                path: path.get_untracked(),
                name: String::new(),
            }),
            move |folder| {
                path.set(String::new());
                added(folder);
            },
        );
    };
    let (name, action, example) = match kind {
        FolderKind::Project => (t!("Folder of a project"), t!("Add project"), "~/code/shop"),
        FolderKind::Vault => (t!("Folder of a vault"), t!("Add vault"), "~/notes"),
    };
    let (input, completions) = folder_input(Text::bound(id, path).placeholder(example.to_owned()));
    view! {
        <form class="inline-form" on:submit=add>{input.named(name)}{completions}{Button::new(lu::LuPlus, action).busy_with(task).submitting()}</form>
        {task.error_view()}
    }
    .into_any()
}

/// Completes the path of a folder as it is typed. Returns the input, and the list that must stand beside it.
pub fn folder_input(text: Text) -> (Text, AnyView) {
    let list = format!("{}-folders", text.id);
    let first = text.value.get_untracked();
    let typed = browser::settled(text.value);
    let completions = api::load_later(move || {
        typed
            .with(|typed| (*typed != first && !typed.is_empty()).then(|| api::complete_path(typed)))
    });
    let options = widgets::dynamic(move || {
        let paths = completions.get().into_iter().flatten();
        widgets::all(paths.map(|path| view! { <option value=path></option> }.into_any()))
    });
    let text = text.completed_from(&list, "~/code/shop").monospace();
    (
        text,
        view! { <datalist id=list>{options}</datalist> }.into_any(),
    )
}
