//! `daily_cost_usd`, which holds over all runs at once.

use crate::{
    clock,
    config::Config,
    run::{Outcome, Reason},
    store::{StoreResult, Tables, spending},
};

/// With smaller shares, an agent would be started again for every call.
const SMALLEST_SHARE: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct DailyBudget {
    dollars: f64,
    places: u32,
}

impl DailyBudget {
    pub fn of(config: &Config) -> Option<Self> {
        Some(Self {
            dollars: config.daily_cost_usd?,
            places: u32::try_from(config.places()).unwrap_or(u32::MAX),
        })
    }

    pub fn left(self, tables: &Tables) -> StoreResult<f64> {
        let midnight = clock::start_of_day(&clock::local(clock::now()), 0);
        Ok(self.dollars - spending::cost_since(tables, midnight)?)
    }

    /// What one session may spend before it must ask again. Some agents tell their cost only at the
    /// end of a turn, so several that were each allowed all that is `left` would spend it several times.
    pub fn share_of(self, left: f64) -> f64 {
        let even = left / f64::from(self.places);
        even.max(self.dollars * SMALLEST_SHARE).min(left)
    }

    pub fn wait_for_tomorrow(self) -> Outcome {
        let midnight = clock::start_of_day(&clock::local(clock::now()), 1);
        let dollars = self.dollars;
        Outcome::from(Reason::DailyBudget { dollars }).until(midnight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_even_but_neither_tiny_nor_more_than_is_left() {
        let budget = DailyBudget {
            dollars: 100.0,
            places: 4,
        };
        let shares = [100.0, 4.0, 1.0].map(|left| budget.share_of(left).to_string());
        assert_eq!(shares, ["25", "2", "1"]);
    }
}
