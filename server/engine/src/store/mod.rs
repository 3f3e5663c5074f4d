//! The database and the other files that the server and any number of commands share. Only this
//! module holds SQL.

pub mod attachments;
pub mod attempt_sets;
pub mod bell;
pub mod children;
mod columns;
mod database;
mod error;
pub mod events;
pub mod folders;
pub mod follows;
pub mod hold;
pub mod mailbox;
pub mod migrations;
pub mod notices;
pub mod parts;
pub mod pauses;
pub mod queue;
pub mod reserve;
pub mod runs;
pub mod schedules;
pub mod spending;
pub mod storage;
pub mod transition;
pub mod waits;

pub use rusqlite::Transaction as Tables;

pub use self::{database::Store, error::StoreResult};
