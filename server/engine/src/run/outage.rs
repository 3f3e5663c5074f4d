//! How long a run has waited for a provider that does not answer.

use serde::{Deserialize, Serialize};

/// Only the waits count, so a night in which the machine slept does not use the patience up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    earlier_waits_ms: i64,
    wait_began_at: i64,
    wait_ends_at: i64,
}

impl Outage {
    /// Begins a wait that ends at `wanted_end` at the latest. None once the patience is used up.
    pub fn wait(&mut self, now: i64, wanted_end: i64, patience_seconds: u64) -> Option<i64> {
        let last_wait_ms = now.min(self.wait_ends_at) - self.wait_began_at;
        self.earlier_waits_ms += last_wait_ms.max(0);
        let patience_ms = i64::try_from(patience_seconds.saturating_mul(1000)).unwrap_or(i64::MAX);
        let left_ms = (patience_ms - self.earlier_waits_ms).max(0);
        self.wait_began_at = now;
        self.wait_ends_at = wanted_end.min(now.saturating_add(left_ms));
        (left_ms > 0).then_some(self.wait_ends_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_wait_is_cut_to_what_is_left() {
        let mut outage = Outage::default();
        assert_eq!(outage.wait(1000, 7000, 10), Some(7000));
        assert_eq!(outage.wait(8000, 20_000, 10), Some(12_000));
        assert_eq!(outage.wait(13_000, 40_000, 10), None);
    }

    #[test]
    fn neither_sleep_nor_a_wait_that_was_ended_early_counts() {
        let mut outage = Outage::default();
        outage.wait(0, 2000, 10);
        assert_eq!(outage.wait(900_000, 908_000, 10), Some(908_000));
        assert_eq!(outage.wait(901_000, 999_000, 10), Some(908_000));
    }
}
