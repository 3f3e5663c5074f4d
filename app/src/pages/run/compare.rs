//! The attempts at one goal side by side, and the ways to pick one or to add another.

use goalpost_model::{
    agent::Agent,
    attempts::{Attempts, Contender},
    copy::Review,
    metric::Metric,
    run::{Run, dollars},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    attempts::{attempt_heading, verdict_on},
    changes::FirstFiles,
    cross_tests::CrossTests,
    shown::{ShownRun, state_of},
};
use crate::{
    api::{self, Common, Task},
    names::Names,
    route::Tab,
    widgets::{
        Actions, AfterLoading, Button, ButtonStyle, Fact, Facts, LinkButton, Note, Prose, Section,
        TaskError, removable, show_loaded,
        status::{self, Elapsed, LineCounts},
    },
};

#[component]
pub fn CompareTab() -> impl IntoView {
    let ShownRun { run, names, .. } = ShownRun::get();
    let loaded = api::load(move || Some(api::attempts(&run.read_untracked().id)));
    let attempts = Memo::new(move |_| {
        loaded
            .get()
            .filter(|attempts| attempts.runs.len() > 1)
            .unwrap_or_default()
    });
    let task = Task::new();
    let cards = move || {
        let attempts = attempts.get();
        let cards = (1..)
            .zip(&attempts.runs)
            .map(|(number, run)| card(number, run, &attempts, names, task));
        let cards = cards.collect_view();
        view! {
            {verdict_on(&attempts, names)}
            <div class="comparison">{cards}</div>
        }
    };
    // The tests and the diffs keep the reader's place while an attempt works.
    let ends = Memo::new(move |_| {
        attempts.with(|attempts| {
            attempts
                .runs
                .iter()
                .chain(&attempts.set)
                .map(state_of)
                .collect::<String>()
        })
    });
    let details = move || {
        // A memo that is only tracked is never worked out.
        _ = ends.read();
        let Attempts { runs, set } = attempts.get_untracked();
        let tests = set.and_then(|set| set.ranking).unwrap_or_default().tests;
        removable(Box::new(move || {
            view! {
                <CrossTests tests runs=runs.clone() names />
                <Diffs runs names />
            }
            .into_any()
        }))
    };
    let can_add = move || {
        run.with(|run| !status::is_damaged(run) && (run.task.is_none() || run.is_failed_task()))
    };
    view! {
        <AfterLoading until=vec![loaded.pending()]>
            <section class="section" hidden=move || attempts.read().runs.is_empty()>
                <h2 class="visually-hidden">{t!("Attempts")}</h2>
                {cards}
                <TaskError task />
            </section>
            {details}
            <Show
                when=can_add
                fallback=|| {
                    view! {
                        <Note text=t!("Only a task that has failed gets a further attempt.") />
                    }
                }
            >
                <FurtherAttempt run=run.get_untracked() />
            </Show>
        </AfterLoading>
    }
}

fn card(number: usize, run: &Run, attempts: &Attempts, names: Names, task: Task) -> AnyView {
    let set = attempts.set.as_ref();
    let score = set.and_then(|set| set.ranking.as_ref()?.score_of(&run.id));
    let is_free =
        set.is_some_and(|set| set.status.is_final() && set.winner.as_ref() != Some(&run.id));
    let id = run.id.clone();
    let pick = (is_free && run.review == Some(Review::Pending)).then(|| {
        view! {
            <Button
                icon=lu::LuTrophy
                label=t!("Pick this one")
                on_click=move || task.run(api::pick_attempt(&id), drop)
            />
        }
    });
    let heading = attempt_heading(number, run, attempts, names);
    let run = run.clone();
    let gain = run.metric.as_ref().and_then(Metric::gain);
    view! {
        <article class="panel">
            <h3 class="attempt-heading">{heading}</h3>
            <Facts>
                {score
                    .map(|(passed, all)| {
                        view! {
                            <Fact name=t!(
                                "Others' tests"
                            )>{t!("%{passed} of %{all} pass", passed, all)}</Fact>
                        }
                    })} {gain.map(|gain| view! { <Fact name=t!("Number")>{gain}</Fact> })}
                <Fact name=t!("Lines")>
                    <LineCounts diffstat=run.diffstat.unwrap_or_default() />
                </Fact> <Fact name=t!("Rounds")>{run.rounds.to_string()}</Fact>
                <Fact name=t!("Time")>
                    <Elapsed counted_ms=run.elapsed_ms running_since=run.running_since />
                </Fact>
                <Fact name=t!(
                    "Cost"
                )>{run.usage.cost_usd.map_or_else(|| t!("Not reported"), dollars)}</Fact>
            </Facts>
            <p class="description">
                <Prose text=run.reason.unwrap_or_default() />
            </p>
            <Actions>{pick}</Actions>
        </article>
    }
    .into_any()
}

#[component]
fn Diffs(runs: Vec<Run>, names: Names) -> impl IntoView {
    let column = |(number, run): (usize, &Run)| {
        let label = t!(
            "Read the changes (files: %{count})",
            count = run.changed_count
        );
        (run.status.is_final() && run.changed_count > 0).then(|| {
            view! {
                <div class="diff">
                    <h3>{names.attempt(number, run)}</h3>
                    <FirstFiles run=run.id.clone() />
                    <LinkButton
                        icon=lu::LuFileDiff
                        label
                        address=Tab::Changes.address(&run.id)
                        kind=ButtonStyle::Quiet
                    />
                </div>
            }
        })
    };
    let columns: Vec<_> = (1..).zip(&runs).filter_map(column).collect();
    (!columns.is_empty()).then(|| {
        view! {
            <Section title=t!("Changes")>
                <div class="diffs-side-by-side">{columns}</div>
            </Section>
        }
    })
}

#[component]
fn FurtherAttempt(run: Run) -> impl IntoView {
    let (id, task) = (StoredValue::new(run.id), Task::new());
    let button = move |agent: Agent| {
        let contender = Contender {
            agent: agent.name,
            model: None,
        };
        let ask = move || task.run(api::second_opinion(&id.read_value(), &contender), drop);
        view! { <Button icon=lu::LuPlay label=agent.label on_click=ask /> }
    };
    let buttons = show_loaded(Common::get().agents, move |mut agents| {
        agents.retain(|agent| agent.path.is_some());
        view! { <Actions>{agents.into_iter().map(button).collect_view()}</Actions> }
    });
    let text = match run.task {
        Some(_) => t!(
            "The task starts over on the plan's present files. Its earlier work can still be read here."
        ),
        None => t!("One more attempt at the same goal, in a copy that starts where this run did."),
    };
    view! {
        <Section title=t!("Second opinion")>
            <Note text />
            {buttons}
            <TaskError task />
        </Section>
    }
}
