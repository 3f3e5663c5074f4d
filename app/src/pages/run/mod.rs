//! A run: how it stands and what to do next, then its tabs, and the box that answers its agent.

mod changes;
mod checks;
mod compare;
mod decision;
mod header;
mod outcome;
mod relief;
mod reply;
mod reply_draft;
mod summary;

use goalpost_model::{copy::Review, inbox::Shelf, run::Run};
use leptos::prelude::*;

use self::{
    changes::ChangesTab,
    checks::ChecksTab,
    compare::CompareTab,
    decision::Decision,
    header::{Byline, Header},
    outcome::Outcome,
    relief::Relief,
    reply::ReplyBox,
    reply_draft::ReplyDraft,
    summary::SummaryTab,
};
use crate::{
    api,
    live::{self, Live},
    names::Names,
    reactive::{depend_on, dynamic, effect, memo},
    route::{Route, Tab},
    router::Router,
    transcript::Transcript,
    widgets::{When, status},
};

#[component]
pub fn RunPage(id: String) -> impl IntoView {
    let changed = Trigger::new();
    live::on_news_of(id.clone(), move || changed.notify());
    let loaded = api::load(move || {
        changed.track();
        Some(api::run(&id))
    });
    let latest = memo(move || loaded.get());
    let exists = memo(move || latest.read().is_some());
    let otherwise = loaded.or_not_found();
    dynamic(move || {
        depend_on(exists);
        let Some(first) = latest.get_untracked() else {
            return otherwise.view(|_| ());
        };
        let run = memo(move || latest.get().unwrap_or_else(|| first.clone()));
        view! { <Content run /> }.into_any()
    })
}

/// Draws a part from the run, and again only when its `key` changes, so that the reader keeps their place.
fn redraw_on<V: IntoAny>(
    run: Memo<Run>,
    key: fn(&Run) -> String,
    draw: impl Fn(Run) -> V + Send + Sync + 'static,
) -> AnyView {
    let key = memo(move || key(&run.read()));
    dynamic(move || {
        depend_on(key);
        untrack(|| draw(run.get()))
    })
}

/// Differs between any two states that a run is in.
fn state_of(run: &Run) -> String {
    let numbers = [
        run.ended_at.unwrap_or_default(),
        run.waiting_until.unwrap_or_default(),
        run.undone.into(),
        run.can_undo.into(),
        run.copy_bytes.is_some().into(),
    ];
    let review = run.review.map(Review::name).unwrap_or_default();
    let reason = run.reason.as_deref().unwrap_or_default();
    let lists = [&run.warnings[..], &run.waits_for].concat().join(" ");
    format!(
        "{} {} {review} {numbers:?} {reason} {lists}",
        run.status.name(),
        run.shelf.name()
    )
}

#[component]
fn Content(run: Memo<Run>) -> impl IntoView {
    let id = run.read_untracked().id.clone();
    let (names, draft) = (Names::load(), ReplyDraft::open(&id));
    dismiss_once_seen(run);
    let router = Router::get();
    let tab = memo(move || match router.route() {
        Route::Run(_, tab) => tab,
        _ => Tab::Summary,
    });
    let live = Live::get();
    let is_running = memo(move || run.read().running_since.is_some() && live.is_connected.get());
    let can_go_on = memo(move || !status::is_damaged(&run.read()) && !run.read().is_decided());
    let content = dynamic(move || match tab.get() {
        Tab::Summary => view! { <SummaryTab run names is_running /> }.into_any(),
        Tab::Changes => {
            view! { <ChangesTab run draft=can_go_on.get().then_some(draft) /> }.into_any()
        }
        Tab::Checks => view! { <ChecksTab run /> }.into_any(),
        Tab::Transcript => view! {
            <h2 class="visually-hidden">{t!("Transcript")}</h2>
            <Transcript run=id.clone() is_running />
        }
        .into_any(),
        Tab::Compare => view! { <CompareTab run names /> }.into_any(),
    });
    view! {
        {redraw_on(run, state_of, |run| view! { <Header run /> })}
        {dynamic(move || view! { <Byline run=run.get() names /> })}
        {redraw_on(
            run,
            state_of,
            |run| {
                view! {
                    <Outcome run=run.clone() />
                    <Relief run=run.clone() />
                    <Decision run />
                }
            },
        )}
        <Tabs run tab />
        <div class="tab-content">{content}</div>
        <When holds=can_go_on>
            <ReplyBox run draft />
        </When>
    }
}

/// A good result with nothing to keep asks only to be seen.
fn dismiss_once_seen(run: Memo<Run>) {
    let live = Live::get();
    let is_news = memo(move || {
        run.read().shelf == Shelf::Ready && run.read().review != Some(Review::Pending)
    });
    effect(move || {
        live.track(live::Topic::Machine);
        if is_news.get() && document().has_focus().unwrap_or(false) {
            api::dismiss_run(&run.read_untracked().id).then(drop);
        }
    });
}

#[component]
fn Tabs(run: Memo<Run>, tab: Memo<Tab>) -> impl IntoView {
    let link = move |own: Tab| {
        let label = match own {
            Tab::Summary => t!("Summary"),
            Tab::Changes => t!("Changes"),
            Tab::Checks => t!("Checks"),
            Tab::Transcript => t!("Transcript"),
            Tab::Compare => t!("Compare"),
        };
        let count = memo(move || run.read().changed_count);
        let count = dynamic(move || {
            let count = Some(count.get()).filter(|count| own == Tab::Changes && *count > 0)?;
            Some(view! { <span class="count">{count.to_string()}</span> })
        });
        view! {
            <a
                href=own.address(&run.read_untracked().id)
                aria-current=memo(move || (tab.get() == own).then_some("page"))
            >
                {label}
                {count}
            </a>
        }
    };
    view! {
        <nav class="tabs" aria-label=t!("Parts of the run") data-commands="">
            {Vec::from(Tab::ALL.map(link))}
        </nav>
    }
}
