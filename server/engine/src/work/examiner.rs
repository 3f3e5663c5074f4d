//! Takes the looks of a strict proof, and keeps the run's evidence.

use std::collections::HashSet;

use goalpost_model::evidence::{Before, Level, Look, LookKind};
use goalpost_proof::{
    Case, CheckSummary, Edits, Finding, Looks, Work, names_of_tests, weigh, with_earlier_tests,
    writes_only_tests,
};
use goalpost_support::Result;
use goalpost_workspace::{
    Changes, Copies, OwnLook, PrivateCopy, Protection, Snapshots, Start, Steps, Throwaway,
    WorkFiles,
};

use super::{checking::Checker, goal_loop::spent_time_for_checks, moving_in, sandboxes::Sandboxes};
use crate::{
    boundary::Role,
    checks::check::{CheckEnd, CheckResult},
    run::{Ending, Reason, Request, Warning, last_line, quote},
    work::journal::Journal,
};

#[derive(Clone, Copy)]
pub struct Examiner<'a> {
    pub request: &'a Request,
    pub sandboxes: Sandboxes<'a>,
    pub copies: &'a Copies,
    pub own_copy: &'a PrivateCopy,
    pub changes: &'a Changes,
    pub snapshots: &'a Snapshots,
}

/// The agent's work, and what the checks have said of it.
pub struct Examined {
    work: WorkFiles,
    rewritten: Vec<String>,
    pub results: Vec<CheckResult>,
    /// The guards that are red, though the work has broken nothing.
    pub excused: Vec<String>,
    summaries: Vec<CheckSummary>,
}

impl Examined {
    pub fn has_changes(&self) -> bool {
        !self.work.changed().is_empty()
    }
}

impl Examiner<'_> {
    /// Runs the checks on the project as it was, unless an earlier stretch has done so.
    pub fn look_before(&self, journal: &mut Journal) -> Result<(), Ending> {
        let checks = journal.record.terms.checks.clone();
        if (journal.progress.baseline.as_ref()).is_some_and(|known| known.len() == checks.len()) {
            return Ok(());
        }
        let is_untouched = journal.record.outcome.rounds == 0 && !self.changes.has_changed_files();
        let results = if is_untouched {
            let look = OwnLook::at_start(self.own_copy)?;
            let results = self.run(
                LookKind::Before,
                self.own_copy,
                self.changes,
                &checks,
                journal,
            );
            journal.progress.rewritten_before = look.end(self.snapshots, self.changes)?;
            results?
        } else {
            let stage = self.throwaway(&self.read_work()?, Start::Original, &Edits::new())?;
            self.run_in(&stage, LookKind::Before, &checks, journal)?
        };
        let look = look_of(LookKind::Before, &results);
        let evidence = journal.record.outcome.evidence.get_or_insert_default();
        evidence.before = Some(if look.passed {
            Before::Passed
        } else {
            Before::Failed
        });
        evidence.looks = vec![look];
        if let Some(broken) = results.iter().find(|one| one.end == CheckEnd::NotInstalled) {
            let (command, error) = (quote(&broken.command), last_line(&broken.output));
            let reason = Reason::CheckCannotRun { command, error };
            return Err(Ending::with_detail(reason, &broken.output));
        }
        journal.progress.baseline = Some(results.iter().map(CheckResult::summary).collect());
        journal.progress.is_briefed = false;
        Ok(journal.save_progress()?)
    }

    pub fn look_after(&self, journal: &mut Journal) -> Result<Examined, Ending> {
        let work = self.read_work()?;
        let checks = journal.record.terms.checks.clone();
        let look = OwnLook::at_work(self.own_copy, &work)?;
        let results = self.run(
            LookKind::After,
            self.own_copy,
            work.changes(),
            &checks,
            journal,
        );
        let mut rewritten = look.end(self.snapshots, work.changes())?;
        // A formatter may well rewrite what the agent has written.
        let usual: HashSet<&String> = journal
            .progress
            .rewritten_before
            .iter()
            .chain(work.changed())
            .collect();
        rewritten.retain(|name| !usual.contains(name));
        let results = results?;
        journal.record.outcome.forget_judgement();
        add_look(journal, LookKind::After, &results);
        if let Some(task) = &mut journal.record.task {
            task.has_only_tests =
                writes_only_tests(&work, &self.request.goal, &checks.join(" && "));
        }
        let before = journal.progress.baseline.as_deref().unwrap_or_default();
        let summaries: Vec<CheckSummary> = results.iter().map(CheckResult::summary).collect();
        let mut excused = Vec::new();
        for (number, result) in results.iter().enumerate() {
            if self.holds_as_guard(result, number, &work, journal) {
                excused.push(result.command.clone());
            }
        }
        journal
            .record
            .outcome
            .evidence
            .get_or_insert_default()
            .tests = names_of_tests(before, &summaries);
        Ok(Examined {
            work,
            rewritten,
            results,
            excused,
            summaries,
        })
    }

    /// For work whose checks have all passed.
    pub fn weigh(&self, examined: &Examined, journal: &mut Journal) -> Result<Finding, Ending> {
        // A check can write among the packages, and so weaken the next one.
        let changes = examined.work.changes().clone();
        let work = WorkFiles::of_closed(self.copies, self.snapshots, &self.request.scope, changes)?;
        let protection = Protection::new(&journal.record.terms.protect)?;
        let mut protected = work.changed().to_vec();
        protected.retain(|name| protection.covers(name));
        let checks = journal.record.terms.checks.clone();
        let before = journal.progress.baseline.clone().unwrap_or_default();
        let guards = journal.record.terms.guards.clone();
        let case = Case {
            guards: &guards,
            work: &work,
            goal: &self.request.goal,
            checks: &checks,
            protected: &protected,
            rewritten: &examined.rewritten,
            allows_old_failures: journal.record.terms.allows_old_failures,
            before: &before,
            after: &examined.summaries,
        };
        let mut looks = FurtherLooks {
            examiner: self,
            work: &work,
            checks: &checks,
            journal,
        };
        let mut finding = weigh(&case, &mut looks)?;
        self.weigh_ignored_sources(&work, &mut finding, journal)?;
        self.weigh_rewritten_tests(&work, &mut finding, journal)?;

        let evidence = journal.record.outcome.evidence.get_or_insert_default();
        evidence.level = finding.level;
        evidence.checks.clone_from(&finding.checks);
        evidence.tests.clone_from(&finding.tests);
        evidence.doubts.clone_from(&finding.doubts);
        evidence.test_changes.clone_from(&finding.test_changes);
        evidence.changed_tests = finding
            .changed_tests
            .iter()
            .take(MOST_NAMED)
            .cloned()
            .collect();
        if finding.level != Level::TestsChanged && !finding.agents_own_scripts.is_empty() {
            let names = finding.agents_own_scripts.join(", ");
            journal
                .record
                .outcome
                .doubts
                .push(Warning::CheckWrittenByAgent { names });
        }
        Ok(finding)
    }

    /// What is proven must be what would be kept, and keeping brings nothing that git ignores.
    fn weigh_ignored_sources(
        &self,
        work: &WorkFiles,
        finding: &mut Finding,
        journal: &mut Journal,
    ) -> Result<(), Ending> {
        let mut sources = work.ignored_sources(&self.request.scope);
        let is_reviewed = finding.can_be_accepted && journal.record.reviewer().is_some();
        if finding.check.is_some() && !is_reviewed {
            let named: HashSet<&String> = finding.changed_tests.iter().collect();
            sources.retain(|name| named.contains(name));
            finding.ignored_sources = sources;
            return Ok(());
        }
        if sources.is_empty() || work.changed().is_empty() {
            return Ok(());
        }
        let look = (LookKind::WithoutIgnored, Start::Kept);
        if let Some(check) = self.failure_in(look, work, &Edits::new(), journal)? {
            finding.rests_on(check, sources.clone());
            finding.ignored_sources = sources;
        }
        Ok(())
    }

    /// To a plan as a whole, a test that one task wrote and another weakened is just a new test.
    fn weigh_rewritten_tests(
        &self,
        whole: &WorkFiles,
        finding: &mut Finding,
        journal: &mut Journal,
    ) -> Result<(), Ending> {
        if finding.level == Level::TestsChanged {
            return Ok(());
        }
        for (files, since) in Steps(whole.changes()).rewrites(self.snapshots)? {
            let work =
                WorkFiles::of_closed(self.copies, self.snapshots, &self.request.scope, since)?;
            let command = journal.record.terms.checks.join(" && ");
            let edits = with_earlier_tests(&work, &self.request.goal, &command, &files);
            if !edits.is_empty()
                && let Some(check) = self.failure_in(
                    (LookKind::OriginalTests, Start::Work),
                    &work,
                    &edits,
                    journal,
                )?
            {
                finding.rests_on(check, edits.into_keys().collect());
                break;
            }
        }
        Ok(())
    }

    /// The number of a check that fails in one more look. That is repeated, since it may be flaky.
    fn failure_in(
        &self,
        (kind, start): (LookKind, Start),
        work: &WorkFiles,
        edits: &Edits,
        journal: &mut Journal,
    ) -> Result<Option<usize>, Ending> {
        let checks = journal.record.terms.checks.clone();
        let mut failed = None;
        for _ in 0..2 {
            let stage = self.throwaway(work, start, edits)?;
            let results = self.run_in(&stage, kind, &checks, journal)?;
            add_look(journal, kind, &results);
            let (terms, progress) = (&journal.record.terms, &journal.progress);
            failed = (0..results.len()).find(|check| {
                !results[*check].counts_as_passed(terms, progress.before_work(*check))
                    && !self.holds_as_guard(&results[*check], *check, work, journal)
            });
            if failed.is_none() {
                break;
            }
        }
        Ok(failed)
    }

    /// A task may leave new tests red for later ones. A plan has no later ones.
    fn holds_as_guard(
        &self,
        result: &CheckResult,
        number: usize,
        work: &WorkFiles,
        journal: &Journal,
    ) -> bool {
        let record = &journal.record;
        let only_tests = || {
            record.task.is_some() && writes_only_tests(work, &self.request.goal, &result.command)
        };
        result.holds_as_guard(
            &record.terms,
            journal.progress.before_work(number),
            only_tests,
        )
    }

    pub fn read_work(&self) -> Result<WorkFiles> {
        WorkFiles::read(
            self.copies,
            self.snapshots,
            &self.request.scope,
            self.changes.clone(),
        )
    }

    pub fn throwaway(
        &self,
        work: &WorkFiles,
        start: Start,
        edits: &Edits,
    ) -> Result<Throwaway, Ending> {
        Throwaway::of_work(
            self.copies,
            &self.sandboxes.copy_order(),
            work,
            start,
            edits,
        )
        .map_err(moving_in::ending_of)
    }

    fn run_in(
        &self,
        stage: &Throwaway,
        look: LookKind,
        checks: &[String],
        journal: &mut Journal,
    ) -> Result<Vec<CheckResult>, Ending> {
        // One that was made from the run's own copy has what `setup` installed there.
        if look == LookKind::Before {
            moving_in::set_up(self.sandboxes, &stage.copy, journal)?;
        }
        self.run(look, &stage.copy, &stage.changes, checks, journal)
    }

    fn run(
        &self,
        look: LookKind,
        copy: &PrivateCopy,
        changes: &Changes,
        checks: &[String],
        journal: &mut Journal,
    ) -> Result<Vec<CheckResult>, Ending> {
        let role = if look == LookKind::Before {
            Role::CheckBeforeWork
        } else {
            Role::Check
        };
        let checker = Checker {
            sandbox: &self.sandboxes.of(role, copy, journal)?,
            copy,
            changes,
            snapshots: self.snapshots,
            halt: &self.sandboxes.assignment.halt,
            look: Some(look),
        };
        let results = checker.run_all(checks, journal)?;
        match spent_time_for_checks(&journal.record, &journal.progress) {
            // A check that was cut short says nothing of the work.
            Some(limit) if results.iter().any(|one| one.end == CheckEnd::NeverEnded) => {
                Err(limit.into())
            }
            _ => Ok(results),
        }
    }
}

/// A reinstall can change every file of a package.
const MOST_NAMED: usize = 200;

struct FurtherLooks<'a> {
    examiner: &'a Examiner<'a>,
    work: &'a WorkFiles,
    checks: &'a [String],
    journal: &'a mut Journal,
}

impl Looks for FurtherLooks<'_> {
    type Error = Ending;

    fn take(
        &mut self,
        kind: LookKind,
        numbers: &[usize],
        edits: &Edits,
    ) -> Result<Vec<CheckSummary>, Ending> {
        let checks: Vec<String> = numbers
            .iter()
            .map(|number| self.checks[*number].clone())
            .collect();
        let start = match kind {
            LookKind::Before => Start::Original,
            _ => Start::Work,
        };
        let stage = self.examiner.throwaway(self.work, start, edits)?;
        let results = self.examiner.run_in(&stage, kind, &checks, self.journal)?;
        add_look(self.journal, kind, &results);
        Ok(results.iter().map(CheckResult::summary).collect())
    }
}

fn add_look(journal: &mut Journal, kind: LookKind, results: &[CheckResult]) {
    let evidence = journal.record.outcome.evidence.get_or_insert_default();
    evidence.looks.push(look_of(kind, results));
}

fn look_of(kind: LookKind, results: &[CheckResult]) -> Look {
    Look {
        kind,
        passed: results.iter().all(CheckResult::has_passed),
        checks: results.iter().map(CheckResult::shortened).collect(),
    }
}
