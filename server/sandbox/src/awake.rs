//! A clock that stands still while Goalpost is on hold, as in a suspend or after Ctrl-Z.
//!
//! Whoever waits for a process reads this clock several times a second. So a long gap between two
//! readings is time in which nothing of Goalpost ran, and it is not counted.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use goalpost_support::lock;

/// How often the clock is read during a wait.
pub const TICK: Duration = Duration::from_millis(100);
const LONGEST_GAP: Duration = Duration::from_secs(1);

static CLOCK: Mutex<Clock> = Mutex::new(Clock::UNREAD);

struct Clock {
    last_reading: Option<Instant>,
    awake: Duration,
}

impl Clock {
    const UNREAD: Self = Self {
        last_reading: None,
        awake: Duration::ZERO,
    };

    fn read(&mut self, now: Instant) -> Duration {
        if let Some(last_reading) = self.last_reading.replace(now) {
            let gap = now.saturating_duration_since(last_reading);
            self.awake += if gap <= LONGEST_GAP { gap } else { TICK };
        }
        self.awake
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AwakeInstant(Duration);

impl AwakeInstant {
    pub fn now() -> Self {
        let mut clock = lock(&CLOCK);
        Self(clock.read(Instant::now()))
    }

    /// The time since then, without any time on hold.
    pub fn elapsed(self) -> Duration {
        Self::now().0.saturating_sub(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_gap_between_readings_counts_as_one_tick() {
        let start = Instant::now();
        let mut clock = Clock::UNREAD;
        let readings = [0, 100, 400, 3_600_400, 3_600_500]
            .map(|milliseconds| clock.read(start + Duration::from_millis(milliseconds)));
        assert_eq!(readings, [0, 100, 400, 500, 600].map(Duration::from_millis));
    }
}
