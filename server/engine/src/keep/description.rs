//! The words of a kept run's commit and pull request.

use goalpost_model::{evidence::Level, markup::code_span, plan::Stage, run::Status};
use goalpost_support::text;
use goalpost_workspace::keep::Message;

use crate::{
    forge::{self, EVIDENCE_HEADING, PullRequestText},
    run::{Record, quote},
};

const SUBJECT_CHARACTERS: usize = 72;
/// GitHub takes 65,536 characters in all, and a description has up to four such parts.
const PART_BYTES: usize = 14_000;

pub fn commit_message(title: &str, goal: &str, time: i64) -> Message {
    let subject = subject(title);
    let goal = text::shortened(goal, PART_BYTES);
    let text = if goal.is_empty() || goal.trim_end_matches('.') == subject {
        format!("{subject}\n")
    } else {
        format!("{subject}\n\n{goal}\n")
    };
    Message { text, time }
}

/// A plan's goal, as far as its result has it.
pub fn list_of_tasks(plan: &Record, tasks: &[Record]) -> String {
    let line = |task: &Record| {
        let state = task.task.as_ref()?;
        let mark = if state.stage == Stage::Merged {
            'x'
        } else {
            ' '
        };
        Some(format!("- [{mark}] {} {}", state.id, task.subject.title))
    };
    let lines: Vec<String> = tasks.iter().filter_map(line).collect();
    format!("{}\n\n{}", plan.subject.title, lines.join("\n"))
}

pub fn pull_request(record: &Record, goal: &str) -> PullRequestText {
    let goal = if goal.is_empty() {
        &record.subject.title
    } else {
        goal
    };
    let mut parts = vec!["## Goal".to_owned(), quoted(goal)];
    if let Some(answer) = &record.outcome.answer {
        parts.extend(["## The agent's answer".to_owned(), quoted(answer)]);
    }
    parts.extend(evidence(record));
    parts.push(last_line(record));
    PullRequestText {
        title: subject(&record.subject.title),
        body: parts.join("\n\n"),
        issue: record.subject.issue.clone(),
    }
}

/// What replaces the evidence in a pull request that has got further commits.
pub fn later_evidence(record: &Record) -> String {
    let mut parts = evidence(record);
    if let Some(answer) = &record.outcome.answer {
        parts.extend(["### The agent's latest answer".to_owned(), quoted(answer)]);
    }
    parts.push(last_line(record));
    parts.join("\n\n")
}

/// How the last line of the evidence starts.
pub fn signature(record: &Record) -> String {
    format!("Goalpost run {},", record.id)
}

fn last_line(record: &Record) -> String {
    let agents = &record.agents;
    let names = if agents.all.is_empty() {
        agents.current.clone()
    } else {
        agents.all.join(" and ")
    };
    format!(
        "{} with {names}. Rounds: {}.",
        signature(record),
        record.outcome.rounds
    )
}

fn evidence(record: &Record) -> Vec<String> {
    let reason = record.reason().map(|reason| reason.text());
    let reason = reason.map(|reason| reason.to_string()).unwrap_or_default();
    let mut parts = vec![EVIDENCE_HEADING.to_owned()];
    let evidence = record.evidence();
    // `verified` would promise more than a lesser level has shown.
    let is_lesser = evidence
        .as_ref()
        .is_some_and(|own| own.level != Level::Proven);
    parts.push(match record.status() {
        Status::Verified if is_lesser => reason,
        status => format!("**{}** {reason}", status.name()),
    });
    if let Some(metric) = &record.outcome.metric
        && let Some(gain) = metric.gain()
    {
        let noise = metric.text_of(metric.noise);
        let command = code_span(&quote(&metric.command));
        parts.push(format!(
            "Before and after: **{gain}**, by {command}. Noise: {noise}."
        ));
    }
    if let Some(evidence) = evidence {
        let doubts = evidence
            .doubts
            .iter()
            .map(|doubt| format!("\n- {}", doubt.phrase()));
        let meaning = format!("**{}** {}", evidence.level.name(), evidence.meaning());
        parts.push(meaning + &doubts.collect::<String>());
        let mut looks = Vec::new();
        for look in &evidence.distinct_looks() {
            let result = if look.passed { "passed" } else { "failed" };
            looks.push(format!("- {}: {result}", look.kind.title()));
        }
        parts.push(looks.join("\n"));
    }
    if let (Some(name), Some(verdict)) = (&record.terms.reviewer, &record.outcome.reviewer_verdict)
    {
        let word = if verdict.approved {
            "approved"
        } else {
            "did not approve"
        };
        parts.extend([
            format!("The reviewer, {name}, {word}:"),
            quoted(&verdict.text),
        ]);
    }
    parts.extend(
        record
            .outcome
            .doubts
            .iter()
            .map(|doubt| quoted(&doubt.phrase().to_string())),
    );
    if record.outcome.is_edited_by_hand {
        parts.push("Some files were edited by hand after the run.".to_owned());
    }
    parts
}

/// The goal's first sentence, cut at a word if it is too long.
fn subject(title: &str) -> String {
    let title = title.trim_start_matches(['#', ' ']);
    let ends_sentence = |(at, _): &(usize, &str)| title[at + 2..].starts_with(char::is_uppercase);
    let first_end = title.match_indices(". ").find(ends_sentence);
    let sentence = first_end
        .map_or(title, |(at, _)| &title[..at])
        .trim_end_matches(['.', ' ']);
    if sentence.chars().count() <= SUBJECT_CHARACTERS {
        return sentence.to_owned();
    }
    let start: String = sentence.chars().take(SUBJECT_CHARACTERS - 1).collect();
    let whole_words = start
        .rsplit_once(' ')
        .map_or(start.as_str(), |(words, _)| words);
    format!("{whole_words}…")
}

fn quoted(words: &str) -> String {
    forge::quoted(words, PART_BYTES)
}

#[cfg(test)]
mod tests {
    use goalpost_support::RunId;

    use super::*;

    #[test]
    fn a_subject_is_one_short_sentence() {
        let long =
            "Make the export of all invoices faster than it is today for customers with many";
        for (title, expected) in [
            ("Fix the totals.", "Fix the totals"),
            ("# Fix the totals. They are off by one", "Fix the totals"),
            ("Round prices, e.g. to cents", "Round prices, e.g. to cents"),
            (
                long,
                "Make the export of all invoices faster than it is today for customers…",
            ),
        ] {
            assert_eq!(subject(title), expected);
        }
    }

    #[test]
    fn only_proven_work_is_called_verified() {
        for level in [Level::Proven, Level::StillPassing] {
            let mut record = Record::new(RunId::random());
            let command = "make test".to_owned();
            record.enter(crate::run::Reason::CheckPassed { command }.into());
            record.outcome.evidence.get_or_insert_default().level = level;
            let body = pull_request(&record, "").body;
            assert_eq!(body.contains("verified"), level == Level::Proven, "{body}");
        }
    }

    #[test]
    fn no_line_of_the_goal_or_the_answer_can_command_the_forge() {
        let mut record = Record::new(RunId::random());
        record.outcome.answer = Some("Done.\n/merge".to_owned());
        let body = pull_request(&record, "/approve\n```").body;
        assert!(
            body.contains("> /approve\n> ```") && body.contains("> /merge"),
            "{body}"
        );
        assert!(body.lines().all(|line| !line.starts_with('/')), "{body}");
    }
}
