//! Projects and vaults.

use goalpost_model::folder::{Folder, FolderKind, Repository};
use icondata_lu as lu;
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    api::{self, Task},
    browser,
    folder_boxes::add_folder,
    widgets::{self, Button, Text, Tone, all},
};

pub fn projects() -> AnyView {
    let folders = api::load(|| Some(api::folders()));
    let list = move |kind, id, title, none: String| {
        let rows = folders.view(move |folders| {
            match folders
                .into_iter()
                .filter(|folder| folder.kind == kind)
                .map(line)
                .collect::<Vec<_>>()
            {
                rows if rows.is_empty() => widgets::empty(lu::LuFolder, t!("None yet"), &none),
                rows => widgets::rows(rows),
            }
        });
        widgets::section(title, all([add_folder(id, kind, drop), rows]))
    };
    all([
        widgets::page_header(
            t!("Projects"),
            &t!("Folders that Goalpost remembers. Forgetting one leaves its files alone."),
            ().into_any(),
        ),
        list(
            FolderKind::Project,
            "new-project",
            t!("Projects"),
            t!("A project is a folder that holds one or more repositories."),
        ),
        list(
            FolderKind::Vault,
            "new-vault",
            t!("Vaults"),
            t!("A vault is a folder of notes or reference code, for a run to read or write."),
        ),
    ])
}

fn line(folder: Folder) -> AnyView {
    let (name, is_renaming, task) = (
        RwSignal::new(folder.name.clone()),
        RwSignal::new(false),
        Task::new(),
    );
    let (path, is_project, folder) = (
        widgets::code(&folder.path),
        folder.kind == FolderKind::Project,
        StoredValue::new(folder),
    );
    let rename = move |event: SubmitEvent| {
        event.prevent_default();
        task.run(
            api::remember_folder(&Folder {
                name: name.get_untracked(),
                ..folder.get_value()
            }),
            move |_| {
                is_renaming.set(false);
            },
        );
    };
    let title = widgets::dynamic(move || {
        if is_renaming.get() {
            let input = Text::bound("new-name", name).named(t!("Name"));
            view! { <form class="inline-form" on:submit=rename>{input}{Button::new(lu::LuCheck, t!("Save")).busy_with(task).submitting()}</form> }.into_any()
        } else {
            view! { <strong>{folder.get_value().name}</strong> }.into_any()
        }
    });
    let start_renaming = move || {
        is_renaming.update(|is_renaming| *is_renaming = !*is_renaming);
        browser::focus_soon("#new-name");
    };
    let actions = [
        Button::new(lu::LuPencil, t!("Rename"))
            .quiet()
            .on_click(start_renaming),
        Button::new(lu::LuX, t!("Forget"))
            .quiet()
            .on_click(move || task.run(api::forget_folder(&folder.read_value()), drop)),
    ];
    widgets::row(
        all([title, path]),
        all([
            task.error_view(),
            is_project
                .then(|| repositories(folder.get_value().path))
                .into_any(),
        ]),
        all(actions),
    )
}

fn repositories(path: String) -> AnyView {
    let chip = |repository: Repository| {
        let name = if repository.path == goalpost_model::scope::ROOT
            || repository.path.ends_with(&repository.name)
        {
            String::new()
        } else {
            format!("{} · ", repository.name)
        };
        let label = format!(
            "{name}{}",
            if repository.path == goalpost_model::scope::ROOT {
                repository.name
            } else {
                repository.path
            }
        );
        if repository.under_git {
            widgets::badge(Tone::Neutral, Some(lu::LuGitBranch), label)
        } else {
            widgets::badge(
                Tone::Neutral,
                Some(lu::LuFolder),
                t!("%{label} (not under git)", label),
            )
        }
    };
    api::load_later(move || Some(api::project(&path))).view(move |project| {
        view! { <div class="chips">{all(project.repositories.into_iter().map(chip))}</div> }
            .into_any()
    })
}
