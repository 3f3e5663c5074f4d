//! The column that stays in view: the agent, the requirements, the preview and Start.

use goalpost_model::{agent::Agent, copy::Workspace, scope::Access};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    preview, requirements,
    state::{State, admitted},
};
use crate::{
    api,
    widgets::{self, Button, Tone, all},
};

pub fn column(state: State) -> AnyView {
    let label = state
        .preset
        .read_value()
        .form
        .submit_label
        .clone()
        .unwrap_or_else(|| t!("Start"));
    let has_own_errors = move || state.has_errors() && state.starting.error.read().is_none();
    let link = move || {
        format!(
            "{}{}",
            location().origin().unwrap_or_default(),
            state.answers.get_untracked().link()
        )
    };
    // The command has other defaults than the form.
    let command = move || {
        let mut answers = state.answers.get_untracked();
        answers.workspace = Some(untrack(|| state.workspace()));
        answers.proof = Some(untrack(|| state.proof()));
        answers.command_line()
    };
    view! {
        <aside class="task-side" aria-label=t!("Agent and start")>
            {agent_picker(state)}
            {requirements::summary(state)}
            {warnings(state)}
            <div class="start">
                {Button::new(lu::LuPlay, label).primary().busy_with(state.starting).on_click(move || state.start())}
                <p class="note shortcut"><kbd>"Ctrl"</kbd>"/"<kbd>"⌘"</kbd>"+"<kbd>"Enter"</kbd></p>
                // Below the button, which must not move from under the pointer.
                {state.starting.error_view()}
                {widgets::when(has_own_errors, || widgets::callout(Tone::Bad, &t!("Some answers need attention.")))}
            </div>
            {preview::preview(state)}
            <div class="actions">
                {widgets::copy_button(lu::LuLink, t!("Copy link"), link)}
                {widgets::copy_button(lu::LuTerminal, t!("Copy command"), command)}
            </div>
        </aside>
    }
    .into_any()
}

fn agent_picker(state: State) -> AnyView {
    let value = widgets::text_of(move || state.answers.read().agent.clone().unwrap_or_default());
    let is_known = widgets::flag(move || {
        state
            .agent()
            .is_some_and(|agent| state.preset.read_value().admits(agent.family.as_deref()))
    });
    let list = widgets::dynamic(move || {
        let option = |agent: Agent| {
            (
                agent.name,
                if agent.path.is_some() {
                    agent.label
                } else {
                    t!("%{name} (not installed)", name = agent.label)
                },
            )
        };
        // A link may name an agent that is not on offer. It shows, and the requirements say what is wrong with it.
        let foreign = (!is_known.get()).then(|| (value.get_untracked(), value.get_untracked()));
        let options = admitted(&state.preset.read_value(), state.agents.get())
            .into_iter()
            .map(option)
            .chain(foreign)
            .collect();
        widgets::select("agent", None, options, value, move |name| {
            state.edit(|answers| answers.agent = Some(name));
        })
    });
    let how_to_get = widgets::dynamic(move || match (state.agents.error(), state.agent()) {
        (Some(error), _) => widgets::refusal(&error),
        (_, Some(agent)) if agent.path.is_none() => {
            let how = agent.install_hint.map_or_else(
                || t!("Install it and put it on PATH, or choose another agent."),
                |command| {
                    t!(
                        "Install it with `%{command}`, or choose another agent.",
                        command
                    )
                },
            );
            widgets::callout(Tone::Warning, &how)
        }
        _ => ().into_any(),
    });
    widgets::field(
        Some("agent"),
        t!("Agent"),
        false,
        None,
        state.error_of("agent"),
        all([list, how_to_get]),
    )
}

/// What the user should know before the start.
fn warnings(state: State) -> AnyView {
    let host = api::load(|| Some(api::host()));
    widgets::dynamic(move || {
        let mut warnings = Vec::new();
        if let Some(why) = host.get().and_then(|host| host.detail) {
            warnings.push(format!(
                "{} {why}",
                t!("The boundary cannot be enforced here, so the agent is only asked to keep to it.")
            ));
        }
        let answers = state.answers.read();
        let repositories = state
            .project
            .get()
            .into_iter()
            .filter(|_| state.workspace() == Workspace::InPlace)
            .flat_map(|project| project.repositories);
        for repository in repositories.filter(|repository| {
            !repository.under_git && repository.access(&answers.repositories) == Access::Write
        }) {
            warnings.push(t!(
                "%{folder} is not under git, so it has no diff and no undo.",
                folder = repository.name
            ));
        }
        let of_cost = answers
            .limits
            .max_cost_usd
            .and_then(|_| state.agent())
            .and_then(|agent| agent.reports_cost.warning(&agent.label));
        warnings.extend(of_cost.map(|warning| warning.text(crate::language::current())));
        all(warnings
            .iter()
            .map(|warning| widgets::callout(Tone::Warning, warning)))
    })
}
