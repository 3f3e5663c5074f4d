//! The requirement summary: a row for each, with its state and the commands that bind it.

use goalpost_model::{
    requirement::{AGENT, CLI, RequirementRow, SKILL},
    share::{self, segment},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{self, Tone, all};

const MOST_COMMANDS_NAMED: usize = 6;

pub fn summary(state: State) -> AnyView {
    widgets::dynamic(move || {
        let Some(gate) = state
            .gate
            .get()
            .filter(|gate| !gate.requirements.is_empty())
        else {
            return ().into_any();
        };
        let missing: Vec<&str> = gate
            .unmet()
            .filter(|row| row.kind == SKILL)
            .map(|row| row.name.as_str())
            .collect();
        let install_all =
            (missing.len() > 1).then(|| install_link(state, &missing, t!("Install all")));
        view! {
            <section class="requirements" aria-labelledby="requirements">
                <header><h2 id="requirements">{t!("Requirements")}</h2>{install_all}</header>
                <ul>{all(gate.requirements.iter().map(|row| line(state, row)))}</ul>
            </section>
        }
        .into_any()
    })
}

/// The form's draft is in the browser's storage, so the way back needs no answers.
fn install_link(state: State, skills: &[&str], label: String) -> AnyView {
    let (back, skills) = (
        format!(
            "/presets/{}",
            segment(&state.preset.read_value().summary.id)
        ),
        skills.join("\n"),
    );
    let address = widgets::text_of(move || {
        share::install_link(
            &skills.lines().collect::<Vec<_>>(),
            state.answers.read().agent.as_deref(),
            &back,
            &state.project_path.read(),
        )
    });
    view! { <a class="button" href=address>{widgets::icon(lu::LuDownload)}{label}</a> }.into_any()
}

fn line(state: State, row: &RequirementRow) -> AnyView {
    let badge = match row.satisfied {
        Some(true) => widgets::badge(
            Tone::Good,
            Some(lu::LuCheck),
            if row.kind == SKILL {
                t!("Installed")
            } else {
                t!("Ready")
            },
        ),
        Some(false) if [SKILL, CLI, AGENT].contains(&row.kind.as_str()) => {
            widgets::badge(Tone::Warning, Some(lu::LuTriangleAlert), t!("Missing"))
        }
        Some(false) => widgets::badge(Tone::Bad, Some(lu::LuCircleX), t!("Unsupported")),
        None => widgets::badge(Tone::Neutral, Some(lu::LuEllipsis), t!("Checking")),
    };
    let bound = widgets::note(&t!(
        "Used by: %{commands}",
        commands = row.commands.join(", ")
    ));
    let bound = match row.commands.len() {
        0 => None,
        1..=MOST_COMMANDS_NAMED => Some(bound),
        count => Some(widgets::fold(
            t!("Used by %{count} commands", count).into_any(),
            bound,
        )),
    };
    view! {
        <li>
            <div class="requirement">{widgets::requirement_title(&row.kind, &row.name)}{badge}</div>
            {bound}
            {row.detail.as_deref().filter(|_| row.install_url.is_none()).map(widgets::note)}
            {row.output.as_deref().map(widgets::preformatted)}
            {row.install_url.as_ref().map(|_| install_link(state, &[&row.name], t!("Install")))}
        </li>
    }
    .into_any()
}
