//! Projects and vaults.

use goalpost_model::{
    folder::{Folder, FolderKind, Repository},
    scope::ROOT,
    share,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Common, Loaded, Task},
    browser,
    widgets::{
        AddFolder, AfterLoading, Badge, Button, ButtonStyle, Chips, Code, ConfirmButton, Empty,
        InlineForm, PageHeader, Row, Rows, Section, TaskError, TextInput, show_loaded,
    },
};

#[component]
pub fn ProjectsPage() -> impl IntoView {
    let folders = Common::get().folders;
    view! {
        <AfterLoading>
            <PageHeader
                title=t!("Projects")
                lead=t!("Folders that Goalpost remembers. Forgetting one leaves its files alone.")
            />
            <Section title=t!("Projects")>
                <AddFolder id="new-project" kind=FolderKind::Project />
                <FolderList
                    folders
                    kind=FolderKind::Project
                    meaning=t!("A project is a folder that holds one or more repositories.")
                />
            </Section>
            <Section title=t!("Vaults")>
                <AddFolder id="new-vault" kind=FolderKind::Vault />
                <FolderList
                    folders
                    kind=FolderKind::Vault
                    meaning=t!(
                        "A vault is a folder of notes or reference code, for a run to read or write."
                    )
                />
            </Section>
        </AfterLoading>
    }
}

/// A run that starts changes the order, which must not cost a name that is being typed.
#[component]
fn FolderList(folders: Loaded<Vec<Folder>>, kind: FolderKind, meaning: String) -> impl IntoView {
    let own = Memo::new(move |_| {
        folders
            .get()
            .into_iter()
            .flatten()
            .filter(|folder| folder.kind == kind)
            .collect::<Vec<_>>()
    });
    let placeholder = show_loaded(folders, move |folders| {
        let has_none = folders.iter().all(|folder| folder.kind != kind);
        has_none.then(
            || view! { <Empty icon=lu::LuFolder title=t!("None yet") next_step=meaning.clone() /> },
        )
    });
    view! {
        {placeholder}
        <Rows>
            <For
                each=move || own.get()
                key=|folder: &Folder| format!("{}\n{}", folder.path, folder.name)
                children=|folder: Folder| view! { <FolderRow folder /> }
            />
        </Rows>
    }
}

#[component]
fn FolderRow(folder: Folder) -> impl IntoView {
    let name = RwSignal::new(folder.name.clone());
    let (is_renaming, task) = (RwSignal::new(false), Task::new());
    let repositories = (folder.kind == FolderKind::Project)
        .then(|| view! { <Repositories path=folder.path.clone() /> });
    let (path, question) = (
        folder.path.clone(),
        t!("Forget %{name}?", name = folder.name),
    );
    // Several rows can be renamed at once, and a folder can be a project and a vault.
    let kind = folder.kind as u8;
    let input_id = StoredValue::new(format!("name-{kind}{}", share::segment(&folder.path)));
    let folder = StoredValue::new(folder);
    let rename = move || {
        let renamed = Folder {
            name: name.get_untracked(),
            ..folder.get_value()
        };
        task.run(api::remember_folder(&renamed), move |_| {
            is_renaming.set(false);
        });
    };
    let shown_name = move || {
        if !is_renaming.get() {
            return view! { <strong>{folder.get_value().name}</strong> }.into_any();
        }
        view! {
            <InlineForm on_submit=rename>
                <TextInput id=input_id.get_value() text=name name=t!("Name") />
                <Button icon=lu::LuCheck label=t!("Save") is_busy=task.busy />
            </InlineForm>
        }
        .into_any()
    };
    let start_renaming = move || {
        is_renaming.update(|is_renaming| *is_renaming = !*is_renaming);
        browser::focus_soon(&format!(r#"[id="{}"]"#, input_id.read_value()));
    };
    let forget = move || task.run(api::forget_folder(&folder.read_value()), drop);
    let title = view! {
        {shown_name}
        <Code text=path />
    }
    .into_any();
    let actions = view! {
        <Button
            icon=lu::LuPencil
            label=t!("Rename")
            kind=ButtonStyle::Quiet
            on_click=start_renaming
        />
        <ConfirmButton icon=lu::LuX label=t!("Forget") question on_confirm=forget>
            <p>{t!("Its files and its runs stay as they are.")}</p>
        </ConfirmButton>
    }
    .into_any();
    view! {
        <Row title actions>
            <TaskError task />
            {repositories}
        </Row>
    }
}

#[component]
fn Repositories(path: String) -> impl IntoView {
    let badge = |repository: Repository| {
        let label = match repository.path.as_str() {
            ROOT => repository.name,
            path if path.ends_with(&repository.name) => repository.path,
            path => format!("{} · {path}", repository.name),
        };
        let (icon, text) = if repository.under_git {
            (lu::LuGitBranch, label)
        } else {
            (lu::LuFolder, t!("%{label} (not under git)", label))
        };
        view! { <Badge icon text /> }
    };
    let project = api::load_later(move || Some(api::project(&path)));
    show_loaded(
        project,
        move |project| view! { <Chips>{project.repositories.into_iter().map(badge).collect_view()}</Chips> },
    )
}
