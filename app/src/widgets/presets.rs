//! What several pages show of a preset.

use goalpost_model::preset::{Diagnostic, Origin, PresetSummary, Severity};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    layout::{all, code, note, preformatted, row, rows},
    messages::{Tone, badge},
};

pub fn diagnostics(diagnostics: &[Diagnostic]) -> AnyView {
    let line = |found: &Diagnostic| {
        let severity = match found.severity {
            Severity::Error => badge(Tone::Bad, Some(lu::LuCircleX), t!("Error")),
            Severity::Warning => badge(Tone::Warning, Some(lu::LuTriangleAlert), t!("Warning")),
        };
        let title = view! { {severity}<strong>{found.code.clone()}</strong>{code(&format!("{}:{}:{}", found.file, found.line, found.column))} };
        let source = Some(found.source_line.trim())
            .filter(|line| !line.is_empty())
            .map(preformatted);
        row(
            title.into_any(),
            view! { <p>{found.message.clone()}</p>{source}{note(&found.hint)} }.into_any(),
            ().into_any(),
        )
    };
    (!diagnostics.is_empty())
        .then(|| rows(diagnostics.iter().map(line)))
        .into_any()
}

pub fn badges(preset: &PresetSummary) -> AnyView {
    let origin = match preset.origin {
        Origin::Bundled => t!("Bundled"),
        Origin::Installed => t!("Installed"),
        Origin::Folder => t!("From a folder"),
        Origin::Project => t!("From a project"),
    };
    let warnings = preset
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Warning)
        .count();
    let badges = [
        preset
            .version
            .clone()
            .map(|version| badge(Tone::Neutral, None, version)),
        Some(badge(Tone::Neutral, None, origin)),
        preset
            .turned_off
            .then(|| badge(Tone::Warning, Some(lu::LuPower), t!("Turned off"))),
        (!preset.enabled && !preset.turned_off)
            .then(|| badge(Tone::Bad, Some(lu::LuCircleX), t!("Disabled"))),
        (warnings > 0).then(|| {
            badge(
                Tone::Warning,
                Some(lu::LuTriangleAlert),
                t!("Warnings: %{warnings}", warnings),
            )
        }),
    ];
    all(badges.into_iter().flatten())
}
