//! Waiting for something that another process does.

use std::{
    thread,
    time::{Duration, Instant},
};

/// Only a failing test waits this long, so it is generous enough for a busy machine.
pub const PATIENCE: Duration = Duration::from_mins(2);

const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    wait_until_within(PATIENCE, what, condition);
}

/// For a limit that the interface promises.
#[track_caller]
pub fn wait_until_within(limit: Duration, what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + limit;
    let mut pause = SHORTEST_PAUSE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
