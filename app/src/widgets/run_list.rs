//! Runs as a list.

use goalpost_model::{
    attempts::Ranking,
    copy::{Review, short_size},
    evidence::Doubt,
    metric::Metric,
    run::{Run, Status, dollars},
};
use leptos::prelude::*;

use super::{
    Prose,
    status::{self, Ago, LineCounts, LocalTime, Standing, StatusBadge},
};
use crate::{language::translate, live::Live, names::Names, route::run_address};

/// A line keeps the focus while its run changes.
#[component]
pub fn RunList(
    runs: Memo<Vec<Run>>,
    names: Names,
    /// Draws the buttons at the end of a line.
    #[prop(optional, into)]
    actions: Option<Callback<Run, AnyView>>,
) -> impl IntoView {
    let ids = move || {
        runs.read()
            .iter()
            .map(|run| run.id.clone())
            .collect::<Vec<_>>()
    };
    let draw = move |id: String| {
        let address = run_address(&id);
        let run = Memo::new(move |_| runs.read().iter().find(|run| run.id == id).cloned());
        let buttons = move || {
            actions
                .zip(run.get())
                .map(|(actions, run)| actions.run(run))
        };
        view! {
            <li data-stop="">
                <a href=address data-handle="">
                    {move || run.read().as_ref().map(|run| run_line(run, names, actions.is_some()))}
                </a>
                {buttons}
            </li>
        }
        .into_any()
    };
    view! {
        <ul class="run-list">
            <For each=ids key=String::clone children=draw />
        </ul>
    }
}

/// No component, so that its caller draws it again when a signal that it reads has changed.
fn run_line(run: &Run, names: Names, is_brief: bool) -> impl IntoView + use<> {
    let is_known = !status::has_lost_its_record(run);
    let time = is_known.then(|| match run.waiting_until {
        Some(time) => view! { <LocalTime time /> }.into_any(),
        None => view! { <Ago time=run.ended_at.unwrap_or(run.created_at) /> }.into_any(),
    });
    let diffstat = run.diffstat.filter(|_| run.changed_count > 0);
    let is_plain = run.status.is_success() || run.status == Status::Running;
    let shown = run
        .evidence
        .as_ref()
        .filter(|_| run.shown_level().is_some());
    let reason = match shown {
        Some(evidence) if is_plain => {
            let doubt = evidence.doubts.first();
            Some(translate(
                &doubt.map_or_else(|| evidence.meaning(), Doubt::phrase),
            ))
        }
        _ => run.reason.clone().filter(|_| !is_plain),
    };
    let obstacle = run
        .answer
        .clone()
        .filter(|_| run.reason_code.as_deref() == Some("blocked"));
    let title = run.title.clone();
    let standing = Standing::of(run, Live::get().is_connected.get());
    let details = details(run, names, is_brief);
    view! {
        <StatusBadge standing />
        <span class="run-title">{title}</span>
        <span class="run-size">{diffstat.map(|diffstat| view! { <LineCounts diffstat /> })}</span>
        <span class="run-time">{time}</span>
        <span class="run-meta">
            {details.into_iter().map(|text| view! { <span>{text}</span> }).collect_view()}
        </span>
        {reason
            .map(|text| {
                view! {
                    <span class="run-reason">
                        <Prose text />
                        " "
                        {obstacle}
                    </span>
                }
            })}
    }
}

/// Brief ones are for the inbox, whose shelves already say what waits to be kept.
fn details(run: &Run, names: Names, is_brief: bool) -> Vec<String> {
    let count = run.changed_count;
    let review = match run.review {
        Some(Review::Pending) if run.status.is_final() && !is_brief => Some(t!("Not kept yet")),
        Some(Review::Kept) if !run.undone => Some(t!("Kept")),
        _ => None,
    };
    let details = [
        (!status::has_lost_its_record(run)).then(|| names.project(&run.project)),
        Some(run.task_counts.map_or_else(
            || names.preset(&run.preset),
            |counts| translate(&counts.phrase()),
        )),
        run.ranking
            .as_ref()
            .map(|_| translate(&Ranking::count(run.attempts.len()))),
        Some(if run.ranking.is_some() {
            names.agents_of(run)
        } else {
            names.agent(&run.agent)
        }),
        run.metric
            .as_ref()
            .and_then(Metric::gain)
            .filter(|_| run.shown_level().is_none()),
        (count > 0).then(|| t!("Files changed: %{count}", count)),
        run.usage.cost_usd.map(dollars),
        review,
        run.copy_bytes.filter(|_| !is_brief).map(short_size),
    ];
    details.into_iter().flatten().collect()
}
