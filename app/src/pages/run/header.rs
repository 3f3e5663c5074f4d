//! The top of a run's page: its title, its figures, and what can be done with the run as a whole.

use goalpost_model::{
    attempts::Ranking,
    copy::Review,
    inbox::Shelf,
    run::{Run, dollars},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    language::translate,
    names::Names,
    navigation::Navigation,
    route::{filled_form_address, run_address},
    title::PageTitle,
    widgets::{
        Button, ButtonStyle, ConfirmButton, Icon, LinkButton, Note, Output, TaskError,
        status::{self, Ago, Elapsed, LineCounts, Standing},
    },
};

#[component]
pub fn Header(run: Run) -> impl IntoView {
    let name_in_tab = format!("{}: {}", Standing::of(&run, true).word, run.title);
    let (id, task) = (StoredValue::new(run.id.clone()), Task::new());
    let links = (!status::has_lost_its_record(&run) && run.task.is_none()).then(|| {
        let again = filled_form_address(&run.preset, &run.id);
        view! {
            <LinkButton
                icon=lu::LuRotateCw
                label=t!("Run again")
                address=again
                kind=ButtonStyle::Quiet
            />
            <a class="button quiet" href=api::run_path(&run.id, "/export") download="">
                <Icon symbol=lu::LuDownload />
                {t!("Export")}
            </a>
        }
    });
    let can_be_dismissed = run.task.is_none()
        && run.attempt_of.is_none()
        && run.shelf == Shelf::NeedsYou
        && run.review != Some(Review::Pending);
    let dismiss = move || task.run(api::dismiss_run(&id.read_value()), drop);
    let title = match &run.task {
        Some(task) => format!("{} {}", task.id, run.title),
        None => run.title.clone(),
    };
    let ending = if run.status.is_final() && run.task.is_some() {
        ().into_any()
    } else if run.status.is_final() {
        view! { <DeleteButton run task /> }.into_any()
    } else {
        let cancel = move || task.run(api::cancel_run(&id.read_value()), drop);
        // In the palette, a few letters and Enter must not end a night's work.
        view! {
            <span data-no-command="">
                <Button
                    icon=lu::LuCircleStop
                    label=t!("Cancel")
                    is_busy=task.busy
                    on_click=cancel
                />
            </span>
            <span class="only-in-palette">
                <ConfirmButton
                    icon=lu::LuCircleStop
                    label=t!("Cancel the run")
                    question=t!("Cancel this run?")
                    back_label=t!("Let it work")
                    on_confirm=cancel
                >
                    <p>{t!("Its work so far stays, and you can continue it.")}</p>
                </ConfirmButton>
            </span>
        }
        .into_any()
    };
    view! {
        <header class="page-header">
            <h1>{title}</h1>
            <PageTitle name=name_in_tab />
            <div class="actions" data-commands="">
                {links}
                {can_be_dismissed
                    .then(|| {
                        view! {
                            <Button
                                icon=lu::LuArchive
                                label=t!("Dismiss")
                                kind=ButtonStyle::Quiet
                                on_click=dismiss
                            />
                        }
                    })}
                {ending}
                <NextToReview id=id.get_value() />
            </div>
        </header>
        <TaskError task />
    }
}

#[component]
fn DeleteButton(run: Run, task: Task) -> impl IntoView {
    let navigation = Navigation::get();
    let loss = if run.review == Some(Review::Pending) {
        t!("Its changes have not been kept, and go with it.")
    } else {
        t!("Its transcript and its undo go with it. Your files stay as they are.")
    };
    let rescued = run.rescued_edits.join("\n");
    let rescue_note = if rescued.is_empty() {
        String::new()
    } else {
        t!(
            "Undo overwrote edits of yours. They stay in these folders, but with the run gone, Goalpost will no longer point to them."
        )
    };
    let delete = move || task.run(api::delete_run(&run.id), move |_| navigation.go("/runs"));
    view! {
        <ConfirmButton
            icon=lu::LuTrash2
            label=t!("Delete")
            question=t!("Delete this run?")
            is_busy=task.busy
            on_confirm=delete
        >
            <p>{loss.clone()}</p>
            <Note text=rescue_note.clone() />
            <Output text=rescued.clone() />
        </ConfirmButton>
    }
}

/// Leads through the runs that wait for the user, one after another.
#[component]
fn NextToReview(id: String) -> impl IntoView {
    let inbox = api::load_later(|| Some(api::inbox()));
    let next = Memo::new(move |_| {
        let shelves = inbox.get().into_iter().flatten();
        let waiting = shelves.filter(|shelf| matches!(shelf.shelf, Shelf::NeedsYou | Shelf::Ready));
        let ids: Vec<String> = waiting
            .flat_map(|shelf| shelf.runs)
            .map(|run| run.id)
            .collect();
        let after_this = ids
            .iter()
            .position(|other| *other == id)
            .map_or(0, |place| place + 1);
        let next = ids
            .get(after_this)
            .or(ids.first())
            .filter(|next| **next != id);
        next.map(|next| run_address(next)).unwrap_or_default()
    });
    move || {
        let address = Some(next.get()).filter(|address| !address.is_empty())?;
        Some(view! {
            <LinkButton
                icon=lu::LuArrowRight
                label=t!("Next to review")
                address
                kind=ButtonStyle::Quiet
            />
        })
    }
}

#[component]
pub fn Byline(run: Run, names: Names) -> impl IntoView {
    let is_known = !status::has_lost_its_record(&run);
    let figures = is_known.then(|| {
        let diffstat = run.diffstat.filter(|_| run.changed_count > 0);
        let progress = match run.ranking {
            Some(_) => translate(&Ranking::count(run.attempts.len())),
            None => t!(
                "Round %{number} of %{most}",
                number = run.rounds,
                most = run.limits.max_rounds
            ),
        };
        view! {
            {run.task_counts.map(|counts| view! { <span>{translate(&counts.phrase())}</span> })}
            <span>{progress}</span>
            <span>
                <Elapsed counted_ms=run.elapsed_ms running_since=run.running_since />
            </span>
            {run.usage.cost_usd.map(|cost| view! { <span>{dollars(cost)}</span> })}
            {run.note_on_cost().map(|note| view! { <span>{translate(&note)}</span> })}
            {diffstat.map(|diffstat| view! { <LineCounts diffstat /> })}
            <span>
                <Ago time=run.ended_at.unwrap_or(run.created_at) />
            </span>
        }
    });
    let words = move || {
        let project = is_known.then(|| names.project(&run.project));
        let words = [
            project,
            Some(names.agents_of(&run)),
            run.model.clone(),
            run.effort.clone(),
        ];
        words
            .into_iter()
            .flatten()
            .map(|word| view! { <span>{word}</span> })
            .collect_view()
    };
    view! { <p class="run-meta byline">{words}{figures}</p> }
}
