//! What the user has said to unfinished runs, until their workers collect it.

use goalpost_support::RunId;
use rusqlite::{Transaction, params};
use serde::{Deserialize, Serialize};

use super::{
    columns::{Json, run_id},
    error::StoreResult,
    parts::{self, Part},
};
use crate::run::Said;

/// False if the run has ended, or is about to.
pub fn is_open(tables: &Transaction, run: &RunId) -> StoreResult<bool> {
    let mut select = tables.prepare_cached(
        "SELECT 1 FROM queue WHERE run = ? AND state IN ('queued', 'running', 'waiting', 'scheduled')
        AND NOT is_ending AND NOT is_cancelled",
    )?;
    Ok(select.exists([run.as_str()])?)
}

pub fn close(tables: &Transaction, run: &RunId) -> StoreResult<()> {
    tables.execute(
        "UPDATE queue SET is_ending = 1 WHERE run = ?",
        [run.as_str()],
    )?;
    Ok(())
}

pub fn post(tables: &Transaction, run: &RunId, said: &Said) -> StoreResult<()> {
    let sql = "INSERT INTO mailbox (run, message) VALUES (?, ?)";
    tables.execute(sql, params![run.as_str(), Json(said)])?;
    Ok(())
}

/// The oldest first.
pub fn read(tables: &Transaction, run: &RunId) -> StoreResult<Vec<Said>> {
    let mut select =
        tables.prepare_cached("SELECT message FROM mailbox WHERE run = ? ORDER BY position")?;
    let rows = select.query_map([run.as_str()], |row| row.get(0).map(|Json(said)| said))?;
    Ok(rows.flatten().collect())
}

pub fn empty(tables: &Transaction, run: &RunId) -> StoreResult<()> {
    tables.execute("DELETE FROM mailbox WHERE run = ?", [run.as_str()])?;
    Ok(())
}

pub fn runs_with_mail(tables: &Transaction) -> StoreResult<Vec<RunId>> {
    let mut select = tables.prepare_cached("SELECT DISTINCT run FROM mailbox")?;
    let rows = select.query_map([], |row| run_id(row, "run"))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The idempotency keys of a run's latest messages and follow-ups.
#[derive(Default, Serialize, Deserialize)]
struct SentKeys(Vec<String>);

impl Part for SentKeys {
    const NAME: &str = "sent-keys";
}

pub fn was_sent(tables: &Transaction, run: &RunId, key: Option<&str>) -> bool {
    let SentKeys(keys) = parts::load(tables, run).unwrap_or_default();
    keys.iter().any(|sent| Some(sent.as_str()) == key)
}

pub fn note_sent(tables: &Transaction, run: &RunId, key: Option<&str>) -> StoreResult<()> {
    const KEYS_KEPT: usize = 50;
    let Some(key) = key else { return Ok(()) };
    let SentKeys(mut keys) = parts::load(tables, run).unwrap_or_default();
    keys.insert(0, key.to_owned());
    keys.truncate(KEYS_KEPT);
    parts::save(tables, run, &SentKeys(keys))
}
