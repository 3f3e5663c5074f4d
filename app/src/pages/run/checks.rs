//! The evidence: what the checks showed, and the reviewer's word.

use goalpost_model::{
    event::EventBody,
    evidence::{CheckRun, LookKind, ReviewerVerdict},
    run::{Run, short_duration},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    findings::{Findings, TestLists},
    recheck::{RecheckButton, can_recheck},
    shown::{ShownRun, redraw_on, state_of},
};
use crate::{
    api,
    language::translate,
    widgets::{
        AfterLoading, Badge, Empty, FoldedLine, Note, Output, Section, Tone, status::CheckBadge,
    },
};

/// Differs whenever there is more to show.
pub fn evidence_state(run: &Run) -> String {
    let evidence = run.evidence.clone().unwrap_or_default();
    let has_verdict = run.reviewer_verdict.is_some();
    format!(
        "{} {} {} {has_verdict} {}",
        state_of(run),
        evidence.level.name(),
        evidence.looks.len(),
        run.rounds
    )
}

#[component]
pub fn ChecksTab() -> impl IntoView {
    redraw_on(ShownRun::get().run, evidence_state, |run| {
        if run.all_checks().next().is_none() && run.reviewer.is_none() {
            let next_step = t!(
                "Only the agent's word says that the goal is met. Next time, give a done-when command."
            );
            return view! { <Empty icon=lu::LuShieldAlert title=t!("This run has no check") next_step /> }.into_any();
        }
        let (id, can_recheck) = (run.id.clone(), can_recheck(&run));
        let commands: Vec<String> = run.all_checks().cloned().collect();
        let evidence = run.evidence.filter(|evidence| !evidence.looks.is_empty());
        let lines = match &evidence {
            Some(evidence) => {
                let runs = evidence
                    .distinct_looks()
                    .into_iter()
                    .flat_map(|look| look.checks.into_iter().map(move |check| (look.kind, check)));
                runs.map(|(look, check)| view! { <CheckLine look=Some(look) check /> })
                    .collect_view()
                    .into_any()
            }
            None => view! { <LatestResults id=run.id commands /> }.into_any(),
        };
        let verdict = run.reviewer_verdict.map(
            |verdict| view! { <ReviewerLine name=run.reviewer.unwrap_or_default() verdict /> },
        );
        view! {
            <Section title=t!(
                "Evidence"
            )>
                {evidence.clone().map(|evidence| view! { <Findings evidence /> })}
                <div class="looks">{lines}{verdict}</div>
                {evidence.map(|evidence| view! { <TestLists tests=evidence.tests /> })}
                {can_recheck.then(|| view! { <RecheckButton id allow_old_failures=false /> })}
            </Section>
        }
        .into_any()
    })
}

/// Without a strict proof, the results are only in the transcript.
#[component]
fn LatestResults(id: String, commands: Vec<String>) -> impl IntoView {
    let transcript = api::load(move || Some(api::transcript(&id, &[])));
    let lines = move || {
        let events = transcript
            .get()
            .map(|transcript| transcript.events)
            .unwrap_or_default();
        let latest = |wanted: &String| {
            events
                .iter()
                .rev()
                .find_map(|event| match event.body.clone() {
                    EventBody::Check {
                        command,
                        output,
                        passed,
                        duration_ms,
                        ..
                    } if command == *wanted => Some(CheckRun {
                        command,
                        passed,
                        duration_ms: duration_ms.unwrap_or_default(),
                        output,
                    }),
                    _ => None,
                })
        };
        let draw = |command: &String| match latest(command) {
            Some(check) => view! { <CheckLine look=None check /> }.into_any(),
            None => {
                view! { <Note text=t!("`%{command}` has no recent result.", command) /> }.into_any()
            }
        };
        commands.iter().map(draw).collect_view()
    };
    view! { <AfterLoading until=vec![transcript.pending()]>{lines}</AfterLoading> }
}

/// One that fails where it should pass stands open.
#[component]
fn CheckLine(look: Option<LookKind>, check: CheckRun) -> impl IntoView {
    let time = translate(&short_duration(check.duration_ms));
    let marks = view! {
        <Note text=time />
        <CheckBadge look passed=check.passed />
    }
    .into_any();
    let title = look.map_or_else(|| t!("Done when"), |look| translate(&look.title()));
    let is_open = !check.passed && !look.is_some_and(LookKind::is_meant_to_fail);
    view! {
        <FoldedLine symbol=lu::LuFlaskConical title gist=check.command marks is_open>
            {check.output.is_empty().then(|| view! { <Note text=t!("It printed nothing.") /> })}
            <Output text=check.output />
        </FoldedLine>
    }
}

#[component]
pub fn VerdictBadge(approved: bool) -> impl IntoView {
    let (tone, icon, text) = if approved {
        (Tone::Neutral, lu::LuCheck, t!("The reviewer approved"))
    } else {
        (Tone::Bad, lu::LuX, t!("The reviewer did not approve"))
    };
    view! { <Badge tone icon text /> }
}

#[component]
fn ReviewerLine(name: String, verdict: ReviewerVerdict) -> impl IntoView {
    let marks = view! { <VerdictBadge approved=verdict.approved /> }.into_any();
    view! {
        <FoldedLine symbol=lu::LuEye title=t!("Reviewer") gist=name marks is_open=!verdict.approved>
            <Output text=verdict.text />
        </FoldedLine>
    }
}
