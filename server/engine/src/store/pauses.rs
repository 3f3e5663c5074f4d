//! The rate limits that some run has learnt of, so that the others need not run into them.

use rusqlite::{OptionalExtension, Transaction, params};

use super::error::StoreResult;

pub struct Pause {
    pub ends_at: i64,
    /// The provider's words.
    pub detail: Option<String>,
}

pub fn find(tables: &Transaction, agent: &str, now: i64) -> StoreResult<Option<Pause>> {
    let mut select = tables
        .prepare_cached("SELECT ends_at, detail FROM pauses WHERE agent = ? AND ends_at > ?")?;
    let pause = select.query_row(params![agent, now], |row| {
        Ok(Pause {
            ends_at: row.get(0)?,
            detail: row.get(1)?,
        })
    });
    Ok(pause.optional()?)
}

/// A pause that ends later stands.
pub fn set(tables: &Transaction, agent: &str, pause: &Pause) -> StoreResult<()> {
    tables.execute(
        "INSERT INTO pauses VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET ends_at = ?2, detail = ?3 WHERE ends_at < ?2",
        params![agent, pause.ends_at, pause.detail],
    )?;
    Ok(())
}

pub fn lift(tables: &Transaction, agent: &str) -> StoreResult<()> {
    tables.execute("DELETE FROM pauses WHERE agent = ?", [agent])?;
    Ok(())
}
