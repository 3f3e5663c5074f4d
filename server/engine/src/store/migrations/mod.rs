//! Brings an older database up to date. A released migration is never edited.

pub mod settings;
mod to_version_2;
mod to_version_6;

use std::{fs::File, path::Path};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::path_text};
use rusqlite::{Connection, Transaction};
use rusqlite_migration::{HookError, M, Migrations};

use super::error::unusable;
use crate::settings::home::Home;

const NEWEST_VERSION: i64 = 9;

pub fn migrate(connection: &mut Connection, home: &Home) -> Result<()> {
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
    let version = version.map_err(unusable)?;
    let is_older = (1..NEWEST_VERSION).contains(&version);
    if is_older && has_run_at_work(&home.locks()) {
        let message = phrase!("An older Goalpost is still at work on a run.");
        return Err(Problem::conflict("older-version-running", message)
            .hint(phrase!("Let it finish or stop it, then try again.")));
    }
    if is_older {
        copy_aside(connection, &home.database(), version)?;
    }
    let home = home.clone();
    let migrations = Migrations::new(vec![
        M::up(include_str!("1.sql")),
        M::up_with_hook(include_str!("2.sql"), |tables: &Transaction| {
            Ok(to_version_2::rewrite_runs(tables)?)
        }),
        M::up(include_str!("3.sql")),
        M::up(include_str!("4.sql")),
        M::up(include_str!("5.sql")),
        M::up_with_hook(include_str!("6.sql"), move |tables: &Transaction| {
            to_version_6::rewrite(tables, &home).map_err(|error| HookError::Hook(error.to_string()))
        }),
        M::up(include_str!("7.sql")),
        M::up(include_str!("8.sql")),
        M::up(include_str!("9.sql")),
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

/// The older release can still open that copy.
fn copy_aside(connection: &Connection, database: &Path, version: i64) -> Result<()> {
    // Only its owner can read a temporary file.
    let draft = tempfile::NamedTempFile::new_in(database.parent().unwrap_or(database))?;
    connection
        .execute("VACUUM INTO ?", [path_text(draft.path())])
        .map_err(unusable)?;
    draft.as_file().sync_all()?;
    let copy = database.with_added_extension(format!("schema-{version}"));
    draft.persist(copy).map_err(std::io::Error::from)?;
    Ok(())
}

/// An older version holds a lock while it has runs or could take one up, and would go on in its own
/// format.
fn has_run_at_work(locks: &Path) -> bool {
    let Ok(entries) = locks.read_dir() else {
        return false;
    };
    let mut files = entries
        .flatten()
        .filter_map(|entry| File::open(entry.path()).ok());
    files.any(|file| file.try_lock_shared().is_err())
}
