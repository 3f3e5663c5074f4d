//! A run at a glance: the answer, the evidence, the files, and what was asked.

use goalpost_model::{
    copy::{Workspace, short_size},
    evidence::{Look as CheckLook, check_title},
    run::{Boundary, Run, path_in_project},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    changes::{CoverageWarnings, NothingChanged, file_address},
    checks::{LevelLine, VerdictBadge, evidence_state},
    redraw_on, state_of,
};
use crate::{
    api,
    language::translate,
    names::Names,
    reactive::{dynamic, memo},
    route::Tab,
    transcript::Transcript,
    widgets::{
        AttachedFiles, Badge, Code, Fact, Facts, Fold, LinkButton, Look, Markdown, Section, Tone,
        When,
        status::{self, CheckBadge},
    },
};

const MOST_FILES: usize = 8;
/// A longer goal is folded away.
const SHORT_GOAL_BYTES: usize = 600;

#[component]
pub fn SummaryTab(run: Memo<Run>, names: Names, is_running: Memo<bool>) -> impl IntoView {
    let files_state = |run: &Run| format!("{} {}", state_of(run), run.changed_count);
    let id = move || run.read_untracked().id.clone();
    view! {
        <div class="summary">
            <div class="summary-main">
                {redraw_on(run, state_of, |run| view! { <Answer run /> })}
                <When holds=memo(move || !run.read().status.is_final())>
                    <Section title=t!("Now")>
                        <Transcript run=id() is_running />
                    </Section>
                </When> {redraw_on(run, evidence_state, |run| view! { <EvidenceSummary run /> })}
                {redraw_on(run, files_state, |run| view! { <Files run /> })}
            </div>
            <aside class="summary-side" aria-label=t!("What was asked")>
                <Goal id=id() title=run.read_untracked().title.clone() />
                {dynamic(move || {
                    view! { <Settings preset=names.preset(&run.read().preset) run=run.get() /> }
                })}
            </aside>
        </div>
    }
}

#[component]
fn Answer(run: Run) -> impl IntoView {
    // A blocked run has its answer as the detail.
    let is_in_detail = run.reason_code.as_deref() == Some("blocked");
    (run.status.is_final() && run.answer.is_some() && !is_in_detail).then(|| {
        let html = api::load(move || Some(api::answer_html(&run.id)));
        view! {
            <section class="answer" aria-label=t!("Answer")>
                <h2 class="visually-hidden">{t!("Answer")}</h2>
                {html.view(|html| view! { <Markdown html /> })}
            </section>
        }
    })
}

#[component]
fn EvidenceSummary(run: Run) -> impl IntoView {
    let evidence = run.evidence.filter(|evidence| !evidence.looks.is_empty());
    let draw = |look: &CheckLook| {
        let text = translate(&check_title(Some(look.kind), look.passed));
        view! {
            <li>
                <CheckBadge look=Some(look.kind) passed=look.passed text />
            </li>
        }
    };
    let mut looks: Vec<&CheckLook> = evidence
        .iter()
        .flat_map(|evidence| &evidence.looks)
        .collect();
    // One that was repeated to be sure of it.
    looks.dedup_by_key(|look| (look.kind, look.passed));
    let looks = looks.into_iter().map(draw).collect_view();
    let verdict = run.reviewer_verdict.map(|verdict| {
        view! {
            <li>
                <VerdictBadge approved=verdict.approved />
            </li>
        }
    });
    (evidence.is_some() || verdict.is_some()).then(|| {
        view! {
            <Section title=t!(
                "Evidence"
            )>
                {evidence.map(|evidence| view! { <LevelLine evidence /> })}
                <ol class="look-path">{looks}{verdict}</ol>
            </Section>
        }
    })
}

#[component]
fn Files(run: Run) -> impl IntoView {
    let is_shown =
        !status::has_lost_its_record(&run) && (run.status.is_final() || run.changed_count > 0);
    is_shown.then(|| {
        let names = run
            .changed_files
            .iter()
            .take(MOST_FILES)
            .map(|file| path_in_project(&file.repository, &file.path));
        let lines = names.map(|name| {
            view! {
                <li data-stop="">
                    <a href=file_address(&run.id, &name) data-handle="">
                        <Code text=name.clone() />
                    </a>
                </li>
            }
        });
        let list = if run.changed_count == 0 {
            view! { <NothingChanged run=run.clone() /> }.into_any()
        } else {
            let label = t!(
                "Read the changes (files: %{count})",
                count = run.changed_count
            );
            view! {
                <ul class="file-names">{lines.collect_view()}</ul>
                <LinkButton
                    icon=lu::LuFileDiff
                    label
                    address=Tab::Changes.address(&run.id)
                    look=Look::Quiet
                />
            }
            .into_any()
        };
        view! {
            <Section title=t!("Files")>
                <CoverageWarnings run />
                {list}
            </Section>
        }
    })
}

#[component]
fn Goal(id: String, title: String) -> impl IntoView {
    let run = id.clone();
    let request = api::load(move || Some(api::run_request(&id)));
    dynamic(move || {
        let request = request.get()?;
        let goal = request.goal.filter(|goal| *goal != title).map(|goal| {
            let is_short = goal.len() < SHORT_GOAL_BYTES;
            view! {
                <Fold title=t!("Goal") opens_when=is_short>
                    <p class="typed">{goal}</p>
                </Fold>
            }
        });
        Some(view! {
            {goal}
            <AttachedFiles run=run.clone() files=request.attachments />
        })
    })
}

#[component]
fn Settings(run: Run, preset: String) -> impl IntoView {
    if status::has_lost_its_record(&run) {
        return view! {
            <Facts>
                <Fact name=t!("Preset")>{preset}</Fact>
            </Facts>
        }
        .into_any();
    }
    let (tone, icon, text) = match run.boundary {
        Boundary::Enforced => (Tone::Neutral, lu::LuShieldCheck, t!("Enforced")),
        Boundary::Advisory => (Tone::Warning, lu::LuShieldAlert, t!("Advisory")),
    };
    let workspace = match (run.workspace, run.copy_bytes) {
        (Workspace::InPlace, _) => t!("In place"),
        (Workspace::Copy, None) => t!("Private copy"),
        (Workspace::Copy, Some(bytes)) => format!("{} · {}", t!("Private copy"), short_size(bytes)),
    };
    let usage = run.usage;
    let tokens = (usage.input_tokens > 0)
        .then(|| format!("{} / {}", usage.input_tokens, usage.output_tokens));
    let checks = run.all_checks().cloned().collect();
    view! {
        <Facts>
            <CodeFact name=t!("Project") texts=vec![run.project] />
            <CodeFact name=t!("Done when") texts=checks />
            <CodeFact name=t!("Protected files") texts=run.protect />
            {run.reviewer.map(|reviewer| view! { <Fact name=t!("Reviewer")>{reviewer}</Fact> })}
            <Fact name=t!("Preset")>{preset}</Fact>
            <Fact name=t!("Workspace")>{workspace}</Fact>
            <Fact name=t!("Boundary")>
                <Badge tone icon text />
            </Fact>
            {tokens.map(|tokens| view! { <Fact name=t!("Tokens in / out")>{tokens}</Fact> })}
        </Facts>
    }
    .into_any()
}

/// It is left out if there are no texts.
#[component]
fn CodeFact(name: String, texts: Vec<String>) -> impl IntoView {
    (!texts.is_empty()).then(|| view! { <Fact name>{texts.into_iter().map(|text| view! { <Code text /> }).collect_view()}</Fact> })
}
