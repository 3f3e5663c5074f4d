//! Rewrites the JSON of version 1, whose plans held the text for one agent's dialect.
//!
//! It works on plain JSON, so that it stays the same when the stored types change again. A run
//! that cannot be read is left as it is, and then shows as damaged.

use rusqlite::{OptionalExtension, Transaction, params};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::store::columns::Json;

const CHECK_OUTPUT_START: &str = "</check>\n\nThe end of its output:\n\n<output>\n";
const CHECK_OUTPUT_END: &str = "\n</output>\n\nFix the cause. Do not weaken the check.";
const GOAL_IN_BODY: &str = "do what is described below.";
const WORK_WAS_UNDONE: &str =
    "The user has undone your earlier changes, so the files are as they were before.";

#[derive(Deserialize)]
struct Plan {
    scope: Value,
    system: String,
    steps: Vec<Step>,
    allowance: Value,
}

#[derive(Deserialize)]
struct Step {
    label: String,
    turn: Turn,
}

#[derive(Deserialize)]
struct Turn {
    text: String,
    skill: Value,
    goal: Option<String>,
    hosted: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Progress {
    step: usize,
    next: Option<Turn>,
    round_is_open: bool,
    rounds_without_change: u32,
    waits_in_a_row: u32,
    session: Option<String>,
    session_cost: f64,
    follow_ups: Vec<Turn>,
    replies: Vec<String>,
}

pub fn rewrite_runs(tables: &Transaction) -> rusqlite::Result<()> {
    let mut select = tables.prepare("SELECT id, status FROM runs")?;
    let rows = select.query_map([], |row| Ok((row.get("id")?, row.get("status")?)))?;
    let runs: Vec<(String, String)> = rows.collect::<Result<_, _>>()?;
    for (id, status) in runs {
        if let Some(record) = read(tables, "SELECT record FROM runs WHERE id = ?", &id)? {
            let sql = "UPDATE runs SET record = ? WHERE id = ?";
            tables.execute(sql, params![Json(convert_record(record)), id])?;
        }
        let part =
            |name: &str| format!("SELECT content FROM run_parts WHERE run = ? AND name = '{name}'");
        let plan: Option<Plan> = read(tables, &part("plan"), &id)?;
        let progress: Option<Progress> = read(tables, &part("progress"), &id)?;
        let (Some(plan), Some(progress)) = (plan, progress) else {
            continue;
        };
        let sql = "UPDATE run_parts SET content = ? WHERE run = ? AND name = ?";
        let progress = convert_progress(&progress, &plan, &status);
        tables.execute(sql, params![Json(progress), id, "progress"])?;
        tables.execute(sql, params![Json(convert_plan(&plan)), id, "plan"])?;
    }
    Ok(())
}

/// None if the value is missing or damaged.
fn read<T: DeserializeOwned>(
    tables: &Transaction,
    sql: &str,
    id: &str,
) -> rusqlite::Result<Option<T>> {
    let found = tables.query_row(sql, [id], |row| Ok(row.get::<_, Json<T>>(0).ok()));
    Ok(found.optional()?.flatten().map(|json| json.0))
}

fn convert_record(mut record: Map<String, Value>) -> Map<String, Value> {
    let mut take = |name: &str| record.remove(name).unwrap_or_default();
    let status = take("status");
    let old_reason = take("reason");
    for obsolete in ["writable", "queued_at", "waits_for"] {
        take(obsolete);
    }
    let reason = match status.as_str() {
        Some("running") => Value::Null,
        Some("queued") => json!("queued"),
        _ => json!({ "worded": {
            "status": status,
            "code": old_reason["code"],
            "text": old_reason["text"],
            "hint": old_reason["hint"],
        } }),
    };
    let old_warnings = old_reason["warnings"].as_array().into_iter().flatten();
    let warnings = old_warnings.map(|warning| json!({ "worded": warning }));
    record.insert("reason".into(), reason);
    record.insert("detail".into(), old_reason["detail"].clone());
    record.insert("warnings".into(), warnings.collect());
    record
}

fn convert_plan(plan: &Plan) -> Value {
    let mut user = "";
    let mut steps = Vec::new();
    for Step { label, turn } in &plan.steps {
        let is_goal = turn.hosted || turn.goal.is_some();
        let (skill, mut text) = split_skill(turn);
        let mut prelude = "";
        if is_goal {
            let (goal_line, rest) = text.split_once("\n\n").unwrap_or((text, ""));
            prelude = goal_line.strip_prefix("Goal: ").unwrap_or(goal_line);
            text = rest;
        }
        if prelude == GOAL_IN_BODY {
            prelude = "";
        }
        if steps.is_empty() {
            // Where a prelude that is no goal ends was not stored, so it joins the user prompt.
            user = text.strip_suffix(&plan.system).unwrap_or(text).trim_end();
        } else if !is_goal {
            prelude = text;
        }
        steps.push(
            json!({ "label": label, "prelude": prelude, "is_goal": is_goal, "skill": skill }),
        );
    }
    json!({
        "scope": plan.scope,
        "wording": { "user": user, "system": plan.system },
        "other_wordings": [],
        "steps": steps,
        "allowance": plan.allowance,
    })
}

/// A turn's skill, and its text without the words that bring the skill in.
fn split_skill(turn: &Turn) -> (Value, &str) {
    if turn.skill.is_null() {
        return split_inlined_skill(&turn.text).unwrap_or((Value::Null, &turn.text));
    }
    let (_introduction, rest) = turn.text.split_once("\n\n").unwrap_or_default();
    (turn.skill.clone(), rest)
}

fn split_inlined_skill(text: &str) -> Option<(Value, &str)> {
    let rest = text.strip_prefix("Use the skill “")?;
    let (name, rest) = rest.split_once("” for the request that follows it. Its files are in ")?;
    let (folder, rest) = rest.split_once("\n\n<skill>\n")?;
    let (body, rest) = rest.split_once("\n</skill>")?;
    let skill = json!({ "name": name, "folder": folder, "body": body });
    Some((skill, rest.trim_start()))
}

fn convert_progress(old: &Progress, plan: &Plan, status: &str) -> Value {
    let step_text = plan.steps.get(old.step).map(|step| step.turn.text.as_str());
    let mut answered: Vec<&str> = old
        .follow_ups
        .iter()
        .map(|turn| turn.text.as_str())
        .collect();
    let mut next_text = old.next.as_ref().map(|turn| turn.text.as_str());

    // The follow-ups that are not answered yet stand at the end of the next turn.
    let mut open = Vec::new();
    while let (Some(text), Some(&last)) = (next_text, answered.last())
        && let Some(before) = text.strip_suffix(last)
    {
        next_text = Some(before.trim_end());
        open.insert(0, last);
        answered.pop();
    }
    let was_undone = open
        .iter()
        .any(|message| message.starts_with(WORK_WAS_UNDONE));
    for message in &mut open {
        *message = message.trim_start_matches(WORK_WAS_UNDONE).trim_start();
    }
    open.retain(|message| !message.is_empty() && status != "cancelled");

    let next = match next_text {
        None => json!("begin-step"),
        Some(text) if Some(text) == step_text.map(str::trim_end) => json!("begin-step"),
        Some(text) => match check_output(text) {
            Some(output) => json!({ "fix-check": { "output": output } }),
            None => json!("carry-on"),
        },
    };
    let conversation = old
        .session
        .as_ref()
        .map(|id| json!({ "id": id, "cost_usd": old.session_cost }));
    json!({
        "step": old.step,
        "next": next,
        "last_message_is_new": !open.is_empty(),
        "open_messages": open,
        "was_undone": was_undone,
        "round_is_open": old.round_is_open,
        "rounds_without_change": old.rounds_without_change,
        "waits_in_a_row": old.waits_in_a_row,
        "conversation": conversation,
        "answered_messages": answered,
        "replies": old.replies,
    })
}

fn check_output(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once(CHECK_OUTPUT_START)?;
    rest.strip_suffix(CHECK_OUTPUT_END)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn(text: &str) -> Value {
        json!({ "text": text, "skill": null, "goal": null, "hosted": true })
    }

    fn plan(texts: &[&str]) -> Plan {
        let steps: Vec<Value> = texts
            .iter()
            .map(|text| json!({ "label": "", "turn": turn(text) }))
            .collect();
        let plan = json!({ "scope": {}, "system": "Be brief.", "steps": steps, "allowance": {} });
        serde_json::from_value(plan).unwrap()
    }

    fn progress(next: &str, follow_ups: &[&str], status: &str) -> Value {
        let follow_ups: Vec<Value> = follow_ups.iter().map(|text| turn(text)).collect();
        let old = json!({ "next": turn(next), "follow_ups": follow_ups });
        convert_progress(
            &serde_json::from_value(old).unwrap(),
            &plan(&["Goal: tea"]),
            status,
        )
    }

    #[test]
    fn a_plan_loses_what_one_dialect_added() {
        let converted = convert_plan(&plan(&["Goal: tea\n\nBody\n\nBe brief.", "Goal: cake"]));
        assert_eq!(converted["wording"]["user"], "Body");
        assert_eq!(converted["steps"][0]["prelude"], "tea");
        assert_eq!(converted["steps"][1]["prelude"], "cake");
        assert_eq!(converted["steps"][1]["is_goal"], true);
    }

    #[test]
    fn a_skill_that_was_sent_as_text_becomes_data() {
        let text = "Use the skill “brew” for the request that follows it. Its files are in /skills/brew\n\n<skill>\nBoil.\n</skill>\n\nGoal: tea";
        let step = &convert_plan(&plan(&[text]))["steps"][0];
        assert_eq!(step["prelude"], "tea");
        assert_eq!(
            step["skill"],
            json!({ "name": "brew", "folder": "/skills/brew", "body": "Boil." })
        );
    }

    #[test]
    fn a_follow_up_stays_open_unless_it_was_cancelled() {
        let queued = progress("Goal: tea\n\nWith milk", &["Hot", "With milk"], "queued");
        assert_eq!(queued["next"], "begin-step");
        assert_eq!(queued["open_messages"], json!(["With milk"]));
        assert_eq!(queued["answered_messages"], json!(["Hot"]));

        let cancelled = progress("With milk", &["With milk"], "cancelled");
        assert_eq!(cancelled["next"], "carry-on");
        assert_eq!(cancelled["open_messages"], json!([]));
        assert_eq!(cancelled["answered_messages"], json!([]));
    }

    #[test]
    fn a_failed_check_keeps_its_output() {
        let text = format!("<check>\nmake\n{CHECK_OUTPUT_START}2 failed{CHECK_OUTPUT_END}");
        let next = &progress(&text, &[], "stopped")["next"];
        assert_eq!(next, &json!({ "fix-check": { "output": "2 failed" } }));
    }
}
