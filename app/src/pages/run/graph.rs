//! A plan's tasks, live. Those in one row do not need each other.

use goalpost_model::{plan::depths, run::Run};
use leptos::prelude::*;

use crate::{
    language::translate,
    live::Live,
    route::{Tab, run_address},
    widgets::{
        Note, Section,
        status::{LineCounts, Standing, StatusBadge},
    },
};

#[component]
pub fn TaskGraph(plan: Memo<Run>) -> impl IntoView {
    let rows = Memo::new(move |_| {
        let plan = plan.read();
        let tasks = plan.tasks.iter().flat_map(|run| &run.task);
        let needs: Vec<_> = tasks
            .map(|task| (task.id.as_str(), task.after.as_slice()))
            .collect();
        let mut rows: Vec<Vec<usize>> = Vec::new();
        for (place, depth) in depths(&needs).into_iter().enumerate() {
            rows.resize(rows.len().max(depth + 1), Vec::new());
            rows[depth].push(place);
        }
        rows
    });
    let draw_row = move |row: Vec<usize>| {
        let card = move |place: usize| {
            let task = Memo::new(move |_| plan.read().tasks.get(place).cloned());
            move || task.get().map(|run| view! { <TaskCard run /> })
        };
        view! {
            <li>
                <ul>{row.into_iter().map(card).collect_view()}</ul>
            </li>
        }
    };
    view! {
        <Show when=move || !rows.read().is_empty()>
            <Section title=t!("Tasks")>
                <ol class="task-graph">
                    {move || rows.get().into_iter().map(draw_row).collect_view()}
                </ol>
            </Section>
        </Show>
    }
}

#[component]
fn TaskCard(run: Run) -> impl IntoView {
    let standing = Standing::of(&run, Live::get().is_connected.get_untracked());
    let tone = standing.tone.name();
    let has_failed = run.is_failed_task();
    let task = run.task?;
    let why = match task.stage.title() {
        Some(title) => translate(&title),
        None => run
            .reason
            .filter(|_| has_failed || run.waiting_until.is_some())
            .unwrap_or_default(),
    };
    let after = (!task.after.is_empty()).then(|| t!("after %{ids}", ids = task.after.join(", ")));
    let changes = run
        .diffstat
        .filter(|_| run.changed_count > 0)
        .map(|diffstat| {
            view! {
                <a href=Tab::Changes.address(&run.id)>
                    <span class="visually-hidden">{t!("The changes of %{id}", id = task.id)}</span>
                    <LineCounts diffstat />
                </a>
            }
        });
    Some(view! {
        <li class="task-card" data-tone=tone>
            <a class="task-title" href=run_address(&run.id)>
                <span class="task-id">{task.id}</span>
                " "
                {run.title}
            </a>
            <div>
                <StatusBadge standing />
                {changes}
                <span class="note">{after}</span>
            </div>
            <Note text=why />
        </li>
    })
}
