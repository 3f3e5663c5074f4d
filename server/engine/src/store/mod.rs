//! The database, which the server and any number of commands share. Only this module holds SQL.

mod columns;
mod database;
mod error;
pub mod events;
pub mod folders;
pub mod mailbox;
mod migrations;
pub mod notices;
pub mod parts;
pub mod pauses;
pub mod queue;
pub mod runs;
pub mod schedules;
pub mod spending;
pub mod waits;

pub use rusqlite::Transaction as Tables;

pub use self::{
    database::{Revision, Store},
    error::StoreResult,
};
