//! The queue: one small row for each run that is unfinished, or is held.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use goalpost_support::RunId;
use rusqlite::{
    OptionalExtension, Params, Row, ToSql, Transaction, params,
    types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef},
};

use super::{
    columns::{Json, run_id, signed},
    error::StoreResult,
};

/// Names one Goalpost process.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OwnerId(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Queued,
    Running,
    /// Until this time, in milliseconds since 1970.
    Waiting(i64),
    /// It has not begun, and holds no folders yet. It has no time while its predecessor is unfinished.
    Scheduled(Option<i64>),
    /// An ended run whose changes are being undone or put back.
    Restoring,
    /// An ended run that is being kept or discarded.
    Deciding,
}

/// How a run was handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubmittedBy {
    /// By a command that waits for its end.
    Terminal,
    Server,
    Detached,
}

impl SubmittedBy {
    fn name(self) -> &'static str {
        match self {
            Self::Terminal => "terminal",
            Self::Server => "server",
            Self::Detached => "detached",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Counts up in the order of arrival.
    pub position: i64,
    pub run: RunId,
    /// None once its process has ended.
    pub owner: Option<OwnerId>,
    pub state: State,
    /// What it may write.
    pub folders: Vec<PathBuf>,
    pub is_cancelled: bool,
    /// Whether other runs do its work. Then it takes no place among those that run at once.
    pub is_parent: bool,
    pub origin: SubmittedBy,
    /// Stands for the environment that a detached run was started in.
    pub mark: Option<String>,
}

impl State {
    /// Whether it is at work in its folders now.
    pub fn is_active(self) -> bool {
        self == Self::Running || self.is_hold()
    }

    pub fn is_hold(self) -> bool {
        matches!(self, Self::Restoring | Self::Deciding)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting(_) => "waiting",
            Self::Scheduled(_) => "scheduled",
            Self::Restoring => "restoring",
            Self::Deciding => "deciding",
        }
    }

    pub fn resumes_at(self) -> Option<i64> {
        match self {
            Self::Waiting(time) => Some(time),
            Self::Scheduled(time) => time,
            _ => None,
        }
    }
}

impl fmt::Display for OwnerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ToSql for OwnerId {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for OwnerId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}

pub fn overlap(folders: &[PathBuf], others: &[PathBuf]) -> bool {
    let nest = |one: &PathBuf, other: &PathBuf| one.starts_with(other) || other.starts_with(one);
    folders
        .iter()
        .any(|folder| others.iter().any(|other| nest(folder, other)))
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    let state = match row.get_ref("state")?.as_str() {
        Ok("running") => State::Running,
        Ok("waiting") => State::Waiting(row.get("resumes_at").unwrap_or(0)),
        Ok("scheduled") => State::Scheduled(row.get("resumes_at").unwrap_or(Some(0))),
        Ok("restoring") => State::Restoring,
        Ok("deciding") => State::Deciding,
        _ => State::Queued,
    };
    let origin = match row.get_ref("origin")?.as_str() {
        Ok("server") => SubmittedBy::Server,
        Ok("detached") => SubmittedBy::Detached,
        _ => SubmittedBy::Terminal,
    };
    // Folders that cannot be read could be any.
    let Json(folders) = row
        .get("folders")
        .unwrap_or_else(|_| Json(vec!["/".into()]));
    Ok(Entry {
        position: row.get("position")?,
        run: run_id(row, "run")?,
        owner: row.get("owner")?,
        state,
        folders,
        is_cancelled: row.get("is_cancelled")?,
        is_parent: row.get("is_parent")?,
        origin,
        mark: row.get("mark").unwrap_or_default(),
    })
}

pub(super) fn select(
    tables: &Transaction,
    condition: &str,
    values: impl Params,
) -> StoreResult<Vec<Entry>> {
    let mut select = tables.prepare_cached(&format!("SELECT * FROM queue WHERE {condition}"))?;
    let rows = select.query_map(values, entry)?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn find(tables: &Transaction, run: &RunId) -> StoreResult<Option<Entry>> {
    Ok(select(tables, "run = ?", [run.as_str()])?.pop())
}

pub fn active(tables: &Transaction) -> StoreResult<Vec<Entry>> {
    select(tables, "state IN ('running', 'restoring', 'deciding')", [])
}

pub fn cancelled(tables: &Transaction) -> StoreResult<Vec<Entry>> {
    select(tables, "is_cancelled", [])
}

pub fn owned_by(tables: &Transaction, owner: Option<&OwnerId>) -> StoreResult<Vec<Entry>> {
    select(tables, "owner IS ? ORDER BY position", [owner])
}

pub fn has_any_of(tables: &Transaction, owner: Option<&OwnerId>) -> StoreResult<bool> {
    Ok(!select(tables, "owner IS ? LIMIT 1", [owner])?.is_empty())
}

pub fn has_any_marked(tables: &Transaction, mark: &str) -> StoreResult<bool> {
    Ok(!select(tables, "mark = ? LIMIT 1", [mark])?.is_empty())
}

/// Whether a detached run has lost its process.
pub fn has_detached_orphan(tables: &Transaction) -> StoreResult<bool> {
    Ok(!select(tables, "owner IS NULL AND origin = 'detached' LIMIT 1", [])?.is_empty())
}

/// The active entries and the first `depth` of each line, in order. A line is the owned runs in
/// the same folders, of which only the first can start. So a long line costs no more than a short one.
pub fn front(tables: &Transaction, depth: usize) -> StoreResult<Vec<Entry>> {
    let mut entries = active(tables)?;
    entries.extend(first_without_folders(tables)?);
    // A line of folders is a JSON list, and a backslash is the character after the bracket.
    let mut next_line = tables.prepare_cached(
        r"SELECT line FROM queue WHERE line > ? AND line < '\' ORDER BY line LIMIT 1",
    )?;
    let mut line = "[".to_owned();
    while let Some(found) = next_line.query_row([&line], |row| row.get(0)).optional()? {
        line = found;
        let condition = "line = ? ORDER BY position LIMIT ?";
        entries.extend(select(tables, condition, params![line, signed(depth)])?);
    }
    let by_position: BTreeMap<i64, Entry> = entries
        .into_iter()
        .map(|entry| (entry.position, entry))
        .collect();
    Ok(by_position.into_values().collect())
}

/// Any of these can start, so the first few will do. Once they have, the next ones are looked at.
fn first_without_folders(tables: &Transaction) -> StoreResult<Vec<Entry>> {
    let mut select = tables.prepare_cached(
        "SELECT * FROM queue INDEXED BY queue_without_folders
        WHERE folders = '[]' AND state = 'queued' AND owner IS NOT NULL
        ORDER BY position LIMIT 20",
    )?;
    let rows = select.query_map([], entry)?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn owners(tables: &Transaction) -> StoreResult<Vec<OwnerId>> {
    let mut next_owner =
        tables.prepare_cached("SELECT owner FROM queue WHERE owner > ? ORDER BY owner LIMIT 1")?;
    let mut owners = Vec::new();
    let mut owner = OwnerId(String::new());
    while let Some(found) = next_owner
        .query_row([&owner], |row| row.get(0))
        .optional()?
    {
        owner = found;
        owners.push(owner.clone());
    }
    Ok(owners)
}

pub fn add(
    tables: &Transaction,
    run: &RunId,
    owner: &OwnerId,
    state: State,
    folders: &[PathBuf],
) -> StoreResult<()> {
    let mut insert = tables
        .prepare_cached("INSERT INTO queue (run, owner, state, folders) VALUES (?, ?, ?, ?)")?;
    insert.execute(params![run.as_str(), owner, state.name(), Json(folders)])?;
    Ok(())
}

pub fn set_state(tables: &Transaction, run: &RunId, state: State) -> StoreResult<()> {
    let mut update = tables.prepare_cached(
        "UPDATE queue SET state = ?, resumes_at = ?, is_ending = 0 WHERE run = ?",
    )?;
    update.execute(params![state.name(), state.resumes_at(), run.as_str()])?;
    Ok(())
}

pub fn set_owner(tables: &Transaction, run: &RunId, owner: &OwnerId) -> StoreResult<()> {
    let mut update = tables.prepare_cached("UPDATE queue SET owner = ? WHERE run = ?")?;
    update.execute(params![owner, run.as_str()])?;
    Ok(())
}

pub fn mark_as_parent(tables: &Transaction, run: &RunId) -> StoreResult<()> {
    tables.execute(
        "UPDATE queue SET is_parent = 1 WHERE run = ?",
        [run.as_str()],
    )?;
    Ok(())
}

pub fn set_origin(tables: &Transaction, run: &RunId, origin: SubmittedBy) -> StoreResult<()> {
    let mut update = tables.prepare_cached("UPDATE queue SET origin = ? WHERE run = ?")?;
    update.execute([origin.name(), run.as_str()])?;
    Ok(())
}

pub fn detach(tables: &Transaction, run: &RunId, mark: &str) -> StoreResult<()> {
    let mut update =
        tables.prepare_cached("UPDATE queue SET origin = 'detached', mark = ? WHERE run = ?")?;
    update.execute([mark, run.as_str()])?;
    Ok(())
}

/// Moves a run to the end of the queue, where it takes its turn in these folders.
pub fn join_line(tables: &Transaction, run: &RunId, folders: &[PathBuf]) -> StoreResult<()> {
    tables.execute(
        "UPDATE queue SET position = (SELECT max(position) + 1 FROM queue), folders = ? WHERE run = ?",
        params![Json(folders), run.as_str()],
    )?;
    Ok(())
}

/// Leaves the run for a keeper to adopt.
pub fn let_go(tables: &Transaction, run: &RunId) -> StoreResult<()> {
    tables.execute(
        "UPDATE queue SET owner = NULL WHERE run = ?",
        [run.as_str()],
    )?;
    Ok(())
}

pub fn disown(tables: &Transaction, owner: &OwnerId) -> StoreResult<()> {
    tables.execute("UPDATE queue SET owner = NULL WHERE owner = ?", [owner])?;
    Ok(())
}

/// False if the run has already ended.
pub fn request_cancel(tables: &Transaction, run: &RunId) -> StoreResult<bool> {
    let mut update = tables.prepare_cached(
        "UPDATE queue SET is_cancelled = 1 WHERE run = ? AND state NOT IN ('restoring', 'deciding')",
    )?;
    Ok(update.execute([run.as_str()])? > 0)
}

pub fn remove(tables: &Transaction, run: &RunId) -> StoreResult<()> {
    let mut delete = tables.prepare_cached("DELETE FROM queue WHERE run = ?")?;
    delete.execute([run.as_str()])?;
    Ok(())
}
