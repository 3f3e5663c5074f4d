//! Several attempts at one goal: a run whose result is the best of other runs.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase, run::Run};

pub const MOST_ATTEMPTS: u32 = 10;

/// Who makes one attempt.
#[apply(wire)]
#[derive(Default, Eq)]
#[serde(deny_unknown_fields)]
pub struct Contender {
    /// Among `contenders`, an empty name means the first agent.
    pub agent: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// A new test of one attempt, and how each fares in it.
#[apply(wire)]
pub struct CrossTest {
    /// For a runner that names no tests, their files.
    pub name: String,
    /// The attempt that wrote it.
    pub author: String,
    pub passed: Vec<String>,
    /// An attempt in neither list could not load the test, which counts against nobody.
    pub failed: Vec<String>,
    /// Only of a test that some attempt fails.
    pub source: Option<TestSource>,
}

#[apply(wire)]
pub struct TestSource {
    pub file: String,
    pub code: String,
}

/// What has put the winner ahead of the next best.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Lead {
    Level,
    Tests,
    Number,
    Reviewer,
    Size,
    /// Nothing has.
    Order,
    Picked,
}

impl Lead {
    pub fn phrase(self) -> Phrase {
        match self {
            Self::Level => phrase!("It has the best evidence."),
            Self::Tests => phrase!("It does best in the other attempts' tests."),
            Self::Number => phrase!("It has the best number."),
            Self::Reviewer => phrase!("The reviewer preferred it to an equal one."),
            Self::Size => phrase!("No test tells the best apart, and it has the smallest change."),
            Self::Order => phrase!("Nothing tells the best apart, and it came first."),
            Self::Picked => phrase!("You picked it."),
        }
    }
}

/// How the attempts of a run stand to each other.
#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct Ranking {
    /// The best first. The run shows the work of that one, even if none has succeeded.
    pub order: Vec<String>,
    pub lead: Option<Lead>,

    /// Those that some attempt fails come first. A list of runs has none.
    pub tests: Vec<CrossTest>,
    /// In how many tests the attempts disagree.
    pub disputed_count: usize,
}

impl Ranking {
    pub fn count(count: usize) -> Phrase {
        phrase!("%{count} attempts", count)
    }

    /// Of the others' tests that could run on an attempt: how many pass, and how many there are.
    pub fn score_of(&self, attempt: &String) -> Option<(usize, usize)> {
        let others = || self.tests.iter().filter(|test| test.author != *attempt);
        let passed = others()
            .filter(|test| test.passed.contains(attempt))
            .count();
        let all = passed
            + others()
                .filter(|test| test.failed.contains(attempt))
                .count();
        (all > 0).then_some((passed, all))
    }

    pub fn note_on_disputes(&self) -> Option<Phrase> {
        let count = self.disputed_count;
        (count > 0).then(|| phrase!("Tests on which the attempts disagree: %{count}. They may show what the goal left open.", count))
    }
}

/// The runs that were given one goal and starting state.
#[apply(wire)]
#[derive(Default)]
pub struct Attempts {
    /// In the order in which they were made.
    pub runs: Vec<Run>,
    /// The run that chooses among them, if there is one.
    pub set: Option<Run>,
}

/// How one agent has done in one project.
#[apply(wire)]
#[derive(Default)]
pub struct TrackRecord {
    pub project: String,
    pub agent: String,
    /// Those that have ended, attempts and tasks among them.
    pub runs: u32,
    pub proven: u32,
    pub kept: u32,
    /// Those of its runs that were attempts beside another agent's.
    pub attempts: u32,
    pub won: u32,
    pub median_ms: Option<u64>,
    /// Null where the agent reports none.
    pub median_cost_usd: Option<f64>,
}

impl TrackRecord {
    /// With fewer, one run moves a share by over ten points.
    pub const ENOUGH_RUNS: u32 = 10;
}
