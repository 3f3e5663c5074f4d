//! A run's changes, as on a pull request. Only the files near the reader are drawn.

mod coverage;
mod file;
mod lines;
mod tree;

use goalpost_model::{
    review::FileEntry,
    run::{Run, Status},
    share::address,
};
use icondata_lu as lu;
use leptos::prelude::*;
use leptos_router::hooks::use_url;

pub use self::coverage::{CoverageWarnings, NothingChanged};
use self::{file::FileChanges, tree::FileTree};
use super::{
    reply_draft::ReplyDraft,
    shown::{ShownRun, redraw_on, state_of},
};
use crate::{
    api::{self, ChangedFile},
    browser, navigation,
    route::Tab,
    storage,
    widgets::{
        Binding, Button, ButtonStyle, Checkbox, Empty, Loading, Note, Refusal, Segmented, Select,
        WhenNear, show_loaded,
    },
};

const FILES_AT_ONCE: usize = 4;
const LAYOUT_SETTING: &str = "goalpost.diffLayout";

/// The Changes tab, opened at one file.
pub fn file_address(run: &str, name: &str) -> String {
    address(&Tab::Changes.address(run), [("file", name)])
}

/// How the user reads the lines.
#[derive(Clone, Copy)]
struct Reading {
    is_side_by_side: Memo<bool>,
    /// None once the run can take no more comments.
    draft: Option<ReplyDraft>,
}

/// Which of the files are drawn.
#[derive(Clone, Copy)]
struct Stretch {
    /// The first one's name, so that it stays the first while the agent adds others.
    first: RwSignal<String>,
    count: RwSignal<usize>,
}

#[component]
pub fn ChangesTab() -> impl IntoView {
    let ShownRun {
        run,
        draft,
        can_go_on,
        ..
    } = ShownRun::get();
    move || view! { <Changes run draft=can_go_on.get().then_some(draft) /> }
}

#[component]
fn Changes(run: Memo<Run>, draft: Option<ReplyDraft>) -> impl IntoView {
    let since_follow_up = RwSignal::new(false);
    let has_follow_up = RwSignal::new(false);
    let layout = RwSignal::new("unified".to_owned());
    Effect::new(move || _ = storage::setting(LAYOUT_SETTING).map(|stored| layout.set(stored)));
    let chosen_layout = Binding::new(
        move || layout.get(),
        move |chosen: String| {
            storage::set_setting(LAYOUT_SETTING, Some(&chosen));
            layout.set(chosen);
        },
    );
    let reading = Reading {
        is_side_by_side: Memo::new(move |_| layout.get() == "split"),
        draft,
    };
    let layouts = move || vec![("unified", t!("Unified")), ("split", t!("Side by side"))];
    let has_changes = Memo::new(move |_| run.read().changed_count > 0);
    // Empty for the whole.
    let chosen_task = RwSignal::new(String::new());
    let shown = Memo::new(move |_| {
        let plan = run.read();
        plan.tasks
            .iter()
            .find(|task| task.id == *chosen_task.read())
            .unwrap_or(&plan)
            .clone()
    });
    let parts = move || {
        let tasks = run
            .get()
            .tasks
            .into_iter()
            .filter(|task| task.changed_count > 0);
        let named =
            tasks.filter_map(|run| Some((run.id, format!("{} {}", run.task?.id, run.title))));
        [(String::new(), t!("The whole plan"))]
            .into_iter()
            .chain(named)
            .collect()
    };
    let list = move || {
        // A task's lines are not those that a comment on the plan would name.
        let reading = Reading {
            draft: draft.filter(|_| chosen_task.read().is_empty()),
            ..reading
        };
        chosen_task.track();
        view! { <ChangeList run=shown since_follow_up=since_follow_up.get() has_follow_up reading /> }
    };
    view! {
        <section class="section changes">
            <header class="toolbar">
                <h2 class="visually-hidden">{t!("Changes")}</h2>
                <Show when=move || !run.read().tasks.is_empty()>
                    <Select
                        id="changes-of"
                        name=t!("Whose changes")
                        options=parts
                        value=chosen_task
                    />
                </Show>
                <Show when=move || {
                    has_changes.get() && draft.is_some() && chosen_task.read().is_empty()
                }>
                    <Note text=t!("Click a line's number to comment on it.") />
                </Show>
                <Show when=move || has_follow_up.get()>
                    <Checkbox checked=since_follow_up>
                        {t!("Only since my last follow-up")}
                    </Checkbox>
                </Show>
                <Show when=move || has_changes.get()>
                    <Segmented
                        group="diff-layout"
                        name=t!("Layout")
                        options=layouts()
                        value=chosen_layout
                    />
                </Show>
            </header>
            {redraw_on(run, state_of, |run| view! { <CoverageWarnings run /> })}
            {list}
            <Note text=t!("Files that git ignores are neither shown nor kept.") />
        </section>
    }
}

/// The first files of a run, only to be read.
#[component]
pub fn FirstFiles(run: String) -> impl IntoView {
    let id = StoredValue::new(run);
    let list = api::load_later(move || Some(api::changes(&id.read_value(), false, false)));
    let reading = Reading {
        is_side_by_side: Memo::new(|_| false),
        draft: None,
    };
    let draw = move |entry: FileEntry| {
        let file = Memo::new(move |_| ChangedFile {
            run: id.get_value(),
            entry: entry.clone(),
            since_follow_up: false,
        });
        view! { <FileChanges file reading /> }
    };
    show_loaded(list, move |list| {
        list.files
            .into_iter()
            .take(FILES_AT_ONCE)
            .map(draw)
            .collect_view()
    })
}

/// It sets `has_follow_up`, which only the list tells.
#[component]
fn ChangeList(
    run: Memo<Run>,
    since_follow_up: bool,
    has_follow_up: RwSignal<bool>,
    reading: Reading,
) -> impl IntoView {
    // A set's changes are those of its best attempt, which the user may pick anew.
    let shown_id = |run: &Run| {
        run.ranking
            .as_ref()
            .and_then(|ranking| ranking.order.first())
            .unwrap_or(&run.id)
            .clone()
    };
    let leader = Memo::new(move |_| shown_id(&run.read()));
    let id = StoredValue::new(run.read_untracked().id.clone());
    let is_working = Memo::new(move |_| run.read().status == Status::Running);
    let list = api::load_later(move || {
        _ = leader.read();
        Some(api::changes(
            &id.read_value(),
            since_follow_up,
            is_working.get(),
        ))
    });
    // The agent's edits of a file wait while a comment on it is typed, since they would take its box away.
    let typed_in = browser::focused_part(".comment-box", "data-name");
    let files = Memo::new(move |shown: Option<&Vec<FileEntry>>| {
        let (mut files, name) = (
            list.get().map(|list| list.files).unwrap_or_default(),
            typed_in.get(),
        );
        let is_held = |file: &FileEntry| Some(&file.name) == name.as_ref();
        if let Some((place, held)) = shown
            .into_iter()
            .flatten()
            .enumerate()
            .find(|(_, file)| is_held(file))
        {
            match files.iter().position(is_held) {
                Some(present) => files[present] = held.clone(),
                None => files.insert(place.min(files.len()), held.clone()),
            }
        }
        files
    });
    Effect::new(move || _ = list.get().map(|list| has_follow_up.set(list.has_follow_up)));
    let placeholder = move || {
        files.read().is_empty().then(|| match list.result() {
            None => view! { <Loading /> }.into_any(),
            Some(Err(error)) => view! { <Refusal error /> }.into_any(),
            Some(Ok(_)) if since_follow_up => view! { <Empty icon=lu::LuFileCheck title=t!("Nothing has changed since your follow-up") /> }.into_any(),
            Some(Ok(_)) => redraw_on(run, state_of, |run| view! { <NothingChanged run /> }),
        })
    };
    view! {
        {placeholder}
        <Show when=move || !files.read().is_empty()>
            <Files run=id.get_value() files since_follow_up reading />
        </Show>
    }
}

#[component]
fn Files(
    run: String,
    files: Memo<Vec<FileEntry>>,
    since_follow_up: bool,
    reading: Reading,
) -> impl IntoView {
    let stretch = Stretch {
        first: RwSignal::new(String::new()),
        count: RwSignal::new(FILES_AT_ONCE),
    };
    let start = Memo::new(move |_| {
        files
            .read()
            .partition_point(|file| file.name < *stretch.first.read())
    });
    let keys = Memo::new(move |_| {
        let files = files.read();
        files
            .iter()
            .skip(start.get())
            .take(stretch.count.get())
            .map(|file| file.name.clone())
            .collect::<Vec<_>>()
    });
    follow_address(stretch, keys);
    let own_run = run.clone();
    let draw = move |name: String| {
        let entry = move || files.read().iter().find(|file| file.name == name).cloned();
        let Some(first) = untrack(&entry) else {
            return ().into_any();
        };
        let run = own_run.clone();
        let file = Memo::new(move |_| ChangedFile {
            run: run.clone(),
            entry: entry().unwrap_or_else(|| first.clone()),
            since_follow_up,
        });
        view! { <FileChanges file reading /> }.into_any()
    };
    let show_earlier = move || {
        let earlier = start.get_untracked().saturating_sub(FILES_AT_ONCE);
        stretch
            .count
            .update(|count| *count += start.get_untracked() - earlier);
        stretch
            .first
            .set(files.read_untracked()[earlier].name.clone());
    };
    // Drawn anew with each batch, so that it tells again if it is still near.
    let more = move || {
        let has_more = start.get() + stretch.count.get() < files.read().len();
        has_more.then(|| view! { <WhenNear on_near=move || stretch.count.update(|count| *count += FILES_AT_ONCE) /> })
    };
    view! {
        <div class="review-layout">
            <FileTree run files />
            <div class="diff">
                <Show when=move || { start.get() > 0 }>
                    <Button
                        icon=lu::LuArrowUp
                        label=t!("Show earlier files")
                        kind=ButtonStyle::Quiet
                        on_click=show_earlier
                    />
                </Show>
                <For each=move || keys.get() key=String::clone children=draw />
                {more}
            </div>
        </div>
    }
}

/// Brings the file that the address names into view.
fn follow_address(stretch: Stretch, drawn: Memo<Vec<String>>) {
    let url = use_url();
    Effect::new(move || {
        url.track();
        let name = navigation::parameter("file");
        if name.is_empty() {
            return;
        }
        // A file above it that is still loading would push it out of view.
        let is_settled =
            drawn.get_untracked().contains(&name) && browser::find(".diff .loading").is_none();
        if !is_settled {
            stretch.first.set(name.clone());
            stretch.count.set(FILES_AT_ONCE);
        }
        browser::after(std::time::Duration::ZERO, move || {
            let mut files = browser::find_all(".file-diff").into_iter();
            if let Some(file) =
                files.find(|file| file.get_attribute("data-name").as_ref() == Some(&name))
            {
                file.scroll_into_view();
            }
        });
    });
}
