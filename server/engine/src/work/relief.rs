//! Finds the agent that goes on when the present one cannot. It does no I/O.

use crate::run::{Outcome, Progress, Reason, Record, Remark, Setback, hand_over};

/// Turns a setback into a hand-over where that helps, and then also gives the remark that tells of it.
///
/// An agent that has not been tried comes first. Otherwise the run waits for whichever is back soonest.
pub fn arrange(
    record: &mut Record,
    progress: &mut Progress,
    outcome: Outcome,
    now: i64,
) -> (Outcome, Option<Remark>) {
    // While the work is judged, a setback is the reviewer's.
    let has_relief = !record.fallbacks.is_empty() && !progress.awaits_judgement;
    let Some(setback) = Setback::of(&outcome.reason).filter(|_| has_relief) else {
        return (outcome, None);
    };
    let from = record.agent.clone();
    progress.setbacks.insert(from.clone(), outcome.clone());
    let Some((to, next)) = next_agent(record, progress, now).filter(|(to, _)| *to != from) else {
        return (outcome, None);
    };
    hand_over(record, progress, &to);
    (next, Some(Remark::HandedOver { from, to, setback }))
}

/// With the state in which the run waits for it.
fn next_agent(record: &Record, progress: &Progress, now: i64) -> Option<(String, Outcome)> {
    // After a follow-up, those that the run has left are worth another try.
    let mut others = record.fallbacks.iter().chain(progress.model_choices.keys());
    if let Some(untried) = others.find(|name| !progress.setbacks.contains_key(*name)) {
        return Some((untried.clone(), Reason::Queued.into()));
    }
    let passing = progress
        .setbacks
        .iter()
        .filter(|(_, wait)| wait.resumes_at.is_some());
    let (name, wait) = passing.min_by_key(|(_, wait)| wait.resumes_at)?;
    if wait.resumes_at <= Some(now) {
        return Some((name.clone(), Reason::Queued.into()));
    }
    Some((name.clone(), wait.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limited(until: i64) -> Outcome {
        let agent = String::new();
        Outcome::from(Reason::RateLimited { agent }).until(until)
    }

    fn no_credit() -> Outcome {
        let agent = String::new();
        Reason::OutOfCredit { agent }.into()
    }

    /// A run of `a`, with the fallbacks `b` and `c`, meets these one after another at the time 100.
    fn after(outcomes: impl IntoIterator<Item = Outcome>) -> (Record, Outcome) {
        let mut record = Record {
            agent: "a".into(),
            model: Some("large".into()),
            fallbacks: vec!["b".into(), "c".into()],
            ..Record::new("run".into())
        };
        let mut progress = Progress::default();
        let mut last = Reason::Queued.into();
        for outcome in outcomes {
            (last, _) = arrange(&mut record, &mut progress, outcome, 100);
        }
        (record, last)
    }

    #[test]
    fn who_goes_on_and_when() {
        let queued = || Outcome::from(Reason::Queued);
        let cases = [
            (vec![limited(900)], "b", queued()),
            (vec![no_credit(), limited(900)], "c", queued()),
            (
                vec![limited(900), limited(500), limited(700)],
                "b",
                limited(500),
            ),
            (
                vec![limited(900), limited(500), limited(300)],
                "c",
                limited(300),
            ),
            (
                vec![limited(900), no_credit(), no_credit()],
                "a",
                limited(900),
            ),
            (vec![limited(50), no_credit(), limited(300)], "a", queued()),
            (
                vec![no_credit(), no_credit(), no_credit()],
                "c",
                no_credit(),
            ),
            (vec![Reason::Blocked.into()], "a", Reason::Blocked.into()),
        ];
        for (outcomes, agent, expected) in cases {
            let (record, outcome) = after(outcomes.clone());
            assert_eq!(
                (record.agent.as_str(), outcome),
                (agent, expected),
                "{outcomes:?}"
            );
        }
    }

    #[test]
    fn the_chosen_model_is_only_for_the_agent_that_it_was_chosen_for() {
        assert_eq!(after([limited(900)]).0.model, None);
        let (back, _) = after([limited(900), no_credit(), no_credit()]);
        assert_eq!(back.model.as_deref(), Some("large"));
    }
}
