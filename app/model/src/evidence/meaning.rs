//! What the evidence has shown, in one line.

use super::{Before, CheckLevel, Evidence, Level, LookKind, some_tests};
use crate::{Phrase, phrase};

impl Evidence {
    pub fn meaning(&self) -> Phrase {
        let tests = &self.tests;
        let failing = some_tests(&tests.failing(), tests.failing_count);
        match (self.level, self.last_result(LookKind::After)) {
            _ if self.is_outdated => phrase!(
                "The checks passed on the agent's work, but the files differ from that by now."
            ),
            (Level::Proven | Level::StillPassing, _) => self.what_was_shown(),
            (Level::Doubtful, _) => phrase!("The pass may rest on something other than the work."),
            (Level::TestsChanged, _)
                if self.last_result(LookKind::WithoutIgnored) == Some(false) =>
            {
                phrase!(
                    "The checks pass only with files that git ignores, and keeping does not bring those."
                )
            }
            (Level::TestsChanged, _) if tests.failing_count > 0 => {
                let first = phrase!(
                    "The checks pass only with the agent's changes. Without them, these old tests fail: %{names}"
                );
                sentence(
                    [first.with("names", failing)]
                        .into_iter()
                        .chain(self.also_removed()),
                )
            }
            (Level::TestsChanged, _) if !tests.removed.is_empty() => {
                phrase!("The checks pass, but these tests no longer run: %{names}")
                    .with("names", some_tests(&tests.removed, tests.removed.len()))
            }
            (Level::TestsChanged, _) => {
                phrase!("The checks pass only with the agent's changes to what judges its work.")
            }
            (Level::None, None) => phrase!("The checks have not judged the agent's latest work."),
            (Level::None, _) if tests.failing_count > 0 => {
                let first = if tests.broken.is_empty() {
                    phrase!("Failing as before the work: %{names}")
                } else {
                    phrase!("Failing: %{names}")
                };
                sentence(
                    [first.with("names", failing)]
                        .into_iter()
                        .chain(self.fixed()),
                )
            }
            (Level::None, Some(false)) => phrase!("The checks do not pass."),
            (Level::None, _) => phrase!("The checks pass, but no work is known to be the cause."),
        }
    }

    fn what_was_shown(&self) -> Phrase {
        let tests = &self.tests;
        let mut parts = Vec::new();
        parts.extend(
            self.gain
                .as_ref()
                .map(|gain| phrase!("Measured afresh: %{gain}", gain)),
        );
        if tests.fixed_count > 0 {
            let names = some_tests(&tests.fixed, tests.fixed_count);
            parts.push(phrase!("Fixed %{names}").with("names", names));
        }
        let new_tests_fail = self.last_result(LookKind::NewTests) == Some(false);
        match tests.new_failing_count {
            _ if self.level != Level::Proven => {}
            0 if new_tests_fail && self.before == Some(Before::Passed) => {
                parts.push(phrase!("The new tests fail on the old code"));
            }
            0 => {}
            1 => parts.push(phrase!("1 new test fails on the old code")),
            count => parts.push(phrase!("%{count} new tests fail on the old code", count)),
        }
        let is_shown_by_tests = parts.len() > usize::from(self.gain.is_some());
        let is_proven = |check: &&CheckLevel| check.level == Level::Proven;
        let mut mended = self.checks.iter().filter(is_proven);
        if let Some(check) =
            mended.find(|check| !is_shown_by_tests || (!check.runs_tests && self.checks.len() > 1))
        {
            parts.push(phrase!(
                "`%{command}` failed before, and passes now",
                command = check.command
            ));
            if !is_shown_by_tests && !check.runs_tests && tests.passing_count > 0 {
                parts.push(phrase!("no test shows a change in behaviour"));
            }
        }
        if parts.is_empty() {
            parts.push(if self.level == Level::Proven {
                phrase!("The checks could fail without the work, and pass with it")
            } else if self.before == Some(Before::Failed) && tests.failing_count == 0 {
                phrase!("Nothing shows that the work is what mended the checks")
            } else {
                phrase!("Nothing shows that the checks could have failed")
            });
        }
        let new_passing = tests.added_count.saturating_sub(tests.new_failing_count);
        match new_passing {
            0 => {}
            1 => parts.push(phrase!("1 test was added")),
            count => parts.push(phrase!("%{count} tests were added", count)),
        }
        match tests
            .passing_count
            .saturating_sub(tests.fixed_count + tests.added_count)
        {
            0 => {}
            count if !is_shown_by_tests => {
                parts.push(phrase!("old tests that pass: %{count}", count));
            }
            1 => parts.push(phrase!("1 still passes")),
            count => parts.push(phrase!("%{count} still pass", count)),
        }
        if tests.failing_count > 0 {
            let names = some_tests(&tests.failing(), tests.failing_count);
            parts.push(phrase!("failing as before: %{names}").with("names", names));
        }
        sentence(parts)
    }

    fn also_removed(&self) -> Option<Phrase> {
        let (failing, mut gone) = (self.tests.failing(), self.tests.removed.clone());
        gone.retain(|name| !failing.iter().any(|other| other.ends_with(name)));
        let names = some_tests(&gone, gone.len());
        (!gone.is_empty()).then(|| phrase!("also removed: %{names}").with("names", names))
    }

    fn fixed(&self) -> Option<Phrase> {
        let names = some_tests(&self.tests.fixed, self.tests.fixed_count);
        (self.tests.fixed_count > 0).then(|| phrase!("fixed: %{names}").with("names", names))
    }

    fn last_result(&self, kind: LookKind) -> Option<bool> {
        let look = self.looks.iter().rfind(|look| look.kind == kind);
        look.map(|look| look.passed)
    }
}

fn sentence(parts: impl IntoIterator<Item = Phrase>) -> Phrase {
    let joined = parts.into_iter().reduce(|first, next| {
        phrase!("%{first}; %{next}")
            .with("first", first)
            .with("next", next)
    });
    phrase!("%{sentence}.").with("sentence", joined.unwrap_or(Phrase::verbatim("")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::TestNames;

    fn proven(tests: TestNames, checks: &[(&str, Level, bool)]) -> String {
        let checks = checks
            .iter()
            .map(|(command, level, runs_tests)| CheckLevel {
                command: (*command).to_owned(),
                level: *level,
                runs_tests: *runs_tests,
            });
        let evidence = Evidence {
            level: Level::Proven,
            checks: checks.collect(),
            tests: tests.settled(),
            ..Evidence::default()
        };
        evidence.meaning().to_string()
    }

    #[test]
    fn the_line_names_what_was_fixed_and_counts_the_rest() {
        let tests = TestNames {
            fixed: vec!["cart > rounds half up".into()],
            added: vec!["a".into(), "b".into()],
            new_failing_count: 2,
            passing_count: 345,
            ..TestNames::default()
        };
        assert_eq!(
            proven(tests, &[("npm test", Level::Proven, true)]),
            "Fixed `rounds half up`; 2 new tests fail on the old code; 342 still pass."
        );
    }

    #[test]
    fn a_linter_alone_does_not_read_as_proof_of_behaviour() {
        let tests = TestNames {
            passing_count: 7,
            ..TestNames::default()
        };
        let checks = [
            ("npm test", Level::StillPassing, true),
            ("eslint", Level::Proven, false),
        ];
        assert_eq!(
            proven(tests, &checks),
            "`eslint` failed before, and passes now; no test shows a change in behaviour; old tests that pass: 7."
        );
    }
}
