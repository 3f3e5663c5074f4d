//! A list of goals, of which each becomes a run.

use macro_rules_attribute::apply;

use crate::{run::Run, submission::Submission};

#[apply(wire)]
#[serde(deny_unknown_fields)]
pub struct BacklogText {
    /// A Markdown list.
    pub text: String,
}

/// What a list holds.
#[apply(wire)]
#[derive(Default)]
pub struct Backlog {
    pub goals: Vec<String>,
    /// How many items are left out because they are ticked.
    pub ticked: usize,
    /// All else that no goal has.
    pub left_out: Vec<String>,
}

#[apply(wire)]
#[serde(deny_unknown_fields)]
pub struct BacklogOrder {
    /// Without them, the list is read from the submission's main text field.
    pub goals: Option<Vec<String>>,
    /// What all the runs share. Each goal becomes the answer to the preset's main text field.
    pub submission: Submission,
}

#[apply(wire)]
pub struct BacklogRuns {
    /// In the order of the goals.
    pub runs: Vec<Run>,
}
