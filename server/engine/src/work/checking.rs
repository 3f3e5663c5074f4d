//! Runs the checks in one place, within the run's limits.

use std::path::Path;

use goalpost_model::{Problem, evidence::LookKind};
use goalpost_workspace::{Changes, PrivateCopy, Snapshots, TestReports, drop_leaked_output};

use super::{goal_loop::spent_time_for_checks, halt::Halt};
use crate::{
    boundary::{Sandbox, blockers::sort_out_own_ports},
    checks::check::{CheckResult, RunningCheck},
    run::{Cure, Ending, Reason, Remark, quote},
    work::journal::Journal,
};

pub struct Checker<'a> {
    pub sandbox: &'a Sandbox,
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
        let _turn = self
            .sandbox
            .wait_for_turn(self.halt.stop())
            .map_err(Problem::from)?;
        let reports = self
            .look
            .map(|_| TestReports::from_now(self.copy))
            .transpose()?;
        let started = RunningCheck::start(&inside, journal.record.terms.proof, self.sandbox);
        let mut check = started.map_err(|error| self.sandbox.cannot_start(&error))?;

        let limit_seconds = journal.record.terms.limits.check_seconds;
        let mut result = loop {
            if let Some(reason) = self.halt.reason() {
                return Err(reason.into());
            }
            if let Some(result) = check.poll() {
                break result;
            }
            journal.count_time();
            if check.seems_endless(limit_seconds)
                || spent_time_for_checks(&journal.record, &journal.progress).is_some()
            {
                break check.give_up(limit_seconds);
            }
        };
        command.clone_into(&mut result.command);
        if let Some(reports) = &reports {
            result.read_files(reports);
        }
        tracing::info!(end = ?result.end, "the check has ended");
        journal.emit(result.event(self.look));
        self.take_in_news(&result, journal)?;
        Ok(result)
    }

    /// Fails where the boundary has broken the check, before any token is spent on that.
    fn take_in_news(&self, result: &CheckResult, journal: &mut Journal) -> Result<(), Ending> {
        let mut news = self.sandbox.news(&result.output);
        let project = Path::new(&journal.record.subject.project);
        sort_out_own_ports(
            &mut news.denied,
            &result.command,
            project,
            self.sandbox.has_own_ports(),
        );
        let is_before_work = self.look == Some(LookKind::Before);
        if is_before_work {
            let known = &mut journal.record.terms.access.reached_before;
            known.extend(news.reached.iter().filter_map(|host| host.parse().ok()));
            known.sort();
            known.dedup();
        }
        // A run that is continued all the same is not stopped for it again.
        let new = journal.take_in(news)?;
        if is_before_work
            && journal.record.outcome.rounds == 0
            && !result.has_passed()
            && let Some(blocker) = new
                .iter()
                .find(|one| matches!(one.cure, Cure::Allow | Cure::TemporaryFolder))
        {
            let command = quote(&result.command);
            return Err(Ending::with_detail(
                Reason::CheckBlocked {
                    command,
                    blocker: blocker.clone(),
                },
                &result.output,
            ));
        }
        Ok(())
    }
}
