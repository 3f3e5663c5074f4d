//! Which agent works, with which model, and what the user should know of that before the start.

use goalpost_model::{agent::Agent, submission::Submission};
use leptos::prelude::*;

use super::{boundary::BoundaryLine, state::State, usual::admitted};
use crate::{
    api,
    language::translate,
    widgets::{Binding, Callout, Field, Note, Refusal, Select, TextInput, Tone},
};

/// No agent's name has a slash.
const UNFOLD: &str = "/more";

#[component]
pub fn AgentList(state: State) -> impl IntoView {
    let chosen = Memo::new(move |_| state.answers.read().agent.clone().unwrap_or_default());
    let is_unfolded = RwSignal::new(false);
    let option = |agent: Agent| match agent.path {
        Some(_) => (agent.name, agent.label),
        None => (
            agent.name,
            t!("%{name} (not installed)", name = agent.label),
        ),
    };
    let options = move || {
        let agents = admitted(&state.preset.read_value(), state.agents.get());
        let has_any = agents.iter().any(|agent| agent.path.is_some());
        let is_shown = |agent: &Agent| {
            agent.path.is_some() || !has_any || is_unfolded.get() || agent.name == chosen.get()
        };
        let (shown, folded): (Vec<_>, Vec<_>) = agents.into_iter().partition(is_shown);
        let mut options: Vec<_> = shown.into_iter().map(option).collect();
        // A link may name an agent that is not on offer. It shows, and the requirements say what is wrong with it.
        if !options.iter().any(|(name, _)| *name == chosen.get()) {
            options.push((chosen.get(), chosen.get()));
        }
        if !folded.is_empty() {
            options.push((
                UNFOLD.to_owned(),
                t!("Not installed: %{count}…", count = folded.len()),
            ));
        }
        options
    };
    let choose = move |name: String| {
        if name == UNFOLD {
            return is_unfolded.set(true);
        }
        state.edit(|answers| {
            answers.agent = Some(name);
            // They were in the words of the agent before.
            answers.model = None;
            answers.effort = None;
        });
    };
    view! { <Select id="agent" options value=Binding::new(move || chosen.get(), choose) /> }
}

/// Why the chosen agent cannot work, if it cannot.
#[component]
pub fn AgentTrouble(state: State) -> impl IntoView {
    move || match (state.agents.error(), state.agent()) {
        (Some(error), _) => view! { <Refusal error /> }.into_any(),
        (_, Some(agent)) if agent.path.is_none() => {
            let text = match agent.install_hint {
                Some(command) => t!(
                    "Install it with `%{command}`, or choose another agent.",
                    command
                ),
                None => t!("Install it and put it on PATH, or choose another agent."),
            };
            view! { <Callout tone=Tone::Warning text /> }.into_any()
        }
        _ => ().into_any(),
    }
}

/// Asking an agent for its models starts its program, so that waits until `is_wanted`.
#[component]
pub fn ModelFields(state: State, #[prop(into)] is_wanted: Signal<bool>) -> impl IntoView {
    let agent = Memo::new(move |_| {
        let agent = state
            .agent()
            .filter(|agent| agent.takes_model && agent.path.is_some());
        agent.map(|agent| agent.name).unwrap_or_default()
    });
    let offer = api::load_later(move || {
        (is_wanted.get() && !agent.get().is_empty()).then(|| api::models(&agent.get()))
    });
    let current = move || {
        offer
            .get()
            .filter(|_| !offer.is_stale())
            .unwrap_or_default()
    };
    let models = Signal::derive(move || {
        current()
            .models
            .into_iter()
            .map(|model| model.value)
            .collect::<Vec<_>>()
    });
    let efforts = Signal::derive(move || current().efforts);
    let bind = move |place: fn(&mut Submission) -> &mut Option<String>| {
        let set = move |typed: String| {
            let shown_agent = state.answers.read_untracked().agent.clone();
            state.edit(|answers| {
                answers.agent = shown_agent;
                *place(answers) = Some(typed).filter(|typed| !typed.is_empty());
            });
        };
        Binding::new(
            move || place(&mut state.answers.get()).take().unwrap_or_default(),
            set,
        )
    };
    let (model, effort) = (
        bind(|answers| &mut answers.model),
        bind(|answers| &mut answers.effort),
    );
    let note = move || {
        let text = match offer.result() {
            _ if agent.get().is_empty() => t!("This agent cannot be given a model here."),
            _ if offer.is_stale() => t!("Asking the agent for its models…"),
            Some(Err(error)) => error.message,
            Some(Ok(offer)) if offer.models.is_empty() => {
                t!("This agent lists no models. Type a name that it knows.")
            }
            _ => String::new(),
        };
        view! { <Note text /> }
    };
    let is_set = move || !(model.get() + &effort.get()).is_empty();
    view! {
        <Show when=move || !agent.get().is_empty() || is_set()>
            <div class="model-fields">
                <Field control="model" label=t!("Model") error=state.starting.error_of("model")>
                    <TextInput
                        id="model"
                        text=model
                        suggestions=models
                        placeholder=t!("The agent's own")
                    />
                </Field>
                <Field control="effort" label=t!("Effort") error=state.starting.error_of("effort")>
                    <TextInput
                        id="effort"
                        text=effort
                        suggestions=efforts
                        placeholder=t!("The agent's own")
                    />
                </Field>
            </div>
        </Show>
        {note}
    }
}

#[component]
pub fn Warnings(state: State) -> impl IntoView {
    let of_cost = Memo::new(move |_| {
        let agent = state
            .answers
            .read()
            .limits
            .max_cost_usd
            .and_then(|_| state.agent())?;
        agent
            .reports_cost
            .warning(&agent.label)
            .as_ref()
            .map(translate)
    });
    view! {
        <BoundaryLine state />
        {move || of_cost.get().map(|text| view! { <Callout tone=Tone::Warning text /> })}
    }
}
