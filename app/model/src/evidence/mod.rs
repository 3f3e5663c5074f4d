//! What a run's checks showed before and after the work, and how far that proves the goal.

mod doubt;
mod meaning;
mod test_names;

use macro_rules_attribute::apply;

pub use self::{
    doubt::{Doubt, DoubtKind},
    test_names::{TestChange, TestNames, some_tests, test_title},
};
use crate::{Phrase, phrase};

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum Proof {
    /// The checks run once the agent says that it is done.
    Basic,
    /// They also run before the work, and against the original tests.
    #[default]
    Strict,
}

impl Proof {
    pub fn name(self) -> &'static str {
        match self {
            Self::Basic => "basic",
            Self::Strict => "strict",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        [Self::Basic, Self::Strict]
            .into_iter()
            .find(|proof| proof.name() == name)
    }
}

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum Level {
    Proven,
    #[serde(rename = "still-passing")]
    StillPassing,
    Doubtful,
    #[serde(rename = "tests-changed")]
    TestsChanged,
    #[default]
    None,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proven => "proven",
            Self::StillPassing => "still-passing",
            Self::Doubtful => "doubtful",
            Self::TestsChanged => "tests-changed",
            Self::None => "none",
        }
    }

    pub fn title(self) -> Phrase {
        match self {
            Self::Proven => phrase!("Proven"),
            Self::StillPassing => phrase!("Still passing"),
            Self::Doubtful => phrase!("Doubtful"),
            Self::TestsChanged => phrase!("Tests changed"),
            Self::None => phrase!("Not proven"),
        }
    }
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Before {
    Passed,
    Failed,
}

/// Which files the checks ran on.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum LookKind {
    /// The project as it was.
    Before,
    /// The agent's work.
    After,
    /// The work alone: its changes to source code, with the tests and all else as they were.
    #[serde(rename = "original-tests")]
    OriginalTests,
    /// The same, but with the agent's build files and data.
    #[serde(rename = "other-files")]
    OtherFiles,
    /// The same, but with its tests too.
    #[serde(rename = "original-settings")]
    OriginalSettings,
    /// The project as it was, with the agent's tests.
    #[serde(rename = "new-tests")]
    NewTests,
    /// The agent's work, without the files of its own that git ignores.
    #[serde(rename = "without-ignored")]
    WithoutIgnored,
    /// An attempt's work, with the new tests of another.
    #[serde(rename = "others-tests")]
    OthersTests,
    /// The work as a keep would leave it: merged with the user's, or alone on a branch.
    Kept,
}

impl LookKind {
    pub fn title(self) -> Phrase {
        match self {
            Self::Before => phrase!("Before the work"),
            Self::After => phrase!("After the work"),
            Self::OriginalTests => phrase!("With the original tests"),
            Self::OtherFiles => phrase!("With the agent's build files and data"),
            Self::OriginalSettings => phrase!("New tests with the original settings"),
            Self::NewTests => phrase!("New tests on the old code"),
            Self::WithoutIgnored => phrase!("Without what git ignores"),
            Self::OthersTests => phrase!("With another attempt's tests"),
            Self::Kept => phrase!("As it would be kept"),
        }
    }

    /// Whether a failure speaks for the work, and not against it.
    pub fn is_meant_to_fail(self) -> bool {
        matches!(self, Self::Before | Self::NewTests)
    }
}

/// How a check ended, and in which look if the proof is strict.
pub fn check_title(look: Option<LookKind>, passed: bool) -> Phrase {
    match (look, passed) {
        (None, true) => phrase!("Check passed"),
        (None, false) => phrase!("Check failed"),
        (Some(LookKind::NewTests), false) => {
            phrase!("New tests on the old code: failed, as they should")
        }
        (Some(look), true) => phrase!("%{look}: passed").with("look", look.title()),
        (Some(look), false) => phrase!("%{look}: failed").with("look", look.title()),
    }
}

/// One check in one look.
#[apply(wire)]
pub struct CheckRun {
    pub command: String,
    pub passed: bool,
    pub duration_ms: u64,
    /// The end of it. The transcript has more, and a list of runs has none.
    pub output: String,
}

#[apply(wire)]
pub struct Look {
    pub kind: LookKind,
    pub passed: bool,
    pub checks: Vec<CheckRun>,
}

/// What one check shows by itself.
#[apply(wire)]
pub struct CheckLevel {
    pub command: String,
    pub level: Level,
    /// Whether tests were seen to pass in it. Otherwise it says nothing known of how the code behaves.
    pub runs_tests: bool,
}

#[apply(wire)]
#[derive(Default)]
pub struct Evidence {
    pub level: Level,
    /// Null until the checks have run for the first time.
    pub before: Option<Before>,
    #[serde(default)]
    pub checks: Vec<CheckLevel>,
    #[serde(default)]
    pub tests: TestNames,
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// What the agent changed of the old tests, and of what runs them.
    pub changed_tests: Vec<String>,
    /// For `tests-changed`: those changes themselves. A list of runs has none.
    #[serde(default)]
    pub test_changes: Vec<TestChange>,
    /// The one from before the work, then those at the agent's latest work.
    pub looks: Vec<Look>,
    /// What a fresh measurement has shown of the run's number, such as `120 ms → 40 ms (3.0×)`.
    #[serde(default)]
    pub gain: Option<String>,
    /// Whether the files have changed since the checks passed on the agent's work.
    #[serde(default)]
    pub is_outdated: bool,
}

impl Evidence {
    /// One that was repeated to be sure of it stands once, at its first place and with its last result.
    pub fn distinct_looks(&self) -> Vec<Look> {
        let commands = |look: &Look| -> Vec<String> {
            look.checks
                .iter()
                .map(|check| check.command.clone())
                .collect()
        };
        let mut distinct: Vec<Look> = Vec::new();
        for look in &self.looks {
            let is_same = |known: &&mut Look| {
                known.kind == look.kind
                    && (look.kind != LookKind::Before || known.passed == look.passed)
                    && commands(look)
                        .iter()
                        .all(|one| commands(known).contains(one))
            };
            let Some(known) = distinct.iter_mut().rfind(is_same) else {
                distinct.push(look.clone());
                continue;
            };
            for check in &mut known.checks {
                if let Some(later) = look.checks.iter().find(|one| one.command == check.command) {
                    check.clone_from(later);
                }
            }
            known.passed = known.checks.iter().all(|check| check.passed);
        }
        distinct
    }

    /// Whether the agent has claimed the goal, and done nothing since.
    pub fn has_judged_work(&self) -> bool {
        self.looks.iter().any(|look| look.kind == LookKind::After)
    }

    /// For when the work goes on. What the checks showed before any work still holds.
    pub fn forget_judgement(&mut self) {
        self.looks.truncate(1);
        *self = Self {
            before: self.before,
            looks: std::mem::take(&mut self.looks),
            ..Self::default()
        };
    }
}

/// The reviewer's latest word.
#[apply(wire)]
pub struct ReviewerVerdict {
    pub approved: bool,
    /// Its reasons, or what is missing. A list of runs has none.
    pub text: String,
}

impl ReviewerVerdict {
    pub fn title(&self) -> Phrase {
        if self.approved {
            phrase!("The reviewer approved")
        } else {
            phrase!("The reviewer did not approve")
        }
    }
}

/// Asks to run a check on a project as it is.
#[apply(wire)]
#[serde(deny_unknown_fields)]
pub struct CheckTrial {
    pub project: String,
    pub command: String,
}

#[apply(wire)]
pub struct TriedCheck {
    #[serde(flatten)]
    pub run: CheckRun,
    /// False if a run would end with `check-broken`.
    pub is_installed: bool,
}
