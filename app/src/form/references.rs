//! The lists in which folders are marked read or write: repositories, vaults and other projects.

use goalpost_model::{
    folder::{Folder, FolderKind, Repository, distinct_name},
    form::{Field, Widget},
    scope::{self, Access, Mark, split_reference},
    submission::Value,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    folders::{id_of, known},
    state::State,
};
use crate::widgets::{AddFolder, Badge, Binding, Code, Segmented, Tone};

/// A folder with a switch between no mark and each access that is allowed. Its children are remarks.
#[component]
fn FolderLine(
    group: String,
    name: String,
    path: String,
    /// What no mark is called.
    unmarked: String,
    allowed: Vec<Access>,
    access: Binding<Option<Access>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let mut options = vec![("", unmarked)];
    options.extend(
        allowed
            .contains(&Access::Read)
            .then(|| ("read", t!("Read"))),
    );
    options.extend(
        allowed
            .contains(&Access::Write)
            .then(|| ("write", t!("Write"))),
    );
    let value = Binding::new(
        move || {
            access
                .get()
                .map(|access| access.to_string())
                .unwrap_or_default()
        },
        move |value| {
            access.set(
                [Access::Read, Access::Write]
                    .into_iter()
                    .find(|access| access.to_string() == value),
            );
        },
    );
    let group = format!("{group}-{path}");
    let label = t!("Access to %{name}", name);
    let path = (path != name && path != scope::ROOT).then(|| view! { <Code text=path /> });
    view! {
        <li>
            <span class="folder-name">
                <strong>{name}</strong>
                {path}
            </span>
            <span class="remarks">{children.map(|children| children())}</span>
            <Segmented group name=label options value />
        </li>
    }
}

#[component]
pub fn Repositories(state: State, field: Field) -> impl IntoView {
    // A link or a past run may mark a folder that the search does not list.
    let listed = Memo::new(move |_| {
        let mut repositories = state.project.get()?.repositories;
        let marks = state.answers.read().repositories.clone();
        for Mark { path, .. } in marks {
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
        Some(repositories)
    });
    move || {
        let Some(repositories) = listed.get() else {
            return view! { <p class="placeholder">{t!("Choose a project to see its repositories.")}</p> }.into_any();
        };
        let draw = |repository| view! { <RepositoryLine state field=field.clone() repository /> };
        view! { <ul class="folder-list">{repositories.into_iter().map(draw).collect_view()}</ul> }
            .into_any()
    }
}

#[component]
fn RepositoryLine(state: State, field: Field, repository: Repository) -> impl IntoView {
    let (name, path) = (
        repository.name.clone(),
        StoredValue::new(repository.path.clone()),
    );
    let multiple = field.multiple;
    let access = Binding::new(
        move || {
            let answers = state.answers.read();
            let mark = answers
                .repositories
                .iter()
                .find(|mark| mark.path == *path.read_value());
            mark.map(|mark| mark.access)
        },
        move |access: Option<Access>| {
            let path = path.get_value();
            state.edit(|answers| {
                answers
                    .repositories
                    .retain(|mark| multiple && mark.path != path);
                answers
                    .repositories
                    .extend(access.map(|access| Mark { path, access }));
            });
        },
    );
    let is_writable =
        Memo::new(move |_| repository.access(&state.answers.read().repositories) == Access::Write);
    let result = move || {
        let (tone, icon, text) = if is_writable.get() {
            (Tone::Accent, lu::LuPencil, t!("Writable"))
        } else {
            (Tone::Neutral, lu::LuLock, t!("Read-only"))
        };
        view! { <Badge tone icon text /> }
    };
    view! {
        <FolderLine
            group=id_of(&field)
            name
            path=path.get_value()
            unmarked=t!("Default")
            allowed=field.allowed_access
            access
        >
            {result}
        </FolderLine>
    }
}

/// Other projects or vaults: those that Goalpost knows, and a way to add one.
#[component]
pub fn References(state: State, field: Field) -> impl IntoView {
    let (group, multiple) = (id_of(&field), field.multiple);
    let adder_id = format!("{group}-new");
    let (kind, allowed) = match field.widget {
        Widget::ProjectReferences => (FolderKind::Project, field.allowed_access),
        _ => (FolderKind::Vault, vec![Access::Read]),
    };
    let name = StoredValue::new(field.name);
    let chosen = move || state.items(&name.read_value());
    let set = move |path: &str, access: Option<Access>| {
        let mut items = untrack(chosen);
        items.retain(|item| multiple && split_reference(item).1 != path);
        items.extend(access.map(|access| match access {
            Access::Write => format!("write:{path}"),
            Access::Read => path.to_owned(),
        }));
        state.set(&name.get_value(), Value::List(items));
    };
    let paths = Memo::new(move |_| {
        let mut paths: Vec<String> = known(state, kind)
            .into_iter()
            .map(|folder| folder.path)
            .collect();
        paths.retain(|path| *path != state.project_path.get());
        for item in chosen() {
            let path = split_reference(&item).1.to_owned();
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    });
    let draw = move |path: String, folders: &[Folder]| {
        let name = distinct_name(&path, folders);
        let own = StoredValue::new(path.clone());
        let access = Binding::new(
            move || {
                let items = chosen();
                let mut references = items.iter().map(|item| split_reference(item));
                references
                    .find(|(_, path)| *path == *own.read_value())
                    .map(|(access, _)| access)
            },
            move |access| set(&own.get_value(), access),
        );
        view! {
            <FolderLine
                group=group.clone()
                name
                path
                unmarked=t!("Off")
                allowed=allowed.clone()
                access
            />
        }
    };
    let lines = move || {
        let folders = known(state, kind);
        paths
            .get()
            .into_iter()
            .map(|path| draw(path, &folders))
            .collect_view()
    };
    view! {
        <ul class="folder-list">{lines}</ul>
        <AddFolder id=adder_id kind on_added=move |path: String| set(&path, Some(Access::Read)) />
    }
}
