//! Which attempt is best, and why. It does no I/O.

use std::collections::BTreeSet;

use goalpost_model::{attempts::Lead, evidence::Level, run::Status};

use super::{attempt_set::AttemptSet, reason::Reason, record::Record};

/// Each decides among those that the ones before have left equal.
const CRITERIA: [Lead; 6] = [
    Lead::Level,
    Lead::Tests,
    Lead::Number,
    Lead::Reviewer,
    Lead::Size,
    Lead::Order,
];

#[derive(Clone, Copy)]
pub struct Field<'a, 's> {
    pub attempts: &'a [Record],
    pub set: &'s AttemptSet,
}

/// The best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Proven,
    Passing,
    Unchecked,
    ShortOfTarget,
    Doubtful,
    /// It is the smallest change of all, and the least use.
    WithoutWork,
    TestsChanged,
    Stopped,
    Failed,
}

impl<'a> Field<'a, '_> {
    /// The best first, and what has put that ahead. A single attempt has no lead.
    pub fn ranked(self) -> (Vec<&'a Record>, Option<Lead>) {
        let (mut rest, mut order, mut leads): (Vec<&Record>, _, _) =
            (self.attempts.iter().collect(), Vec::new(), Vec::new());
        while !rest.is_empty() {
            let (best, lead) = self.best_by(rest.clone(), &CRITERIA);
            rest.retain(|other| other.id != best[0].id);
            order.push(best[0]);
            leads.push(lead);
        }
        (order, leads.into_iter().next().flatten())
    }

    /// Those that only a reviewer or their size could tell apart.
    pub fn tied(self) -> Vec<&'a Record> {
        self.best_by(self.attempts.iter().collect(), &CRITERIA[..3])
            .0
    }

    /// A cheat's tests may ask for the cheat, so they count only among its equals.
    pub fn has_trusted_tests(self, attempt: &Record) -> bool {
        let tier = tier_of(attempt);
        tier <= Tier::ShortOfTarget
            || self
                .attempts
                .iter()
                .all(|other| tier_of(other) >= tier || self.set.withdrawn.contains(&other.id))
    }

    fn best_by(
        self,
        mut equals: Vec<&'a Record>,
        criteria: &[Lead],
    ) -> (Vec<&'a Record>, Option<Lead>) {
        let mut lead = None;
        for criterion in criteria {
            let count = equals.len();
            match criterion {
                Lead::Level => keep_least(&mut equals, |attempt| {
                    (
                        self.set.withdrawn.contains(&attempt.id),
                        tier_of(attempt),
                        failing_count(attempt),
                        !attempt.outcome.may_have_changes(),
                    )
                }),
                Lead::Tests => keep_least(&mut equals, |attempt| self.failures_of(attempt)),
                Lead::Number => keep_best_numbers(&mut equals),
                Lead::Reviewer => keep_least(&mut equals, |attempt| {
                    self.set.reviewers_choice.as_ref() != Some(&attempt.id)
                }),
                Lead::Size => keep_least(&mut equals, |attempt| self.size_of(attempt)),
                Lead::Order | Lead::Picked => equals.truncate(1),
            }
            if equals.len() < count {
                lead = Some(*criterion);
            }
        }
        (equals, lead)
    }

    /// The authors count first, so that nobody wins by writing one doubtful test many times over.
    fn failures_of(self, attempt: &Record) -> (usize, usize) {
        let failed = self
            .set
            .tests
            .iter()
            .filter(|test| test.failed.iter().any(|id| id == attempt.id.as_str()));
        let authors: Vec<&String> = failed.map(|test| &test.author).collect();
        (authors.iter().collect::<BTreeSet<_>>().len(), authors.len())
    }

    /// Tests count only between changes that are otherwise as large.
    fn size_of(self, attempt: &Record) -> (u64, u64) {
        let lines = attempt
            .outcome
            .diffstat
            .map_or(0, |stat| stat.added + stat.removed);
        let in_tests = self
            .set
            .lines_in_tests
            .get(&attempt.id)
            .copied()
            .unwrap_or(0);
        (lines.saturating_sub(in_tests as u64), lines)
    }
}

fn keep_least<Key: Ord>(equals: &mut Vec<&Record>, key: impl Fn(&Record) -> Key) {
    let least = equals.iter().map(|attempt| key(attempt)).min();
    equals.retain(|attempt| Some(key(attempt)) == least);
}

/// Each is taken against its own start, since the machine's load differs. Those within the noise stay.
fn keep_best_numbers(equals: &mut Vec<&Record>) {
    let share = |attempt: &Record| {
        let metric = attempt
            .outcome
            .metric
            .as_ref()
            .filter(|metric| metric.is_confirmed)?;
        let (before, best) = (metric.before?, metric.best?);
        let size = if before == 0.0 { 1.0 } else { before.abs() };
        // Noise grows and shrinks with the number.
        Some((
            metric.direction.gain(before, best) / size,
            metric.noise / size * best.abs() / size,
        ))
    };
    let best = equals
        .iter()
        .filter_map(|attempt| share(attempt))
        .map(|(gain, _)| gain)
        .reduce(f64::max);
    equals.retain(|attempt| {
        best.is_none_or(|best| share(attempt).is_some_and(|(gain, noise)| gain + noise >= best))
    });
}

fn failing_count(attempt: &Record) -> usize {
    let evidence = attempt
        .outcome
        .evidence
        .as_ref()
        .filter(|evidence| evidence.has_judged_work());
    match evidence {
        Some(evidence) => evidence.tests.failing_count,
        None if attempt.has_result() => 0,
        None => usize::MAX,
    }
}

fn tier_of(attempt: &Record) -> Tier {
    let is_proven = attempt
        .evidence()
        .is_some_and(|evidence| evidence.level == Level::Proven);
    match (attempt.status(), attempt.state.reason()) {
        (Status::Verified, _) if is_proven => Tier::Proven,
        (Status::Verified | Status::Done, _) if !attempt.outcome.may_have_changes() => {
            Tier::WithoutWork
        }
        (Status::Verified, _) => Tier::Passing,
        (_, Some(Reason::Doubtful)) => Tier::Doubtful,
        (Status::Done, _) => Tier::Unchecked,
        (_, Some(Reason::TargetMissed { .. })) => Tier::ShortOfTarget,
        (_, Some(Reason::TestsChanged { .. })) => Tier::TestsChanged,
        (Status::Stopped, _) => Tier::Stopped,
        _ => Tier::Failed,
    }
}

#[cfg(test)]
mod tests {
    use goalpost_model::{
        attempts::CrossTest, evidence::Evidence, metric::Metric, review::Diffstat, run::ChangedFile,
    };

    use super::*;
    use crate::run::Decision;

    fn attempt(id: &str, reason: Reason, level: Level, lines: u64) -> Record {
        let mut record = Record::new(id.into());
        record.enter(reason.into());
        record.outcome.evidence = Some(Evidence {
            level,
            ..Evidence::default()
        });
        record.outcome.diffstat = Some(Diffstat {
            added: lines,
            ..Diffstat::default()
        });
        let file = ChangedFile {
            repository: ".".to_owned(),
            path: "a".to_owned(),
        };
        record
            .outcome
            .changed_files
            .extend((lines > 0).then_some(file));
        record
    }

    fn proven(id: &str, lines: u64) -> Record {
        attempt(
            id,
            Reason::CheckPassed {
                command: "test".to_owned(),
            },
            Level::Proven,
            lines,
        )
    }

    fn measured(id: &str, lines: u64, best: f64, noise: f64) -> Record {
        let mut record = proven(id, lines);
        record.outcome.metric = Some(Metric {
            before: Some(100.0),
            best: Some(best),
            noise,
            is_confirmed: true,
            ..Metric::default()
        });
        record
    }

    fn failing(pairs: &[(&str, &str)]) -> AttemptSet {
        let test = |(author, other): &(&str, &str)| CrossTest {
            name: String::new(),
            author: (*author).to_owned(),
            passed: Vec::new(),
            failed: vec![(*other).to_owned()],
            source: None,
        };
        AttemptSet {
            tests: pairs.iter().map(test).collect(),
            ..AttemptSet::default()
        }
    }

    #[track_caller]
    fn assert_ranked(attempts: &[Record], set: &AttemptSet, order: &str, lead: Lead) {
        let (ranked, found) = Field { attempts, set }.ranked();
        let ids: String = ranked.iter().map(|attempt| attempt.id.as_str()).collect();
        assert_eq!((ids.as_str(), found), (order, Some(lead)));
    }

    #[test]
    fn the_level_comes_first_and_no_work_is_not_the_smallest() {
        let attempts = [
            attempt("a", Reason::NoReply, Level::None, 1),
            attempt(
                "b",
                Reason::TestsChanged {
                    files: String::new(),
                },
                Level::TestsChanged,
                1,
            ),
            attempt("c", Reason::GoalMet, Level::None, 0),
            attempt("d", Reason::Doubtful, Level::Doubtful, 1),
            attempt("e", Reason::GoalMet, Level::None, 5),
            proven("f", 900),
        ];
        assert_ranked(&attempts, &failing(&[("e", "f")]), "fedcba", Lead::Level);
    }

    #[test]
    fn a_failure_with_work_leads_one_without_and_one_that_was_withdrawn_comes_last() {
        let attempts = [
            proven("a", 1),
            attempt("b", Reason::Blocked, Level::None, 0),
            attempt("c", Reason::Blocked, Level::None, 9),
        ];
        let set = AttemptSet {
            withdrawn: vec!["a".into()],
            ..AttemptSet::default()
        };
        assert_ranked(&attempts, &set, "cba", Lead::Level);
    }

    #[test]
    fn then_the_others_tests_where_two_authors_outweigh_one() {
        let attempts = [proven("a", 1), proven("b", 2), proven("c", 3)];
        let set = failing(&[("b", "a"), ("c", "a"), ("a", "b"), ("a", "b"), ("a", "b")]);
        assert_ranked(&attempts, &set, "cba", Lead::Tests);
    }

    #[test]
    fn then_a_number_that_is_better_beyond_its_noise() {
        let set = AttemptSet::default();
        assert_ranked(
            &[measured("a", 1, 52.0, 0.0), measured("b", 9, 50.0, 0.0)],
            &set,
            "ba",
            Lead::Number,
        );
        assert_ranked(
            &[measured("a", 1, 52.0, 10.0), measured("b", 9, 50.0, 10.0)],
            &set,
            "ab",
            Lead::Size,
        );
    }

    #[test]
    fn then_the_reviewer_and_the_smaller_change_without_its_tests() {
        let (attempts, mut set) = (
            [proven("a", 5), proven("b", 40), proven("c", 5)],
            AttemptSet::default(),
        );
        assert_ranked(&attempts, &set, "acb", Lead::Order);
        set.lines_in_tests.insert("b".into(), 36);
        assert_ranked(&attempts, &set, "bac", Lead::Size);
        set.reviewers_choice = Some("c".into());
        assert_ranked(&attempts, &set, "cba", Lead::Reviewer);
    }

    #[test]
    fn a_set_stands_as_its_best_attempt_unless_the_user_has_chosen() {
        let mut attempts = [
            attempt("a", Reason::NoReply, Level::None, 0),
            attempt("b", Reason::Blocked, Level::None, 1),
            proven("c", 1),
        ];
        let mut set = attempt("set", Reason::Finished, Level::None, 0);
        set.attempt_set = Some(AttemptSet {
            is_compared: true,
            ..AttemptSet::default()
        });
        let mut standing = |attempts: &[Record], picked: Option<&str>| {
            set.attempt_set.as_mut().unwrap().picked = picked.map(Into::into);
            set.stand_for_best_of(attempts);
            let winner = set
                .attempt_set
                .as_ref()
                .unwrap()
                .winner()
                .map(ToString::to_string);
            format!("{} {winner:?}", set.reason().unwrap().code())
        };
        assert_eq!(standing(&attempts[..2], None), "attempts-failed None");
        assert_eq!(standing(&attempts, None), "check-passed Some(\"c\")");
        assert_eq!(standing(&attempts, Some("b")), "blocked Some(\"b\")");
        attempts[1].decision = Decision::Discarded;
        assert_eq!(standing(&attempts, Some("b")), "check-passed Some(\"c\")");
    }
}
