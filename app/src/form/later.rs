//! When a run starts, who takes it over, and whether it keeps itself.

use goalpost_model::{agent::Agent, copy::KeepAs, submission::StartTime};
use leptos::prelude::*;

use super::{repetition::Repetition, state::State, usual::admitted};
use crate::{
    api,
    language::translate,
    widgets::{Binding, Checkbox, Field, Fold, Note, Select, TextField, toggled},
};

#[component]
pub fn LaterFields(state: State) -> impl IntoView {
    let start_at = Binding::new(
        move || state.answers.read().typed_start().unwrap_or_default(),
        move |typed: String| {
            state.edit(|answers| {
                answers.start_at = (!typed.is_empty()).then_some(StartTime::Typed(typed));
            });
        },
    );
    view! {
        <div class="fields">
            <div class="fields" data-layout="split">
                <TextField
                    id="start-at"
                    label=t!("Start at")
                    text=start_at
                    placeholder=t!("Right away")
                    hint=t!(
                        "Such as `23:00`, `in 2h` or `tomorrow 6:30`, by the clock of Goalpost's machine."
                    )
                    error=state.starting.error_of("startAt")
                />
                <PredecessorField state />
            </div>
            <div class="fields" data-layout="split">
                <FallbackField state />
                <KeepField state />
            </div>
            <Show when=move || state.kept.draft.read().schedule.is_none()>
                <Fold title=t!("Repeat on a schedule")>
                    <Repetition state />
                </Fold>
            </Show>
        </div>
    }
}

#[component]
fn PredecessorField(state: State) -> impl IntoView {
    let value = Binding::new(
        move || state.answers.get().after.unwrap_or_default(),
        move |id: String| state.edit(|answers| answers.after = (!id.is_empty()).then_some(id)),
    );
    let runs = api::load_later(move || Some(api::runs_in(&state.project_path.get())));
    let options = move || {
        let mut options = vec![(String::new(), t!("No other run"))];
        let runs = runs.get().into_iter().flat_map(|page| page.runs);
        options.extend(runs.map(|run| (run.id, run.title)));
        if options.iter().all(|(id, _)| *id != value.get()) {
            options.push((value.get(), value.get()));
        }
        options
    };
    let hint = t!("It starts on that run's result, kept or not, and only if that succeeds.");
    view! {
        <Field control="after" label=t!("Start after") hint error=state.starting.error_of("after")>
            <Select id="after" options value />
        </Field>
    }
}

#[component]
fn FallbackField(state: State) -> impl IntoView {
    let chosen = Memo::new(move |_| state.fallbacks());
    let others = Memo::new(move |_| {
        let mut agents = admitted(&state.preset.read_value(), state.agents.get());
        let first = state.answers.get().agent;
        agents.retain(|agent| agent.path.is_some() && Some(&agent.name) != first.as_ref());
        agents
    });
    let draw = move |agent: Agent| {
        let name = StoredValue::new(agent.name);
        let place = move || {
            chosen
                .read()
                .iter()
                .position(|other| *other == *name.read_value())
        };
        let checked = Binding::new(
            move || place().is_some(),
            move |is_on| {
                let names = toggled(chosen.get_untracked(), name.get_value(), is_on, true);
                state.edit(|answers| answers.fallbacks = Some(names));
            },
        );
        let label = Memo::new(move |_| match place().filter(|_| chosen.read().len() > 1) {
            Some(place) => format!("{}. {}", place + 1, agent.label),
            None => agent.label.clone(),
        });
        view! { <Checkbox checked>{label}</Checkbox> }
    };
    let boxes = move || match others.get() {
        none if none.is_empty() => {
            view! { <Note text=t!("No other agent is installed.") /> }.into_any()
        }
        agents => agents.into_iter().map(draw).collect_view().into_any(),
    };
    let hint = t!("They take over in this order, on a quota, an outage, no credit or a sign-out.");
    view! {
        <Field label=t!("Fallbacks") hint error=state.starting.error_of("fallbacks")>
            <div class="fallbacks">{boxes}</div>
        </Field>
    }
}

#[component]
fn KeepField(state: State) -> impl IntoView {
    let value = Binding::new(
        move || {
            state
                .answers
                .read()
                .keep
                .map(KeepAs::name)
                .unwrap_or_default()
                .to_owned()
        },
        move |name: String| state.edit(|answers| answers.keep = KeepAs::parse(&name)),
    );
    let ways = KeepAs::ALL.map(|way| (way.name().to_owned(), translate(&way.title())));
    let options: Vec<_> = [(String::new(), t!("No"))]
        .into_iter()
        .chain(ways)
        .collect();
    let hint = t!("Only once it has succeeded, and nothing is in doubt.");
    view! {
        <Field control="keep" label=t!("Keep it by itself") hint>
            <Select id="keep" options value />
        </Field>
    }
}
