//! The large parts of a run, which no list reads.

use goalpost_model::{Problem, phrase, run::RunRequest};
use goalpost_support::RunId;
use goalpost_workspace::Changes;
use rusqlite::{OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    columns::{Json, run_id},
    error::StoreResult,
    runs,
};
use crate::run::{Progress, Record, Request};

pub trait Part: Serialize + DeserializeOwned {
    const NAME: &str;
}

impl Part for RunRequest {
    const NAME: &str = "submission";
}

impl Part for Request {
    const NAME: &str = "request";
}

impl Part for Progress {
    const NAME: &str = "progress";
}

impl Part for Changes {
    const NAME: &str = "changes";
}

/// The changes so far, of a run that works.
#[derive(Serialize, Deserialize)]
pub struct Glance(pub Changes);

impl Part for Glance {
    const NAME: &str = "glance";
}

/// Refuses with `run-damaged` if the part is missing or cannot be read.
pub fn load<P: Part>(tables: &Transaction, run: &RunId) -> StoreResult<P> {
    let mut select =
        tables.prepare_cached("SELECT content FROM run_parts WHERE run = ? AND name = ?")?;
    let read = select.query_row([run.as_str(), P::NAME], |row| Ok(row.get("content")));
    match read.optional()? {
        Some(Ok(Json(part))) => Ok(part),
        Some(Err(error)) => Err(damaged(run, P::NAME).caused_by(error).into()),
        None => Err(damaged(run, P::NAME).into()),
    }
}

pub fn save<P: Part>(tables: &Transaction, run: &RunId, part: &P) -> StoreResult<()> {
    let mut replace = tables.prepare_cached("REPLACE INTO run_parts VALUES (?, ?, ?)")?;
    replace.execute(params![run.as_str(), P::NAME, Json(part)])?;
    Ok(())
}

/// A run with all its parts, before any work.
pub fn store_run(
    tables: &Transaction,
    record: &Record,
    submitted: &RunRequest,
    request: &Request,
    changes: &Changes,
    idempotency_key: Option<&str>,
) -> StoreResult<()> {
    let id = &record.id;
    runs::insert(
        tables,
        record,
        submitted.goal.as_deref().unwrap_or_default(),
        idempotency_key,
    )?;
    save(tables, id, submitted)?;
    save(tables, id, request)?;
    save(tables, id, &Progress::default())?;
    save(tables, id, changes)
}

/// The runs in whose part the id of another run stands, in whatever meaning.
pub fn runs_naming<P: Part>(tables: &Transaction, other: &RunId) -> StoreResult<Vec<RunId>> {
    let mut select =
        tables.prepare_cached("SELECT run FROM run_parts WHERE name = ? AND instr(content, ?)")?;
    let rows = select.query_map([P::NAME, other.as_str()], |row| run_id(row, "run"))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn remove<P: Part>(tables: &Transaction, run: &RunId) -> StoreResult<()> {
    let mut delete = tables.prepare_cached("DELETE FROM run_parts WHERE run = ? AND name = ?")?;
    delete.execute([run.as_str(), P::NAME])?;
    Ok(())
}

pub fn damaged(id: &RunId, part: &str) -> Problem {
    let message = phrase!(
        "The stored “%{part}” of run %{id} cannot be read.",
        part,
        id
    );
    Problem::conflict("run-damaged", message).hint(phrase!(
        "Your files and your other runs are not affected. You can delete this run."
    ))
}
