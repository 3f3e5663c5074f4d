//! Reads merge requests on GitLab.

use std::collections::BTreeMap;

use goalpost_support::Result;
use serde_json::{Value, json};

use super::{
    api::{items, text},
    page::Page,
    review::{Comment, FailedCheck, Feedback, PullRequestState, Thread, as_shown},
};

/// The lowest role that may push.
const DEVELOPER: u64 = 30;

pub fn state(page: &Page) -> Result<PullRequestState> {
    let request = match page.api().get(&page.path_of_pull_request()) {
        Err(problem) if problem.code == "forge-refused" => return Ok(PullRequestState::Gone),
        read => read?,
    };
    let pipeline = &request["head_pipeline"];
    Ok(match text(&request["state"]) {
        "merged" => PullRequestState::Merged,
        "closed" => PullRequestState::Closed,
        _ => PullRequestState::Open {
            mark: json!([
                request["sha"],
                request["updated_at"],
                request["user_notes_count"],
                pipeline["id"],
                pipeline["status"]
            ])
            .to_string(),
            has_failed_check: pipeline["status"] == "failed",
        },
    })
}

pub fn feedback(page: &Page) -> Result<Feedback> {
    let (api, path) = (page.api(), page.path_of_pull_request());
    let request = api.get(&path)?;
    // The request's author is the user.
    let mut writers = BTreeMap::from([(request["author"]["id"].to_string(), true)]);
    let mut feedback = Feedback::default();
    for discussion in api.list(&format!("{path}/discussions"))? {
        let first = &discussion["notes"][0];
        if first["system"] == true || first["resolved"] == true {
            continue;
        }
        let mut comments = Vec::new();
        for note in items(&discussion["notes"])
            .iter()
            .filter(|note| note["system"] != true)
        {
            let user = note["author"]["id"].to_string();
            if !writers.contains_key(&user) {
                writers.insert(user.clone(), can_write(page, &user)?);
            }
            comments.push(Comment {
                id: format!("note-{}", note["id"]),
                author: text(&note["author"]["username"]).to_owned(),
                can_write: writers[&user],
                text: as_shown(text(&note["body"])),
            });
        }
        let position = &first["position"];
        feedback.threads.push(Thread {
            is_resolvable: first["resolvable"] == true && discussion["individual_note"] != true,
            file: position["new_path"].as_str().map(str::to_owned),
            line: position["new_line"]
                .as_u64()
                .or(position["old_line"].as_u64()),
            is_outdated: position["head_sha"].is_string() && position["head_sha"] != request["sha"],
            comments,
        });
    }
    feedback.failed_checks = failed_jobs(page, &request["head_pipeline"])?;
    Ok(feedback)
}

fn can_write(page: &Page, user: &str) -> Result<bool> {
    match page
        .api()
        .get(&format!("{}/members/all/{user}", page.root()))
    {
        Ok(member) => Ok(member["access_level"].as_u64() >= Some(DEVELOPER)),
        Err(problem) if problem.code == "forge-refused" => Ok(false),
        Err(problem) => Err(problem),
    }
}

fn failed_jobs(page: &Page, pipeline: &Value) -> Result<Vec<FailedCheck>> {
    if pipeline["status"] != "failed" {
        return Ok(Vec::new());
    }
    // A fork's pipeline runs in the fork.
    let root = format!("projects/{}", pipeline["project_id"]);
    let jobs = page.api().list(&format!(
        "{root}/pipelines/{}/jobs?scope=failed",
        pipeline["id"]
    ))?;
    let failure = |job: &Value| FailedCheck {
        id: format!("job-{}", job["id"]),
        name: text(&job["name"]).to_owned(),
        summary: text(&job["failure_reason"]).to_owned(),
        log_path: Some(format!("{root}/jobs/{}/trace", job["id"])),
    };
    Ok(jobs
        .iter()
        .filter(|job| job["allow_failure"] != true)
        .map(failure)
        .collect())
}
