//! The changed files as a tree. It grows as it is scrolled.

use goalpost_model::{
    file_tree::{TreeLine, tree_lines},
    review::{Change, FileEntry},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::file_address;
use crate::widgets::{Icon, InputKind, Note, TextInput, WhenNear, toggled};

const LINES_AT_ONCE: usize = 40;
/// The styles indent no further.
const DEEPEST: usize = 6;

#[component]
pub fn FileTree(run: String, files: Memo<Vec<FileEntry>>) -> impl IntoView {
    let search = RwSignal::new(String::new());
    let closed = RwSignal::new(Vec::<String>::new());
    let count = RwSignal::new(LINES_AT_ONCE);
    let lines = Memo::new(move |_| {
        let (files, wanted) = (files.read(), search.get().trim().to_lowercase());
        let names = files.iter().map(|file| file.name.as_str());
        let names: Vec<&str> = names
            .filter(|name| name.to_lowercase().contains(&wanted))
            .collect();
        tree_lines(&names, &closed.read())
    });
    // A folder's line changes when the filter joins it with another.
    let key_of = |line: &TreeLine| format!("{} {} {}", line.depth, line.label.len(), line.path);
    let shown = move || {
        lines
            .read()
            .iter()
            .take(count.get())
            .cloned()
            .collect::<Vec<_>>()
    };
    let draw = move |line: TreeLine| {
        let depth = line.depth.min(DEEPEST).to_string();
        let content = if line.is_folder() {
            view! { <FolderLine line closed /> }.into_any()
        } else {
            view! { <FileLine address=file_address(&run, &line.path) line files /> }.into_any()
        };
        view! { <li data-depth=depth>{content}</li> }
    };
    let more = move || {
        let has_more = count.get() < lines.read().len();
        has_more.then(
            || view! { <WhenNear on_near=move || count.update(|count| *count += LINES_AT_ONCE) /> },
        )
    };
    view! {
        <nav class="file-tree" aria-label=t!("Changed files")>
            <TextInput
                id="file-search"
                text=search
                kind=InputKind::Search
                name=t!("Find a file")
                placeholder=t!("Find a file")
            />
            <div>
                <ul>
                    <For each=shown key=key_of children=draw />
                </ul>
                {more}
                <Show when=move || lines.read().is_empty()>
                    <Note text=t!("Nothing matches.") />
                </Show>
            </div>
        </nav>
    }
}

#[component]
fn FolderLine(line: TreeLine, closed: RwSignal<Vec<String>>) -> impl IntoView {
    let path = StoredValue::new(line.path);
    let is_open = move || !closed.read().contains(&path.read_value());
    let toggle = move |_| {
        closed.set(toggled(
            closed.get_untracked(),
            path.get_value(),
            untrack(is_open),
            true,
        ));
    };
    view! {
        <button
            type="button"
            aria-expanded=Memo::new(move |_| if is_open() { "true" } else { "false" })
            on:click=toggle
        >
            <Icon symbol=lu::LuChevronDown />
            <span>{line.label}</span>
        </button>
    }
}

#[component]
fn FileLine(line: TreeLine, address: String, files: Memo<Vec<FileEntry>>) -> impl IntoView {
    let title = line.path.clone();
    let kind = Memo::new(move |_| {
        let files = files.read();
        let place = files.binary_search_by(|file| file.name.cmp(&line.path));
        match place.map(|place| &files[place]) {
            Ok(file) if file.is_judge => "judge",
            Ok(file) if file.change == Change::Added => "added",
            Ok(file) if file.change == Change::Deleted => "deleted",
            _ => "modified",
        }
    });
    let icon = move || {
        let symbol = match kind.get() {
            "judge" => lu::LuScale,
            "added" => lu::LuFilePlus,
            "deleted" => lu::LuFileMinus,
            _ => lu::LuFileDiff,
        };
        view! { <Icon symbol /> }
    };
    view! {
        <a href=address title=title data-kind=kind data-noscroll="">
            {icon}
            <span>{line.label}</span>
        </a>
    }
}
