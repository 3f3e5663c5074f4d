//! Decides which looks to take once the checks pass, and what they prove.
//!
//! A look is taken only if it could change the verdict, and one that fails is repeated before anything
//! is concluded from it.

mod finding;
mod guard;
#[cfg(test)]
mod tests;
mod weighing;

use goalpost_model::evidence::{LookKind, TestNames};
use serde::{Deserialize, Serialize};

use self::weighing::{Step, Weighing};
pub use self::{
    finding::Finding,
    guard::{with_earlier_tests, writes_only_tests},
};
use crate::{
    project::Project,
    report::{Comparison, Report},
    work::{Edits, Work},
};

/// What one check showed in one look.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckSummary {
    pub passed: bool,
    pub report: Report,
}

impl CheckSummary {
    pub fn has_only_old_failures(&self, before: &Self) -> bool {
        !self.passed && self.report.has_only_old_failures(&before.report)
    }
}

/// A summary for each check, from before the work.
pub type Baseline = Vec<CheckSummary>;

pub trait Looks {
    type Error;

    /// Runs some of the checks, given by their numbers, on the agent's work with these edits.
    fn take(
        &mut self,
        kind: LookKind,
        checks: &[usize],
        edits: &Edits,
    ) -> Result<Vec<CheckSummary>, Self::Error>;
}

/// A run whose checks all pass, but for old failures that are allowed and guards that hold.
pub struct Case<'a> {
    pub work: &'a dyn Work,
    pub goal: &'a str,
    pub checks: &'a [String],
    /// The changed files that were protected. Sorted.
    pub protected: &'a [String],
    /// The files that the checks overwrite on the agent's work, and did not before it.
    pub rewritten: &'a [String],
    pub allows_old_failures: bool,
    /// Those of the checks that are guards.
    pub guards: &'a [String],
    pub before: &'a [CheckSummary],
    pub after: &'a [CheckSummary],
}

pub fn weigh<L: Looks>(case: &Case, looks: &mut L) -> Result<Finding, L::Error> {
    let project = Project::new(case.work, case.goal);
    let mut all: Vec<Weighing> = (0..case.checks.len())
        .map(|number| Weighing::new(number, case, &project))
        .collect();

    // What does the pass rest on? Each look adds more of the agent's changes to its work.
    for step in [
        Step::WorkAlone,
        Step::Support,
        Step::NewTests,
        Step::Unknown,
    ] {
        take_looks(step, &mut all, looks)?;
    }
    all.iter_mut().for_each(Weighing::judge_pass);

    // Could the check have failed without the work?
    if all.iter().all(Weighing::is_sound) {
        for step in [Step::OldCode, Step::BeforeAgain] {
            take_looks(step, &mut all, looks)?;
        }
    }
    Ok(Finding::of(&all))
}

/// The checks that need the same edits share a look.
fn take_looks<L: Looks>(step: Step, all: &mut [Weighing], looks: &mut L) -> Result<(), L::Error> {
    let mut groups: Vec<(Edits, Vec<usize>)> = Vec::new();
    for (number, weighing) in all.iter_mut().enumerate() {
        let Some(edits) = weighing.edits_for(step) else {
            continue;
        };
        if edits.is_empty() && step != Step::BeforeAgain {
            weighing.note(step, weighing.after.clone());
        } else if let Some((_, numbers)) = groups.iter_mut().find(|(known, _)| *known == edits) {
            numbers.push(number);
        } else {
            groups.push((edits, vec![number]));
        }
    }
    for (edits, mut open) in groups {
        for _ in 0..2 {
            if open.is_empty() {
                break;
            }
            let mut summaries = looks.take(step.kind(), &open, &edits)?.into_iter();
            open.retain(|number| all[*number].note(step, summaries.next().unwrap_or_default()));
        }
    }
    Ok(())
}

/// For work whose checks do not all pass.
pub fn names_of_tests(before: &[CheckSummary], after: &[CheckSummary]) -> TestNames {
    let mut names = TestNames::default();
    for (before, after) in before.iter().zip(after) {
        let comparison = Comparison::of(&before.report, &after.report);
        names.fixed.extend(comparison.fixed);
        names.added.extend(comparison.added);
        names.broken.extend(comparison.broken);
        names.still_failing.extend(comparison.still_failing);
        names.passing_count += after.report.passes();
    }
    names.settled()
}
