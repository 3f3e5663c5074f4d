//! The runs that were given one goal, side by side, and the way to add another.

use goalpost_model::{
    agent::Agent,
    copy::SecondOpinion,
    run::{Run, dollars, path_in_project},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::shown::ShownRun;
use crate::{
    api::{self, Common, Task},
    live::{self, Live},
    names::Names,
    route::{Tab, run_address},
    widgets::{
        Actions, AfterLoading, Button, Code, Fact, Facts, LinkButton, Markdown, Note, Prose,
        Section, TaskError, show_loaded,
        status::{self, Elapsed, LineCounts, Standing, StatusBadge},
    },
};

const MOST_FILES: usize = 10;

#[component]
pub fn CompareTab() -> impl IntoView {
    let ShownRun { run, names, .. } = ShownRun::get();
    let ids = Memo::new(move |_| {
        let run = run.read();
        [&run.id]
            .into_iter()
            .chain(&run.siblings)
            .cloned()
            .collect::<Vec<_>>()
    });
    let columns = move || {
        ids.get()
            .into_iter()
            .map(|id| view! { <Column id names /> })
            .collect_view()
    };
    view! {
        <Show when=move || { ids.read().len() > 1 }>
            <div class="comparison">{columns}</div>
        </Show>
        <Show when=move || !status::is_damaged(&run.read())>
            <OtherAgents run=run.get_untracked() />
        </Show>
    }
}

#[component]
fn Column(id: String, names: Names) -> impl IntoView {
    let changed = Trigger::new();
    live::on_news_of(id.clone(), move || changed.notify());
    let id = StoredValue::new(id);
    let run = api::load(move || {
        changed.track();
        Some(api::run(&id.read_value()))
    });
    let has_answer = Memo::new(move |_| {
        run.get()
            .is_some_and(|run| run.status.is_final() && run.answer.is_some())
    });
    let answer =
        api::load_later(move || has_answer.get().then(|| api::answer_html(&id.read_value())));
    view! {
        <AfterLoading until=vec![run.pending()]>
            <article class="panel">
                {show_loaded(run, move |run| view! { <Figures run names /> })}
                <LinkButton
                    icon=lu::LuFileDiff
                    label=t!("Read the changes")
                    address=Tab::Changes.address(&id.read_value())
                /> {move || answer.get().map(|html| view! { <Markdown html /> })}
            </article>
        </AfterLoading>
    }
}

#[component]
fn Figures(run: Run, names: Names) -> impl IntoView {
    let live = Live::get();
    let own = run.clone();
    let heading = move || {
        view! {
            <h2>
                <a href=run_address(&own.id)>{names.agent(&own.agent)}</a>
            </h2>
            <StatusBadge standing=Standing::of(&own, live.is_connected.get()) />
        }
    };
    let files = run.changed_files.iter().take(MOST_FILES);
    let files = files
        .map(|file| view! { <Code text=path_in_project(&file.repository, &file.path) /> })
        .collect_view();
    let reason = run.reason.unwrap_or_default();
    view! {
        <header class="toolbar">{heading}</header>
        <Facts>
            <Fact name=t!("Rounds")>{run.rounds.to_string()}</Fact>
            <Fact name=t!("Time")>
                <Elapsed counted_ms=run.elapsed_ms running_since=run.running_since />
            </Fact>
            <Fact name=t!(
                "Cost"
            )>{run.usage.cost_usd.map_or_else(|| t!("Not reported"), dollars)}</Fact>
            <Fact name=t!("Lines")>
                <LineCounts diffstat=run.diffstat.unwrap_or_default() />
            </Fact>
            <Fact name=t!("Files changed: %{count}", count = run.changed_count)>{files}</Fact>
        </Facts>
        <p class="description">
            <Prose text=reason />
        </p>
    }
}

#[component]
fn OtherAgents(run: Run) -> impl IntoView {
    let (id, task) = (StoredValue::new(run.id), Task::new());
    let agents = Common::get().agents;
    let button = move |agent: Agent| {
        let opinion = SecondOpinion { agent: agent.name };
        let ask = move || task.run(api::second_opinion(&id.read_value(), &opinion), drop);
        view! { <Button icon=lu::LuPlay label=agent.label on_click=ask /> }
    };
    let buttons = show_loaded(agents, move |mut agents| {
        agents.retain(|agent| agent.path.is_some() && agent.name != run.agent);
        let none = agents
            .is_empty()
            .then(|| view! { <Note text=t!("No other agent is installed.") /> });
        view! { <Actions>{none}{agents.into_iter().map(button).collect_view()}</Actions> }
    });
    view! {
        <Section title=t!("Second opinion")>
            <Note text=t!(
                "Another agent gets the same goal, in a copy that starts where this run did."
            ) />
            {buttons}
            <TaskError task />
        </Section>
    }
}
