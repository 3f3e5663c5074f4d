//! What has become of the tests, by their names.

use macro_rules_attribute::apply;

use crate::{Phrase, markup::code_span, phrase};

/// The evidence is a part of a run's record, and a suite can have many thousands.
const MOST_NAMES: usize = 200;
const NAMES_IN_A_SENTENCE: usize = 2;

/// Each list has at most 200 names.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct TestNames {
    /// They failed before the work, and pass.
    pub fixed: Vec<String>,
    /// They are the agent's, and pass.
    pub added: Vec<String>,
    /// They fail, and did not before. For `tests-changed`, as they were originally.
    pub broken: Vec<String>,
    /// They are gone, or are skipped.
    pub removed: Vec<String>,
    pub still_failing: Vec<String>,
    pub fixed_count: usize,
    pub added_count: usize,
    /// Of the added ones, those that fail on the old code.
    pub new_failing_count: usize,
    /// Those that are broken or still failing.
    pub failing_count: usize,
    /// All that pass on the agent's work.
    pub passing_count: usize,
}

impl TestNames {
    /// Counts the lists, and cuts them to their size.
    pub fn settled(mut self) -> Self {
        self.fixed_count = self.fixed.len();
        self.added_count = self.added.len();
        self.failing_count = self.broken.len() + self.still_failing.len();
        self.shorten(MOST_NAMES);
        self
    }

    pub fn shorten(&mut self, most: usize) {
        self.fixed.truncate(most);
        self.added.truncate(most);
        self.broken.truncate(most);
        self.removed.truncate(most);
        self.still_failing.truncate(most);
    }

    pub fn failing(&self) -> Vec<String> {
        [&self.broken[..], &self.still_failing].concat()
    }
}

/// A change that the checks do not pass without.
#[apply(wire)]
pub struct TestChange {
    /// The old test that fails without it, if it lies in that test.
    pub test: Option<String>,
    pub file: String,
    /// Lines that begin with a space, `-` or `+`.
    pub patch: String,
}

/// A test's name without its suites and its file.
pub fn test_title(name: &str) -> &str {
    let plain = name.split_once('[').map_or(name, |(plain, _)| plain);
    let start = match plain.rfind(" > ") {
        Some(end) => end + " > ".len(),
        None if plain.contains(' ') => 0,
        None => plain.rfind("::").map_or(0, |end| end + "::".len()),
    };
    &name[start..]
}

/// The first few of `count` tests, for a sentence.
pub fn some_tests(names: &[String], count: usize) -> Phrase {
    let mut shown = String::new();
    for name in names.iter().take(NAMES_IN_A_SENTENCE) {
        let comma = if shown.is_empty() { "" } else { ", " };
        shown.extend([comma, &code_span(test_title(name))]);
    }
    match count.saturating_sub(NAMES_IN_A_SENTENCE) {
        0 => Phrase::verbatim(shown),
        count => phrase!("%{names} and %{count} more", names = shown, count),
    }
}
