//! How a run stands, and why.

use goalpost_model::{
    copy::Review,
    run::{Run, short_duration},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::recheck::{RecheckButton, can_recheck};
use crate::{
    api, browser,
    language::translate,
    live::{Live, Topic},
    route::{filled_form_address, run_address},
    widgets::{
        Actions, ButtonStyle, Callout, Chips, Fold, LinkButton, Note, Output, Prose, Tone,
        status::{Standing, StatusBadge},
    },
};

#[component]
pub fn Outcome(run: Run) -> impl IntoView {
    let warnings = run
        .warnings
        .iter()
        .map(|text| view! { <Callout tone=Tone::Warning text=text.clone() /> })
        .collect_view();
    let live = Live::get();
    let run = StoredValue::new(run);
    let standing = move || Standing::of(&run.read_value(), live.is_connected.get());
    let name = Memo::new(move |_| standing().name);
    let content = move || {
        name.with(|_| ());
        let standing = untrack(standing);
        let why = if standing.name == "unknown" {
            view! {
                <p class="reason">
                    {t!("Goalpost does not answer, so how this run stands is not known.")}
                </p>
            }
            .into_any()
        } else {
            view! { <Reason run=run.get_value() /> }.into_any()
        };
        view! {
            <StatusBadge standing />
            <div>{why}</div>
        }
    };
    view! {
        <div
            class="outcome"
            role="status"
            data-tone=Memo::new(move |_| standing().tone.name())
            data-status=name
        >
            {content}
        </div>
        {warnings}
    }
}

#[component]
fn Reason(run: Run) -> impl IntoView {
    let is_taken_back = run.is_taken_back();
    let has_old_failures = run.reason_code.as_deref() == Some("old-failures") && can_recheck(&run);
    let accept = has_old_failures
        .then(|| view! { <RecheckButton id=run.id.clone() allow_old_failures=true /> });
    // The names of the tests say more than the end of a runner's output.
    let names_tests = run
        .evidence
        .as_ref()
        .is_some_and(|evidence| evidence.tests.failing_count > 0);
    let has_draft = run.drafts_plan && run.status.is_success();
    let start_draft = has_draft.then(|| {
        let address = filled_form_address(&run.preset, &run.id);
        view! {
            <Actions>
                <LinkButton
                    icon=lu::LuListTree
                    label=t!("Edit and start the plan")
                    address
                    kind=ButtonStyle::Primary
                />
            </Actions>
        }
    });
    let failed = run
        .tasks
        .iter()
        .filter(|task| task.is_failed_task() && !run.is_decided())
        .map(|task| {
            let label = t!(
                "See to %{id}",
                id = task.task.as_ref().map_or("", |task| &task.id)
            );
            view! {
                <LinkButton
                    icon=lu::LuArrowRight
                    address=run_address(&task.id)
                    label
                    kind=ButtonStyle::Chip
                />
            }
        });
    let failed = failed.collect_view();
    let output = run.detail.map(|text| {
        if names_tests {
            view! {
                <Fold title=t!("Output")>
                    <Output text />
                </Fold>
            }
            .into_any()
        } else {
            view! { <Output text /> }.into_any()
        }
    });
    let text = run.reason.unwrap_or_else(|| match run.task_counts {
        Some(_) => t!("The plan is under way. You can close this page."),
        None if run.ranking.is_some() => t!("The attempts are under way. You can close this page."),
        None => t!("The agent is at work. You can close this page."),
    });
    let blocker = |id: String| view! { <OtherRun id /> };
    let is_pending = run.review == Some(Review::Pending);
    let predecessor = run.after.filter(|_| run.rounds == 0 || is_pending);
    let brings_both = predecessor
        .as_ref()
        .filter(|_| is_pending)
        .map(|_| t!("It started on another run's result. Keeping it brings both."));
    let blockers = run
        .waits_for
        .into_iter()
        .chain(predecessor)
        .map(blocker)
        .collect_view();
    view! {
        {is_taken_back
            .then(|| view! { <p class="reason">{t!("The run's changes were undone.")}</p> })}
        <p class=if is_taken_back { "note" } else { "reason" }>
            <Prose text />
        </p>
        {run.waiting_until.map(|until| view! { <Resumption until /> })}
        <Note text=run.hint.unwrap_or_default() />
        <Note text=brings_both.unwrap_or_default() />
        {accept}
        {start_draft}
        <Chips>{failed}{blockers}</Chips>
        {output}
    }
}

#[component]
fn OtherRun(id: String) -> impl IntoView {
    let address = run_address(&id);
    let label = id.clone();
    let other = api::load_later(move || Some(api::run(&id).following(Topic::Nothing)));
    move || {
        let label = other.get().map_or(label.clone(), |run| run.title);
        view! { <LinkButton icon=lu::LuArrowRight address=address.clone() label kind=ButtonStyle::Chip /> }
    }
}

#[component]
fn Resumption(until: i64) -> impl IntoView {
    let now = Live::get().now;
    // Only the browser knows the reader's time zone.
    let clock = RwSignal::new(String::new());
    Effect::new(move || clock.set(browser::local_time(until)));
    let text = Memo::new(move |_| {
        let time = translate(&short_duration((until - now.get()).max(0).unsigned_abs()));
        t!(
            "It goes on at %{clock}, in %{time}.",
            clock = clock.get(),
            time
        )
    });
    view! { <p>{text}</p> }
}
