//! The presets in the user's projects that wait to be trusted.

use goalpost_model::preset::{StagedPreset, TeamPreset, Trust, TrustRequest};
use icondata_lu as lu;
use leptos::prelude::*;

use super::add::describe;
use crate::{
    api::{self, Task},
    widgets::{self, Button, Tone, all},
};

pub fn untrusted() -> AnyView {
    let presets = api::load(|| Some(api::team_presets()));
    widgets::dynamic(move || {
        let mut presets = presets.get().unwrap_or_default();
        presets.retain(|preset| preset.trust != Trust::Trusted);
        untrack(|| all(presets.into_iter().map(offer)))
    })
}

fn offer(preset: TeamPreset) -> AnyView {
    let project = format!("`{}`", preset.project);
    let why = match preset.trust {
        Trust::Changed => t!(
            "This preset from %{project} has changed since you trusted it.",
            project
        ),
        _ => t!(
            "This preset comes from %{project}. Nothing of it runs until you trust it.",
            project
        ),
    };
    let request = TrustRequest {
        project: preset.project,
        id: preset.details.preset.summary.id.clone(),
        digest: preset.digest,
    };
    let task = Task::new();
    let trust = Button::new(lu::LuShieldCheck, t!("Trust it"))
        .primary()
        .busy_with(task);
    let content = all([
        widgets::callout(Tone::Warning, &why),
        describe(StagedPreset {
            details: preset.details,
            replaces: None,
        }),
        task.error_view(),
        widgets::actions(trust.on_click(move || task.run(api::trust_preset(&request), drop))),
    ]);
    view! { <div class="adding"><div class="panel staged">{content}</div></div> }.into_any()
}
