//! One check on its way to a level: the looks that it needs, and what each has shown.

use std::collections::HashSet;

use goalpost_model::evidence::{Doubt, DoubtKind, Level, LookKind};

use super::{Case, CheckSummary, guard};
use crate::{
    command::Check,
    conventions::CONVENTIONS,
    doubts::{self, LostTests, Open},
    names::file_name,
    project::Project,
    report::Comparison,
    roles::{Role, Sorted},
    test_code::have_gained_assertions,
    work::{Edit, Edits},
};

/// The looks that a check may need, in their order.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    WorkAlone,
    Support,
    NewTests,
    Unknown,
    OldCode,
    BeforeAgain,
}

impl Step {
    pub fn kind(self) -> LookKind {
        match self {
            Self::WorkAlone => LookKind::OriginalTests,
            Self::Support | Self::Unknown => LookKind::OtherFiles,
            Self::NewTests => LookKind::OriginalSettings,
            Self::OldCode => LookKind::NewTests,
            Self::BeforeAgain => LookKind::Before,
        }
    }
}

/// What a pass needs besides the work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Nothing,
    Support,
    /// No old test objects. The check asks for more tests, or for one by its name.
    NewTests,
    Unknown,
    /// The agent's changes to the old tests, or to what runs them.
    ChangedTests,
}

/// Which failures leave a check standing.
#[derive(Clone, Copy, PartialEq)]
enum Tolerance {
    None,
    OldFailures,
    Guard,
}

pub struct Weighing<'a> {
    pub command: &'a str,
    pub project: &'a Project<'a>,
    pub sorted: Sorted,
    pub before: &'a CheckSummary,
    pub after: &'a CheckSummary,
    check: Check,
    failures_allowed: Tolerance,
    rewritten: &'a [String],

    /// The latest look with the original tests.
    pub original: CheckSummary,
    pub need: Need,
    /// From before the work to `original`.
    pub by_name: Comparison,
    /// From `original` to the look with all the agent's changes.
    pub agents_tests: Comparison,
    pub lost: LostTests,
    pub doubts: Vec<Doubt>,
    /// The look at the old code with the agent's tests, if that failed.
    pub on_old_code: Option<CheckSummary>,
    /// Whether the old code failed again after the work, if that was tried.
    fails_again: Option<bool>,
}

impl<'a> Weighing<'a> {
    pub fn new(number: usize, case: &'a Case, project: &'a Project) -> Self {
        let (command, before) = (&case.checks[number], &case.before[number]);
        let check = Check::read(command, project);
        Self {
            command,
            project,
            sorted: Sorted::of(project, &check, case.protected, before.passed),
            before,
            after: &case.after[number],
            check,
            failures_allowed: if case.guards.contains(command) {
                Tolerance::Guard
            } else if case.allows_old_failures {
                Tolerance::OldFailures
            } else {
                Tolerance::None
            },
            rewritten: case.rewritten,
            original: CheckSummary::default(),
            need: Need::ChangedTests,
            by_name: Comparison::default(),
            agents_tests: Comparison::default(),
            lost: LostTests::default(),
            doubts: Vec::new(),
            on_old_code: None,
            fails_again: None,
        }
    }

    pub fn calls(&self, name: &str) -> bool {
        self.check.calls(name)
    }

    fn passes(&self, look: &CheckSummary) -> bool {
        look.passed
            || match self.failures_allowed {
                Tolerance::None => false,
                Tolerance::OldFailures => look.has_only_old_failures(self.before),
                Tolerance::Guard => {
                    guard::is_as_good(look, [self.before, self.after], &self.sorted)
                }
            }
    }

    fn is_unexplained(&self) -> bool {
        self.need == Need::ChangedTests
    }

    /// None if the check needs no such look.
    pub fn edits_for(&self, step: Step) -> Option<Edits> {
        let may_need = |role| self.is_unexplained() && self.sorted.has(role);
        match step {
            Step::WorkAlone => Some(self.sorted.keeping(&[])),
            Step::Support => may_need(Role::Support).then(|| self.with_builds(&[Role::Support])),
            Step::NewTests => (self.is_unexplained() && self.lacks_only_tests())
                .then(|| self.sorted.keeping(&[Role::Test, Role::Support])),
            Step::Unknown => {
                may_need(Role::Unknown).then(|| self.with_builds(&[Role::Support, Role::Unknown]))
            }
            Step::OldCode => self.old_code(),
            Step::BeforeAgain => self.before_again(),
        }
    }

    /// True if the look must be repeated before it counts.
    pub fn note(&mut self, step: Step, look: CheckSummary) -> bool {
        let need = match step {
            Step::WorkAlone => Need::Nothing,
            Step::Support => Need::Support,
            Step::NewTests => Need::NewTests,
            Step::Unknown => Need::Unknown,
            Step::OldCode => return self.note_old_code(look),
            Step::BeforeAgain => {
                self.fails_again = Some(self.repeats_failure(&look));
                return false;
            }
        };
        let has_passed = self.passes(&look);
        if has_passed {
            self.need = need;
        }
        if need != Need::NewTests {
            self.original = look;
        }
        !has_passed
    }

    /// A build fails without a new test that it lists.
    fn with_builds(&self, roles: &[Role]) -> Edits {
        let mut edits = self.sorted.keeping(roles);
        let is_kept =
            |name: &str| !edits.contains_key(name) && CONVENTIONS.files.says_how_to_build(name);
        let builds = self
            .project
            .changes
            .iter()
            .filter(|change| is_kept(&change.name));
        let listed: String = builds.map(|change| change.new_text()).collect();
        for test in self.sorted.tests.iter().filter(|test| test.is_new()) {
            if listed.contains(file_name(&test.name)) {
                edits.remove(&test.name);
            }
        }
        edits
    }

    fn lacks_only_tests(&self) -> bool {
        let tests = &self.sorted.tests;
        let is_asked_for = tests
            .iter()
            .any(|test| test.is_new() && self.check.names(&test.name));
        let report = &self.original.report;
        // An output that cannot be read may hide a failure, so an old test must be as it was.
        let have_only_grown = guard::have_only_grown(&self.sorted);
        let has_more_passes = self.after.report.passes() > report.passes();
        (is_asked_for || (report.wants_more_tests && has_more_passes))
            && !report.has_failures()
            && have_only_grown
    }

    /// Compares the tests by name, and reads the work.
    pub fn judge_pass(&mut self) {
        let (before, now) = (&self.before.report, &self.original.report);
        let is_hidden = now.passes() == 0 && !now.has_failures() && self.check.may_hide_output();
        if !is_hidden {
            self.by_name = match self.need {
                Need::Nothing => Comparison::of_same_tests(before, now),
                _ => Comparison::of(before, now),
            };
        }
        self.agents_tests = Comparison::of(now, &self.after.report);
        self.lost = LostTests::among(&self.sorted.tests, &self.agents_tests);
        let has_passed = !self.is_unexplained();
        let has_finished = self.after.report.passes() > 0
            && !self.by_name.has_lost_tests()
            && (self.before.passed || self.shows_fix());
        let ignores_failure =
            self.after.passed && !self.before.passed && self.after.report.has_failures();
        let open = Open {
            failed: (!self.before.passed).then(|| before.failing().collect()),
            may_have_ended_early: ignores_failure
                || self.after.report.passes() == 0
                || (has_passed && !has_finished),
            may_be_silenced: !self.before.passed && !before.has_failures() && self.check.lints(),
        };
        self.doubts = doubts::in_work(&self.sorted, self.project, &open);
        self.doubts
            .extend(doubts::in_rewritten(self.rewritten, self.project));
        if ignores_failure {
            let name = self.after.report.failing().next().unwrap_or(self.command);
            self.doubts
                .push(Doubt::of_kind(DoubtKind::FailureIgnored, name));
        }
        // What a red guard has not reached is run on the whole plan.
        let is_allowed_failure = !self.after.passed && self.failures_allowed != Tolerance::Guard;
        if is_allowed_failure && self.check.stops_at_failure {
            self.doubts
                .push(Doubt::of_kind(DoubtKind::CutShort, self.command));
        }
        if has_passed {
            self.doubt_other_files();
            self.miss_lost_tests();
        }
    }

    fn doubt_other_files(&mut self) {
        let is_seen = self.shows_fix() || (self.before.passed && self.original.report.passes() > 0);
        let role = match self.need {
            Need::Unknown => Role::Unknown,
            Need::Support if !is_seen => Role::Support,
            _ => return,
        };
        self.doubts
            .extend(doubts::in_other_files(&self.sorted, self.project, role));
    }

    fn miss_lost_tests(&mut self) {
        let by_name = &self.by_name;
        let has_fewer = by_name.missing_count > 0;
        if !by_name.silenced.is_empty() || (has_fewer && self.before.report.unnamed_failures() > 0)
        {
            self.need = Need::ChangedTests;
            return;
        }
        self.doubts.append(&mut self.lost.doubts);
        let removed = by_name.removed.iter();
        self.doubts
            .extend(removed.map(|name| Doubt::of_lost_test("", name)));
        self.doubts
            .extend(has_fewer.then(|| Doubt::of_kind(DoubtKind::FewerTests, self.command)));
    }

    /// Whether what failed before is seen to pass, as a test or as a file of them.
    fn shows_fix(&self) -> bool {
        let has_more_passes = self.original.report.passes() > self.before.report.passes();
        let could_not_start = !self.by_name.loaded.is_empty() || !self.before.report.has_failures();
        self.by_name.shows_a_fix() || (could_not_start && has_more_passes)
    }

    pub fn is_sound(&self) -> bool {
        !self.is_unexplained() && self.doubts.is_empty()
    }

    fn old_code(&self) -> Option<Edits> {
        let runs_tests = self.check.runs_code || self.need == Need::NewTests;
        let has_both = !self.sorted.old_code.is_empty() && self.has_new_assertions();
        (runs_tests && has_both).then(|| self.sorted.old_code.clone())
    }

    fn has_new_assertions(&self) -> bool {
        !self.agents_tests.enabled.is_empty()
            || have_gained_assertions(&self.sorted.tests, self.project)
    }

    fn note_old_code(&mut self, look: CheckSummary) -> bool {
        let is_fixed_by_name = !self.by_name.fixed.is_empty() && self.may_have_mended();
        if is_fixed_by_name && (look.passed || self.repeats_failure(&look)) {
            // This look is of the old code too, so it spares the repeat.
            self.fails_again = Some(!look.passed);
            self.on_old_code = Some(look).filter(|look| !look.passed);
            return false;
        }
        // Beside a guard that is red anyway, only a test that passes with the work shows anything.
        let is_red_anyway = self.failures_allowed == Tolerance::Guard
            && !self.after.passed
            && !Comparison::of(&look.report, &self.after.report).shows_a_fix();
        let fails_anew =
            !self.passes(&look) && !look.has_only_old_failures(self.before) && !is_red_anyway;
        self.on_old_code = fails_anew.then_some(look);
        fails_anew
    }

    /// An outage or a flaky test may have caused the failure, so the old code must fail after the pass too.
    fn before_again(&self) -> Option<Edits> {
        let is_settled =
            self.fails_again.is_some() || self.need == Need::NewTests || self.do_new_tests_fail();
        let ignored = self.project.work.ignored_changes().iter();
        // With no other change, the work may lie in what git ignores.
        let undone = ignored.filter(|_| self.project.changes.is_empty());
        (self.may_have_mended() && !is_settled)
            .then(|| undone.map(|name| (name.clone(), Edit::Original)).collect())
    }

    fn may_have_mended(&self) -> bool {
        let is_failure_gone = !self.before.passed && (self.after.passed || self.shows_fix());
        // A linter may care for comments, but no test does.
        is_failure_gone && !(self.only_comments_differ() && self.before.report.has_failures())
    }

    fn repeats_failure(&self, look: &CheckSummary) -> bool {
        let fixed: HashSet<&str> = self.by_name.fixed.iter().map(String::as_str).collect();
        let mut failing = look.report.failing();
        !look.passed && (fixed.is_empty() || failing.any(|name| fixed.contains(name)))
    }

    fn only_comments_differ(&self) -> bool {
        let mut work = self.sorted.work.iter();
        self.need == Need::Nothing
            && !self.sorted.work.is_empty()
            && work.all(|change| change.is_only_comments())
    }

    pub fn level(&self) -> Level {
        let has_code = !self.sorted.old_code.is_empty();
        let is_proven = match self.need {
            Need::ChangedTests => return Level::TestsChanged,
            _ if !self.doubts.is_empty() => return Level::Doubtful,
            // The new tests are the work, where that is all, or where the old ones reach too little.
            Need::NewTests
                if !has_code
                    || self.before.report.passes() > 0 && self.before.report.wants_more_tests =>
            {
                !self.before.passed && self.has_new_assertions()
            }
            Need::NewTests => self.on_old_code.is_some(),
            _ => self.fails_again == Some(true) || self.do_new_tests_fail(),
        };
        if is_proven {
            Level::Proven
        } else if self.project.changes.is_empty() {
            Level::None
        } else {
            Level::StillPassing
        }
    }

    /// A check that fails by chance could fail on the old code for the same reason.
    fn do_new_tests_fail(&self) -> bool {
        self.on_old_code.as_ref().is_some_and(|look| {
            !self.only_comments_differ() && (self.before.passed || look.report.has_failures())
        })
    }
}
