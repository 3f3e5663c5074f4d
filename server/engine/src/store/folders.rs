//! The projects and vaults that Goalpost remembers.

use std::path::Path;

use goalpost_model::folder::{Folder, FolderKind};
use goalpost_support::{now, text};
use rusqlite::{Row, Transaction, params};

use super::{columns::Json, error::StoreResult};

fn folder(row: &Row) -> rusqlite::Result<Folder> {
    let Json(kind) = row.get("kind")?;
    Ok(Folder {
        kind,
        path: row.get("path")?,
        name: row.get("name")?,
    })
}

/// The most recently used first. A damaged row is left out.
pub fn all(tables: &Transaction) -> StoreResult<Vec<Folder>> {
    let mut select = tables.prepare_cached("SELECT * FROM folders ORDER BY used_at DESC")?;
    let rows = select.query_map([], |row| Ok(folder(row).ok()))?;
    let folders: Vec<Option<Folder>> = rows.collect::<Result<_, _>>()?;
    Ok(folders.into_iter().flatten().collect())
}

/// Without a `name`, a known folder keeps the one it has.
pub fn remember(
    tables: &Transaction,
    kind: FolderKind,
    path: &Path,
    name: Option<&str>,
) -> StoreResult<Folder> {
    let mut upsert = tables.prepare_cached(
        "INSERT INTO folders VALUES (?1, ?2, coalesce(?3, ?4), ?5)
        ON CONFLICT DO UPDATE SET name = coalesce(?3, name), used_at = ?5
        RETURNING kind, path, name",
    )?;
    let own_name = text::file_name(path);
    let values = params![Json(kind), text::path_text(path), name, own_name, now()];
    Ok(upsert.query_row(values, folder)?)
}

pub fn forget(tables: &Transaction, kind: FolderKind, path: &str) -> StoreResult<()> {
    let sql = "DELETE FROM folders WHERE kind = ? AND path = ?";
    tables.execute(sql, params![Json(kind), path])?;
    Ok(())
}
