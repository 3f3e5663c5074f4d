//! What the entries of the queue wait for, and the ending of those waits.

use goalpost_support::RunId;
use rusqlite::{OptionalExtension, Transaction, params};

use super::{
    error::StoreResult,
    queue::{Entry, OwnerId, select},
};

/// The owner's entries whose time has come, in the order of arrival.
pub fn due(tables: &Transaction, owner: &OwnerId, now: i64) -> StoreResult<Vec<Entry>> {
    let mut entries = select(tables, "owner = ? AND resumes_at <= ?", params![owner, now])?;
    entries.sort_by_key(|entry| entry.position);
    Ok(entries)
}

pub fn soonest(tables: &Transaction, owner: &OwnerId) -> StoreResult<Option<i64>> {
    let condition = "owner = ? AND resumes_at IS NOT NULL ORDER BY resumes_at LIMIT 1";
    let first = select(tables, condition, [owner])?.pop();
    Ok(first.and_then(|entry| entry.state.resumes_at()))
}

pub fn set_predecessor(tables: &Transaction, run: &RunId, predecessor: &RunId) -> StoreResult<()> {
    tables.execute(
        "UPDATE queue SET predecessor = ? WHERE run = ?",
        [predecessor.as_str(), run.as_str()],
    )?;
    Ok(())
}

/// Makes those due that wait for the end of this run.
pub fn end_for_successors(tables: &Transaction, ended: &RunId) -> StoreResult<()> {
    let mut update = tables.prepare_cached(
        "UPDATE queue SET resumes_at = 0, predecessor = NULL WHERE predecessor = ? AND state = 'scheduled'",
    )?;
    update.execute([ended.as_str()])?;
    Ok(())
}

/// Makes those due that wait out this agent's rate limit. False if there were none.
pub fn end_for_agent(tables: &Transaction, agent: &str) -> StoreResult<bool> {
    let mut update = tables.prepare_cached(
        "UPDATE queue SET resumes_at = 0 WHERE wait_code = 'rate-limited' AND state = 'waiting'
        AND (SELECT agent FROM runs WHERE id = run) = ?",
    )?;
    Ok(update.execute([agent])? > 0)
}

pub fn first_for_budget(tables: &Transaction, owner: &OwnerId) -> StoreResult<Option<Entry>> {
    // The plus signs keep SQLite to the index of the code.
    let condition = "wait_code = 'daily-budget' AND +state = 'waiting' AND +owner = ? AND NOT is_parent LIMIT 1";
    Ok(select(tables, condition, [owner])?.pop())
}

/// The entries of the runs whose end the owner's runs wait for.
pub fn predecessors_for(tables: &Transaction, owner: &OwnerId) -> StoreResult<Vec<Entry>> {
    let condition =
        "run IN (SELECT predecessor FROM queue WHERE predecessor IS NOT NULL AND +owner = ?)";
    select(tables, condition, [owner])
}

/// Returns the code that the run had before.
pub fn replace_code(
    tables: &Transaction,
    run: &RunId,
    code: Option<&str>,
) -> StoreResult<Option<String>> {
    let mut select = tables.prepare_cached("SELECT wait_code FROM queue WHERE run = ?")?;
    let earlier = select
        .query_row([run.as_str()], |row| row.get(0))
        .optional()?;
    let mut update = tables.prepare_cached("UPDATE queue SET wait_code = ? WHERE run = ?")?;
    update.execute(params![code, run.as_str()])?;
    Ok(earlier.flatten())
}
