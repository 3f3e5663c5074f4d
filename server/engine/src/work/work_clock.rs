//! How long a run has worked. Time in which Goalpost stands still does not count.

use goalpost_sandbox::AwakeInstant;

pub struct WorkClock {
    started_at: AwakeInstant,
    earlier_ms: u64,
    /// The working time when the agent was last asked for something, or did something.
    last_activity_ms: u64,
    /// Time that does not count as work after all.
    refunded_ms: u64,
}

impl WorkClock {
    pub fn start(earlier_ms: u64) -> Self {
        Self {
            started_at: AwakeInstant::now(),
            earlier_ms,
            last_activity_ms: earlier_ms,
            refunded_ms: 0,
        }
    }

    pub fn elapsed_ms(&self) -> u64 {
        let since_start = u64::try_from(self.started_at.elapsed().as_millis()).unwrap_or(u64::MAX);
        let total = self.earlier_ms.saturating_add(since_start);
        total.saturating_sub(self.refunded_ms)
    }

    pub fn note_activity(&mut self) {
        self.last_activity_ms = self.elapsed_ms();
    }

    /// The time in which a CLI tried in vain to reach its model is a part of the wait.
    pub fn refund_time_since_activity(&mut self) {
        self.refunded_ms += self.elapsed_ms().saturating_sub(self.last_activity_ms);
    }
}
