//! A run: how it stands and what to do next, then its tabs, and the box that answers its agent.

mod attempts;
mod by_hand;
mod changes;
mod checks;
mod compare;
mod cross_tests;
mod decision;
mod denials;
mod fallback;
mod findings;
mod graph;
mod header;
mod metric;
mod outcome;
mod pull_request;
mod recheck;
mod reply;
mod reply_draft;
mod shown;
mod summary;
mod task_actions;

use goalpost_model::{copy::Review, inbox::Shelf, run::Run};
use leptos::prelude::*;
use leptos_router::{
    components::Outlet,
    hooks::{use_location, use_params_map},
};

use self::{
    by_hand::ByHand,
    decision::Decision,
    denials::Denials,
    fallback::Fallbacks,
    header::{Byline, Header},
    outcome::Outcome,
    pull_request::PullRequest,
    reply::ReplyBox,
    reply_draft::ReplyDraft,
    shown::{ShownRun, choices_of, redraw_on, state_of},
    task_actions::TaskActions,
};
pub use self::{changes::ChangesTab, checks::ChecksTab, compare::CompareTab, summary::SummaryTab};
use crate::{
    api,
    live::{self, Live},
    names::Names,
    navigation::Navigation,
    route::Tab,
    transcript::Transcript,
    widgets::{AfterLoading, show_loaded, status},
};

#[component]
pub fn RunPage() -> impl IntoView {
    let (navigation, params) = (Navigation::get(), use_params_map());
    let id = Memo::new(move |_| params.with(|params| params.get("id").unwrap_or_default()));
    move || {
        navigation.arrive();
        view! { <OneRun id=id.get() /> }
    }
}

#[component]
fn OneRun(id: String) -> impl IntoView {
    let changed = Trigger::new();
    live::on_news_of(id.clone(), move || changed.notify());
    let loaded = api::load(move || {
        changed.track();
        Some(api::run(&id).or_not_found())
    });
    let latest = Memo::new(move |_| loaded.get());
    let exists = Memo::new(move |_| latest.read().is_some());
    let content = move || {
        let first = exists.get().then(|| latest.get_untracked()).flatten();
        let Some(first) = first else {
            return show_loaded(loaded, |_| ());
        };
        let run = Memo::new(move |_| latest.get().unwrap_or_else(|| first.clone()));
        view! { <Content run /> }.into_any()
    };
    view! { <AfterLoading until=vec![loaded.pending()]>{content}</AfterLoading> }
}

#[component]
pub fn TranscriptTab() -> impl IntoView {
    let ShownRun {
        run, is_running, ..
    } = ShownRun::get();
    let id = run.read_untracked().id.clone();
    view! {
        <h2 class="visually-hidden">{t!("Transcript")}</h2>
        <Transcript run=id is_running />
    }
}

#[component]
fn Content(run: Memo<Run>) -> impl IntoView {
    let id = run.read_untracked().id.clone();
    let (names, draft) = (Names::new(), ReplyDraft::open(&id));
    dismiss_once_seen(run);
    let live = Live::get();
    let is_running =
        Memo::new(move |_| run.read().running_since.is_some() && live.is_connected.get());
    let can_go_on = Memo::new(move |_| {
        !status::is_damaged(&run.read()) && run.read().can_go_on() && !run.read().is_merged_task()
    });
    provide_context(ShownRun {
        run,
        names,
        draft,
        is_running,
        can_go_on,
    });
    view! {
        {redraw_on(run, state_of, |run| view! { <Header run /> })}
        {move || view! { <Byline run=run.get() names /> }}
        {redraw_on(
            run,
            state_of,
            |run| {
                view! {
                    <Outcome run=run.clone() />
                    <Denials run=run.clone() />
                    <Fallbacks run=run.clone() />
                    <TaskActions run />
                }
            },
        )}
        {redraw_on(run, choices_of, |run| view! { <Decision run /> })}
        <PullRequest run />
        <ByHand run />
        <Tabs run />
        <div class="tab-content">
            <Outlet />
        </div>
        <Show when=move || can_go_on.get()>
            <ReplyBox run draft />
        </Show>
    }
}

/// A good result with nothing to keep asks only to be seen.
fn dismiss_once_seen(run: Memo<Run>) {
    let live = Live::get();
    let is_news = Memo::new(move |_| {
        let run = run.read();
        run.shelf == Shelf::Ready && run.review != Some(Review::Pending) && run.task.is_none()
    });
    Effect::new(move || {
        live.track(live::Topic::Machine);
        if is_news.get() && document().has_focus().unwrap_or(false) {
            api::dismiss_run(&run.read_untracked().id).then(drop);
        }
    });
}

#[component]
fn Tabs(run: Memo<Run>) -> impl IntoView {
    let path = use_location().pathname;
    let link = move |own: Tab| {
        let label = match own {
            Tab::Summary => t!("Summary"),
            Tab::Changes => t!("Changes"),
            Tab::Checks => t!("Checks"),
            Tab::Transcript => t!("Transcript"),
            Tab::Compare => t!("Compare"),
        };
        let count = Memo::new(move |_| run.read().changed_count);
        let count = move || {
            let count = Some(count.get()).filter(|count| own == Tab::Changes && *count > 0)?;
            Some(view! { <span class="count">{count.to_string()}</span> })
        };
        let address = own.address(&run.read_untracked().id);
        let own_path = address.clone();
        let current = move || (path.read().trim_end_matches('/') == own_path).then_some("page");
        view! {
            <a href=address aria-current=current data-noscroll="">
                {label}
                {count}
            </a>
        }
    };
    view! {
        <nav class="tabs" aria-label=t!("Parts of the run") data-commands="">
            {Tab::ALL.into_iter().map(link).collect_view()}
        </nav>
    }
}
