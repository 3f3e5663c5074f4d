//! A plan's limits on rounds and cost, as each of its tasks keeps to them.

use goalpost_model::limits::Limits;
use goalpost_support::{Result, RunId};

use crate::{
    run::{Ending, Reason, Record},
    store::{Store, children, runs},
    work::budget::share_of,
};

#[derive(Clone)]
pub struct PlanLimits {
    plan: RunId,
    limits: Limits,
    places: usize,
}

impl PlanLimits {
    /// None for a run that is no task.
    pub fn of(store: &Store, record: &Record, places: usize) -> Result<Option<Self>> {
        let Some(task) = &record.task else {
            return Ok(None);
        };
        let limits = store
            .read(|tables| runs::load(tables, &task.plan))?
            .terms
            .limits;
        Ok(Some(Self {
            plan: task.plan.clone(),
            limits,
            places,
        }))
    }

    pub fn limits_cost(&self) -> bool {
        self.limits.max_cost_usd.is_some()
    }

    /// What one session may spend before it must ask again.
    pub fn share_of_cost(&self, store: &Store) -> Result<f64, Ending> {
        let dollars = self.limits.max_cost_usd.unwrap_or(f64::INFINITY);
        let left = dollars
            - store
                .read(|tables| children::used_by_all(tables, &self.plan))?
                .cost_usd;
        if left <= 0.0 {
            return Err(Reason::CostLimit { dollars }.into());
        }
        Ok(share_of(left, dollars, self.places))
    }

    /// In one transaction, so that two tasks never both take the last round.
    pub fn claim_round(&self, store: &Store, task: &mut Record) -> Result<(), Ending> {
        let rounds = self.limits.max_rounds;
        let mut later = task.clone();
        later.outcome.rounds += 1;
        let has_round = store.write(|tables| {
            if children::used_by_all(tables, &self.plan)?.rounds >= rounds {
                return Ok(false);
            }
            runs::update(tables, &later).map(|()| true)
        })?;
        if !has_round {
            return Err(Reason::RoundLimit { rounds }.into());
        }
        *task = later;
        Ok(())
    }
}
