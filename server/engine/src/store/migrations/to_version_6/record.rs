//! Sorts the fields of an old record into subject, terms, agents, state, outcome and decision.

use serde_json::{Map, Value, json};

use super::sentences;

/// The fields of the outcome that keep their names.
const OUTCOME: [&str; 16] = [
    "rounds",
    "restarts",
    "elapsed_ms",
    "usage",
    "answer",
    "changed_files",
    "files_left_out",
    "diffstat",
    "trespasses",
    "untracked_folders",
    "copy_bytes",
    "rescued_edits",
    "evidence",
    "reviewer_verdict",
    "doubts",
    "is_edited_by_hand",
];

pub fn is_in_place(old: &Value) -> bool {
    old["workspace"] != "copy"
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn or(value: &Value, default: Value) -> Value {
    if value.is_null() {
        default
    } else {
        value.clone()
    }
}

/// `brought` are the runs that were kept with this one.
pub fn convert(old: &Value, brought: &[String]) -> Value {
    let first_check = Some(&old["done_when"]).filter(|check| !check.is_null());
    let checks: Vec<&Value> = first_check
        .into_iter()
        .chain(items(&old["checks"]))
        .collect();
    let mut all_agents = items(&old["agents"]).to_vec();
    if all_agents.is_empty() && old["rounds"] != 0 {
        all_agents.push(old["agent"].clone());
    }
    let known = OUTCOME.into_iter().filter(|name| !old[name].is_null());
    let mut outcome: Map<_, _> = known
        .map(|name| (name.to_owned(), old[name].clone()))
        .collect();
    let warnings = items(&old["warnings"]).iter().map(sentences::warning);
    let refused = items(&old["refused_writes"])
        .iter()
        .map(sentences::refused_write);
    outcome.insert("warnings".into(), warnings.chain(refused).collect());
    let is_unread = !is_in_place(old) && !old["changes_unread_since"].is_null();
    outcome.insert("has_unread_changes".into(), is_unread.into());
    json!({
        "id": old["id"],
        "created_at": old["created_at"],
        "subject": {
            "title": old["title"],
            "preset": old["preset"],
            "project": old["project"],
            "workspace": or(&old["workspace"], json!("in-place")),
            "after": old["after"],
        },
        "terms": {
            "checks": checks,
            "proof": or(&old["proof"], json!("basic")),
            "protect": items(&old["protect"]),
            "reviewer": old["reviewer"],
            "limits": old["limits"],
            "boundary": old["boundary"],
            "start_at": old["start_at"],
        },
        "agents": {
            "current": old["agent"],
            "model": old["model"],
            "effort": old["effort"],
            "all": all_agents,
            "fallbacks": items(&old["fallbacks"]),
        },
        "state": state(old),
        "outcome": outcome,
        "decision": decision(old, brought),
    })
}

fn state(old: &Value) -> Value {
    let (reason, detail) = (&old["reason"], &old["detail"]);
    if reason.is_null() {
        return json!({ "running": { "since": or(&old["running_since"], old["created_at"].clone()) } });
    }
    if old["ended_at"].is_null() {
        return json!({ "waiting": { "reason": reason, "detail": detail, "until": old["waiting_until"] } });
    }
    // A record from before the inbox counts as seen.
    let is_dismissed = or(&old["is_dismissed"], json!(true));
    json!({ "ended": {
        "reason": reason, "detail": detail, "at": old["ended_at"], "is_dismissed": is_dismissed,
    } })
}

fn decision(old: &Value, brought: &[String]) -> Value {
    let is_kept_as = |way: &str| items(&old["kept_as"]).iter().any(|own| own == way);
    let link = if is_kept_as("pr") { "opened" } else { "form" };
    let link = old["pull_request_url"]
        .as_str()
        .map(|url| json!({ link: url }));
    let branch = old["branch"]
        .as_str()
        .map(|name| json!({ "name": name, "pull_request": link }));
    let files =
        |by, state| json!({ "by": by, "state": state, "brought": brought, "branch": branch });
    let state = match (old["is_half_restored"] == true, old["undone"] == true) {
        (true, _) => "half-restored",
        (false, true) => "undone",
        (false, false) => "present",
    };
    let has_changes = old["can_undo"] == true || !items(&old["changed_files"]).is_empty();
    let is_undone_and_brought = old["undone"] == true && !old["kept_with"].is_null();

    let decision = if is_in_place(old) && has_changes {
        json!({ "files": files("itself", state) })
    } else if old["is_discarded"] == true {
        json!("discarded")
    } else if is_kept_as("files") && !is_undone_and_brought {
        json!({ "files": files("user", state) })
    } else if !old["kept_with"].is_null() {
        json!({ "with": { "run": old["kept_with"], "branch": branch } })
    } else {
        branch
            .as_ref()
            .map_or(json!("open"), |branch| json!({ "branch": branch }))
    };
    if old["is_landing"] == true {
        return json!({ "landing": { "earlier": decision, "files": files("user", "present") } });
    }
    decision
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_write_stays_as_a_warning() {
        let old = json!({ "refused_writes": [{ "path": "/srv/cache" }] });
        let record = convert(&old, &[]);
        let warnings = items(&record["outcome"]["warnings"]);
        assert_eq!(warnings.len(), 1);
        assert!(warnings[0].to_string().contains("/srv/cache"));
    }
}
