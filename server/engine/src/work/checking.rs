//! Runs the done-when command within the run's limits.

use std::time::Duration;

use goalpost_model::event::EventBody;
use goalpost_sandbox::{AwakeInstant, boundary::Launcher};

use super::{goal_loop::spent_time, halt::Halt};
use crate::{
    boundary::ensure_enforceable,
    check::{CheckEnd, CheckResult, RunningCheck},
    journal::Journal,
    run::{Outcome, Reason, Remark},
};

pub fn run_check(
    command: String,
    launcher: &Launcher,
    halt: &Halt,
    journal: &mut Journal,
) -> Result<CheckResult, Outcome> {
    journal.notice(Remark::Checking {
        command: command.clone(),
    });
    journal.save_progress()?;
    let mut check = match RunningCheck::start(&command, launcher) {
        Ok(check) => check,
        Err(error) => {
            ensure_enforceable(journal.record.boundary)?;
            let error = error.to_string();
            return Err(Reason::CannotStart { error }.into());
        }
    };

    let limit_seconds = journal.record.limits.check_seconds;
    let started = AwakeInstant::now();
    let result = loop {
        if let Some(reason) = halt.reason() {
            return Err(reason.into());
        }
        if let Some(result) = check.poll() {
            break result;
        }
        journal.count_time();
        let is_overdue = started.elapsed() >= Duration::from_secs(limit_seconds);
        if is_overdue || spent_time(&journal.record).is_some() || check.prints_without_end() {
            break check.give_up(limit_seconds);
        }
    };
    tracing::info!(end = ?result.end, "the check has ended");
    journal.emit(EventBody::Check {
        command,
        output: result.output.clone(),
        passed: result.end == CheckEnd::Passed,
    });
    Ok(result)
}
