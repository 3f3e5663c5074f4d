//! What the run found: the agent's answer, the evidence, and the reviewer's word.

use goalpost_model::{
    evidence::{CheckRun, Evidence, Level, LookKind, ReviewerVerdict},
    run::{Run, short_duration},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api, language,
    widgets::{self, Tone, all, status},
};

pub fn answer(run: &Run) -> AnyView {
    // A blocked run has its answer as the detail.
    let is_in_detail = run.reason_code.as_deref() == Some("blocked");
    if !run.status.is_final() || run.answer.is_none() || is_in_detail {
        return ().into_any();
    }
    let id = run.id.clone();
    let html = api::load(move || Some(api::answer_html(&id)));
    let text = html.view(widgets::markdown);
    view! { <section class="answer" aria-label=t!("Answer")>{text}</section> }.into_any()
}

/// Differs whenever there is more to show.
pub fn state_of(run: &Run) -> String {
    let evidence = run.evidence.clone().unwrap_or_default();
    let verdict = run.reviewer_verdict.is_some();
    format!(
        "{} {} {verdict}",
        evidence.level.name(),
        evidence.looks.len()
    )
}

pub fn evidence(run: &Run) -> AnyView {
    let evidence = run
        .evidence
        .as_ref()
        .filter(|evidence| !evidence.looks.is_empty());
    let mut lines = Vec::new();
    for look in evidence.iter().flat_map(|evidence| &evidence.looks) {
        lines.extend(look.checks.iter().map(|check| check_line(look.kind, check)));
    }
    lines.extend(
        run.reviewer_verdict
            .as_ref()
            .map(|verdict| reviewer_line(run, verdict)),
    );
    if lines.is_empty() {
        return ().into_any();
    }
    let content = view! { {evidence.map(level)}<div class="looks">{all(lines)}</div> };
    widgets::section(t!("Evidence"), content.into_any())
}

fn level(evidence: &Evidence) -> AnyView {
    let meaning = evidence.meaning().text(language::current());
    let changed = (!evidence.changed_tests.is_empty()).then(|| {
        let files = format!("`{}`", evidence.changed_tests.join("`, `"));
        widgets::note(&match evidence.level {
            Level::TestsChanged => t!("Changed by the agent: %{files}", files),
            _ => t!(
                "Changed by the agent, and put back for the proof: %{files}",
                files
            ),
        })
    });
    view! { <p class="level">{status::level_badge(evidence.level)}<span>{meaning}</span></p>{changed} }.into_any()
}

fn check_line(look: LookKind, check: &CheckRun) -> AnyView {
    let time = short_duration(check.duration_ms).text(language::current());
    let output = if check.output.is_empty() {
        widgets::note(&t!("It printed nothing."))
    } else {
        widgets::preformatted(&check.output)
    };
    let mark = all([
        widgets::note(&time),
        status::check_badge(Some(look), check.passed),
    ]);
    widgets::folded(
        lu::LuFlaskConical,
        look.title().text(language::current()),
        &check.command,
        mark,
        output,
    )
}

fn reviewer_line(run: &Run, verdict: &ReviewerVerdict) -> AnyView {
    let mark = if verdict.approved {
        widgets::badge(Tone::Good, Some(lu::LuCheck), t!("Approved"))
    } else {
        widgets::badge(Tone::Bad, Some(lu::LuX), t!("Not approved"))
    };
    let name = run.reviewer.as_deref().unwrap_or_default();
    widgets::folded(
        lu::LuEye,
        t!("Reviewer"),
        name,
        mark,
        widgets::preformatted(&verdict.text),
    )
}
