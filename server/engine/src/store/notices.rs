//! Word of runs that is yet to be sent.

use goalpost_model::run::Status;
use goalpost_support::now;
use rusqlite::{OptionalExtension, Transaction, params};

use super::{children, columns::Json, error::StoreResult, queue};
use crate::run::Record;

/// A run's notices reach a target in their order.
const IS_FIRST_OF_ITS_RUN: &str = "NOT EXISTS (
    SELECT 1 FROM notices AS earlier
    WHERE earlier.target = notices.target AND earlier.run = notices.run AND earlier.number < notices.number
)";

pub struct Notice {
    pub number: i64,
    /// None if it is damaged.
    pub record: Option<Record>,
    pub failures: u32,
}

/// A plan speaks for its tasks, and a set for its attempts until it has chosen.
pub fn add(tables: &Transaction, record: &Record) -> StoreResult<()> {
    if let Some(parent) = children::parent_of(tables, &record.id)?
        && (record.task.is_some()
            || queue::find(tables, &parent)?.is_some()
            || record.status() == Status::Cancelled)
    {
        return Ok(());
    }
    let mut insert =
        tables.prepare_cached("INSERT INTO notices (run, record, due_at) VALUES (?, ?, ?)")?;
    insert.execute(params![record.id.as_str(), Json(record), now()])?;
    Ok(())
}

fn has(tables: &Transaction, condition: &str) -> StoreResult<bool> {
    let query = format!("SELECT 1 FROM notices WHERE {condition}");
    Ok(tables.prepare_cached(&query)?.exists([])?)
}

pub fn has_any(tables: &Transaction) -> StoreResult<bool> {
    has(tables, "true")
}

pub fn has_unaddressed(tables: &Transaction) -> StoreResult<bool> {
    has(tables, "target IS NULL")
}

/// Whether any can be sent that has not been tried yet.
pub fn has_untried(tables: &Transaction) -> StoreResult<bool> {
    has(tables, &format!("failures = 0 AND {IS_FIRST_OF_ITS_RUN}"))
}

/// Makes each new notice into one for each target.
pub fn address(tables: &Transaction, targets: &[String]) -> StoreResult<()> {
    for target in targets {
        tables.execute(
            "INSERT INTO notices (run, record, target, all_targets, due_at)
            SELECT run, record, ?, ?, 0 FROM notices WHERE target IS NULL ORDER BY number",
            [target, &targets.join(" ")],
        )?;
    }
    drop_unaddressed(tables, i64::MAX)
}

pub fn drop_unaddressed(tables: &Transaction, older_than: i64) -> StoreResult<()> {
    let mut delete =
        tables.prepare_cached("DELETE FROM notices WHERE target IS NULL AND due_at < ?")?;
    delete.execute([older_than])?;
    Ok(())
}

/// Each target that has notices, and when the first of them is due.
pub fn soonest_by_target(tables: &Transaction) -> StoreResult<Vec<(String, i64)>> {
    let mut select = tables.prepare_cached(&format!(
        "SELECT target, min(due_at) FROM notices
        WHERE target IS NOT NULL AND {IS_FIRST_OF_ITS_RUN} GROUP BY target"
    ))?;
    let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn next_due(tables: &Transaction, target: &str, now: i64) -> StoreResult<Option<Notice>> {
    let mut select = tables.prepare_cached(&format!(
        "SELECT number, record, failures FROM notices
        WHERE target = ? AND due_at <= ? AND {IS_FIRST_OF_ITS_RUN} ORDER BY due_at, number LIMIT 1"
    ))?;
    let notice = select.query_row(params![target, now], |row| {
        Ok(Notice {
            number: row.get(0)?,
            record: row.get(1).ok().map(|Json(record)| record),
            failures: row.get(2)?,
        })
    });
    Ok(notice.optional()?)
}

pub fn postpone(tables: &Transaction, number: i64, due_at: i64) -> StoreResult<()> {
    tables.execute(
        "UPDATE notices SET due_at = ?, failures = failures + 1 WHERE number = ?",
        [due_at, number],
    )?;
    Ok(())
}

/// Gives a notice to a target that was not there when it was addressed. False if this one was.
pub fn redirect(tables: &Transaction, number: i64, target: &str) -> StoreResult<bool> {
    let changed = tables.execute(
        "UPDATE notices SET target = ?1, all_targets = all_targets || ' ' || ?1, failures = 0, due_at = 0
        WHERE number = ?2 AND NOT instr(all_targets, ?1)",
        params![target, number],
    )?;
    Ok(changed > 0)
}

pub fn remove(tables: &Transaction, number: i64) -> StoreResult<()> {
    tables.execute("DELETE FROM notices WHERE number = ?", [number])?;
    Ok(())
}
