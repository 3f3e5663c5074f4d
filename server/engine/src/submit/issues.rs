//! Runs that start from an issue. Its text reaches the agent, and nothing else: it sets no check and names no command.

use goalpost_library::task_list;
use goalpost_model::{
    Problem,
    forge::{Issue, issues_in},
    phrase,
    submission::Submission,
};
use goalpost_support::{Result, text};

use super::planner::{NewRun, Planner};
use crate::forge::{goal_with_issue, read_issue};

/// Fetches those that have no title yet.
pub fn read(planner: &Planner, project: &str, issues: &[Issue]) -> Result<Vec<Issue>> {
    let project = planner.settings.environment.existing_folder(project)?;
    task_list::ensure_fitting_count(issues.len())?;
    let read = |issue: &Issue| {
        if issue.title.is_empty() {
            read_issue(&issue.url, &project)
        } else {
            Ok(issue.clone())
        }
    };
    issues.iter().map(read).collect()
}

/// The submission with its first issue as a part of its goal.
pub fn in_text(planner: &Planner, submission: &Submission) -> Result<Submission> {
    let Some(issue) = submission.issues.first() else {
        return Ok(submission.clone());
    };
    planner.with_goal(
        submission,
        &goal_with_issue(&own_words(planner, submission), issue),
    )
}

/// Without the issues' addresses, which a form has in its text.
fn own_words(planner: &Planner, submission: &Submission) -> String {
    issues_in(&planner.written_goal(submission).unwrap_or_default()).1
}

pub fn new_run(planner: &Planner, submission: &Submission) -> Result<NewRun> {
    if submission.issues.len() > 1 {
        let message = phrase!("Several issues are a backlog, and not one run.");
        return Err(Problem::bad_input("request-invalid", message)
            .hint(phrase!("Use `goalpost backlog`, or POST /api/backlog."))
            .at("issues"));
    }
    let issues = read(planner, &submission.project, &submission.issues)?;
    let issue = issues[0].clone();
    let submission = Submission {
        issues,
        ..submission.clone()
    };
    let mut run = planner.new_run_of_text(&in_text(planner, &submission)?)?;
    let (words, title) = (
        own_words(planner, &submission),
        text::printable(&issue.title).replace('\n', " "),
    );
    run.submitted.submission.values = planner
        .with_goal(&submission, format!("{}\n\n{words}", issue.url).trim_end())?
        .values;
    run.request.goal = if words.is_empty() {
        title.clone()
    } else {
        words
    };
    run.submitted.goal = Some(run.request.goal.clone());
    run.record.subject.title = title;
    run.record.subject.issue = Some(issue.url);
    Ok(run)
}

/// A run for each, with the user's own words.
pub fn backlog(planner: &Planner, submission: &Submission) -> Result<Vec<NewRun>> {
    let mut issues = read(planner, &submission.project, &submission.issues)?;
    let mut urls = std::collections::BTreeSet::new();
    issues.retain(|issue| urls.insert(issue.url.clone()));
    let run_of = |issue| {
        new_run(
            planner,
            &Submission {
                issues: vec![issue],
                ..submission.clone()
            },
        )
    };
    issues.into_iter().map(run_of).collect()
}
