//! What a runner says that it ran. A test can be kept from running from within the sources, where
//! nothing can be put back.

use std::collections::BTreeSet;

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

use crate::names::words_in;

const LONGEST_LINE: usize = 500;
const MOST_NAMES: usize = 200;
/// How runners say that they found nothing to run.
const NOTHING_TO_RUN: [&str; 6] = [
    "no tests ran",
    "No tests found",
    "No test files found",
    "NO TESTS RAN",
    "Ran 0 tests",
    " deselected in ",
];

/// For Go, which lists no tests that pass, it counts packages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    passed: u32,
    failed: u32,
    /// Such as a file of tests that cannot be loaded.
    errors: u32,
    skipped: u32,
    found_nothing: bool,
    is_unknown: bool,
    /// Only cargo names every test.
    failing: BTreeSet<String>,
    #[serde(skip)]
    passing: BTreeSet<String>,
    /// Cargo's come and go with the functions that they describe.
    examples: u32,
}

/// Why a check that passed has not shown what it would have shown before.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    NoTestsRan,
    NoLongerRun { test: String },
    FewerTests { before: u32, now: u32 },
}

impl Shortfall {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::NoTestsRan => phrase!("The runner no longer reports any test that passes."),
            Self::NoLongerRun { test } => {
                phrase!(
                    "The test `%{test}` failed before, and no longer runs.",
                    test
                )
            }
            Self::FewerTests { before, now } => phrase!(
                "Tests that ran before: %{before}. Tests that pass now: %{now}.",
                before,
                now
            ),
        }
    }
}

impl Tally {
    /// For output that was not read to its end.
    pub fn unknown() -> Self {
        Self {
            is_unknown: true,
            ..Self::default()
        }
    }

    /// Takes a line of output without its colours.
    pub fn read(&mut self, line: &str) {
        if line.len() > LONGEST_LINE {
            return;
        }
        let bare = line.trim_matches([' ', '=']);
        self.found_nothing |= NOTHING_TO_RUN.iter().any(|words| line.contains(words));
        if let Some(counts) = summary_in(bare) {
            self.add_counts(counts);
        } else if let Some((name, result)) = cargo_test_in(line) {
            self.add_named(name, result);
        } else if let Some(count) = bare.strip_prefix("# ").or(bare.strip_prefix("ℹ ")) {
            // Node's own runner, and tape.
            if let Some((word, number)) = count.split_once(' ') {
                self.add(word, number.trim());
            }
        } else if let Some(ran) = bare
            .strip_prefix("Ran ")
            .filter(|ran| ran.contains(" test"))
        {
            self.add("passed", words_in(ran).next().unwrap_or_default());
        } else if let Some(counts) = line.strip_prefix("OK (").or(line.strip_prefix("FAILED (")) {
            self.correct_unittest(counts);
        } else if line.starts_with("ok  \t") && !line.ends_with("[no tests to run]") {
            self.passed += 1;
        } else if line.starts_with("FAIL\t") {
            self.failed += 1;
        }
    }

    /// As in `3 passed, 1 failed`.
    fn add_counts(&mut self, counts: &str) {
        let words: Vec<&str> = words_in(counts).collect();
        for pair in words.windows(2) {
            self.add(pair[1], pair[0]);
        }
    }

    fn add(&mut self, word: &str, number: &str) {
        let count = match word {
            "pass" | "passed" | "passing" => &mut self.passed,
            "fail" | "failed" | "failing" | "failures" => &mut self.failed,
            "error" | "errors" | "cancelled" => &mut self.errors,
            "skipped" | "ignored" | "pending" | "todo" | "xfailed" | "expected failures" => {
                &mut self.skipped
            }
            _ => return,
        };
        *count = count.saturating_add(number.parse().unwrap_or(0));
    }

    /// It counts all tests first, and then those that did not pass.
    fn correct_unittest(&mut self, counts: &str) {
        for count in counts.trim_end_matches(')').split(", ") {
            if let Some((word, number)) = count.split_once('=') {
                self.add(word, number);
                self.passed = self.passed.saturating_sub(number.parse().unwrap_or(0));
            }
        }
    }

    fn add_named(&mut self, name: &str, result: &str) {
        // A refactoring moves a test to another module, and an example to another line.
        let is_example = name.contains("(line ");
        let name = name.rsplit("::").next().unwrap_or(name).to_owned();
        if is_example {
            self.examples += 1;
        } else if result == "ok" {
            self.passing.insert(name);
        } else if result == "FAILED" && self.failing.len() < MOST_NAMES {
            self.failing.insert(name);
        }
    }

    /// Whether a check that failed did so over something else than a test, such as their coverage.
    pub fn has_no_failing_test(&self) -> bool {
        let has_spoken = self.passed > 0 || self.found_nothing;
        has_spoken && self.failed == 0 && self.errors == 0
    }

    /// For a check that has passed.
    pub fn shortfall_from(&self, before: &Self, passed_before: bool) -> Option<Shortfall> {
        if self.is_unknown {
            return None;
        }
        let ran_before = before.passed.saturating_add(before.failed);
        if self.passed == 0 && ran_before.saturating_add(before.errors) > before.examples {
            return Some(Shortfall::NoTestsRan);
        }
        let fewer = Shortfall::FewerTests {
            before: ran_before,
            now: self.passed,
        };
        if self.skipped > before.skipped && self.passed < ran_before {
            return Some(fewer);
        }
        if passed_before || before.failed == 0 {
            return None;
        }
        if let Some(test) = before.failing.difference(&self.passing).next() {
            return Some(Shortfall::NoLongerRun { test: test.clone() });
        }
        let none_was_mended = self.passed <= before.passed || self.failed >= before.failed;
        none_was_mended.then_some(fewer)
    }
}

/// The last line of cargo, jest, vitest, mocha or pytest.
fn summary_in(line: &str) -> Option<&str> {
    let prefixes = ["test result: ", "Tests: ", "Tests  "];
    if let Some(counts) = prefixes.iter().find_map(|prefix| line.strip_prefix(prefix)) {
        return Some(counts);
    }
    let (number, rest) = line.split_once(' ')?;
    let is_mochas = ["passing", "failing", "pending"].contains(&words_in(rest).next()?);
    let time = rest.rsplit_once(" in ").map_or("", |(_, time)| time);
    let is_pytests = time.starts_with(|first: char| first.is_ascii_digit()) && time.contains('s');
    (number.parse::<u32>().is_ok() && (is_mochas || is_pytests)).then_some(line)
}

fn cargo_test_in(line: &str) -> Option<(&str, &str)> {
    let (name, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
    Some((name.trim_end_matches(" - should panic"), result))
}

#[cfg(test)]
impl Tally {
    pub(crate) fn of(output: &str) -> Self {
        let mut tally = Self::default();
        output.lines().for_each(|line| tally.read(line));
        tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_summary_is_read() {
        let outputs = [
            "test result: FAILED. 3 passed; 1 failed; 2 ignored; 0 measured; finished in 0.00s",
            "===== 1 failed, 3 passed, 2 skipped in 0.12s =====",
            "1 failed, 3 passed, 1 skipped, 1 xfailed in 61.02s (0:01:01)",
            "Ran 6 tests in 0.001s\n\nFAILED (failures=1, skipped=2)",
            "  3 passing (4ms)\n  2 pending\n  1 failing",
            "# tests 6\n# pass 3\n# fail 1\n# skipped 1\n# todo 1",
            "# tests 6\n# pass  3\n# fail  1\n# todo  2",
            "ℹ pass 3\nℹ fail 1\nℹ skipped 2",
            "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 3 passed, 6 total",
            " Test Files  1 failed (1)\n      Tests  1 failed | 3 passed | 2 skipped (6)",
        ];
        for output in outputs {
            let tally = Tally::of(output);
            let counts = (tally.passed, tally.failed, tally.skipped);
            assert_eq!(counts, (3, 1, 2), "{output}");
        }
    }

    #[test]
    fn a_pass_falls_short_if_the_failing_tests_merely_went_away() {
        let before = Tally::of("1 failed, 3 passed in 0.1s");
        let shortfall = |now| Tally::of(now).shortfall_from(&before, false);
        assert_eq!(shortfall("4 passed in 0.1s"), None);
        assert_eq!(shortfall(""), Some(Shortfall::NoTestsRan));
        let fewer = Some(Shortfall::FewerTests { before: 4, now: 3 });
        assert_eq!(shortfall("3 passed, 1 skipped in 0.1s"), fewer);
        assert_eq!(shortfall("1 failed, 3 passed in 0.1s"), fewer);
    }

    #[test]
    fn a_test_of_cargos_may_move_but_not_vanish() {
        let before = Tally::of("test tests::adds ... FAILED\ntest result: 0 passed; 1 failed");
        let shortfall = |name| {
            let output = format!("test {name} ... ok\ntest result: ok. 1 passed; 0 failed");
            Tally::of(&output).shortfall_from(&before, false)
        };
        assert_eq!(shortfall("sum::tests::adds"), None);
        let test = "adds".to_owned();
        assert_eq!(shortfall("other"), Some(Shortfall::NoLongerRun { test }));
    }
}
