//! The runs, sorted by what they ask of the user.

use goalpost_model::{
    copy::{KeepRequest, Review},
    evidence::Level,
    inbox::Shelf,
    run::{Run, ShelvedRuns},
    spending::Spending,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    keep_proven::KeepProven,
    keeping::{Keeping, KeepingReport},
    notifications::NotificationSwitch,
    spending::SpendingFold,
};
use crate::{
    api::{self, Loaded, Task},
    language::translate,
    names::Names,
    widgets::{
        Actions, Button, ButtonStyle, Empty, LinkButton, Loading, Refusal, TaskError,
        run_list::RunList,
    },
};

#[component]
pub fn Inbox(loaded: Loaded<Vec<ShelvedRuns>>, spending: Loaded<Spending>) -> impl IntoView {
    let shelves = Memo::new(move |_| loaded.get().unwrap_or_default());
    let (names, keeping) = (Names::new(), Keeping::new());
    let placeholder = move || {
        if shelves.read().iter().any(|shelf| !shelf.runs.is_empty()) {
            return ().into_any();
        }
        match loaded.result() {
            None => view! { <Loading /> }.into_any(),
            Some(Err(error)) => view! { <Refusal error /> }.into_any(),
            Some(Ok(_)) => view! {
                <Empty
                    icon=lu::LuInbox
                    title=t!("No runs yet")
                    next_step=t!(
                        "Write a goal and press Start. The run shows up here, and you can close the page."
                    )
                />
            }
            .into_any(),
        }
    };
    view! {
        {placeholder}
        <KeepingReport keeping />
        {Vec::from(Shelf::ALL.map(|shelf| view! { <ShelfSection shelf shelves names keeping /> }))}
        <SpendingFold loaded=spending names />
        <Actions>
            <NotificationSwitch />
            <p class="note shortcut">
                <kbd>"?"</kbd>
                {t!("Keyboard shortcuts")}
            </p>
        </Actions>
    }
}

#[component]
fn ShelfSection(
    shelf: Shelf,
    shelves: Memo<Vec<ShelvedRuns>>,
    names: Names,
    keeping: Keeping,
) -> impl IntoView {
    let is_own = move |other: &&ShelvedRuns| other.shelf == shelf;
    let runs = Memo::new(move |_| {
        let own = shelves
            .read()
            .iter()
            .find(is_own)
            .map(|own| own.runs.clone());
        own.unwrap_or_default()
    });
    let has_more = move || {
        shelves
            .read()
            .iter()
            .find(is_own)
            .is_some_and(|own| own.has_more)
    };
    let count = Memo::new(move |_| match (shelf, has_more()) {
        (Shelf::Earlier, _) => String::new(),
        (_, true) => format!("{}+", runs.read().len()),
        (_, false) => runs.read().len().to_string(),
    });
    let proven = Memo::new(move |_| {
        runs.get()
            .into_iter()
            .filter(Run::is_proven_and_pending)
            .collect()
    });
    let task = Task::new();
    let actions = move |run: Run| view! { <RunActions run keeping task /> }.into_any();
    view! {
        <Show when=move || !runs.read().is_empty()>
            <section class="section shelf">
                <header class="toolbar" data-commands="">
                    <h2>{translate(&shelf.title())}</h2>
                    <span class="note">{count}</span>
                    <KeepProven proven names keeping />
                </header>
                <TaskError task />
                <RunList runs names actions />
                <Show when=has_more>
                    <LinkButton
                        icon=lu::LuList
                        label=t!("Show all")
                        address=format!("/runs?shelf={}", shelf.name())
                        kind=ButtonStyle::Quiet
                    />
                </Show>
            </section>
        </Show>
    }
}

/// One click keeps a run that has met its goal. Any other must be opened first.
#[component]
fn RunActions(run: Run, keeping: Keeping, task: Task) -> impl IntoView {
    let is_pending = run.review == Some(Review::Pending);
    let is_doubted = run.shown_level() == Some(Level::Doubtful);
    if run.shelf == Shelf::Ready && is_pending && run.status.is_success() && !is_doubted {
        let keep = move || keeping.keep(vec![run.clone()], &KeepRequest::default());
        return view! { <Button icon=lu::LuCheck label=t!("Keep") kind=ButtonStyle::Quiet on_click=keep /> }.into_any();
    }
    if matches!(run.shelf, Shelf::NeedsYou | Shelf::Ready) && !is_pending {
        let dismiss = move || task.run(api::dismiss_run(&run.id), drop);
        return view! { <Button icon=lu::LuArchive label=t!("Dismiss") kind=ButtonStyle::Quiet on_click=dismiss /> }.into_any();
    }
    ().into_any()
}
