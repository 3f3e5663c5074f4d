//! What this machine lacks, and how to get it.

use goalpost_model::{
    agent::Agent,
    preset::{TeamPreset, Trust},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Common, Loaded},
    widgets::{Callout, Code, Fact, Facts, LinkButton, Refusal, Tone},
};

/// The Agents page has the rest.
const MOST_SUGGESTED: usize = 6;

#[component]
pub fn Setup(team_presets: Loaded<Vec<TeamPreset>>) -> impl IntoView {
    let agents = Common::get().agents;
    let host = api::load_later(|| Some(api::host()));
    let has_untrusted = move || {
        team_presets
            .get()
            .into_iter()
            .flatten()
            .any(|preset| preset.trust != Trust::Trusted)
    };
    let no_agent = move || {
        let agents = agents
            .get()
            .filter(|agents| agents.iter().all(|agent| agent.path.is_none()));
        agents.map(|agents| view! { <NoAgent agents /> })
    };
    view! {
        {move || {
            agents
                .error()
                .map(|error| {
                    view! {
                        <div class="banner">
                            <Refusal error />
                            <LinkButton
                                icon=lu::LuSettings
                                label=t!("Settings")
                                address="/settings"
                            />
                        </div>
                    }
                })
        }}
        {no_agent}
        <Show when=move || host.get().is_some_and(|host| !host.has_git)>
            <Callout
                tone=Tone::Warning
                text=t!(
                    "Git is not installed, and private copies, diffs and undo need it. Install it with your package manager, such as `apt install git` or `brew install git`."
                )
            />
        </Show>
        <Show when=has_untrusted>
            <div class="banner">
                <Callout text=t!("A project of yours has presets that you have not trusted yet.") />
                <LinkButton icon=lu::LuEye label=t!("Look") address="/presets" />
            </div>
        </Show>
    }
}

#[component]
fn NoAgent(agents: Vec<Agent>) -> impl IntoView {
    let tested = agents
        .into_iter()
        .filter(|agent| agent.tested)
        .take(MOST_SUGGESTED);
    let ways = tested.filter_map(|agent| {
        let text = agent.install_hint?;
        Some(view! {
            <Fact name=agent.label>
                <Code text />
            </Fact>
        })
    });
    let ways = ways.collect_view();
    view! {
        <Callout
            tone=Tone::Warning
            text=t!("No coding agent is installed yet. Goalpost needs one to work.")
        >
            <Facts>{ways}</Facts>
            <LinkButton icon=lu::LuBot label=t!("How to get one") address="/agents" />
        </Callout>
    }
}
