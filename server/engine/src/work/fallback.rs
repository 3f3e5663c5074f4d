//! Finds the agent that goes on when the present one cannot. It does no I/O.

use crate::run::{Ending, Progress, Reason, Record, Remark, Setback, hand_over};

/// Turns a setback into a hand-over where that helps, and then also gives the remark that tells of it.
///
/// An agent that has not been tried comes first. Otherwise the run waits for whichever is back soonest.
pub fn arrange(
    record: &mut Record,
    progress: &mut Progress,
    ending: Ending,
    now: i64,
) -> (Ending, Option<Remark>) {
    // While the work is judged, a setback is the reviewer's.
    let has_fallback = !record.agents.fallbacks.is_empty() && !progress.awaits_judgement;
    let Some(setback) = Setback::of(&ending.reason).filter(|_| has_fallback) else {
        return (ending, None);
    };
    let from = record.agents.current.clone();
    progress.setbacks.insert(from.clone(), ending.clone());
    let Some((to, next)) = next_agent(record, progress, now).filter(|(to, _)| *to != from) else {
        return (ending, None);
    };
    hand_over(record, progress, &to);
    (next, Some(Remark::HandedOver { from, to, setback }))
}

/// With the state in which the run waits for it.
fn next_agent(record: &Record, progress: &Progress, now: i64) -> Option<(String, Ending)> {
    // After a follow-up, those that the run has left are worth another try.
    let mut others = record
        .agents
        .fallbacks
        .iter()
        .chain(progress.model_choices.keys());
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

    fn limited(until: i64) -> Ending {
        let agent = String::new();
        Ending::from(Reason::RateLimited { agent }).until(until)
    }

    fn no_credit() -> Ending {
        let agent = String::new();
        Reason::OutOfCredit { agent }.into()
    }

    /// A run of `a`, with the fallbacks `b` and `c`, meets these one after another at the time 100.
    fn after(endings: impl IntoIterator<Item = Ending>) -> (Record, Ending) {
        let mut record = Record::new("run".into());
        record.agents.current = "a".into();
        record.agents.model = Some("large".into());
        record.agents.fallbacks = vec!["b".into(), "c".into()];
        let mut progress = Progress::default();
        let mut last = Reason::Queued.into();
        for ending in endings {
            (last, _) = arrange(&mut record, &mut progress, ending, 100);
        }
        (record, last)
    }

    #[test]
    fn who_goes_on_and_when() {
        let queued = || Ending::from(Reason::Queued);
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
        for (endings, agent, expected) in cases {
            let (record, ending) = after(endings.clone());
            assert_eq!(
                (record.agents.current.as_str(), ending),
                (agent, expected),
                "{endings:?}"
            );
        }
    }

    #[test]
    fn the_chosen_model_is_only_for_the_agent_that_it_was_chosen_for() {
        assert_eq!(after([limited(900)]).0.agents.model, None);
        let (back, _) = after([limited(900), no_credit(), no_credit()]);
        assert_eq!(back.agents.model.as_deref(), Some("large"));
    }
}
