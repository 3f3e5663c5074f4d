//! The requirement summary: a row for each, with its state and the commands that bind it.

use goalpost_model::{
    requirement::{AGENT, CLI, Gate, RequirementRow, SKILL},
    share,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::state::State;
use crate::{
    api::{self, Pending},
    widgets::{
        Badge, Fold, LinkButton, Note, Output, Tone,
        presets::{RequirementTitle, used_by},
    },
};

const MOST_COMMANDS_NAMED: usize = 6;

/// How the preset's requirements stand. It has no rows until that is known.
#[derive(Clone, Copy)]
pub struct GateState(pub Memo<Gate>);

/// The rows that the disk tells come at once, and the probes fill in the rest.
pub fn provide_gate(state: State) -> Pending {
    let ask = move |probe| {
        api::requirements(
            &state.preset.read_value().summary.id,
            &state.agent_name.get(),
            &state.project_path.get(),
            probe,
        )
    };
    let read = api::load(move || Some(ask(false)));
    let needs_probes = Memo::new(move |_| {
        read.get()
            .is_some_and(|gate| gate.requirements.iter().any(|row| row.satisfied.is_none()))
    });
    let probed = api::load_later(move || needs_probes.get().then(|| ask(true)));
    let gate = Memo::new(move |_| {
        let mut gate = read.get().unwrap_or_default();
        for (row, probed) in gate
            .requirements
            .iter_mut()
            .zip(probed.get().unwrap_or_default().requirements)
        {
            if row.satisfied.is_none() {
                *row = probed;
            }
        }
        gate
    });
    let task = state.starting.task;
    let mut unmet_before = 0;
    // A refusal is out of date once something that it names has been installed.
    Effect::new(move || {
        let unmet = gate.read().unmet().count();
        if unmet < unmet_before && untrack(|| task.was_refused_as("requirement-unmet")) {
            task.error.set(None);
        }
        unmet_before = unmet;
    });
    provide_context(GateState(gate));
    read.pending()
}

#[component]
pub fn RequirementSummary(state: State) -> impl IntoView {
    let GateState(gate) = expect_context();
    move || {
        let gate = gate.get();
        let skills = gate.missing_skills();
        let install_all = (skills.len() > 1)
            .then(|| view! { <InstallLink state skills label=t!("Install all") /> });
        (!gate.requirements.is_empty()).then(|| {
            view! {
                <section class="requirements" aria-labelledby="requirements">
                    <header>
                        <h2 id="requirements">{t!("Requirements")}</h2>
                        {install_all}
                    </header>
                    <ul>
                        {gate
                            .requirements
                            .into_iter()
                            .map(|row| view! { <RequirementLine state row /> })
                            .collect_view()}
                    </ul>
                </section>
            }
        })
    }
}

/// The form's draft is in the browser's storage, so the way back needs no answers.
#[component]
fn InstallLink(state: State, skills: Vec<String>, label: String) -> impl IntoView {
    let address = Memo::new(move |_| {
        share::install_link(
            &skills,
            state.answers.read().agent.as_deref(),
            &state.kept.address(),
            &state.project_path.read(),
        )
    });
    view! { <LinkButton icon=lu::LuDownload label address /> }
}

#[component]
fn RequirementLine(state: State, row: RequirementRow) -> impl IntoView {
    let (tone, icon, text) = match row.satisfied {
        Some(true) if row.kind == SKILL => (Tone::Good, lu::LuCheck, t!("Installed")),
        Some(true) => (Tone::Good, lu::LuCheck, t!("Ready")),
        Some(false) if [SKILL, CLI, AGENT].contains(&row.kind.as_str()) => {
            (Tone::Warning, lu::LuTriangleAlert, t!("Missing"))
        }
        Some(false) => (Tone::Bad, lu::LuCircleX, t!("Unsupported")),
        None => (Tone::Neutral, lu::LuEllipsis, t!("Checking")),
    };
    let bound =
        view! { <Note text=used_by(&row.commands, &state.preset.read_value().form.commands) /> };
    let bound = match row.commands.len() {
        ..=MOST_COMMANDS_NAMED => bound.into_any(),
        count => {
            view! { <Fold title=t!("Used by %{count} commands", count)>{bound}</Fold> }.into_any()
        }
    };
    let skills = vec![row.name.clone()];
    let install = row
        .install_url
        .map(|_| view! { <InstallLink state skills label=t!("Install") /> });
    let detail = row.detail.filter(|_| install.is_none());
    view! {
        <li>
            <div class="requirement">
                <RequirementTitle kind=row.kind name=row.name />
                <Badge tone icon text />
            </div>
            {bound}
            <Note text=detail.unwrap_or_default() />
            <Output text=row.output.unwrap_or_default() />
            {install}
        </li>
    }
}
