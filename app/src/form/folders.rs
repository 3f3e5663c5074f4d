//! The fields that name folders: the project, its repositories, vaults and other projects.

use goalpost_model::{
    folder::{Folder, FolderKind, Repository},
    form::{Field, Widget},
    scope::{self, Access, Mark, split_reference},
    submission::Value,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    controls::{self, id_of},
    state::State,
};
use crate::{
    folder_boxes::{add_folder, folder_input},
    widgets::{self, Text, Tone, all},
};

const MOST_SHORTCUTS: usize = 8;

fn known(state: State, kind: FolderKind) -> impl Iterator<Item = Folder> {
    state
        .folders
        .get()
        .into_iter()
        .flatten()
        .filter(move |folder| folder.kind == kind)
}

/// A path with completion, and a shortcut to each folder that Goalpost knows.
fn path_field(
    state: State,
    field: &Field,
    text: Text,
    error: Signal<String>,
    kind: FolderKind,
    choose: Callback<String>,
) -> AnyView {
    let (text, completions) = folder_input(text.required(field.required).error(error));
    let shortcut = move |Folder { name, path, .. }| {
        let title = path.clone();
        view! { <button type="button" class="chip" title=title on:click=move |_| choose.run(path.clone())>{widgets::icon(lu::LuFolder)}{name}</button> }.into_any()
    };
    let shortcuts =
        widgets::dynamic(move || all(known(state, kind).take(MOST_SHORTCUTS).map(shortcut)));
    let control = view! { {text.control()}{completions}<div class="chips">{shortcuts}</div> };
    widgets::field(
        Some(&id_of(field)),
        field.label.clone(),
        field.required,
        field.hint.as_deref(),
        error,
        control.into_any(),
    )
}

pub fn project(state: State, field: &Field) -> AnyView {
    let own_error = state.error_of(&field.name);
    let error = widgets::text_of(move || {
        state
            .project
            .error()
            .map_or_else(|| own_error.get(), |error| error.message)
    });
    let text = Text::new(
        &id_of(field),
        widgets::text_of(move || state.answers.read().project.clone()),
        move |path| {
            state.set_project(path);
        },
    );
    path_field(
        state,
        field,
        text,
        error,
        FolderKind::Project,
        Callback::new(move |path| state.set_project(path)),
    )
}

pub fn output_vault(state: State, field: &Field) -> AnyView {
    let name = field.name.clone();
    let choose = Callback::new(move |path| state.set(&name, Value::Text(path)));
    path_field(
        state,
        field,
        controls::text(state, field).placeholder("~/notes".to_owned()),
        state.error_of(&field.name),
        FolderKind::Vault,
        choose,
    )
}

/// No mark, and each access that is allowed.
fn access_switch(
    group: &str,
    name: &str,
    unmarked: String,
    allowed: &[Access],
    access: impl Fn() -> Option<Access> + Send + Sync + 'static,
    set: Callback<Option<Access>>,
) -> AnyView {
    let options = [
        (None, "", unmarked),
        (Some(Access::Read), "read", t!("Read")),
        (Some(Access::Write), "write", t!("Write")),
    ];
    let options = options
        .into_iter()
        .filter(|(access, ..)| access.is_none_or(|access| allowed.contains(&access)))
        .map(|(_, value, label)| (value, label));
    let value = widgets::text_of(move || {
        access()
            .map(|access| access.to_string())
            .unwrap_or_default()
    });
    let choose = move |value: &str| {
        set.run(
            [Access::Read, Access::Write]
                .into_iter()
                .find(|access| access.to_string() == value),
        );
    };
    widgets::segmented(
        group,
        t!("Access to %{name}", name),
        options.collect(),
        value,
        choose,
    )
}

fn folder_line(name: String, path: &str, remarks: AnyView, switch: AnyView) -> AnyView {
    let path = (path != name && path != scope::ROOT).then(|| widgets::code(path));
    view! { <li><span class="folder-name"><strong>{name}</strong>{path}</span><span class="remarks">{remarks}</span>{switch}</li> }.into_any()
}

pub fn repositories(state: State, field: &Field) -> AnyView {
    let field = field.clone();
    widgets::dynamic(move || {
        let Some(mut repositories) = state.project.get().map(|project| project.repositories) else {
            return view! { <p class="placeholder">{t!("Choose a project to see its repositories.")}</p> }.into_any();
        };
        // A link or a past run may mark a folder that the search does not list.
        for Mark { path, .. } in state.answers.get_untracked().repositories {
            if !repositories
                .iter()
                .any(|repository| repository.path == path)
            {
                repositories.push(Repository {
                    name: path.clone(),
                    path,
                    under_git: true,
                    linked: false,
                });
            }
        }
        view! { <ul class="folder-list">{all(repositories.into_iter().map(|repository| repository_line(state, &field, repository)))}</ul> }.into_any()
    })
}

fn repository_line(state: State, field: &Field, repository: Repository) -> AnyView {
    let (path, multiple) = (StoredValue::new(repository.path.clone()), field.multiple);
    let marked = move || {
        state
            .answers
            .read()
            .repositories
            .iter()
            .find(|mark| mark.path == *path.read_value())
            .map(|mark| mark.access)
    };
    let mark = Callback::new(move |access: Option<Access>| {
        state.edit(|answers| {
            answers
                .repositories
                .retain(|mark| multiple && mark.path != *path.read_value());
            answers.repositories.extend(access.map(|access| Mark {
                path: path.get_value(),
                access,
            }));
        });
    });
    let described = repository.clone();
    let is_writable = widgets::flag(move || {
        described.access(&state.answers.read().repositories) == Access::Write
    });
    let result = widgets::dynamic(move || {
        if is_writable.get() {
            widgets::badge(Tone::Accent, Some(lu::LuPencil), t!("Writable"))
        } else {
            widgets::badge(Tone::Neutral, Some(lu::LuLock), t!("Read-only"))
        }
    });
    let switch = access_switch(
        &format!("{}-{}", id_of(field), repository.path),
        &repository.name,
        t!("Default"),
        &field.allowed_access,
        marked,
        mark,
    );
    folder_line(repository.name, &repository.path, result, switch)
}

/// Other projects or vaults: those that Goalpost knows, and a way to add one.
pub fn references(state: State, field: &Field) -> AnyView {
    let kind = if field.widget == Widget::ProjectReferences {
        FolderKind::Project
    } else {
        FolderKind::Vault
    };
    let (name, multiple, group) = (
        StoredValue::new(field.name.clone()),
        field.multiple,
        id_of(field),
    );
    let allowed = if kind == FolderKind::Vault {
        vec![Access::Read]
    } else {
        field.allowed_access.clone()
    };
    let set = move |path: &str, access: Option<Access>| {
        let mut items = untrack(|| state.items(&name.read_value()));
        items.retain(|item| multiple && split_reference(item).1 != path);
        items.extend(access.map(|access| {
            if access == Access::Write {
                format!("write:{path}")
            } else {
                path.to_owned()
            }
        }));
        state.set(&name.get_value(), Value::List(items));
    };
    let adder = add_folder(&format!("{group}-new"), kind, move |folder| {
        set(&folder.path, Some(Access::Read));
    });
    let list = widgets::dynamic(move || {
        let mut folders: Vec<Folder> = known(state, kind)
            .filter(|folder| folder.path != state.project_path.get())
            .collect();
        for path in untrack(|| state.items(&name.read_value()))
            .iter()
            .map(|item| split_reference(item).1)
        {
            if !folders.iter().any(|folder| folder.path == path) {
                folders.push(Folder {
                    kind,
                    path: path.to_owned(),
                    name: path.rsplit('/').next().unwrap_or(path).to_owned(),
                });
            }
        }
        let line = |folder: Folder| {
            let path = StoredValue::new(folder.path.clone());
            let access = move || {
                state
                    .items(&name.read_value())
                    .iter()
                    .map(|item| split_reference(item))
                    .find(|(_, chosen)| *chosen == *path.read_value())
                    .map(|(access, _)| access)
            };
            let switch = access_switch(
                &format!("{group}-{}", folder.path),
                &folder.name,
                t!("Off"),
                &allowed,
                access,
                Callback::new(move |access| set(&path.get_value(), access)),
            );
            folder_line(folder.name, &folder.path, ().into_any(), switch)
        };
        (!folders.is_empty())
            .then(|| view! { <ul class="folder-list">{all(folders.into_iter().map(line))}</ul> })
            .into_any()
    });
    all([list, adder])
}
