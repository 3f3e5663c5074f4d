//! The done-when command: the only text that Goalpost ever gives to a shell.

use std::time::Instant;

use goalpost_model::{event::EventBody, phrase, run::short_duration};

use super::{
    owned::OwnedRun,
    reason::Outcome,
    work::{Stint, after},
};
use crate::process::{Input, Tail};

const MOST_OUTPUT_BYTES: usize = 256 * 1024 * 1024;
/// The shell's exit codes for a command that it cannot run or find.
const CANNOT_RUN: [i32; 2] = [126, 127];

pub enum Checked {
    Passed,
    /// With the end of its output.
    Failed(String),
}

impl OwnedRun {
    pub fn check(&mut self, stint: &mut Stint, command: &str) -> Result<Checked, Outcome> {
        self.notice(phrase!("Checking with `%{command}`…", command), false);
        self.save_progress()?;
        let limits = self.record.limits;
        // One pipe keeps the order of its output, so the end that is kept is the real end.
        let script = format!("exec 2>&1; {command}");
        let mut process = self.start_process(
            stint
                .fence
                .program(&["/bin/sh", "-c", &script].map(str::to_owned)),
        )?;
        process.close_input();
        let (deadline, mut tail, mut printed) = (
            after(limits.check_seconds).min(stint.deadline),
            Tail::default(),
            0,
        );
        let status = loop {
            self.heed_requests()?;
            match process.next(deadline) {
                Some(Input::Stdout(bytes) | Input::Stderr(bytes))
                    if printed < MOST_OUTPUT_BYTES =>
                {
                    printed += bytes.len();
                    tail.push(&bytes);
                }
                Some(Input::Exited(status)) => break Some(status),
                Some(Input::Woken) => {}
                _ => break None,
            }
        };
        drop(process);

        let mut output = tail.text();
        if status.is_none() {
            let time = short_duration(limits.check_seconds.saturating_mul(1000));
            let remark = format!(
                "[It did not end within its time limit of {time}, or printed over 256 MiB.]"
            );
            output = if output.is_empty() {
                remark
            } else {
                format!("{output}\n{remark}")
            };
        }
        let passed = status.is_some_and(|status| status.success());
        self.emit(EventBody::Check {
            command: command.to_owned(),
            output: output.clone(),
            passed,
        });
        let cannot_run = status
            .and_then(|status| status.code())
            .is_some_and(|code| CANNOT_RUN.contains(&code));
        let program = command
            .split_whitespace()
            .next()
            .filter(|word| !word.contains('/'));
        let is_not_installed =
            program.is_some_and(|program| output.contains(&format!(": {program}: ")));
        // The first hang or missing file goes back to the agent, whose own work may be the cause.
        stint.broken_checks = if status.is_none() || cannot_run {
            stint.broken_checks + 1
        } else {
            0
        };
        if passed {
            Ok(Checked::Passed)
        } else if cannot_run && (is_not_installed || stint.broken_checks > 1) {
            Err(Outcome::check_cannot_run(command, &output))
        } else if Instant::now() >= stint.deadline {
            Err(Outcome::time_limit(limits.timeout_seconds))
        } else if stint.broken_checks > 1 {
            Err(Outcome::check_never_ends(command, &output))
        } else {
            Ok(Checked::Failed(output))
        }
    }
}
