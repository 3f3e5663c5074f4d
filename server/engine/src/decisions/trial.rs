//! Runs the checks on what is about to be kept, in a throwaway copy.

use goalpost_model::{Phrase, Problem};
use goalpost_sandbox::{Stop, boundary::Launcher};
use goalpost_support::{Result, text};
use goalpost_workspace::{
    Changes, Merge, PrivateCopy, drop_leaked_output,
    keep::{Commit, open_branch_trial},
    open_trial,
};

use super::case::Case;
use crate::{
    check::{self, CheckResult},
    copying,
    run::Remark,
    store::events::NewEvent,
};

/// How much of the output a refusal shows. The transcript has more.
const SHOWN_OUTPUT_BYTES: usize = 1500;

/// Dropping it frees the copy.
pub struct Trial<'a> {
    case: &'a Case<'a>,
    /// They end with the copy's files.
    pub changes: Changes,
    copy: PrivateCopy,
}

impl<'a> Trial<'a> {
    pub fn of_merge(case: &'a Case<'a>, merge: &Merge) -> Result<Self> {
        let order = copying::order(&case.tools.storage, &case.plan.scope, case.record.boundary);
        let mut changes = merge.changes.clone();
        let copy = open_trial(&case.copies(), &case.snapshots(), &order, &mut changes)?;
        Ok(Self {
            case,
            changes,
            copy,
        })
    }

    pub fn of_branches(case: &'a Case<'a>, commits: &[Commit]) -> Result<Self> {
        let order = copying::order(&case.tools.storage, &case.plan.scope, case.record.boundary);
        match open_branch_trial(
            &case.copies(),
            &case.snapshots(),
            &order,
            &case.changes_with_predecessors(),
            commits,
        ) {
            Ok((copy, changes)) => Ok(Self {
                case,
                changes,
                copy,
            }),
            Err(problem) => case.copies().free_trial().and(Err(problem)),
        }
    }

    /// A check that fails, with the end of its output.
    pub fn first_failure(
        &self,
        announce: fn(String) -> Remark,
    ) -> Result<Option<(String, String)>> {
        for command in self.case.record.all_checks() {
            if let Some(output) = self.failure_of(&command, announce(command.clone()))? {
                return Ok(Some((command, output)));
            }
        }
        Ok(None)
    }

    fn failure_of(&self, command: &str, announcement: Remark) -> Result<Option<String>> {
        self.case.tell(&[NewEvent::notice(announcement)])?;
        let launcher = self.case.launcher(Some(&self.copy))?;
        let Some(setup) = &self.case.plan.setup else {
            return self.run(command, &launcher);
        };
        // A mounted copy lacks something only if both sides have changed which packages are needed.
        if self.copy.is_mounted() && self.run(command, &launcher)?.is_none() {
            return Ok(None);
        }
        self.case.tell(&[NewEvent::notice(Remark::SettingUp {
            command: setup.clone(),
        })])?;
        let result = self.run_quietly(setup, &launcher)?;
        if !result.has_passed() {
            return self.report(setup, result);
        }
        self.run(command, &launcher)
    }

    fn run(&self, command: &str, launcher: &Launcher) -> Result<Option<String>> {
        loop {
            let result = self.run_quietly(command, launcher)?;
            if !drop_leaked_output(&self.copy, &self.case.snapshots(), &self.changes)? {
                return self.report(command, result);
            }
        }
    }

    fn run_quietly(&self, command: &str, launcher: &Launcher) -> Result<CheckResult> {
        let seconds = self.case.record.limits.check_seconds;
        Ok(check::run_to_end(
            &self.copy.text_inside(command),
            self.case.record.proof,
            launcher,
            seconds,
            &Stop::default(),
        )?)
    }

    fn report(&self, command: &str, mut result: CheckResult) -> Result<Option<String>> {
        command.clone_into(&mut result.command);
        self.case.tell(&[NewEvent::new(result.event(None))])?;
        let shown = text::printable(text::tail(result.output.trim(), SHOWN_OUTPUT_BYTES));
        Ok((!result.has_passed()).then_some(shown))
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if let Err(problem) = self.case.copies().free_trial() {
            tracing::warn!(%problem, "cannot free a throwaway copy");
        }
    }
}

pub fn check_failed(message: Phrase, output: &str) -> Problem {
    let mut problem = Problem::conflict("keep-check-failed", message);
    if !output.is_empty() {
        problem
            .fields
            .insert("doneWhen".to_owned(), Phrase::verbatim(output));
    }
    problem
}
