//! The projects and vaults that Goalpost remembers.

use goalpost_model::folder::{Folder, FolderKind};
use rusqlite::{Row, params};

use super::{Json, Store};
use crate::{Result, now};

fn folder(row: &Row) -> rusqlite::Result<Folder> {
    Ok(Folder {
        kind: row.get::<_, Json<_>>(0)?.0,
        path: row.get(1)?,
        name: row.get(2)?,
    })
}

impl Store {
    pub fn folders(&self) -> Result<Vec<Folder>> {
        self.read(|tables| {
            tables
                .0
                .prepare_cached("SELECT kind, path, name FROM folders ORDER BY used_at DESC")?
                .query_map([], folder)?
                .collect()
        })
    }

    /// Without a `name`, a known folder keeps the one it has.
    pub fn remember_folder(
        &self,
        kind: FolderKind,
        path: &str,
        name: Option<&str>,
        own_name: &str,
    ) -> Result<Folder> {
        let sql = "INSERT INTO folders VALUES (?1, ?2, coalesce(?3, ?4), ?5)
            ON CONFLICT DO UPDATE SET name = coalesce(?3, name), used_at = ?5 RETURNING kind, path, name";
        self.write(|tables| {
            tables.0.query_row(
                sql,
                params![Json(kind), path, name, own_name, now()],
                folder,
            )
        })
    }

    pub fn forget_folder(&self, kind: FolderKind, path: &str) -> Result<()> {
        self.write(|tables| {
            tables
                .0
                .execute(
                    "DELETE FROM folders WHERE kind = ? AND path = ?",
                    params![Json(kind), path],
                )
                .map(drop)
        })
    }
}
