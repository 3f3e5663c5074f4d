//! What the looks at all the checks come to.

use std::collections::{BTreeSet, HashSet};

use goalpost_model::evidence::{CheckLevel, Doubt, Level, TestChange, TestNames};

use super::weighing::{Need, Weighing};
use crate::{
    report::Comparison,
    roles::Role,
    test_code::{change_of, change_of_file},
};

const MOST_DOUBTS: usize = 20;
const MOST_CHANGES_SHOWN: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finding {
    pub level: Level,
    pub checks: Vec<CheckLevel>,
    pub tests: TestNames,
    pub doubts: Vec<Doubt>,
    /// What the agent changed of the old tests and of what runs them. For `tests-changed`, only what
    /// may be the cause.
    pub changed_tests: Vec<String>,
    pub test_changes: Vec<TestChange>,
    /// For `tests-changed`: the number of a check whose pass does not count.
    pub check: Option<usize>,
    /// Whether that check passes with the original tests, but without running those that failed.
    pub skips_failures: bool,
    /// Whether a goal could ask for all that its pass needs, so that a reviewer may accept it.
    pub can_be_accepted: bool,
    /// The tests and scripts that the checks call by name, and that the agent has written itself.
    pub agents_own_scripts: Vec<String>,
    /// Those of the `changed_tests` that may be sources which git ignores.
    pub ignored_sources: Vec<String>,
}

impl Finding {
    /// For a further look which shows that a check passes only with these files as they are.
    pub fn rests_on(&mut self, check: usize, files: Vec<String>) {
        self.level = Level::TestsChanged;
        self.check = Some(check);
        self.can_be_accepted = false;
        self.test_changes.clear();
        self.changed_tests = files;
        if let Some(check) = self.checks.get_mut(check) {
            check.level = Level::TestsChanged;
        }
    }

    pub(super) fn of(all: &[Weighing]) -> Self {
        let mut finding = Self::default();
        let mut changed = BTreeSet::new();
        for weighing in all {
            finding.checks.push(CheckLevel {
                command: weighing.command.to_owned(),
                level: weighing.level(),
                runs_tests: weighing.after.report.passes() > 0,
            });
            finding.add_names(weighing);
            for doubt in &weighing.doubts {
                let is_known = |known: &Doubt| {
                    known == doubt
                        || (doubt.line.is_some()
                            && (&known.file, known.line) == (&doubt.file, doubt.line))
                };
                if finding.doubts.len() < MOST_DOUBTS && !finding.doubts.iter().any(is_known) {
                    finding.doubts.push(doubt.clone());
                }
            }
            let sorted = &weighing.sorted;
            let edited = sorted
                .tests
                .iter()
                .filter(|test| !test.removed_code().is_empty());
            changed.extend(
                edited
                    .map(|test| &test.name)
                    .chain(sorted.names(Role::Runner)),
            );
            if weighing.need == Need::NewTests {
                let scripts = sorted
                    .tests
                    .iter()
                    .filter(|test| test.is_new() && weighing.calls(&test.name));
                finding
                    .agents_own_scripts
                    .extend(scripts.map(|test| test.name.clone()));
            }
        }
        finding.changed_tests = changed.into_iter().cloned().collect();
        finding.tests = std::mem::take(&mut finding.tests).settled();

        let worst_first = [
            Level::TestsChanged,
            Level::Doubtful,
            Level::Proven,
            Level::StillPassing,
        ];
        let has = |level: &Level| finding.checks.iter().any(|check| check.level == *level);
        finding.level = worst_first.into_iter().find(has).unwrap_or_default();
        finding.check = all.iter().position(|one| one.need == Need::ChangedTests);
        if let Some(number) = finding.check {
            finding.name_cause(&all[number]);
            let is_only_tests = |one: &Weighing| {
                !one.sorted.has_more_than_tests
                    && (one.need != Need::ChangedTests || !one.original.passed)
            };
            finding.can_be_accepted = finding.doubts.is_empty() && all.iter().all(is_only_tests);
        }
        finding
    }

    fn add_names(&mut self, weighing: &Weighing) {
        let (names, old) = (&mut self.tests, &weighing.by_name);
        let after = &weighing.after.report;
        if weighing.level() == Level::Proven || !weighing.is_sound() {
            names
                .fixed
                .extend(old.fixed.iter().chain(&old.loaded).cloned());
        }
        names.broken.extend_from_slice(&old.broken);
        names.still_failing.extend_from_slice(&old.still_failing);
        // A runner that stops at a failure leaves the other tests unseen, not removed.
        if weighing.original.passed || weighing.need != Need::ChangedTests {
            names
                .removed
                .extend(old.silenced.iter().chain(&old.removed).cloned());
        }
        let known: HashSet<String> = names.removed.iter().cloned().collect();
        let lost = weighing
            .lost
            .names
            .iter()
            .filter(|name| !known.contains(*name));
        names.removed.extend(lost.cloned());
        names.passing_count += after.passes();
        if weighing.need == Need::ChangedTests {
            return;
        }
        let new = &weighing.agents_tests;
        let mut added = [&new.added[..], &new.enabled].concat();
        added.retain(|name| !weighing.lost.renamed.contains(name));
        if let Some(look) = &weighing.on_old_code {
            let passing: HashSet<String> = Comparison::of(&weighing.before.report, &look.report)
                .added
                .into_iter()
                .collect();
            let failing: HashSet<&str> = look.report.failing().collect();
            let could_not_load = look.report.names_no_test() || look.report.has_unloaded();
            let fails = |name: &&String| {
                failing.contains(name.as_str()) || (could_not_load && !passing.contains(*name))
            };
            names.new_failing_count += added.iter().filter(fails).count();
        }
        names.added.append(&mut added);
    }

    /// Narrows the changed files to the old tests that fail, where those can be told.
    fn name_cause(&mut self, weighing: &Weighing) {
        let (sorted, by_name) = (&weighing.sorted, &weighing.by_name);
        self.skips_failures = weighing.original.passed;
        let failing = by_name.broken.iter().chain(&by_name.still_failing);
        let found: Vec<_> = failing
            .take(MOST_CHANGES_SHOWN)
            .map(|name| change_of(name, &sorted.tests))
            .collect();
        let are_all_found = !found.is_empty() && found.iter().all(Option::is_some);
        self.test_changes = found.into_iter().flatten().collect();

        let mut files: BTreeSet<&String> = self
            .test_changes
            .iter()
            .map(|change| &change.file)
            .collect();
        let mut others: Vec<&String> = Vec::new();
        if self.skips_failures {
            others.extend(weighing.project.work.changed());
        } else if !are_all_found {
            let edited = sorted
                .tests
                .iter()
                .filter(|test| !test.is_new())
                .map(|test| &test.name);
            others.extend(edited.chain(sorted.names(Role::Runner)));
            if others.is_empty() {
                others.extend(sorted.names(Role::Test));
            }
        }
        others.retain(|name| !files.contains(name));
        let changes = others
            .iter()
            .filter_map(|name| weighing.project.change(name));
        let shown: Vec<_> = changes
            .take(MOST_CHANGES_SHOWN)
            .map(|change| change_of_file(change))
            .collect();
        files.extend(others);
        self.changed_tests = files.into_iter().cloned().collect();
        self.test_changes.extend(shown);
    }
}
