//! The fields that name one folder: the project, and a vault to write to.

use goalpost_model::{
    folder::{Folder, FolderKind, distinct_name},
    form::Field as Declared,
    share::segment,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{Binding, Chips, Field, FolderInput, Icon};

const MOST_SHORTCUTS: usize = 8;

pub fn id_of(field: &Declared) -> String {
    format!("field-{}", segment(&field.name))
}

pub fn known(state: State, kind: FolderKind) -> Vec<Folder> {
    let mut folders = state.folders.get().unwrap_or_default();
    folders.retain(|folder| folder.kind == kind);
    folders
}

#[component]
pub fn ProjectField(state: State, field: Declared) -> impl IntoView {
    let own_error = state.starting.error_of(&field.name);
    let error = Memo::new(move |_| {
        state
            .project
            .error()
            .map_or_else(|| own_error.get(), |error| error.message)
    });
    let path = Binding::new(
        move || state.answers.read().project.clone(),
        move |path| state.set_project(path, true),
    );
    let choose = move |path: String| state.set_project(path, false);
    view! { <PathField state field kind=FolderKind::Project path error on_choose=choose /> }
}

#[component]
pub fn VaultField(state: State, field: Declared) -> impl IntoView {
    let path = state.text_of(&field.name);
    let error = state.starting.error_of(&field.name);
    let choose = move |chosen: String| path.set(chosen);
    view! { <PathField state field kind=FolderKind::Vault path error on_choose=choose /> }
}

/// A path with completion, and a shortcut to each folder that Goalpost knows.
#[component]
fn PathField(
    state: State,
    field: Declared,
    kind: FolderKind,
    path: Binding<String>,
    error: Memo<String>,
    #[prop(into)] on_choose: Callback<String>,
) -> impl IntoView {
    let shortcuts = move || {
        let folders = known(state, kind);
        let shortcut = |folder: &Folder| {
            let path = folder.path.clone();
            let (title, name) = (path.clone(), distinct_name(&path, &folders));
            view! {
                <button
                    type="button"
                    class="chip"
                    title=title
                    on:click=move |_| on_choose.run(path.clone())
                >
                    <Icon symbol=lu::LuFolder />
                    {name}
                </button>
            }
        };
        folders
            .iter()
            .take(MOST_SHORTCUTS)
            .map(shortcut)
            .collect_view()
    };
    let (id, is_required) = (id_of(&field), field.required);
    view! {
        <Field
            control=id.clone()
            label=field.label
            is_required
            hint=field.hint.unwrap_or_default()
            error
        >
            <FolderInput id kind path error is_required />
            <Chips>{shortcuts}</Chips>
        </Field>
    }
}
