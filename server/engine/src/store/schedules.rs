//! The schedules.

use goalpost_model::{message::Attachment, submission::Submission};
use goalpost_support::RunId;
use rusqlite::{Params, Transaction, params};
use serde::{Deserialize, Serialize};

use super::{columns::Json, error::StoreResult};
use crate::run::Skip;

/// This is a storage format: a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredSchedule {
    pub name: String,
    pub cron: String,
    pub time_zone: Option<String>,
    pub title: String,
    pub submission: Submission,
    pub next_at: Option<i64>,
    pub last_run: Option<RunId>,
    pub last_time: Option<i64>,
    pub skipped: Option<Skip>,
    /// While it is, it has no next time.
    #[serde(default)]
    pub is_paused: bool,
    /// The schedule's own copies.
    #[serde(default)]
    pub attachments: Vec<Attachment>,
}

/// One that cannot be read is left out, and can still be removed.
fn select(
    tables: &Transaction,
    rest: &str,
    values: impl Params,
) -> StoreResult<Vec<StoredSchedule>> {
    let mut select = tables.prepare_cached(&format!("SELECT record FROM schedules {rest}"))?;
    let rows = select.query_map(values, |row| Ok(row.get(0).ok()))?;
    let read: Vec<Option<Json<StoredSchedule>>> = rows.collect::<Result<_, _>>()?;
    Ok(read
        .into_iter()
        .flatten()
        .map(|Json(schedule)| schedule)
        .collect())
}

pub fn all(tables: &Transaction) -> StoreResult<Vec<StoredSchedule>> {
    select(tables, "ORDER BY name", [])
}

pub fn find(tables: &Transaction, name: &str) -> StoreResult<Option<StoredSchedule>> {
    Ok(select(tables, "WHERE name = ?", [name])?.pop())
}

pub fn due(tables: &Transaction, now: i64) -> StoreResult<Vec<StoredSchedule>> {
    select(tables, "WHERE next_at <= ? ORDER BY next_at", [now])
}

pub fn next_time_after(tables: &Transaction, time: i64) -> StoreResult<Option<i64>> {
    let mut select =
        tables.prepare_cached("SELECT min(next_at) FROM schedules WHERE next_at > ?")?;
    Ok(select.query_row([time], |row| row.get(0))?)
}

pub fn save(tables: &Transaction, schedule: &StoredSchedule) -> StoreResult<()> {
    tables.execute(
        "REPLACE INTO schedules VALUES (?, ?, ?)",
        params![schedule.name, schedule.next_at, Json(schedule)],
    )?;
    Ok(())
}

/// False if there is none of that name.
pub fn remove(tables: &Transaction, name: &str) -> StoreResult<bool> {
    Ok(tables.execute("DELETE FROM schedules WHERE name = ?", [name])? > 0)
}
