//! What carries runs through a night without their user.

mod backlog;
mod budget;
mod chains;
mod detaching;
mod fallbacks;
pub mod listener;
mod notifications;
mod outages;
mod schedules;
mod service;
pub mod support;
mod tunnel;
