//! How a run waits while others do its work.

use std::{
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use crate::{
    clock,
    run::{Ending, Record},
    store::{bell::Topic, storage::Storage},
};

/// Nothing rings for a halt or a limit.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// A parent does not leave for a wait that is about to end.
const SHORTEST_WAIT_MS: i64 = 500;

pub struct ChildNews(Receiver<()>);

impl ChildNews {
    pub fn from_now(storage: &Storage) -> Self {
        let (wake, rings) = mpsc::sync_channel(1);
        storage.bell.wake_on(&[Topic::State], wake);
        Self(rings)
    }

    /// Returns once some run's state has changed, or after a moment.
    pub fn listen(&self) {
        let _ = self.0.recv_timeout(LOOK_EVERY);
    }
}

/// A child's wait, as its parent's own.
pub fn wait_of(child: &Record) -> Option<Ending> {
    let state = &child.state;
    let until = state
        .waiting_until()
        .filter(|until| *until > clock::now() + SHORTEST_WAIT_MS)?;
    let detail = state.detail().map_or("", String::as_str);
    Some(Ending::with_detail(state.reason()?.clone(), detail).until(until))
}
