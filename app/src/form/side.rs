//! The column that stays in view: the agent, the requirements, the preview and Start.

use goalpost_model::{limit_text::read_limits, plan::Split};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    agent::{AgentList, AgentTrouble, ModelFields, Warnings},
    preview::Preview,
    repetition::Repetition,
    requirements::RequirementSummary,
    state::State,
};
use crate::widgets::{
    Actions, Button, ButtonStyle, Callout, CopyButton, Field, Fold, Note, TaskError, Tone,
};

#[component]
pub fn SideColumn(state: State) -> impl IntoView {
    let link = move || location().origin().unwrap_or_default() + &state.answers.get().link();
    let has_bad_limit = move || !read_limits(&state.kept.draft.read().limits).1.is_empty();
    let edits_schedule = Memo::new(move |_| state.kept.draft.read().schedule.is_some());
    let command = move || {
        let mut submission = state.submission.get();
        submission.proof = Some(state.proof());
        submission.command_line()
    };
    view! {
        <aside class="task-side" aria-label=t!("Agent and start")>
            <Field control="agent" label=t!("Agent") error=state.starting.error_of("agent")>
                <AgentList state />
                <AgentTrouble state />
            </Field>
            <ModelFold state />
            <RequirementSummary state />
            <Warnings state />
            {move || {
                if edits_schedule.get() {
                    view! { <Repetition state /> }.into_any()
                } else {
                    view! { <Start state /> }.into_any()
                }
            }}
            // Each item of a list gets a prompt of its own.
            <Show when=move || state.answers.read().split.is_none_or(|split| split == Split::One)>
                <Preview state />
            </Show>
            <Show
                when=move || !has_bad_limit()
                fallback=|| {
                    view! { <Note text=t!("Correct the limits to copy a link or a command.") /> }
                }
            >
                <Actions>
                    <CopyButton icon=lu::LuLink label=t!("Copy link") text=link />
                    <CopyButton icon=lu::LuTerminal label=t!("Copy command") text=command />
                </Actions>
                <Show when=move || state.answers.read().has_more_than_link()>
                    <Note text=t!(
                        "A link has no attachments, and neither keeps a run by itself nor opens its boundary. The command has all that."
                    ) />
                </Show>
            </Show>
        </aside>
    }
}

#[component]
fn ModelFold(state: State) -> impl IntoView {
    let was_opened = RwSignal::new(false);
    let gist = Memo::new(move |_| {
        let answers = state.answers.get();
        answers
            .model
            .into_iter()
            .chain(answers.effort)
            .collect::<Vec<_>>()
            .join(" · ")
    });
    let errors = ["model", "effort"].map(|name| state.starting.error_of(name));
    let has_error = move || errors.iter().any(|error| !error.get().is_empty());
    view! {
        <div on:click=move |_| {
            if !was_opened.get_untracked() {
                was_opened.set(true);
            }
        }>
            <Fold title=t!("Model and effort") gist opens_when=has_error>
                <ModelFields state is_wanted=was_opened />
            </Fold>
        </div>
    }
}

#[component]
fn Start(state: State) -> impl IntoView {
    let starting = state.starting;
    let label = state.preset.read_value().form.submit_label.clone();
    let has_own_errors = move || {
        starting.has_tried.get()
            && !starting.errors.read().is_empty()
            && starting.task.error.read().is_none()
    };
    view! {
        <div class="start" data-commands="">
            <Button
                icon=lu::LuPlay
                label=move || starting.label().or(label.clone()).unwrap_or_else(|| t!("Start"))
                kind=ButtonStyle::Primary
                is_busy=move || starting.is_busy()
                on_click=move || starting.start()
            />
            <p class="note shortcut">
                <kbd>"Ctrl/⌘ Enter"</kbd>
            </p>
            // Below the button, which must not move from under the pointer.
            <TaskError task=starting.task />
            <Show when=has_own_errors>
                <Callout tone=Tone::Bad text=t!("Some answers need attention.") />
            </Show>
        </div>
    }
}
