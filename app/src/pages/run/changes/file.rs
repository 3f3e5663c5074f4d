//! One changed file: its heading, and its lines or pictures.

use goalpost_model::review::{Block, Change, FileEntry, FileView, Side, unfold};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{Reading, lines::Lines};
use crate::{
    api::{self, ChangedFile},
    widgets::{
        Badge, Button, ButtonStyle, Code, FieldError, Icon, Note, Tone, WhenNear, show_loaded,
        status::LineCounts,
    },
};

/// How many more unchanged lines one click shows.
const CONTEXT_STEP: usize = 20;

#[component]
pub fn FileChanges(file: Memo<ChangedFile>, reading: Reading) -> impl IntoView {
    let first = file.get_untracked().entry;
    let is_open = RwSignal::new(!first.is_lockfile);
    let loaded = api::load_later(move || Some(file.get().first_rows()));
    let counts = move || {
        let diffstat = loaded
            .get()
            .map(|view| view.diffstat)
            .filter(|diffstat| diffstat.added + diffstat.removed > 0);
        diffstat.map(|diffstat| view! { <LineCounts diffstat /> })
    };
    let expanded = Memo::new(move |_| if is_open.get() { "true" } else { "false" });
    view! {
        <article class="file-diff" data-stop="top" data-name=first.name>
            <button
                type="button"
                class="file-heading"
                data-handle=""
                aria-expanded=expanded
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                <Icon symbol=lu::LuChevronDown />
                {move || view! { <FileTitle entry=file.get().entry /> }}
                {counts}
            </button>
            <Show when=move || {
                is_open.get()
            }>
                {show_loaded(loaded, move |content| view! { <FileBody file content reading /> })}
            </Show>
        </article>
    }
}

#[component]
fn FileTitle(entry: FileEntry) -> impl IntoView {
    let change = match entry.change {
        _ if entry.old_name.is_some() => Some((Tone::Neutral, t!("Renamed"))),
        Change::Added => Some((Tone::Good, t!("Added"))),
        Change::Deleted => Some((Tone::Bad, t!("Deleted"))),
        Change::Modified => None,
    };
    let name = match entry.old_name {
        Some(old_name) => format!("{old_name} → {}", entry.name),
        None => entry.name,
    };
    view! {
        <Code text=name />
        {change.map(|(tone, text)| view! { <Badge tone text /> })}
        {entry.is_lockfile.then(|| view! { <Badge text=t!("Lockfile") /> })}
        {entry
            .is_judge
            .then(|| {
                view! { <Badge tone=Tone::Warning icon=lu::LuScale text=t!("Judges the work") /> }
            })}
    }
}

#[component]
fn FileBody(file: Memo<ChangedFile>, content: FileView, reading: Reading) -> impl IntoView {
    let blocks = RwSignal::new(content.blocks);
    let key_of = |block: &Block| format!("{} {} {}", block.from, block.to, block.rows.len());
    let draw = move |block: Block| {
        if block.rows.is_empty() {
            return view! { <Gap file gap=block blocks /> }.into_any();
        }
        view! { <Lines file=file.get_untracked().entry.name rows=block.rows reading /> }.into_any()
    };
    let pictures = content
        .pictures
        .into_iter()
        .map(|side| view! { <Picture file side /> })
        .collect_view();
    view! {
        {content.notices.into_iter().map(|text| view! { <Note text /> }).collect_view()}
        <div class="pictures">{pictures}</div>
        <For each=move || blocks.get() key=key_of children=draw />
    }
}

#[component]
fn Picture(file: Memo<ChangedFile>, side: Side) -> impl IntoView {
    let caption = match side {
        Side::Before => t!("Before"),
        Side::After => t!("After"),
    };
    let description = format!("{} ({caption})", file.read_untracked().entry.name);
    view! {
        <figure>
            <figcaption>{caption}</figcaption>
            <img src=Memo::new(move |_| file.read().picture_address(side)) alt=description />
        </figure>
    }
}

/// Rows that are left out. Changes among them come as the reader nears, and the others on request.
#[component]
fn Gap(file: Memo<ChangedFile>, gap: Block, blocks: RwSignal<Vec<Block>>) -> impl IntoView {
    let Block {
        from,
        to,
        hides_changes,
        ..
    } = gap;
    let error = RwSignal::new(String::new());
    let show = move |from, to| {
        file.get_untracked()
            .rows(from, to, !hides_changes)
            .then(move |result| match result {
                Ok(found) => _ = blocks.try_update(|blocks| unfold(blocks, found.blocks)),
                Err(refusal) => _ = error.try_set(refusal.message),
            });
    };
    let count = to - from;
    let is_long = count > CONTEXT_STEP && !hides_changes;
    let is_last = blocks
        .read_untracked()
        .last()
        .is_some_and(|last| last.to == to);
    let label = if hides_changes {
        t!("Show more changes")
    } else {
        t!("Show unchanged lines: %{count}", count)
    };
    let below_last = move || show(from, from + CONTEXT_STEP);
    let above_next = move || show(to - CONTEXT_STEP, to);
    view! {
        <div class="gap">
            {(is_long && from > 0)
                .then(|| {
                    view! {
                        <Button
                            icon=lu::LuArrowDown
                            label=t!("Show more lines below")
                            is_icon_only=true
                            kind=ButtonStyle::Quiet
                            on_click=below_last
                        />
                    }
                })}
            {(is_long && !is_last)
                .then(|| {
                    view! {
                        <Button
                            icon=lu::LuArrowUp
                            label=t!("Show more lines above")
                            is_icon_only=true
                            kind=ButtonStyle::Quiet
                            on_click=above_next
                        />
                    }
                })}
            <Button
                icon=lu::LuUnfoldVertical
                label
                kind=ButtonStyle::Quiet
                on_click=move || show(from, to)
            /> <FieldError error />
            {hides_changes.then(|| view! { <WhenNear on_near=move || show(from, to) /> })}
        </div>
    }
}
