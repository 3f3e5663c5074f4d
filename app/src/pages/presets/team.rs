//! The presets in the user's projects that wait to be trusted.

use goalpost_model::preset::{TeamPreset, Trust, TrustRequest};
use icondata_lu as lu;
use leptos::prelude::*;

use super::add::Description;
use crate::{
    api::{self, Loaded, Task},
    widgets::{Button, ButtonStyle, Callout, TaskError, Tone},
};

#[component]
pub fn UntrustedPresets(presets: Loaded<Vec<TeamPreset>>) -> impl IntoView {
    move || {
        let untrusted = presets
            .get()
            .into_iter()
            .flatten()
            .filter(|preset| preset.trust != Trust::Trusted);
        untrusted
            .map(|preset| view! { <TrustOffer preset /> })
            .collect_view()
    }
}

#[component]
fn TrustOffer(preset: TeamPreset) -> impl IntoView {
    let project = preset.project;
    let text = match preset.trust {
        Trust::Changed => t!(
            "This preset from `%{project}` has changed since you trusted it.",
            project
        ),
        _ => t!(
            "This preset comes from `%{project}`. Nothing of it runs until you trust it.",
            project
        ),
    };
    let request = TrustRequest {
        project,
        id: preset.details.preset.summary.id.clone(),
        digest: preset.digest,
    };
    let task = Task::new();
    let trust = move || task.run(api::trust_preset(&request), drop);
    view! {
        <div class="adding">
            <div class="panel staged">
                <Callout tone=Tone::Warning text />
                <Description details=preset.details />
                <TaskError task />
                <Button
                    icon=lu::LuShieldCheck
                    label=t!("Trust it")
                    kind=ButtonStyle::Primary
                    is_busy=task.busy
                    on_click=trust
                />
            </div>
        </div>
    }
}
