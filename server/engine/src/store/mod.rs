//! The database, which the server and any number of commands share. Only this module holds SQL.

mod events;
mod folders;
mod runs;

use std::{fs::File, os::unix::fs::OpenOptionsExt, path::Path, sync::Mutex, time::Duration};

use goalpost_model::{Problem, ProblemKind, phrase};
use rusqlite::{
    Connection, ToSql, Transaction, TransactionBehavior,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use rusqlite_migration::{M, Migrations};
use serde::{Serialize, de::DeserializeOwned};

pub use self::runs::RunFilter;
pub(crate) use self::{events::NewEvent, runs::Part};
use crate::{Result, lock};

/// A released migration is never edited. A change of the schema is one more.
const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/1.sql"))];

pub(crate) struct Store(Mutex<Tables>);

/// The database, which is only ever lent out within a transaction.
pub(crate) struct Tables(Connection);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        // Two first starts at once must not both set the database up.
        let turn = File::create(path.with_extension("lock"))?;
        turn.lock()?;
        if !path.exists() {
            // Transcripts are for their owner alone.
            File::options()
                .create(true)
                .append(true)
                .mode(0o600)
                .open(path)?;
        }
        let mut connection = Connection::open(path).map_err(failed)?;
        connection
            .busy_timeout(Duration::from_secs(30))
            .map_err(failed)?;
        let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; \
            PRAGMA journal_size_limit = 8388608;";
        connection.execute_batch(settings).map_err(failed)?;
        Migrations::from_slice(MIGRATIONS)
            .to_latest(&mut connection)
            .map_err(|error| {
                failed(error).hint(phrase!(
                    "If a newer Goalpost wrote this database, use that version."
                ))
            })?;
        Ok(Self(Mutex::new(Tables(connection))))
    }

    pub fn read<T>(&self, work: impl FnOnce(&Tables) -> rusqlite::Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Tables) -> rusqlite::Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Tables) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let tables = lock(&self.0);
        let transaction = Transaction::new_unchecked(&tables.0, behavior).map_err(failed)?;
        let result = work(&tables).map_err(failed)?;
        transaction.commit().map_err(failed)?;
        Ok(result)
    }
}

fn failed(error: impl std::fmt::Display) -> Problem {
    Problem::new(
        ProblemKind::Internal,
        "storage-failed",
        phrase!("Goalpost cannot use its database: %{error}", error),
    )
    .hint(phrase!("Make room on the disk, then try again."))
}

/// A column that holds JSON.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0)
            .map(ToSqlOutput::from)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?)
            .map(Json)
            .map_err(FromSqlError::other)
    }
}

/// SQLite's integers are signed.
fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
