//! The done-when commands, each of which can be tried on the spot.

use goalpost_model::evidence::{CheckTrial, TriedCheck};
use icondata_lu as lu;
use leptos::prelude::*;

use super::state::State;
use crate::{
    api::{self, Task},
    browser,
    widgets::{self, Button, Text, Tone, all},
};

pub fn done_when(state: State) -> AnyView {
    let count = Memo::new(move |_| state.checks().len());
    let lines = widgets::dynamic(move || all((0..count.get()).map(|place| line(state, place))));
    let chips = widgets::dynamic(move || {
        let checks = state.checks();
        let project = state.project.get();
        let suggested = project.and_then(|project| project.suggested_check);
        match suggested {
            _ if checks.last().is_some_and(|last| !last.is_empty()) => {
                chip(lu::LuPlus, &t!("Add a check"), move || {
                    state.edit_checks(|checks| checks.push(String::new()));
                    browser::focus_soon(&format!("#{}", id_of(count.get_untracked() - 1)));
                })
            }
            Some(command) if checks.len() == 1 => chip(
                lu::LuSparkles,
                &t!("Use `%{command}`", command),
                move || {
                    state.edit_checks(|checks| checks[0].clone_from(&command));
                },
            ),
            _ => ().into_any(),
        }
    });
    let fault = widgets::dynamic(move || {
        let fault = state
            .project
            .get()
            .and_then(|project| project.defaults_error);
        fault
            .map(|fault| widgets::callout(Tone::Bad, &fault))
            .into_any()
    });
    let hint = t!(
        "Goalpost runs this command itself when the agent claims to be done. If it fails, the agent goes on."
    );
    widgets::field(
        Some("done-when"),
        t!("Done when"),
        false,
        Some(&hint),
        state.error_of("doneWhen"),
        view! { {lines}<div class="chips">{chips}</div>{fault} }.into_any(),
    )
}

fn chip(symbol: widgets::Icon, label: &str, act: impl Fn() + 'static) -> AnyView {
    view! { <button type="button" class="chip" on:click=move |_| act()>{widgets::icon(symbol)}{widgets::prose(label)}</button> }.into_any()
}

fn id_of(place: usize) -> String {
    match place {
        0 => "done-when".to_owned(),
        _ => format!("check-{place}"),
    }
}

fn line(state: State, place: usize) -> AnyView {
    let command = widgets::text_of(move || state.checks().get(place).cloned().unwrap_or_default());
    let set = move |typed| state.edit_checks(|checks| checks[place] = typed);
    let text = Text::new(&id_of(place), command, set).monospace();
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
    let mut parts = vec![
        match place {
            0 => text.placeholder(t!("For example: npm test")).control(),
            _ => text.named(t!("Check %{number}", number = place + 1)),
        },
        Button::new(lu::LuPlay, t!("Try it"))
            .busy_with(task)
            .on_click(try_it),
    ];
    if place > 0 {
        let remove = move || state.edit_checks(|checks| drop(checks.remove(place)));
        parts.push(Button::new(lu::LuX, t!("Remove")).quiet().on_click(remove));
    }
    let result = widgets::dynamic(move || {
        let tried = tried.get();
        let current = tried.filter(|tried| tried.run.command == command.read().trim());
        current.as_ref().map(result_of).into_any()
    });
    view! {
        <div class="check-line">{all(parts)}</div>
        <div class="check-result" role="status">{task.error_view()}{result}</div>
    }
    .into_any()
}

fn result_of(tried: &TriedCheck) -> AnyView {
    let verdict = if !tried.is_installed {
        widgets::callout(
            Tone::Bad,
            &t!("Its program is not installed, so a run would end at once."),
        )
    } else if tried.run.passed {
        let text =
            t!("It passes now. To be proven, the work must add a test that fails without it.");
        widgets::callout(Tone::Neutral, &text)
    } else {
        widgets::callout(
            Tone::Neutral,
            &t!("It fails now, so a pass will prove the work."),
        )
    };
    let output = Some(tried.run.output.as_str()).filter(|output| !output.is_empty());
    all([verdict, output.map(widgets::preformatted).into_any()])
}
