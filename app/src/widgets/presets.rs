//! What several pages show of a preset.

use goalpost_model::{
    form::Command,
    preset::{Diagnostic, Origin, PresetSummary, Severity},
    requirement::{AGENT, CLI, SKILL},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{Badge, Code, Note, Output, Row, Rows, Tone};

#[component]
pub fn Diagnostics(all: Vec<Diagnostic>) -> impl IntoView {
    view! {
        <Rows>{all.into_iter().map(|found| view! { <DiagnosticRow found /> }).collect_view()}</Rows>
    }
}

#[component]
fn DiagnosticRow(found: Diagnostic) -> impl IntoView {
    let (tone, icon, text) = match found.severity {
        Severity::Error => (Tone::Bad, lu::LuCircleX, t!("Error")),
        Severity::Warning => (Tone::Warning, lu::LuTriangleAlert, t!("Warning")),
    };
    let place = format!("{}:{}:{}", found.file, found.line, found.column);
    let title = view! {
        <Badge tone icon text />
        <strong>{found.code}</strong>
        <Code text=place />
    }
    .into_any();
    view! {
        <Row title>
            <p>{found.message}</p>
            <Output text=found.source_line.trim() />
            <Note text=found.hint />
        </Row>
    }
}

#[component]
pub fn PresetBadges(preset: PresetSummary) -> impl IntoView {
    let origin = match preset.origin {
        Origin::Bundled => t!("Bundled"),
        Origin::Installed => t!("Installed"),
        Origin::Folder => t!("From a folder"),
        Origin::Project => t!("From a project"),
    };
    let warnings = preset
        .diagnostics
        .iter()
        .filter(|found| found.severity == Severity::Warning)
        .count();
    let is_disabled = !preset.enabled && !preset.turned_off;
    view! {
        {preset.version.map(|text| view! { <Badge text /> })}
        <Badge text=origin />
        {preset
            .turned_off
            .then(|| view! { <Badge tone=Tone::Warning icon=lu::LuPower text=t!("Turned off") /> })}
        {is_disabled
            .then(|| view! { <Badge tone=Tone::Bad icon=lu::LuCircleX text=t!("Disabled") /> })}
        {(warnings > 0)
            .then(|| {
                view! {
                    <Badge
                        tone=Tone::Warning
                        icon=lu::LuTriangleAlert
                        text=t!("Warnings: %{warnings}", warnings)
                    />
                }
            })}
    }
}

/// A requirement's name, and what kind of thing it is.
#[component]
pub fn RequirementTitle(kind: String, name: String) -> impl IntoView {
    let (name, kind) = match kind.as_str() {
        AGENT if name == "any" => (t!("Any agent"), String::new()),
        AGENT => (name, t!("Agent")),
        SKILL => (name, t!("Skill")),
        CLI => (name, t!("Program")),
        _ => (name, kind),
    };
    view! {
        <strong>{name}</strong>
        <span class="note">{kind}</span>
    }
}

/// The skill that a command needs, and whether the agent has it, where that is known.
#[component]
pub fn SkillBadge(skill: String, is_installed: Option<bool>) -> impl IntoView {
    let (tone, icon, text) = match is_installed {
        Some(true) => (Tone::Good, lu::LuCheck, t!("%{skill} · installed", skill)),
        Some(false) => (
            Tone::Warning,
            lu::LuTriangleAlert,
            t!("%{skill} · missing", skill),
        ),
        None => (Tone::Neutral, lu::LuPuzzle, skill),
    };
    view! { <Badge tone icon text /> }
}

/// Names the commands with these ids. It is empty for none.
pub fn used_by(ids: &[String], commands: &[Command]) -> String {
    let bound = commands.iter().filter(|command| ids.contains(&command.id));
    let labels: Vec<&str> = bound.map(|command| command.label.as_str()).collect();
    if labels.is_empty() {
        return String::new();
    }
    t!("Used by: %{commands}", commands = labels.join(", "))
}
