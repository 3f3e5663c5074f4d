//! Sums up what was used today and this week.

use std::{collections::BTreeMap, sync::Arc};

use goalpost_model::{
    agent::CostReport,
    run::Usage,
    spending::{Spender, Spending},
};
use goalpost_support::Result;

use crate::{
    clock,
    settings::Settings,
    store::{spending, spending::Spent, storage::Storage},
};

pub struct Accountant {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
}

impl Accountant {
    pub fn spending(&self) -> Result<Spending> {
        let now = clock::local(clock::now());
        let (today, week) = self.storage.store.read(|tables| {
            Ok((
                spending::since(tables, clock::start_of_day(&now, 0))?,
                spending::since(tables, clock::start_of_week(&now))?,
            ))
        })?;
        let unpriced = week.iter().filter(|spent| spent.usage.cost_usd.is_none());
        let mut without_cost: Vec<String> = unpriced.map(|spent| spent.agent.clone()).collect();
        without_cost.dedup();
        // An agent that always reports its cost has had none there.
        let config = self.settings.read().unwrap_or_default();
        let roster = config.roster(&self.settings.environment);
        without_cost.retain(|name| {
            let agent = roster.agent(name).ok();
            agent.is_none_or(|agent| agent.family.reports_cost != CostReport::Always)
        });
        Ok(Spending {
            today: total(&today),
            week: total(&week),
            daily_cost_usd: config.daily_cost_usd,
            agents: spenders(&today, &week, |spent| &spent.agent),
            projects: spenders(&today, &week, |spent| &spent.project),
            without_cost,
        })
    }
}

fn total(all: &[Spent]) -> Usage {
    all.iter()
        .fold(Usage::default(), |sum, spent| sum.plus(spent.usage))
}

/// The dearest first.
fn spenders(today: &[Spent], week: &[Spent], name_of: fn(&Spent) -> &String) -> Vec<Spender> {
    let mut by_name: BTreeMap<&String, Spender> = BTreeMap::new();
    for spent in week {
        let spender = by_name.entry(name_of(spent)).or_default();
        spender.name.clone_from(name_of(spent));
        spender.week = spender.week.plus(spent.usage);
    }
    for spent in today {
        if let Some(spender) = by_name.get_mut(name_of(spent)) {
            spender.today = spender.today.plus(spent.usage);
        }
    }
    let mut spenders: Vec<Spender> = by_name.into_values().collect();
    let cost = |spender: &Spender| spender.week.cost_usd.unwrap_or(0.0);
    spenders.sort_by(|one, other| cost(other).total_cmp(&cost(one)));
    spenders
}
