//! Brings an older database up to date. A released migration is never edited.

mod to_version_2;

use std::{fs::File, path::Path};

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use rusqlite::{Connection, Transaction};
use rusqlite_migration::{M, Migrations};

use super::error::unusable;

const NEWEST_VERSION: i64 = 5;

pub fn migrate(connection: &mut Connection, locks: &Path) -> Result<()> {
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
    let version = version.map_err(unusable)?;
    if (1..NEWEST_VERSION).contains(&version) && has_run_at_work(locks) {
        let message = phrase!("An older Goalpost is still at work on a run.");
        return Err(Problem::conflict("older-version-running", message)
            .hint(phrase!("Let it finish or stop it, then try again.")));
    }
    let migrations = Migrations::new(vec![
        M::up(include_str!("1.sql")),
        M::up_with_hook(include_str!("2.sql"), |tables: &Transaction| {
            Ok(to_version_2::rewrite_runs(tables)?)
        }),
        M::up(include_str!("3.sql")),
        M::up(include_str!("4.sql")),
        M::up(include_str!("5.sql")),
    ]);
    migrations.to_latest(connection).map_err(|error| {
        unusable(error).hint(phrase!(
            "If a newer Goalpost wrote this database, use that version."
        ))
    })?;
    // Without this, deleting runs would never make the file smaller.
    if version == 1
        && let Err(error) = connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
    {
        tracing::info!(%error, "cannot rebuild the database");
    }
    Ok(())
}

/// An older version holds a lock while it has runs or could take one up, and would go on in its own
/// format. It would take a run in a copy for one that works in place.
fn has_run_at_work(locks: &Path) -> bool {
    let Ok(entries) = locks.read_dir() else {
        return false;
    };
    let mut files = entries
        .flatten()
        .filter_map(|entry| File::open(entry.path()).ok());
    files.any(|file| file.try_lock_shared().is_err())
}
