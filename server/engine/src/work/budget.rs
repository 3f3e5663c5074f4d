//! `daily_cost_usd`, which holds over all runs at once.

use goalpost_model::run::Usage;

use crate::{
    clock,
    run::{Ending, Reason},
    settings::config::Config,
    store::{Store, StoreResult, Tables, spending, spending::Spent},
};

/// With smaller shares, an agent would be started again for every call.
const SMALLEST_SHARE: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct DailyBudget {
    dollars: f64,
    places: usize,
}

impl DailyBudget {
    pub fn of(config: &Config) -> Option<Self> {
        Some(Self {
            dollars: config.daily_cost_usd?,
            places: config.places(),
        })
    }

    pub fn left(self, tables: &Tables) -> StoreResult<f64> {
        let midnight = clock::start_of_day(&clock::local(clock::now()), 0);
        Ok(self.dollars - spending::cost_since(tables, midnight)?)
    }

    pub fn wait_for_tomorrow(self) -> Ending {
        let midnight = clock::start_of_day(&clock::local(clock::now()), 1);
        let dollars = self.dollars;
        Ending::from(Reason::DailyBudget { dollars }).until(midnight)
    }
}

/// What one session may spend before it must ask again. Some agents tell their cost only at the
/// end of a turn, so several that were each allowed all that is `left` would spend it several times.
pub fn share_of(left: f64, dollars: f64, places: usize) -> f64 {
    let even = left / f64::from(u32::try_from(places).unwrap_or(u32::MAX));
    even.max(dollars * SMALLEST_SHARE).min(left)
}

/// What one working run spends of it.
pub struct RunSpending {
    budget: Option<DailyBudget>,
    project: String,
    unstored: Vec<Spent>,
}

impl RunSpending {
    pub fn new(budget: Option<DailyBudget>, project: &str) -> Self {
        Self {
            budget,
            project: project.to_owned(),
            unstored: Vec::new(),
        }
    }

    pub fn has_budget(&self) -> bool {
        self.budget.is_some()
    }

    pub fn add(&mut self, agent: &str, usage: Usage) {
        self.unstored.push(Spent {
            agent: agent.to_owned(),
            project: self.project.clone(),
            usage,
        });
    }

    pub fn store(&self, tables: &Tables) -> StoreResult<()> {
        let mut unstored = self.unstored.iter();
        unstored.try_for_each(|spent| spending::add(tables, clock::now(), spent))
    }

    /// For when that transaction has been committed.
    pub fn mark_stored(&mut self) {
        self.unstored.clear();
    }

    /// Fails with the wait for tomorrow. Otherwise it gives what one session may spend.
    pub fn share_of_budget(&self, store: &Store) -> Result<Option<f64>, Ending> {
        let Some(budget) = self.budget else {
            return Ok(None);
        };
        let left = store.read(|tables| budget.left(tables))?;
        if left <= 0.0 {
            return Err(budget.wait_for_tomorrow());
        }
        Ok(Some(share_of(left, budget.dollars, budget.places)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_even_but_neither_tiny_nor_more_than_is_left() {
        let shares = [100.0, 4.0, 1.0].map(|left| share_of(left, 100.0, 4).to_string());
        assert_eq!(shares, ["25", "2", "1"]);
    }
}
