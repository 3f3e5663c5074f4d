//! Runs the command that gives a number.

use std::io;

use goalpost_model::{Phrase, evidence::Proof, phrase};
use goalpost_proof::{
    number::{Comma, Reading},
    programs_in,
};
use goalpost_sandbox::Stop;

use super::check::{self, CheckEnd, CheckResult};
use crate::{boundary::Sandbox, run::last_line};

/// A pipe may hide a failure here, since a linter fails as long as it has something to count.
pub fn run(
    command: &str,
    sandbox: &Sandbox,
    limit_seconds: u64,
    stop: &Stop,
) -> io::Result<CheckResult> {
    check::run_to_end(command, Proof::Basic, sandbox, limit_seconds, stop)
}

/// Fails with what is wrong with its last line.
pub fn number_in(result: &CheckResult, comma: Option<Comma>) -> Result<Reading, Phrase> {
    let line = last_line(&result.output);
    // `grep -c` fails when it has counted nothing.
    let has_counted_none = line == "0"
        && programs_in(&result.command)
            .last()
            .is_some_and(|program| program.ends_with("grep"));
    match result.end {
        CheckEnd::Failed if has_counted_none => Ok(Reading::default()),
        CheckEnd::Passed => Reading::of_line(&line, comma).map_err(|why| why.phrase()),
        _ => Err(phrase!("The command has failed.")),
    }
}
