//! The done-when commands, each of which can be tried on the spot.

use goalpost_model::evidence::{CheckTrial, TriedCheck};
use icondata_lu as lu;
use leptos::prelude::*;

use super::state::State;
use crate::{
    api::{self, Task},
    browser,
    widgets::{
        Binding, Button, ButtonStyle, Callout, Chips, Field, InputKind, Output, TaskError,
        TextInput, Tone,
    },
};

#[component]
pub fn CheckFields(state: State) -> impl IntoView {
    let count = Memo::new(move |_| state.checks().len());
    let lines = move || {
        (0..count.get())
            .map(|place| view! { <CheckLine state place /> })
            .collect_view()
    };
    let add = move || {
        state.edit_checks(|checks| checks.push(String::new()));
        browser::focus_soon(&format!("#{}", id_of(count.get_untracked() - 1)));
    };
    let can_add = move || state.checks().last().is_some_and(|last| !last.is_empty());
    let suggested = Memo::new(move |_| {
        let suggested = state
            .project
            .get()
            .and_then(|project| project.suggested_check);
        suggested
            .filter(|_| state.checks() == [""])
            .unwrap_or_default()
    });
    let use_suggested = move || {
        let command = suggested.get_untracked();
        state.edit_checks(|checks| checks[0] = command);
    };
    let fault = move || {
        let fault = state
            .project
            .get()
            .and_then(|project| project.defaults_error);
        fault.map(|text| view! { <Callout tone=Tone::Bad text /> })
    };
    let hint = t!(
        "Goalpost runs this command itself when the agent claims to be done. If it fails, the agent goes on."
    );
    view! {
        <Field
            control=id_of(0)
            label=t!("Done when")
            hint
            error=state.starting.error_of("doneWhen")
        >
            {lines}
            <Chips>
                <Show when=can_add>
                    <Button
                        icon=lu::LuPlus
                        label=t!("Add a check")
                        kind=ButtonStyle::Chip
                        on_click=add
                    />
                </Show>
                <Show when=move || !suggested.get().is_empty()>
                    <Button
                        icon=lu::LuSparkles
                        label=move || t!("Use `%{command}`", command = suggested.get())
                        kind=ButtonStyle::Chip
                        on_click=use_suggested
                    />
                </Show>
            </Chips>
            {fault}
        </Field>
    }
}

fn id_of(place: usize) -> String {
    match place {
        0 => "done-when".to_owned(),
        _ => format!("check-{place}"),
    }
}

#[component]
fn CheckLine(state: State, place: usize) -> impl IntoView {
    let command = Binding::new(
        move || state.checks().get(place).cloned().unwrap_or_default(),
        move |typed| state.edit_checks(|checks| checks[place] = typed),
    );
    let (task, tried) = (Task::new(), RwSignal::new(None::<TriedCheck>));
    let try_it = move || {
        let trial = CheckTrial {
            project: state.answers.read_untracked().project.clone(),
            command: command.get_untracked(),
        };
        tried.set(None);
        task.run(api::try_check(&trial), move |result| {
            tried.set(Some(result));
        });
    };
    let input = if place == 0 {
        view! {
            <TextInput
                id=id_of(place)
                text=command
                kind=InputKind::Script
                placeholder=t!("For example: npm test")
            />
        }
        .into_any()
    } else {
        view! {
            <TextInput
                id=id_of(place)
                text=command
                kind=InputKind::Script
                name=t!("Check %{number}", number = place + 1)
            />
        }
        .into_any()
    };
    let remove = move || state.edit_checks(|checks| drop(checks.remove(place)));
    let result = move || {
        let current = tried
            .get()
            .filter(|tried| tried.run.command == command.get().trim());
        current.map(|tried| view! { <TrialResult tried /> })
    };
    view! {
        <div class="check-line">
            {input} <Button icon=lu::LuPlay label=t!("Try it") is_busy=task.busy on_click=try_it />
            {(place > 0)
                .then(|| {
                    view! {
                        <Button
                            icon=lu::LuX
                            label=t!("Remove")
                            kind=ButtonStyle::Quiet
                            on_click=remove
                        />
                    }
                })}
        </div>
        <div class="check-result" role="status">
            <TaskError task />
            {result}
        </div>
    }
}

#[component]
fn TrialResult(tried: TriedCheck) -> impl IntoView {
    let (tone, text) = if !tried.is_installed {
        (
            Tone::Bad,
            t!("Its program is not installed, so a run would end at once."),
        )
    } else if tried.run.passed {
        (
            Tone::Neutral,
            t!("It passes now. To be proven, the work must add a test that fails without it."),
        )
    } else {
        (
            Tone::Neutral,
            t!("It fails now, so a pass will prove the work."),
        )
    };
    view! {
        <Callout tone text />
        <Output text=tried.run.output />
    }
}
