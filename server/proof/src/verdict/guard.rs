//! A *guard* is a plan's check as one of its tasks meets it. It need not pass yet, but the task may break
//! no test that passed before it.

use super::CheckSummary;
use crate::{
    change::Change,
    command::Check,
    conventions::CONVENTIONS,
    project::Project,
    report::Comparison,
    roles::Sorted,
    work::{Edits, Work},
};

impl CheckSummary {
    /// New tests may be red, and may not even compile, if they are all that was written.
    pub fn breaks_nothing(&self, before: &Self, writes_only_tests: bool) -> bool {
        if self.passed {
            return true;
        }
        let comparison = Comparison::of(&before.report, &self.report);
        // A red test that is gone is for the look with the original tests to judge.
        let has_lost_passes = !comparison.removed.is_empty() || comparison.missing_count > 0;
        comparison.regressed_count == 0
            && (writes_only_tests || (!before.passed && !has_lost_passes))
    }
}

pub fn writes_only_tests(work: &dyn Work, goal: &str, command: &str) -> bool {
    let project = Project::new(work, goal);
    let check = Check::read(command, &project);
    has_only_tests(&Sorted::of(&project, &check, &[], false))
}

/// The edits that put back the tests in `files` from which the work has taken lines.
pub fn with_earlier_tests(work: &dyn Work, goal: &str, command: &str, files: &[String]) -> Edits {
    let project = Project::new(work, goal);
    let sorted = Sorted::of(&project, &Check::read(command, &project), &[], true);
    let has_shrunk = |name: &String| {
        (sorted.tests.iter()).any(|test| test.name == *name && !has_only_grown(test))
    };
    let mut edits = sorted.keeping(&[]);
    edits.retain(|name, _| files.contains(name) && has_shrunk(name));
    edits
}

fn has_only_tests(sorted: &Sorted) -> bool {
    sorted.old_code.is_empty() && !sorted.tests.is_empty()
}

/// Whether a `look` that lacks some of the agent's changes is no worse than the one `after` them all.
/// If it is worse, those changes have made a red test pass.
pub(super) fn is_as_good(
    look: &CheckSummary,
    [before, after]: [&CheckSummary; 2],
    sorted: &Sorted,
) -> bool {
    if after.passed || !look.breaks_nothing(before, has_only_tests(sorted)) {
        return false;
    }
    let gained = Comparison::of(&look.report, &after.report);
    let has_lost_red_tests = if after.report.may_hide_tests() {
        !have_only_grown(sorted)
    } else {
        !gained.silenced.is_empty()
    };
    gained.fixed.is_empty() && !has_lost_red_tests
}

/// Whether each old test is as it was, but for its imports.
pub(super) fn have_only_grown(sorted: &Sorted) -> bool {
    sorted.tests.iter().all(|test| has_only_grown(test))
}

fn has_only_grown(test: &Change) -> bool {
    let mut removed = test.removed_code().into_iter();
    removed.all(|(_, line)| CONVENTIONS.lines.import.is_in(line))
}
