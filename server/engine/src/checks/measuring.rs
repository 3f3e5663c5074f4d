//! Runs the command that gives a number.

use std::io;

use goalpost_model::{Phrase, evidence::Proof, metric::Metric, phrase};
use goalpost_proof::{
    number::{Comma, Reading},
    programs_in,
};
use goalpost_sandbox::Stop;

use super::check::{self, CheckEnd, CheckResult};
use crate::{boundary::Sandbox, run::last_line};

const BUILD_FOLDERS: [&str; 4] = ["build", "dist", "out", "target"];

/// A pipe may hide a failure here, since a linter fails as long as it has something to count.
pub fn run(
    command: &str,
    sandbox: &Sandbox,
    limit_seconds: u64,
    stop: &Stop,
) -> io::Result<CheckResult> {
    // Otherwise `time` would end with the time in the kernel.
    let command = format!("TIMEFORMAT='%3R s'\n{command}");
    check::run_to_end(&command, Proof::Basic, sandbox, limit_seconds, stop)
}

/// Fails with what is wrong with its last line.
pub fn number_in(
    result: &CheckResult,
    metric: &Metric,
    comma: Option<Comma>,
) -> Result<Reading, Phrase> {
    let line = last_line(&result.output);
    // `grep -c` fails when it has counted nothing.
    let has_counted_none = line == "0"
        && programs_in(&result.command)
            .last()
            .is_some_and(|program| program.ends_with("grep"));
    match result.end {
        CheckEnd::Failed if has_counted_none => Ok(Reading::default()),
        CheckEnd::Passed => Reading::near(&line, comma, metric.best.unwrap_or(0.0), &metric.unit)
            .map_err(|why| why.phrase()),
        _ => Err(phrase!("The command has failed.")),
    }
}

/// A build's output that the command reads and does not make. It would be the same for any work.
pub fn stale_output_in<'a>(command: &'a str, files: &[String]) -> Option<&'a str> {
    let may_build = ["&&", ";", "\n", "build ", "make", " run "]
        .iter()
        .any(|words| command.contains(words));
    let is_output = |path: &&str| {
        let folder = path
            .trim_start_matches("./")
            .split_once('/')
            .map(|(folder, _)| folder);
        folder.is_some_and(|folder| {
            BUILD_FOLDERS.contains(&folder)
                && !files
                    .iter()
                    .any(|file| file.split('/').next() == Some(folder))
        })
    };
    command
        .split([' ', '<', '\'', '"'])
        .find(is_output)
        .filter(|_| !may_build)
}
