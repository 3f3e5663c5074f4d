//! A run at a glance: the answer, the evidence, the files, and what was asked.

use goalpost_model::{
    copy::{Workspace, short_size},
    evidence::{Evidence, Look, check_title},
    forge::is_issue_address,
    message::Attachment,
    run::{Run, RunRequest, path_in_project},
    scope::Boundary,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    attempts::AttemptsSummary,
    changes::{CoverageWarnings, NothingChanged, file_address},
    checks::{VerdictBadge, evidence_state},
    findings::Findings,
    graph::TaskGraph,
    metric::MetricSummary,
    shown::{ShownRun, redraw_on, state_of},
};
use crate::{
    api::{self, Loaded},
    language::translate,
    route::Tab,
    transcript::Transcript,
    widgets::{
        AfterLoading, AttachedFiles, Badge, ButtonStyle, Code, Fact, Facts, Fold, LinkButton,
        Markdown, Section, Tone, show_loaded,
        status::{self, CheckBadge},
    },
};

const MOST_FILES: usize = 8;
/// A longer goal is folded away.
const SHORT_GOAL_BYTES: usize = 600;

#[component]
pub fn SummaryTab() -> impl IntoView {
    let ShownRun {
        run,
        names,
        is_running,
        ..
    } = ShownRun::get();
    let files_state = |run: &Run| format!("{} {}", state_of(run), run.changed_count);
    let id = move || run.read_untracked().id.clone();
    // None while there is no answer to show. A follow-up brings another.
    let answered_state = Memo::new(move |_| run.with(|run| has_answer(run).then(|| state_of(run))));
    let answer = api::load(move || answered_state.get().map(|_| api::answer_html(&id())));
    let request = api::load(move || Some(api::run_request(&id())));
    view! {
        <AfterLoading until=vec![answer.pending(), request.pending()]>
            <div class="summary">
                <div class="summary-main">
                    <TaskGraph plan=run />
                    <AttemptsSummary />
                    {move || run.get().metric.map(|metric| view! { <MetricSummary metric /> })}
                    <Show when=move || answered_state.read().is_some()>
                        <Answer html=answer />
                    </Show>
                    <Show when=move || !run.read().status.is_final()>
                        <Section title=t!("Now")>
                            <Transcript run=id() is_running />
                        </Section>
                    </Show>
                    {redraw_on(run, evidence_state, |run| view! { <EvidenceSummary run /> })}
                    {redraw_on(run, state_of, |run| view! { <Pictures run /> })}
                    {redraw_on(run, files_state, |run| view! { <Files run /> })}
                </div>
                <aside class="summary-side" aria-label=t!("What was asked")>
                    <Goal run=id() request title=run.read_untracked().title.clone() />
                    {move || {
                        view! { <Settings preset=names.preset(&run.read().preset) run=run.get() /> }
                    }}
                </aside>
            </div>
        </AfterLoading>
    }
}

fn has_answer(run: &Run) -> bool {
    // A blocked run has its answer as the detail.
    let is_in_detail = run.reason_code.as_deref() == Some("blocked");
    run.status.is_final() && run.answer.is_some() && !is_in_detail
}

#[component]
fn Answer(html: Loaded<String>) -> impl IntoView {
    view! {
        <section class="answer" aria-label=t!("Answer")>
            <h2 class="visually-hidden">{t!("Answer")}</h2>
            {show_loaded(html, |html| view! { <Markdown html /> })}
        </section>
    }
}

#[component]
fn EvidenceSummary(run: Run) -> impl IntoView {
    let evidence = run.evidence.filter(|evidence| !evidence.looks.is_empty());
    let draw = |look: Look| {
        let text = translate(&check_title(Some(look.kind), look.passed));
        view! {
            <li>
                <CheckBadge look=Some(look.kind) passed=look.passed text />
            </li>
        }
    };
    let looks = evidence.iter().flat_map(Evidence::distinct_looks);
    let looks = looks.map(draw).collect_view();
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
                {evidence.map(|evidence| view! { <Findings evidence /> })}
                <ol class="look-path">{looks}{verdict}</ol>
            </Section>
        }
    })
}

#[component]
fn Pictures(run: Run) -> impl IntoView {
    let draw = |picture: Attachment| {
        let address = api::run_path(&run.id, &format!("/attachments/{}", picture.id));
        view! {
            <figure>
                <a href=address.clone() target="_blank">
                    <img src=address.clone() alt=picture.name.clone() loading="lazy" />
                </a>
                <figcaption>{picture.name.clone()}</figcaption>
            </figure>
        }
    };
    let figures = run.pictures.iter().cloned().map(draw).collect_view();
    (!run.pictures.is_empty()).then(|| {
        view! {
            <Section title=t!("Pictures")>
                <div class="gallery">{figures}</div>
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
                    kind=ButtonStyle::Quiet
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
fn Goal(run: String, request: Loaded<RunRequest>, title: String) -> impl IntoView {
    move || {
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
    }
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
        (Workspace::InPlace, _) => t!("Merged when the run ends"),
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
            {run
                .issue
                .filter(|url| is_issue_address(url))
                .map(|url| {
                    let name = format!("#{}", url.rsplit('/').next().unwrap_or_default());
                    view! {
                        <Fact name=t!("Issue")>
                            <a href=url target="_blank" rel="noreferrer">
                                {name}
                            </a>
                        </Fact>
                    }
                })}
            <CodeFact name=t!("Done when") texts=checks />
            <CodeFact
                name=t!("Measured by")
                texts=run.metric.into_iter().map(|metric| metric.command).collect()
            />
            <CodeFact name=t!("Protected files") texts=run.protect />
            {run.reviewer.map(|reviewer| view! { <Fact name=t!("Reviewer")>{reviewer}</Fact> })}
            <Fact name=t!("Preset")>{preset}</Fact>
            {run
                .keep
                .map(|way| {
                    view! { <Fact name=t!("Keep it by itself")>{translate(&way.title())}</Fact> }
                })}
            {run.schedule.map(|name| view! { <Fact name=t!("Schedule")>{name}</Fact> })}
            <Fact name=t!("Workspace")>{workspace}</Fact>
            <Fact name=t!("Boundary")>
                <Badge tone icon text />
            </Fact>
            <CodeFact name=t!("Reached") texts=run.reached />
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
