//! The tasks of plans. One is in the queue only from when its plan starts it until it ends.

use goalpost_support::RunId;
use rusqlite::Transaction;

use super::{error::StoreResult, runs};
use crate::run::Record;

/// What tasks have used of their plan's limits.
pub struct Used {
    pub rounds: u32,
    pub cost_usd: f64,
}

/// In the plan's order. A run that is no plan has none.
pub fn of(tables: &Transaction, plan: &RunId) -> StoreResult<Vec<Record>> {
    let mut select = tables.prepare_cached("SELECT * FROM runs WHERE plan = ? ORDER BY number")?;
    let rows = select.query_map([plan.as_str()], |row| runs::record(tables, row))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn used_by_all(tables: &Transaction, plan: &RunId) -> StoreResult<Used> {
    let mut select = tables.prepare_cached(
        "SELECT coalesce(sum(rounds), 0), total(cost_usd) FROM runs WHERE plan = ?",
    )?;
    Ok(select.query_row([plan.as_str()], |row| {
        Ok(Used {
            rounds: row.get(0)?,
            cost_usd: row.get(1)?,
        })
    })?)
}

/// It belongs to whoever has its plan.
pub fn enqueue(tables: &Transaction, task: &RunId, plan: &RunId) -> StoreResult<()> {
    let mut insert = tables.prepare_cached(
        "INSERT INTO queue (run, owner, state, folders, origin, mark)
         SELECT ?, owner, 'queued', '[]', origin, mark FROM queue WHERE run = ?",
    )?;
    insert.execute([task.as_str(), plan.as_str()])?;
    Ok(())
}

/// Ends the wait of a plan, since one of its tasks has news.
pub fn wake_plan(tables: &Transaction, plan: &RunId) -> StoreResult<()> {
    let mut update = tables
        .prepare_cached("UPDATE queue SET resumes_at = 0 WHERE run = ? AND state = 'waiting'")?;
    update.execute([plan.as_str()])?;
    Ok(())
}
