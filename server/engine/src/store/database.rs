//! The connection, which is only ever lent out within a transaction.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use fs_err::{self as fs, os::unix::fs::OpenOptionsExt};
use goalpost_support::{Result, RunId, lock};
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior, config::DbConfig};

use super::{
    error::{StoreError, StoreResult, unusable},
    migrations,
};
use crate::{run::Record, settings::home::Home, store::reserve::Reserve};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA cache_size = -512; -- In KiB. The kernel caches the file too.
    PRAGMA journal_size_limit = 8388608;";

pub struct Store {
    connection: Mutex<Connection>,
    reserve: Reserve,
    unstored_endings: Mutex<HashMap<RunId, Record>>,
}

impl Store {
    pub fn open(home: &Home, reserve: Reserve) -> Result<Self> {
        let path = home.database();
        // Two first starts at once must not both set the database up.
        let turn = fs::File::create(path.with_extension("lock"))?;
        turn.file().lock()?;
        let is_new = !path.exists();
        if is_new {
            // Transcripts are for their owner alone.
            let mut options = fs::OpenOptions::new();
            options.create(true).append(true).mode(0o600).open(&path)?;
        }
        // Even reading needs a little room, for the files of the write-ahead log.
        let mut connection = loop {
            match connect(&path, is_new) {
                Err(error) if may_lack_room(&error) && reserve.give_up_piece() => {}
                connected => break connected.map_err(unusable)?,
            }
        };
        migrations::migrate(&mut connection, home)?;
        Ok(Self {
            connection: Mutex::new(connection),
            reserve,
            unstored_endings: Mutex::default(),
        })
    }

    pub fn read<T>(&self, work: impl FnOnce(&Transaction) -> StoreResult<T>) -> Result<T> {
        Ok(self.transact(TransactionBehavior::Deferred, work)?)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Transaction) -> StoreResult<T>) -> Result<T> {
        Ok(self.transact(TransactionBehavior::Immediate, work)?)
    }

    /// For what has to work on a full disk too. It finds room and tries again while it can.
    pub fn write_urgently<T>(&self, work: impl Fn(&Transaction) -> StoreResult<T>) -> Result<T> {
        let mut has_emptied_log = false;
        loop {
            let error = match self.transact(TransactionBehavior::Immediate, &work) {
                Err(StoreError::Database(error)) if may_lack_room(&error) => error,
                done => return Ok(done?),
            };
            if !has_emptied_log {
                has_emptied_log = true;
                // It lets the log's file be written from its start again.
                self.run_housekeeping("PRAGMA wal_checkpoint(PASSIVE)");
            } else if !self.reserve.give_up_piece() {
                return Err(unusable(error));
            }
        }
    }

    /// Gives the room of deleted rows back to the file system.
    pub fn shrink(&self) {
        self.run_housekeeping("PRAGMA incremental_vacuum");
        self.run_housekeeping("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    /// The runs whose ending the disk has not taken yet. This process shows them as they ended.
    pub fn unstored_endings(&self) -> MutexGuard<'_, HashMap<RunId, Record>> {
        lock(&self.unstored_endings)
    }

    fn run_housekeeping(&self, pragma: &str) {
        let connection = lock(&self.connection);
        let done = connection.prepare(pragma).and_then(|mut statement| {
            let mut steps = statement.query([])?;
            while steps.next()?.is_some() {}
            Ok(())
        });
        if let Err(error) = done {
            tracing::info!(pragma, %error, "cannot tidy the database");
        }
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction) -> StoreResult<T>,
    ) -> StoreResult<T> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(behavior)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

fn connect(path: &Path, is_new: bool) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise SQLite plans a cached statement anew whenever its `LIMIT` is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    if is_new {
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
    }
    connection.execute_batch(SETTINGS)?;
    // The first read is what makes the log's files.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}

fn may_lack_room(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen)
    )
}
