//! The tests that a check ran, by name. What cannot be read shows nothing: it never means that no test failed.

mod comparison;
mod junit;
mod reading;
mod runners;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::{
    comparison::Comparison,
    reading::read_output,
    runners::{HOOKS, naming_variables},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Sorted, each once.
    tests: Vec<Test>,
    /// What a runner has counted beyond the tests that it named.
    unnamed_passes: usize,
    unnamed_failures: usize,
    /// Whether a runner named its failures, and neither named nor counted its passes.
    hides_passes: bool,
    has_crashed: bool,
    /// Whether it says that no test was found, or that coverage is too low.
    pub(crate) wants_more_tests: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Test {
    /// Its file, package or class. It may be empty.
    group: String,
    /// With its suites.
    name: String,
    outcome: Outcome,
    /// How often it is said to fail. Several tests can share a name, and so do a test's cases.
    failures: usize,
}

impl Test {
    fn new(group: &str, name: &str, outcome: Outcome) -> Self {
        Self {
            group: group.to_owned(),
            name: name.to_owned(),
            outcome,
            failures: usize::from(outcome.is_failure()),
        }
    }
}

/// Of two results for one name, the later in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    Skipped,
    Passed,
    Failed,
    /// It stands for a whole file of tests.
    Unloaded,
}

impl Outcome {
    fn is_failure(self) -> bool {
        self >= Self::Failed
    }
}

impl Report {
    pub fn passes(&self) -> usize {
        self.passing().count() + self.unnamed_passes
    }

    pub fn failing(&self) -> impl Iterator<Item = &str> {
        let failing = self.tests.iter().filter(|test| test.outcome.is_failure());
        failing.map(|test| test.name.as_str())
    }

    pub(crate) fn passing(&self) -> impl Iterator<Item = &str> {
        self.named(Outcome::Passed)
    }

    /// Without the files that could not be loaded.
    pub(crate) fn failing_tests(&self) -> impl Iterator<Item = &str> {
        self.named(Outcome::Failed)
    }

    fn named(&self, outcome: Outcome) -> impl Iterator<Item = &str> {
        let tests = self
            .tests
            .iter()
            .filter(move |test| test.outcome == outcome);
        tests.map(|test| test.name.as_str())
    }

    pub fn has_failures(&self) -> bool {
        self.unnamed_failures > 0 || self.failing().next().is_some()
    }

    pub(crate) fn unnamed_failures(&self) -> usize {
        self.unnamed_failures
    }

    pub(crate) fn has_unloaded(&self) -> bool {
        self.tests
            .iter()
            .any(|test| test.outcome == Outcome::Unloaded)
    }

    pub fn names_no_test(&self) -> bool {
        self.tests.is_empty()
    }

    /// Whether tests fail, each of them failed `before` too, and all the others still run.
    pub fn has_only_old_failures(&self, before: &Self) -> bool {
        let comparison = Comparison::of(before, self);
        // A file that cannot be loaded keeps some runners from running any test.
        let has_run = self
            .tests
            .iter()
            .any(|one| one.outcome != Outcome::Unloaded);
        has_run
            && self.unnamed_failures == 0
            && !self.has_crashed
            && !Comparison::of_same_tests(before, self).has_lost_tests()
            && comparison.broken.is_empty()
            && !comparison.still_failing.is_empty()
    }

    /// Whether a failure may have kept tests from running.
    pub(crate) fn may_hide_tests(&self) -> bool {
        !self.has_failures() || self.has_unloaded() || self.has_crashed
    }

    fn settle(&mut self) {
        let key = |test: &Test| (test.group.clone(), test.name.clone());
        self.tests
            .sort_by_cached_key(|test| (key(test), std::cmp::Reverse(test.outcome)));
        self.tests.dedup_by(|one, kept| {
            let is_same = key(one) == key(kept);
            kept.failures += if is_same { one.failures } else { 0 };
            is_same
        });
    }
}
