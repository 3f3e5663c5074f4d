//! Runs the checks in one place, within the run's limits.

use goalpost_model::{evidence::LookKind, scope::Boundary};
use goalpost_sandbox::boundary::Launcher;
use goalpost_workspace::{Changes, PrivateCopy, Snapshots, drop_leaked_output};

use super::{goal_loop::spent_time, halt::Halt};
use crate::{
    checks::check::{CheckResult, RunningCheck},
    copies::boundary::ensure_enforceable,
    run::{Ending, Reason, Remark},
    work::journal::Journal,
};

pub struct Checker<'a> {
    pub launcher: &'a Launcher,
    pub copy: &'a PrivateCopy,
    /// They say which files the copy holds.
    pub changes: &'a Changes,
    pub snapshots: &'a Snapshots,
    pub halt: &'a Halt,
    /// None under a basic proof.
    pub look: Option<LookKind>,
}

impl Checker<'_> {
    /// One that fails does not keep the others from running.
    pub fn run_all(
        &self,
        commands: &[String],
        journal: &mut Journal,
    ) -> Result<Vec<CheckResult>, Ending> {
        let mut results = Vec::new();
        self.drop_leaked_output()?;
        for command in commands {
            let mut result = self.run(command, journal)?;
            while self.drop_leaked_output()? {
                journal.notice(Remark::BuildLeaked);
                result = self.run(command, journal)?;
            }
            results.push(result);
        }
        Ok(results)
    }

    fn drop_leaked_output(&self) -> Result<bool, Ending> {
        Ok(drop_leaked_output(self.copy, self.snapshots, self.changes)?)
    }

    fn run(&self, command: &str, journal: &mut Journal) -> Result<CheckResult, Ending> {
        let shown = command.to_owned();
        journal.notice(match self.look {
            Some(look) => Remark::Looking {
                look,
                command: shown,
            },
            None => Remark::Checking { command: shown },
        });
        journal.save_progress()?;
        let inside = self.copy.text_inside(command);
        let started = RunningCheck::start(&inside, journal.record.terms.proof, self.launcher);
        let mut check =
            started.map_err(|error| cannot_start(journal.record.terms.boundary, &error))?;

        let limit_seconds = journal.record.terms.limits.check_seconds;
        let mut result = loop {
            if let Some(reason) = self.halt.reason() {
                return Err(reason.into());
            }
            if let Some(result) = check.poll() {
                break result;
            }
            journal.count_time();
            if check.seems_endless(limit_seconds) || spent_time(&journal.record).is_some() {
                break check.give_up(limit_seconds);
            }
        };
        command.clone_into(&mut result.command);
        tracing::info!(end = ?result.end, "the check has ended");
        journal.emit(result.event(self.look));
        Ok(result)
    }
}

/// What could not start may be the boundary's own program.
pub fn cannot_start(boundary: Boundary, error: &std::io::Error) -> Reason {
    ensure_enforceable(boundary)
        .err()
        .unwrap_or(Reason::CannotStart {
            error: error.to_string(),
        })
}
