//! Runs the checks on what is about to be kept, in a throwaway copy.

use goalpost_model::evidence::{Look, LookKind};
use goalpost_support::{Result, text};
use goalpost_workspace::{
    Changes, Merge, PrivateCopy, TestReports, drop_leaked_output,
    keep::{Commit, open_branch_trial},
    open_trial,
};

use super::{case::Case, refusal::FailedCheck};
use crate::{
    boundary::{Machine, Role, RunBoundary, Sandbox},
    checks::check::{self, CheckResult},
    run::{KeepCheck, Progress, Remark},
    store::{events::NewEvent, parts},
};

/// How often a project that changes meanwhile is checked.
pub const MOST_CHECKS: usize = 3;
const SHOWN_OUTPUT_BYTES: usize = 1500;

/// Dropping it frees the copy.
pub struct Trial<'a> {
    case: &'a Case<'a>,
    /// They end with the copy's files.
    pub changes: Changes,
    copy: PrivateCopy,
    announce: Box<dyn Fn(String) -> Remark>,
}

/// The checks up to the first that failed.
pub struct Checked {
    results: Vec<CheckResult>,
    has_failed: bool,
}

impl<'a> Trial<'a> {
    pub fn of_merge(case: &'a Case<'a>, merge: &Merge) -> Result<Self> {
        Self::of(
            case,
            merge.changes.clone(),
            Box::new(|command| Remark::CheckingMerged { command }),
        )
    }

    /// The case is a plan as it was after this task.
    pub fn of_step(case: &'a Case<'a>, task: String) -> Result<Self> {
        let announce = move |command| Remark::CheckingStep {
            task: task.clone(),
            command,
        };
        Self::of(case, case.changes.clone(), Box::new(announce))
    }

    fn of(
        case: &'a Case<'a>,
        mut changes: Changes,
        announce: Box<dyn Fn(String) -> Remark>,
    ) -> Result<Self> {
        let copy = open_trial(
            &case.copies(),
            &case.snapshots(),
            &case.copy_order(),
            &mut changes,
        )?;
        Ok(Self {
            case,
            changes,
            copy,
            announce,
        })
    }

    pub fn of_branches(case: &'a Case<'a>, work: &Changes, commits: &[Commit]) -> Result<Self> {
        let (copies, snapshots) = (case.copies(), case.snapshots());
        match open_branch_trial(&copies, &snapshots, &case.copy_order(), work, commits) {
            Ok((copy, changes)) => Ok(Self {
                case,
                changes,
                copy,
                announce: Box::new(|command| Remark::CheckingBranch { command }),
            }),
            Err(problem) => copies.free_trial().and(Err(problem)),
        }
    }

    pub fn check(self, machine: &Machine) -> Result<Checked> {
        let boundary = self.case.boundary(machine)?;
        let Case {
            storage, record, ..
        } = self.case;
        let progress: Progress = storage
            .store
            .read(|tables| parts::load(tables, &record.id))?;
        let mut checked = Checked {
            results: Vec::new(),
            has_failed: false,
        };
        for (number, command) in record.terms.checks.iter().enumerate() {
            let counts = |result: &CheckResult| {
                result.counts_as_passed(&record.terms, progress.before_work(number))
            };
            let result = self.result_of(command, &boundary, machine, &counts)?;
            checked.has_failed = !counts(&result);
            checked.results.push(result);
            if checked.has_failed {
                break;
            }
        }
        Ok(checked)
    }

    pub fn run_one(self, command: &str, machine: &Machine) -> Result<CheckResult> {
        self.result_of(
            command,
            &self.case.boundary(machine)?,
            machine,
            &CheckResult::has_passed,
        )
    }

    /// It is that of the project's `setup` if that fails.
    fn result_of(
        &self,
        command: &str,
        boundary: &RunBoundary,
        machine: &Machine,
        counts_as_passed: &dyn Fn(&CheckResult) -> bool,
    ) -> Result<CheckResult> {
        let notice = |remark| self.case.tell(&[NewEvent::notice(remark)]);
        let access = &self.case.record.terms.access;
        let run_as = |role, command: &str| {
            self.run(
                command,
                &boundary.sandbox(role, &self.copy, access)?,
                machine,
            )
        };
        let run = |command: &str| run_as(Role::Check, command);
        let reported = |result: CheckResult| {
            self.case
                .tell(&[NewEvent::new(result.event(None))])
                .map(|()| result)
        };
        notice((self.announce)(command.to_owned()))?;
        if let Some(setup) = &self.case.request.setup {
            // A mounted copy lacks something only if both sides have changed which packages are needed.
            if self.copy.is_mounted() {
                let result = reported(run(command)?)?;
                if counts_as_passed(&result) {
                    return Ok(result);
                }
            }
            notice(Remark::SettingUp {
                command: setup.clone(),
            })?;
            let result = run_as(Role::Setup, setup)?;
            if !result.has_passed() {
                return reported(result);
            }
        }
        reported(run(command)?)
    }

    fn run(&self, command: &str, sandbox: &Sandbox, machine: &Machine) -> Result<CheckResult> {
        let terms = &self.case.record.terms;
        let inside = self.copy.text_inside(command);
        loop {
            let seconds = terms.limits.check_seconds;
            let reports = TestReports::from_now(&self.copy)?;
            let mut result =
                check::run_to_end(&inside, terms.proof, sandbox, seconds, &machine.stop)?;
            machine.stop.check()?;
            if !drop_leaked_output(&self.copy, &self.case.snapshots(), &self.changes)? {
                command.clone_into(&mut result.command);
                if terms.allows_old_failures || self.case.record.plan.is_some() {
                    result.read_files(&reports);
                }
                return Ok(result);
            }
        }
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if let Err(problem) = self.case.copies().free_trial() {
            tracing::warn!(%problem, "cannot free a throwaway copy");
        }
    }
}

impl Checked {
    /// Has the run say what was seen. Returns the check that failed, if one did.
    pub fn note_in(self, case: &mut Case) -> Result<Option<FailedCheck>> {
        let failed = self.results.last().filter(|_| self.has_failed);
        let failed = failed.map(|result| FailedCheck {
            command: result.command.clone(),
            output: text::printable(text::tail(result.output.trim(), SHOWN_OUTPUT_BYTES)),
        });
        let record = &mut case.record;
        // What was kept earlier, in another way, is not what has failed.
        if failed.is_some() && !record.decision.is_open() && !record.decision.is_undone() {
            return Ok(failed);
        }
        record.outcome.set_look_at_kept_files(Some(Look {
            kind: LookKind::Kept,
            passed: failed.is_none(),
            checks: self.results.iter().map(CheckResult::shortened).collect(),
        }));
        let Some(check) = &failed else {
            record.outcome.keep_check = Some(KeepCheck::Passed);
            return Ok(None);
        };
        let command = check.command.clone();
        record.outcome.keep_check = Some(KeepCheck::Refused { command });
        case.store(None)?;
        Ok(failed)
    }
}
