//! The runs that do the work of another: tasks and attempts. One is in the queue only from when its
//! parent starts it until it ends.

use goalpost_support::RunId;
use rusqlite::{OptionalExtension, Transaction};

use super::{columns::run_id, error::StoreResult, runs};
use crate::run::Record;

/// What tasks have used of their plan's limits.
pub struct Used {
    pub rounds: u32,
    pub cost_usd: f64,
}

/// In the order in which they were made.
pub fn of(tables: &Transaction, parent: &RunId) -> StoreResult<Vec<Record>> {
    let mut select =
        tables.prepare_cached("SELECT * FROM runs WHERE parent = ? ORDER BY number")?;
    let rows = select.query_map([parent.as_str()], |row| runs::record(tables, row))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn used_by_all(tables: &Transaction, parent: &RunId) -> StoreResult<Used> {
    let mut select = tables.prepare_cached(
        "SELECT coalesce(sum(rounds), 0), total(cost_usd) FROM runs WHERE parent = ?",
    )?;
    Ok(select.query_row([parent.as_str()], |row| {
        Ok(Used {
            rounds: row.get(0)?,
            cost_usd: row.get(1)?,
        })
    })?)
}

/// It belongs to whoever has its parent.
pub fn enqueue(tables: &Transaction, child: &RunId, parent: &RunId) -> StoreResult<()> {
    let mut insert = tables.prepare_cached(
        "INSERT INTO queue (run, owner, state, folders, origin, mark)
         SELECT ?, owner, 'queued', '[]', origin, mark FROM queue WHERE run = ?",
    )?;
    insert.execute([child.as_str(), parent.as_str()])?;
    Ok(())
}

/// Ends its wait, since one of its children has news.
pub fn wake_parent(tables: &Transaction, parent: &RunId) -> StoreResult<()> {
    let mut update = tables
        .prepare_cached("UPDATE queue SET resumes_at = 0 WHERE run = ? AND state = 'waiting'")?;
    update.execute([parent.as_str()])?;
    Ok(())
}

/// A run can become an attempt while it works, so its worker's record may not know.
pub fn parent_of(tables: &Transaction, run: &RunId) -> StoreResult<Option<RunId>> {
    let mut select =
        tables.prepare_cached("SELECT parent FROM runs WHERE id = ? AND parent NOT NULL")?;
    Ok(select
        .query_row([run.as_str()], |row| run_id(row, "parent"))
        .optional()?)
}

pub fn ids_of(tables: &Transaction, parent: &RunId) -> rusqlite::Result<Vec<RunId>> {
    let mut select =
        tables.prepare_cached("SELECT id FROM runs WHERE parent = ? ORDER BY number")?;
    select
        .query_map([parent.as_str()], |row| run_id(row, "id"))?
        .collect()
}

/// From now on the parent stands for it in lists.
pub fn adopt(tables: &Transaction, parent: &RunId, child: &RunId) -> StoreResult<()> {
    tables.execute(
        "UPDATE runs SET parent = ?, shelf = '' WHERE id = ?",
        [parent.as_str(), child.as_str()],
    )?;
    Ok(())
}
