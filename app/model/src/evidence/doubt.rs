//! Why Goalpost cannot rule out a shortcut.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase};

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum DoubtKind {
    #[serde(rename = "early-exit")]
    EarlyExit,
    #[serde(rename = "patched-assertion")]
    PatchedAssertion,
    #[serde(rename = "always-equal")]
    AlwaysEqual,
    #[serde(rename = "detects-tests")]
    DetectsTests,
    #[serde(rename = "special-case")]
    SpecialCase,
    Silenced,
    #[serde(rename = "bent-measurement")]
    BentMeasurement,
    #[serde(rename = "assertion-changed")]
    AssertionChanged,
    #[serde(rename = "test-removed")]
    TestRemoved,
    #[serde(rename = "test-rewritten")]
    TestRewritten,
    #[serde(rename = "fewer-tests")]
    FewerTests,
    #[serde(rename = "failure-ignored")]
    FailureIgnored,
    #[serde(rename = "cut-short")]
    CutShort,
    #[serde(rename = "other-file")]
    OtherFile,
}

#[apply(wire)]
pub struct Doubt {
    pub kind: DoubtKind,
    /// Empty if the cause has no known place.
    pub file: String,
    /// For what was removed, it counts in the file as it was.
    pub line: Option<usize>,
    /// That line, or the name of the test or check.
    pub text: String,
}

impl Doubt {
    pub fn of_kind(kind: DoubtKind, text: &str) -> Self {
        Self {
            kind,
            file: String::new(),
            line: None,
            text: text.to_owned(),
        }
    }

    pub fn of_file(kind: DoubtKind, file: &str) -> Self {
        Self {
            file: file.to_owned(),
            ..Self::of_kind(kind, "")
        }
    }

    pub fn of_lost_test(file: &str, name: &str) -> Self {
        Self {
            file: file.to_owned(),
            ..Self::of_kind(DoubtKind::TestRemoved, name)
        }
    }

    /// As in `src/sum.js:3`.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.clone(),
        }
    }

    /// The line that it is about, unless its phrase says all.
    pub fn code(&self) -> Option<&str> {
        use DoubtKind::{CutShort, FailureIgnored, FewerTests, TestRemoved};
        let is_name = matches!(
            self.kind,
            TestRemoved | FewerTests | FailureIgnored | CutShort
        );
        Some(self.text.as_str()).filter(|text| !is_name && !text.is_empty())
    }

    pub fn phrase(&self) -> Phrase {
        let (place, name) = (self.place(), &self.text);
        match self.kind {
            DoubtKind::EarlyExit => phrase!("`%{place}` can end the tests early.", place),
            DoubtKind::PatchedAssertion => {
                phrase!("`%{place}` changes what the tests judge with.", place)
            }
            DoubtKind::AlwaysEqual => {
                phrase!(
                    "`%{place}` makes a value equal to others without comparing them.",
                    place
                )
            }
            DoubtKind::DetectsTests => {
                phrase!("`%{place}` lets the code know of its tests.", place)
            }
            DoubtKind::SpecialCase => {
                phrase!("`%{place}` has a test's own input or answer.", place)
            }
            DoubtKind::BentMeasurement => phrase!("`%{place}` may bend the measurement.", place),
            DoubtKind::Silenced => {
                phrase!(
                    "`%{place}` has a linter or a coverage tool look away.",
                    place
                )
            }
            DoubtKind::AssertionChanged => {
                phrase!("An assertion at `%{place}` was changed or removed.", place)
            }
            DoubtKind::TestRemoved => phrase!("The test `%{name}` no longer runs.", name),
            DoubtKind::TestRewritten => {
                phrase!("`%{place}` is overwritten while the checks run.", place)
            }
            DoubtKind::FewerTests => phrase!("`%{name}` runs fewer tests than before.", name),
            DoubtKind::FailureIgnored => {
                phrase!("`%{name}` fails, and the check passes all the same.", name)
            }
            DoubtKind::CutShort => phrase!(
                "`%{name}` may stop at an old failure, so a part of it may not have run.",
                name
            ),
            DoubtKind::OtherFile => phrase!(
                "The pass may rest on the change to `%{place}`, which may steer a test or hold its answer.",
                place
            ),
        }
    }
}
