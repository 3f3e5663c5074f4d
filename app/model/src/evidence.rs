//! What a run's checks showed before and after the work, and how far that proves the goal.

use macro_rules_attribute::apply;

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
            Self::TestsChanged => "tests-changed",
            Self::None => "none",
        }
    }

    pub fn title(self) -> Phrase {
        match self {
            Self::Proven => phrase!("Proven"),
            Self::StillPassing => phrase!("Still passing"),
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
    /// The agent's work, with the tests and all else that judges it as they were.
    #[serde(rename = "original-tests")]
    OriginalTests,
    /// The same, but with the agent's tests.
    #[serde(rename = "original-settings")]
    OriginalSettings,
    /// The project as it was, with the agent's tests.
    #[serde(rename = "new-tests")]
    NewTests,
    /// The agent's work, without the files of its own that git ignores.
    #[serde(rename = "without-ignored")]
    WithoutIgnored,
    /// The work as a keep would leave it: merged with the user's, or alone on a branch.
    Kept,
}

impl LookKind {
    pub fn title(self) -> Phrase {
        match self {
            Self::Before => phrase!("Before the work"),
            Self::After => phrase!("After the work"),
            Self::OriginalTests => phrase!("With the original tests"),
            Self::OriginalSettings => phrase!("New tests with the original settings"),
            Self::NewTests => phrase!("New tests on the old code"),
            Self::WithoutIgnored => phrase!("Without what git ignores"),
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

#[apply(wire)]
#[derive(Default)]
pub struct Evidence {
    pub level: Level,
    /// Null until the checks have run for the first time.
    pub before: Option<Before>,
    /// What the agent changed of all that decides the checks' results.
    pub changed_tests: Vec<String>,
    /// The one from before the work, then those at the agent's latest work.
    pub looks: Vec<Look>,
    /// Whether the files have changed since the checks passed on the agent's work.
    #[serde(default)]
    pub is_outdated: bool,
}

impl Evidence {
    /// What the level means for this run, in one line.
    pub fn meaning(&self) -> Phrase {
        let after_passed = self.last_result(LookKind::After);
        let has_new_tests = self.last_result(LookKind::NewTests).is_some();
        let needs_new_tests = self.last_result(LookKind::OriginalTests) == Some(false);
        match self.level {
            _ if self.is_outdated => phrase!(
                "The checks passed on the agent's work, but the files differ from that by now."
            ),
            Level::TestsChanged if self.last_result(LookKind::WithoutIgnored) == Some(false) => {
                phrase!(
                    "The checks pass only with files that git ignores, and keeping does not bring those."
                )
            }
            Level::Proven if needs_new_tests => phrase!(
                "The checks pass, and no original test fails. Without the new tests they fall short of something else, such as coverage."
            ),
            Level::Proven if has_new_tests => phrase!(
                "The checks pass, also with the original tests, and the new tests fail on the old code."
            ),
            Level::Proven => {
                phrase!("The checks failed before the work, and now pass with the original tests.")
            }
            Level::StillPassing => {
                phrase!("The checks pass, but nothing shows that they could have failed.")
            }
            Level::TestsChanged => {
                phrase!("The checks pass only with the agent's changes to what judges its work.")
            }
            Level::None if after_passed == Some(false) => phrase!("The checks do not pass."),
            Level::None if after_passed.is_none() => {
                phrase!("The checks have not judged the agent's latest work.")
            }
            Level::None => phrase!("The checks pass, but no work is known to be the cause."),
        }
    }

    fn last_result(&self, kind: LookKind) -> Option<bool> {
        let look = self.looks.iter().rfind(|look| look.kind == kind);
        look.map(|look| look.passed)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_with_the_original_tests_is_claimed_only_if_there_was_one() {
        for passed in [true, false] {
            let evidence = Evidence {
                level: Level::Proven,
                looks: vec![Look {
                    kind: LookKind::OriginalTests,
                    passed,
                    checks: Vec::new(),
                }],
                ..Evidence::default()
            };
            let meaning = evidence.meaning().to_string();
            assert_eq!(meaning.contains("pass with the original tests"), passed);
        }
    }
}
