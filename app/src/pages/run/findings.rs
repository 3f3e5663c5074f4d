//! What the proof has found: the level, its doubts, and the tests by name.

use goalpost_model::{
    evidence::{CheckLevel, Doubt, Evidence, Level, TestChange, TestNames},
    markup::code_span,
};
use leptos::prelude::*;

use crate::{
    language::translate,
    widgets::{
        Code, Fold, Note, Output, Prose,
        status::{Standing, StatusBadge},
    },
};

/// A plan may have one for each task.
const MOST_CHECKS_LISTED: usize = 4;

#[component]
pub fn Findings(evidence: Evidence) -> impl IntoView {
    let is_shown = |name: &&String| {
        evidence
            .test_changes
            .iter()
            .any(|change| change.file == **name)
    };
    let names = evidence.changed_tests.iter().filter(|name| !is_shown(name));
    let files = names
        .map(|name| code_span(name))
        .collect::<Vec<_>>()
        .join(", ");
    let changed = match evidence.level {
        _ if files.is_empty() => String::new(),
        Level::TestsChanged => t!("Changed by the agent: %{files}", files),
        _ => t!(
            "Changed by the agent, and put back for the proof: %{files}",
            files
        ),
    };
    let meaning = level_line(evidence.level, translate(&evidence.meaning()));
    let is_one_of_several = evidence.checks.len() > 1 && !evidence.is_outdated;
    let has_many = evidence.checks.len() > MOST_CHECKS_LISTED;
    let all = evidence.checks.into_iter().filter(|_| is_one_of_several);
    let (proven, others): (Vec<_>, Vec<_>) =
        all.partition(|check| has_many && check.level == Level::Proven);
    let checks = others.into_iter().map(check_line);
    let folded = (!proven.is_empty()).then(|| {
        let title = t!("Proven checks: %{count}", count = proven.len());
        view! {
            <Fold title>
                <ul class="findings">{proven.into_iter().map(check_line).collect_view()}</ul>
            </Fold>
        }
    });
    let doubts = evidence.doubts.into_iter().map(doubt_line);
    let changes = evidence.test_changes.into_iter().map(test_change);
    let findings: Vec<AnyView> = doubts.chain(changes).chain(checks).collect();
    view! {
        {meaning}
        {(!findings.is_empty()).then(|| view! { <ul class="findings">{findings}</ul> })}
        {folded}
        <Note text=changed />
    }
}

fn level_line(level: Level, text: String) -> impl IntoView {
    view! {
        <p class="level">
            <StatusBadge standing=Standing::of_level(level) />
            <span>
                <Prose text />
            </span>
        </p>
    }
}

fn check_line(check: CheckLevel) -> AnyView {
    let command = check.command;
    let text = if check.runs_tests {
        code_span(&command)
    } else {
        t!("`%{command}` names no test.", command)
    };
    view! { <li class="of-check">{level_line(check.level, text)}</li> }.into_any()
}

fn doubt_line(doubt: Doubt) -> AnyView {
    let code = doubt.code().unwrap_or_default().to_owned();
    view! {
        <li>
            <p>
                <Prose text=translate(&doubt.phrase()) />
            </p>
            <Output text=code />
        </li>
    }
    .into_any()
}

fn test_change(change: TestChange) -> AnyView {
    let file = change.file;
    let text = match change.test {
        Some(name) => t!(
            "`%{name}` in `%{file}` fails without this change:",
            name,
            file
        ),
        None => code_span(&file),
    };
    let line = |line: &str| {
        let class = match line.bytes().next() {
            Some(b'+') => "added",
            Some(b'-') => "removed",
            _ => "",
        };
        view! { <span class=class>{format!("{line}\n")}</span> }
    };
    let lines = change.patch.lines().map(line).collect_view();
    view! {
        <li>
            <p>
                <Prose text />
            </p>
            <pre class="output patch" tabindex="0" hidden=change.patch.is_empty()>
                {lines}
            </pre>
        </li>
    }
    .into_any()
}

#[component]
pub fn TestLists(tests: TestNames) -> impl IntoView {
    let lists = [
        (t!("Tests that broke"), tests.broken),
        (
            t!("Tests that failed before, and still do"),
            tests.still_failing,
        ),
        (t!("Tests that no longer run"), tests.removed),
        (t!("Tests that were fixed"), tests.fixed),
        (t!("Tests that were added"), tests.added),
    ];
    let draw = |(title, names): (String, Vec<String>)| {
        let count = names.len();
        let lines = names.into_iter().map(|text| {
            view! {
                <li>
                    <Code text />
                </li>
            }
        });
        let lines = lines.collect_view();
        view! {
            <Fold title gist=count.to_string() opens_when=count <= 5>
                <ul class="file-names">{lines}</ul>
            </Fold>
        }
    };
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    lists.map(draw).collect_view()
}
