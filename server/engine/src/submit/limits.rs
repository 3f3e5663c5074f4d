//! The limits of a run that is continued.

use goalpost_model::{
    Problem,
    limit_text::Limit,
    limits::{Limits, RequestedLimits},
    phrase,
};
use goalpost_support::Result;

use crate::run::Record;

/// A limit that is used up and not set anew grows by what the run was first allowed.
pub fn raised_limits(
    run: &Record,
    allowance: Limits,
    requested: RequestedLimits,
) -> Result<Limits> {
    if let Some(name) = requested.unusable().next() {
        let message = phrase!("A limit must be more than zero.");
        return Err(Problem::bad_input("invalid-limit", message).at(name));
    }
    let seconds = run.outcome.elapsed_ms.div_ceil(1000);
    let cost = run.outcome.cost_usd();
    let mut limits = run.terms.limits;
    if run.outcome.rounds >= limits.max_rounds {
        limits.max_rounds = run.outcome.rounds.saturating_add(allowance.max_rounds);
    }
    if seconds >= limits.timeout_seconds {
        limits.timeout_seconds = seconds.saturating_add(allowance.timeout_seconds);
    }
    if let Some(most) = limits.max_cost_usd
        && cost >= most
    {
        limits.max_cost_usd = Some(cost + allowance.max_cost_usd.unwrap_or(most));
    }

    let limits = limits.with(requested);
    if run.outcome.rounds >= limits.max_rounds {
        return Err(used_up(Limit::Rounds));
    }
    if seconds >= limits.timeout_seconds {
        return Err(used_up(Limit::Time));
    }
    if limits.max_cost_usd.is_some_and(|most| cost >= most) {
        return Err(used_up(Limit::Cost));
    }
    Ok(limits)
}

fn used_up(limit: Limit) -> Problem {
    let message =
        phrase!("The run has already used up this limit: %{name}.").with("name", limit.label());
    Problem::bad_input("limit-used-up", message)
        .hint(phrase!(
            "Limits count over the whole run. Give a higher one."
        ))
        .at(limit.name())
}

#[cfg(test)]
mod tests {
    use goalpost_support::RunId;

    use super::*;

    #[test]
    fn only_a_limit_that_is_used_up_and_not_set_anew_grows() {
        let mut run = Record::new(RunId::from("run"));
        run.terms.limits.max_rounds = 3;
        run.outcome.rounds = 3;
        let rounds_after = |max_rounds| {
            let requested = RequestedLimits {
                max_rounds,
                ..RequestedLimits::default()
            };
            let limits =
                raised_limits(&run, run.terms.limits, requested).map_err(|problem| problem.code)?;
            assert_eq!(limits.timeout_seconds, run.terms.limits.timeout_seconds);
            Ok(limits.max_rounds)
        };
        assert_eq!(rounds_after(None), Ok(6));
        assert_eq!(rounds_after(Some(4)), Ok(4));
        assert_eq!(rounds_after(Some(3)), Err("limit-used-up"));
        assert_eq!(rounds_after(Some(0)), Err("invalid-limit"));
    }
}
