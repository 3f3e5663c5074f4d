//! Shows what a list in the goal would start: one run, a run for each item, or a plan.

use goalpost_model::{
    ApiError,
    forge::issues_in,
    plan::{ListedTask, PlanText, Split, TaskList},
    share::install_link,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{issue_preview::IssuePreview, state::State};
use crate::{
    api, browser,
    live::{Live, Topic},
    widgets::{Binding, Code, FieldError, Fold, LinkButton, Note, Segmented, presets::SkillBadge},
};

#[component]
pub fn ListPreview(
    state: State,
    text: Binding<String>,
    /// Whether a text that reads as a list is split before the user has chosen that.
    #[prop(optional)]
    suggests: bool,
) -> impl IntoView {
    let (starting, draft) = (state.starting, state.kept.draft);
    let chosen = Memo::new(move |_| {
        let draft = draft.read();
        (draft.is_split_chosen || !suggests).then(|| draft.answers.split.unwrap_or_default())
    });
    let question_about = move |text: String| {
        let start = text.trim();
        let may_be_list = (start.contains('\n') || start.starts_with(['{', '-']))
            && issues_in(start).0.is_empty();
        may_be_list.then(|| PlanText {
            text,
            split: chosen.get(),
            agent: Some(state.agent_name.get()).filter(|name| !name.is_empty()),
            project: Some(state.project_path.get()).filter(|path| !path.is_empty()),
        })
    };
    let present = Memo::new(move |_| question_about(text.get()));
    let settled = browser::settled(move || text.get());
    let asked = Memo::new(move |_| question_about(settled.get()));

    let latest = RwSignal::new(None::<(PlanText, Result<TaskList, ApiError>)>);
    let live = Live::get();
    Effect::new(move || {
        live.track(Topic::Machine);
        let Some(question) = asked.get() else {
            return latest.set(None);
        };
        api::read_plan(&question).then(move |answer| {
            if asked.try_get_untracked().flatten().as_ref() == Some(&question) {
                latest.try_set(Some((question, answer)));
            }
        });
    });
    let list = Memo::new(move |_| {
        let list = latest
            .get()
            .filter(|_| present.read().is_some())
            .and_then(|(_, answer)| answer.ok());
        list.filter(|list| list.split != Split::One || list.tasks.len() > 1)
    });
    let fault = Memo::new(
        move |_| match latest.get().filter(|_| present.read().is_some()) {
            Some((question, Err(error))) if is_worth_telling(&question) => error.message,
            _ => String::new(),
        },
    );

    let shown = StoredValue::new(None);
    Effect::new(move || {
        let question = present.get();
        if question.is_some() && latest.read().as_ref().map(|(read, _)| read) != question.as_ref() {
            return starting.count_of_items.set(None);
        }
        let items = list.get().filter(|list| list.split != Split::One);
        if (items.is_some() && items != shown.get_value()) || !fault.get().is_empty() {
            // Nothing starts before the user has seen what it would be.
            starting.uploads.is_awaited.set(false);
        }
        let split = match (&items, question) {
            (Some(list), _) => Some(list.split),
            (None, Some(_)) if !fault.get().is_empty() => {
                // The server then refuses it too, unless the user chooses one goal.
                chosen
                    .get()
                    .or(Some(Split::Plan))
                    .filter(|split| *split != Split::One)
            }
            (None, _) => None,
        };
        if draft.read_untracked().answers.split != split {
            draft.update(|draft| draft.answers.split = split);
        }
        starting
            .count_of_items
            .set(Some(items.as_ref().map_or(0, |list| list.tasks.len())));
        shown.set_value(items);
    });

    let items = move || {
        list.get()
            .filter(|list| list.split != Split::One)
            .map(|list| view! { <Items state list /> })
    };
    view! {
        <IssuePreview state text />
        <Show when=move || list.read().is_some() || !fault.read().is_empty()>
            <div class="list-preview">
                <SplitChoice state />
                <FieldError error=fault />
                {items}
            </div>
        </Show>
    }
}

#[component]
fn SplitChoice(state: State) -> impl IntoView {
    let draft = state.kept.draft;
    let value = Binding::new(
        move || {
            draft
                .read()
                .answers
                .split
                .unwrap_or_default()
                .name()
                .to_owned()
        },
        move |name: String| {
            state.edit_draft(|draft| {
                (draft.answers.split, draft.is_split_chosen) = (Split::parse(&name), true);
            });
        },
    );
    let options = vec![
        ("one", t!("One goal")),
        ("runs", t!("A run for each")),
        ("plan", t!("A plan")),
    ];
    view! { <Segmented group="split" name=t!("What the list becomes") options value /> }
}

/// After words of its own, a text is more likely one goal than a list with a fault.
fn is_worth_telling(question: &PlanText) -> bool {
    match question.split {
        Some(split) => split != Split::One,
        None => !question.text.trim_start().starts_with(char::is_alphabetic),
    }
}

#[component]
fn Items(state: State, list: TaskList) -> impl IntoView {
    let is_plan = list.split == Split::Plan;
    let meaning = if is_plan {
        t!(
            "Tasks: %{count}. Each starts on the work of those that it needs, and all make one result.",
            count = list.tasks.len()
        )
    } else {
        t!("Each gets a result of its own, to keep or discard.")
    };
    let items = list
        .tasks
        .into_iter()
        .map(|task| view! { <Item state task is_plan /> });
    let checks = (!list.checks.is_empty()).then(|| {
        view! { <p class="note">{t!("For all of them:")} " " <Checks all=list.checks /></p> }
    });
    let context = (!list.context.is_empty()).then(|| {
        view! {
            <Fold title=t!("Other text that each agent gets")>
                <p class="typed">{list.context}</p>
            </Fold>
        }
    });
    let ticked = (list.ticked > 0).then(|| {
        t!(
            "Left out, since they are ticked: %{count}",
            count = list.ticked
        )
    });
    let left_out = list
        .left_out
        .into_iter()
        .map(|what| t!("Left out: %{what}", what));
    view! {
        <Note text=meaning />
        <ol aria-label=t!("Goals") tabindex="0">
            {items.collect_view()}
        </ol>
        {checks}
        {context}
        {ticked
            .into_iter()
            .chain(left_out)
            .map(|text| view! { <p class="note">{text}</p> })
            .collect_view()}
    }
}

#[component]
fn Item(state: State, task: ListedTask, is_plan: bool) -> impl IntoView {
    let details = if is_plan {
        String::new()
    } else {
        let lines = task
            .text
            .lines()
            .skip(1)
            .filter(|line| task.checks.iter().all(|check| !line.contains(check)));
        lines.collect::<Vec<_>>().join(" ")
    };
    let after = (!task.after.is_empty()).then(|| t!("after %{ids}", ids = task.after.join(", ")));
    let command = task.command.map(|found| {
        let skill = found.command.skill.map(|skill| {
            let install = (!found.missing_skills.is_empty()).then(|| {
                let (agent, back) = (state.answers.get().agent, state.kept.address());
                let address = install_link(
                    &found.missing_skills,
                    agent.as_deref(),
                    &back,
                    &state.project_path.get(),
                );
                view! { <LinkButton icon=lu::LuDownload label=t!("Install") address /> }
            });
            view! {
                <SkillBadge skill is_installed=found.has_skill />
                {install}
            }
        });
        view! {
            <span class="note">{found.preset_name}</span>
            {skill}
        }
    });
    view! {
        <li>
            <span class="task-id">{task.id}</span>
            <div>
                <span>{task.title}</span>
                <span class="note">{details} {after}</span>
                {command}
                <Checks all=task.checks />
            </div>
        </li>
    }
}

#[component]
fn Checks(all: Vec<String>) -> impl IntoView {
    all.into_iter()
        .map(|text| view! { <Code text /> })
        .collect_view()
}
