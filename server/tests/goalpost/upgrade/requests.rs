//! What the tests ask of the upgraded server.

use goalpost_model::run::{Run, RunPage};
use serde_json::{Value, json};

use crate::harness::{Client, wait_until};

/// A fixture has more runs than the usual page.
pub const WHOLE_LIST: &str = "/api/runs?limit=500";

#[track_caller]
pub fn get(client: &Client, route: &str) -> Value {
    client.get(route).assert_status(200).json()
}

/// Newest first, and without those of the schedules, whose leap day comes in the end.
pub fn all_runs(client: &Client) -> Vec<Run> {
    let mut page: RunPage = client.get(WHOLE_LIST).assert_status(200).json();
    page.runs
        .retain(|run| !project_name(run).starts_with("schedule-"));
    page.runs
}

/// Posts an action that must succeed.
#[track_caller]
pub fn act(client: &Client, id: &str, action: &str) -> Run {
    client.act_on(id, action).assert_status(200).json()
}

#[track_caller]
pub fn undo(client: &Client, id: &str) {
    let run = act(client, id, "undo");
    assert!(run.undone, "{run:#?}");
}

#[track_caller]
pub fn redo(client: &Client, id: &str) {
    let run = act(client, id, "redo");
    assert!(!run.undone, "{run:#?}");
}

#[track_caller]
pub fn wait_for_end(client: &Client, id: &str) -> Run {
    wait_until("the run ends", || client.run(id).status.is_final());
    client.run(id)
}

/// With limits that are wide enough for every run of the fixtures.
#[track_caller]
pub fn follow_up(client: &Client, id: &str, message: &str) -> Run {
    let limits = json!({
        "maxRounds": 20,
        "timeoutSeconds": 3600,
        "silenceSeconds": 600,
        "checkSeconds": 600,
        "maxCostUsd": 100,
    });
    let body = json!({ "message": message, "limits": limits });
    let route = format!("/api/runs/{id}/continue");
    client.post(&route, &body).assert_status(200);
    wait_for_end(client, id)
}

/// The item of a JSON list that has this value under this key.
#[track_caller]
pub fn item<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let mut items = list.as_array().unwrap().iter();
    let found = items.find(|item| item[key] == value);
    found.unwrap_or_else(|| panic!("no {value} in {list:#}"))
}

/// Takes a key out of a JSON object.
pub fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut().unwrap().remove(key)
}

pub fn project_name(run: &Run) -> &str {
    run.project.rsplit('/').next().unwrap()
}
