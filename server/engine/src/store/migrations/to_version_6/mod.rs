//! Rewrites the JSON of schema 5, and takes in all that the schemas before it had left unconverted.
//!
//! It works on plain JSON, so that it stays the same when the stored types change again. What cannot
//! be read is left as it is, and then shows as damaged.

mod record;
mod sentences;

use std::{collections::HashMap, error::Error, path::Path};

use goalpost_support::{RunId, text::path_text};
use goalpost_workspace::{
    Changes, Comparison, Copies, CopyLayout, Scope, Snapshots, find_repositories, inspect_copy,
    upgrade::{OldChanges, OldRun},
};
use rusqlite::{OptionalExtension, Transaction, params};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    settings::{home::Home, project_file},
    store::columns::Json,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub fn rewrite(tables: &Transaction, home: &Home) -> Result {
    let runs = objects(tables, "SELECT number, record FROM runs")?;
    let mut brought: HashMap<&str, Vec<String>> = HashMap::new();
    for (_, old) in &runs {
        if let (Some(later), Some(id)) = (old["kept_with"].as_str(), old["id"].as_str()) {
            brought.entry(later).or_default().push(id.to_owned());
        }
    }
    for (number, old) in &runs {
        let Some(id) = old["id"].as_str() else {
            continue;
        };
        let run = Run {
            tables,
            home,
            id,
            old,
        };
        let mut new = record::convert(old, brought.get(id).map_or(&[], Vec::as_slice));
        run.rewrite_small_parts()?;
        run.rewrite_changes(&mut new)?;
        tables.execute(
            "UPDATE runs SET record = ? WHERE number = ?",
            params![Json(new), number],
        )?;
    }
    tables.execute_batch(
        "UPDATE runs SET status = 'done' WHERE status = 'verified'
        AND iif(json_valid(record), record ->> '$.outcome.is_edited_by_hand', 0)",
    )?;

    for (number, old) in objects(tables, "SELECT number, record FROM notices")? {
        let new = Json(record::convert(&old, &[]));
        tables.execute(
            "UPDATE notices SET record = ? WHERE number = ?",
            params![new, number],
        )?;
    }
    for (position, old) in values(
        tables,
        "SELECT position, remark FROM events WHERE remark NOT NULL",
    )? {
        if let Some(new) = sentences::remark(&old) {
            tables.execute(
                "UPDATE events SET remark = ? WHERE position = ?",
                params![Json(new), position],
            )?;
        }
    }
    for (row, mut schedule) in objects(tables, "SELECT rowid, record FROM schedules")? {
        let project = schedule["submission"]["project"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        settle_workspace(&mut schedule["submission"], || {
            recommended_workspace(Path::new(&project))
        });
        tables.execute(
            "UPDATE schedules SET record = ? WHERE rowid = ?",
            params![Json(schedule), row],
        )?;
    }
    Ok(())
}

/// The rows whose second column is JSON, each with its first.
fn values(tables: &Transaction, sql: &str) -> Result<Vec<(i64, Value)>> {
    let mut select = tables.prepare(sql)?;
    let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1).ok())))?;
    let rows: Vec<(i64, Option<Json<Value>>)> = rows.collect::<rusqlite::Result<_>>()?;
    Ok(rows
        .into_iter()
        .filter_map(|(key, json)| Some((key, json?.0)))
        .collect())
}

fn objects(tables: &Transaction, sql: &str) -> Result<Vec<(i64, Value)>> {
    let mut rows = values(tables, sql)?;
    rows.retain(|(_, value)| value.is_object());
    Ok(rows)
}

/// Puts the workspace that `recommendedDefaults` gave in its place.
fn settle_workspace(submission: &mut Value, recommended: impl FnOnce() -> Value) {
    if let Some(fields) = submission.as_object_mut()
        && fields.remove("recommendedDefaults") == Some(json!(true))
        && !fields.contains_key("workspace")
    {
        fields.insert("workspace".into(), recommended());
    }
}

fn recommended_workspace(project: &Path) -> Value {
    let is_set_by_project = project_file::read(project).is_ok_and(|own| own.workspace.is_some());
    let repositories = find_repositories(project).unwrap_or_default();
    if is_set_by_project {
        Value::Null
    } else if project.is_dir() && !repositories.iter().any(|one| one.under_git) {
        json!("in-place")
    } else {
        json!("copy")
    }
}

struct Run<'a> {
    tables: &'a Transaction<'a>,
    home: &'a Home,
    id: &'a str,
    /// Its record.
    old: &'a Value,
}

impl Run<'_> {
    fn part(&self, name: &str) -> Result<Option<Value>> {
        let sql = "SELECT content FROM run_parts WHERE run = ? AND name = ?";
        let read = |row: &rusqlite::Row| Ok(row.get::<_, Json<Value>>(0).ok());
        let found = self
            .tables
            .query_row(sql, [self.id, name], read)
            .optional()?;
        Ok(found.flatten().map(|json| json.0).filter(Value::is_object))
    }

    fn save(&self, name: &str, part: impl serde::Serialize) -> Result {
        let sql = "UPDATE run_parts SET content = ? WHERE run = ? AND name = ?";
        self.tables
            .execute(sql, params![Json(part), self.id, name])?;
        Ok(())
    }

    fn rewrite_small_parts(&self) -> Result {
        if let Some(mut submitted) = self.part("submission")? {
            settle_workspace(&mut submitted["submission"], || {
                self.old["workspace"].clone()
            });
            self.save("submission", submitted)?;
        }
        if let Some(mut request) = self.part("request")? {
            for (name, default) in [("goal", json!("")), ("attachments", json!([]))] {
                if request[name].is_null() {
                    request[name] = default;
                }
            }
            self.save("request", request)?;
        }
        if let Some(mut progress) = self.part("progress")? {
            let failed = progress.pointer_mut("/next/fix-check");
            if let Some(failed) = failed.and_then(Value::as_object_mut)
                && failed.get("command").is_none_or(Value::is_null)
            {
                let command = self.old["done_when"].as_str().unwrap_or_default();
                failed.insert("command".into(), command.into());
            }
            // It counted tests, and a proof needs their names. The look is taken again.
            progress["baseline"] = Value::Null;
            self.save("progress", progress)?;
        }
        Ok(())
    }

    fn rewrite_changes(&self, record: &mut Value) -> Result {
        let Some(Ok(old)) = self.part("changes")?.map(OldChanges::deserialize) else {
            return Ok(());
        };
        let id = RunId::from(self.id);
        let snapshots = Snapshots::new(&self.home.snapshots(), &id);
        let rescued = record["outcome"]["rescued_edits"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let rescue_folder = self.home.rescued(&id).join((rescued.len() + 1).to_string());
        let times = ["changes_unread_since", "running_since", "ended_at"];
        let is_unread_in_place = old.is_open && record::is_in_place(self.old);
        let mut changes = old.upgrade(&OldRun {
            snapshots: &snapshots,
            is_undone: self.old["undone"] == true,
            has_rescued: !rescued.is_empty(),
            last_heard: times
                .iter()
                .find_map(|name| self.old[name].as_i64())
                .unwrap_or(0),
            rescue_folder: &rescue_folder,
        })?;
        if self.old["is_landing"] == true {
            changes.landing = std::mem::take(&mut changes.kept);
        }
        if rescue_folder.exists() {
            let all = [rescued, vec![path_text(&rescue_folder).into()]].concat();
            record["outcome"]["rescued_edits"] = all.into();
        }
        if is_unread_in_place {
            self.list_files(record, &changes, &snapshots)?;
        }
        // A strict proof saved the ignored files there.
        let originals = self.home.copies().join(self.id).join("originals");
        goalpost_workspace::upgrade::remove_copy(&CopyLayout::at(originals))?;
        // Schema 5 did not note which ignored files only the copy has.
        if let (false, Ok(folder)) = (changes.is_open, self.home.copies().canonicalize()) {
            let copies = Copies::of(&folder, &id);
            let snapshots = snapshots.with_copy(&copies.own());
            let mut inspected = changes.clone();
            match inspect_copy(&copies, &snapshots, &self.scope()?, &mut inspected) {
                Ok(_) => changes = inspected,
                Err(problem) => tracing::warn!(%problem, "cannot inspect the copy of a run"),
            }
        }
        self.save("changes", changes)
    }

    fn scope(&self) -> Result<Scope> {
        let request = self.part("request")?.unwrap_or_default();
        Ok(Scope::deserialize(&request["scope"]).unwrap_or_default())
    }

    fn list_files(&self, record: &mut Value, changes: &Changes, snapshots: &Snapshots) -> Result {
        let scope = self.scope()?;
        let comparison = Comparison {
            changes,
            snapshots,
            since_follow_up: false,
        };
        if let Ok(files) = changes.files(snapshots, &scope) {
            record["outcome"]["changed_files"] = json!(files.changed);
            record["outcome"]["files_left_out"] = json!(0);
            record["outcome"]["diffstat"] = json!(comparison.diffstat().ok());
        }
        if changes.has_changed_files() && record["decision"] == "open" {
            let files =
                json!({ "by": "itself", "state": "present", "brought": [], "branch": null });
            record["decision"] = json!({ "files": files });
        }
        Ok(())
    }
}
