//! Runs that start again and again.
//!
//! `rhythm` knows a schedule's times, `book` adds, lists and removes, and `ticker` starts the runs.

mod book;
mod rhythm;
mod ticker;

pub use self::{book::ScheduleBook, ticker::Ticker};
