//! The runs whose pull requests are followed.

use goalpost_model::Phrase;
use goalpost_support::RunId;
use rusqlite::{OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};

use super::{columns::Json, error::StoreResult};

/// This is a storage format: a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Follow {
    pub run: RunId,
    pub url: String,
    /// That of the keeper in the background which has the user's environment. None for a server's.
    pub keeper_mark: Option<String>,
    pub heed: Vec<String>,
    pub answers: u32,
    pub max_answers: u32,
    /// How the pull request stood when its feedback was last read.
    pub read_at_mark: Option<String>,
    /// The people without write access of whose comments the transcript has told.
    pub unheeded: Vec<String>,
    pub trouble: Option<Phrase>,
}

/// One that cannot be read is left out.
pub fn all(tables: &Transaction) -> StoreResult<Vec<Follow>> {
    let mut select = tables.prepare_cached("SELECT record FROM follows")?;
    let rows = select.query_map([], |row| row.get(0).map(|Json(follow)| follow))?;
    Ok(rows.flatten().collect())
}

pub fn find(tables: &Transaction, run: &RunId) -> StoreResult<Option<Follow>> {
    let mut select = tables.prepare_cached("SELECT record FROM follows WHERE run = ?")?;
    let read = select.query_row([run.as_str()], |row| Ok(row.get(0).ok()));
    Ok(read.optional()?.flatten().map(|Json(follow)| follow))
}

pub fn save(tables: &Transaction, follow: &Follow) -> StoreResult<()> {
    tables.execute(
        "REPLACE INTO follows VALUES (?, ?)",
        params![follow.run.as_str(), Json(follow)],
    )?;
    Ok(())
}

/// False if the run was not followed.
pub fn remove(tables: &Transaction, run: &RunId) -> StoreResult<bool> {
    Ok(tables.execute("DELETE FROM follows WHERE run = ?", [run.as_str()])? > 0)
}
