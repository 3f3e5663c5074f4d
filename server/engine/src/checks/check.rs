//! Runs the checks and the project's `setup`: the only text from outside that a shell is given.

use std::{io, path::Path, time::Duration};

use goalpost_model::{
    Phrase, Problem,
    event::EventBody,
    evidence::{CheckRun, LookKind, Proof},
    phrase,
    run::short_duration,
};
use goalpost_proof::{CheckSummary, Report, programs_in, read_output};
use goalpost_sandbox::{AwakeInstant, Exit, Process, ProcessEvent, Program, Stop, Tail};
use goalpost_support::{Result, text};
use goalpost_workspace::TestReports;

use super::naming;
use crate::{
    boundary::Sandbox,
    run::{Terms, quote},
};

const MOST_OUTPUT_BYTES: usize = 256 * 1024 * 1024;
/// A longer output is not read for its tests.
const MOST_READ_BYTES: usize = 16 * 1024 * 1024;
/// The shell's exit codes for a command that it cannot run or find.
const CANNOT_RUN: [i32; 2] = [126, 127];
const BAD_SYNTAX: i32 = 2;
/// The evidence is a part of the record, which every list reads.
const OUTPUT_BYTES_IN_EVIDENCE: usize = 3000;

#[derive(Clone, Debug, PartialEq)]
pub struct CheckResult {
    pub command: String,
    pub end: CheckEnd,
    /// The end of what it printed.
    pub output: String,
    pub duration_ms: u64,
    pub report: Report,
}

impl CheckResult {
    pub fn has_passed(&self) -> bool {
        self.end == CheckEnd::Passed
    }

    pub fn summary(&self) -> CheckSummary {
        CheckSummary {
            passed: self.has_passed(),
            report: self.report.clone(),
        }
    }

    /// `before` is how the check stood before the work, if that is known.
    pub fn has_only_old_failures(&self, before: Option<&CheckSummary>) -> bool {
        self.end == CheckEnd::Failed
            && before.is_some_and(|before| self.report.has_only_old_failures(&before.report))
    }

    pub fn counts_as_passed(&self, terms: &Terms, before: Option<&CheckSummary>) -> bool {
        self.has_passed()
            || (terms.allows_old_failures && self.has_only_old_failures(before))
            || self.holds_as_guard(terms, before, || false)
    }

    pub fn holds_as_guard(
        &self,
        terms: &Terms,
        before: Option<&CheckSummary>,
        writes_only_tests: impl FnOnce() -> bool,
    ) -> bool {
        self.end == CheckEnd::Failed
            && terms.guards.contains(&self.command)
            && before
                .is_some_and(|before| self.summary().breaks_nothing(before, writes_only_tests()))
    }

    /// For a runner that names its tests only in files.
    pub fn read_files(&mut self, reports: &TestReports) {
        if self.report.names_no_test() {
            self.report.read_junit(reports.read(&self.output));
        }
    }

    pub fn shortened(&self) -> CheckRun {
        CheckRun {
            command: self.command.clone(),
            passed: self.has_passed(),
            duration_ms: self.duration_ms,
            output: text::tail(&self.output, OUTPUT_BYTES_IN_EVIDENCE).to_owned(),
        }
    }

    pub fn event(&self, look: Option<LookKind>) -> EventBody {
        EventBody::Check {
            command: self.command.clone(),
            output: self.output.clone(),
            passed: self.has_passed(),
            look,
            duration_ms: Some(self.duration_ms),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckEnd {
    Passed,
    Failed,
    /// The program that it starts with is not installed.
    NotInstalled,
    /// Something that it calls cannot be run, which the agent's work may yet change.
    CannotRun,
    NeverEnded,
}

/// The command as it is stored. None if nothing was typed.
pub fn accept(typed: Option<&str>) -> Result<Option<String>> {
    let command = typed.unwrap_or_default().replace("\r\n", "\n");
    let command = command.trim();
    if command.is_empty() {
        return Ok(None);
    }
    if let Some(fault) = fault_in(command, &Shell::find()) {
        let message =
            phrase!("The done-when command cannot be used: %{fault}").with("fault", fault);
        return Err(Problem::bad_input("check-invalid", message)
            .hint(phrase!("Try it in a terminal first."))
            .at("doneWhen"));
    }
    Ok(Some(command.to_owned()))
}

/// The first command, and the others. An empty or a repeated one is left out.
pub fn accept_all(first: Option<&str>, more: &[String]) -> Result<Vec<String>> {
    let mut commands = Vec::new();
    for typed in first.into_iter().chain(more.iter().map(String::as_str)) {
        commands.extend(accept(Some(typed))?.filter(|command| !commands.contains(command)));
    }
    Ok(commands)
}

/// Why the command could never pass, or never fail.
fn fault_in(command: &str, shell: &Shell) -> Option<Phrase> {
    let mut lines = command.lines().map(str::trim);
    let Some(last_line) = lines.rfind(|line| !line.is_empty() && !line.starts_with('#')) else {
        return Some(phrase!("It is only a comment, so it would always pass."));
    };
    if let Some(error) = shell.syntax_error(command) {
        return Some(Phrase::verbatim(quote(&error)));
    }
    if last_line.ends_with('&') && !last_line.ends_with("\\&") {
        return Some(phrase!(
            "It ends in `&`, so it would pass without waiting for the result."
        ));
    }
    if *shell == Shell::Posix && command.contains("&>") {
        return Some(phrase!("`&>` needs bash, which is not installed."));
    }
    None
}

#[derive(PartialEq)]
pub enum Shell {
    Bash(String),
    Posix,
}

impl Shell {
    pub fn find() -> Self {
        match which::which("bash").or_else(|_| which::which("/bin/bash")) {
            Ok(path) => Self::Bash(text::path_text(&path)),
            Err(_) => Self::Posix,
        }
    }

    pub fn words(&self) -> Vec<String> {
        match self {
            // Under ssh, bash would read `.bashrc` even for `-c`.
            Self::Bash(path) => vec![path.clone(), "--norc".to_owned()],
            Self::Posix => vec!["/bin/sh".to_owned()],
        }
    }

    /// With these, no failure hides behind a later command or in a pipe.
    fn strict_options(&self, command: &str) -> &'static [&'static str] {
        match self {
            // An old `sh` lacks the option, and refuses to start with it.
            Self::Posix if !command.replace("||", "").contains('|') => &["-e"],
            _ => &["-e", "-o", "pipefail"],
        }
    }

    /// Reads the command without running it.
    fn syntax_error(&self, command: &str) -> Option<String> {
        let mut reader = Program::new(self.words()).folder(Path::new("/"));
        if *self != Self::Posix {
            // The command may turn this on for itself.
            reader = reader.args(["-O", "extglob"]);
        }
        let reader = reader.args(["-n", "-c", "--", command]);
        match reader.envs([("LC_ALL", "C")]).probe() {
            Ok(output) if output.success && !ends_in_syntax_error(&output.stderr) => None,
            Ok(output) => Some(first_complaint(&output.stderr)),
            Err(error) => Some(error.to_string()),
        }
    }
}

/// Without the path of bash, and with its uneven quotes made backticks, which a page shows as code.
fn first_complaint(errors: &str) -> String {
    let line = errors.lines().next().unwrap_or_default();
    let line = line.split_once(": -c: ").map_or(line, |(_, rest)| rest);
    let quoted = line
        .strip_suffix('\'')
        .and_then(|rest| rest.split_once('`'));
    match quoted {
        Some((words, token)) => format!("{words}`{token}`"),
        None => line.to_owned(),
    }
}

/// For a command that runs outside a run's rounds. A stop ends it as its time limit would.
pub fn run_to_end(
    command: &str,
    proof: Proof,
    sandbox: &Sandbox,
    limit_seconds: u64,
    stop: &Stop,
) -> io::Result<CheckResult> {
    let _turn = sandbox.wait_for_turn(stop)?;
    let mut check = RunningCheck::start(command, proof, sandbox)?;
    loop {
        if let Some(result) = check.poll() {
            return Ok(result);
        }
        if check.seems_endless(limit_seconds) || stop.is_requested() {
            return Ok(check.give_up(limit_seconds));
        }
    }
}

/// Dropping it ends its processes.
pub struct RunningCheck {
    command: String,
    proof: Proof,
    process: Process,
    started: AwakeInstant,
    tail: Tail,
    /// All of it, for a strict proof.
    output: Vec<u8>,
    printed_bytes: usize,
}

impl RunningCheck {
    pub fn start(command: &str, proof: Proof, sandbox: &Sandbox) -> io::Result<Self> {
        let shell = Shell::find();
        let mut words = shell.words();
        let mut launcher = sandbox.launcher.clone();
        if proof == Proof::Strict {
            launcher = naming::launcher_for(command, sandbox)?;
            words.extend(
                shell
                    .strict_options(command)
                    .iter()
                    .map(|word| (*word).to_owned()),
            );
        }
        words.extend(["-c", "--", command].map(str::to_owned));
        let mut process = launcher.program(&words)?.with_one_output().start()?;
        process.close_input();
        Ok(Self {
            command: command.to_owned(),
            proof,
            process,
            started: AwakeInstant::now(),
            tail: Tail::default(),
            output: Vec::new(),
            printed_bytes: 0,
        })
    }

    /// Waits a moment at most. None while it goes on.
    pub fn poll(&mut self) -> Option<CheckResult> {
        match self.process.next_event()? {
            ProcessEvent::Stdout(bytes) | ProcessEvent::Stderr(bytes) => {
                self.printed_bytes += bytes.len();
                self.tail.push(&bytes);
                if self.is_read() {
                    self.output.extend(bytes);
                }
                None
            }
            ProcessEvent::Exited(exit) => {
                let report = self.read_tests();
                let output = self.tail.text();
                let mut end = end_of(&self.command, exit, &output);
                if self.proof == Proof::Strict
                    && end == CheckEnd::CannotRun
                    && lacks_a_program(&self.command, &output)
                {
                    end = CheckEnd::NotInstalled;
                }
                Some(CheckResult {
                    report,
                    ..self.result(end, output)
                })
            }
        }
    }

    fn is_read(&self) -> bool {
        self.proof == Proof::Strict && self.printed_bytes <= MOST_READ_BYTES
    }

    /// Also takes the lines of the tests that pass out of the tail.
    fn read_tests(&mut self) -> Report {
        if !self.is_read() {
            return Report::default();
        }
        let (report, shown) = read_output(&text::printable(&String::from_utf8_lossy(&self.output)));
        self.tail = Tail::default();
        self.tail.push(shown.as_bytes());
        report
    }

    pub fn seems_endless(&self, limit_seconds: u64) -> bool {
        self.started.elapsed() >= Duration::from_secs(limit_seconds)
            || self.printed_bytes > MOST_OUTPUT_BYTES
    }

    pub fn give_up(self, limit_seconds: u64) -> CheckResult {
        let time = short_duration(limit_seconds.saturating_mul(1000));
        let output = format!(
            "{}\n[It did not end within its time limit of {time}, or printed over 256 MiB.]",
            self.tail.text()
        );
        self.result(CheckEnd::NeverEnded, output.trim_start().to_owned())
    }

    fn result(&self, end: CheckEnd, output: String) -> CheckResult {
        CheckResult {
            command: self.command.clone(),
            end,
            output,
            duration_ms: u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX),
            report: Report::default(),
        }
    }
}

/// Whether the shell misses a program that the command itself names, wherever that stands in it.
fn lacks_a_program(command: &str, output: &str) -> bool {
    let is_missed = |program: &String| {
        let complaints = [
            format!(": {program}: command not found"),
            format!("{program}’: No such"),
            format!("{program}': No such"),
        ];
        !program.contains('/') && complaints.iter().any(|words| output.contains(words))
    };
    programs_in(command).iter().any(is_missed)
}

fn end_of(command: &str, exit: Exit, output: &str) -> CheckEnd {
    match exit {
        Exit::Code(0 | BAD_SYNTAX) if ends_in_syntax_error(output) => CheckEnd::CannotRun,
        Exit::Code(0) => CheckEnd::Passed,
        Exit::Code(code) if CANNOT_RUN.contains(&code) => {
            let program = command.split_whitespace().next().unwrap_or_default();
            if !program.contains('/') && output.contains(&format!(": {program}: ")) {
                CheckEnd::NotInstalled
            } else {
                CheckEnd::CannotRun
            }
        }
        Exit::Code(_) | Exit::Signal(_) | Exit::Unknown => CheckEnd::Failed,
    }
}

/// The exit code does not tell: bash exits 0 after some errors within `[[ ]]`.
fn ends_in_syntax_error(output: &str) -> bool {
    let last_line = output.lines().next_back().unwrap_or_default();
    last_line.contains("bash: -c: ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_could_never_pass_or_never_fail_is_refused() {
        for command in [
            "grep 'hello README.md",
            "make test &&",
            "[[ a b ]]",
            "# make test",
            "make test &",
            "make test &\n# in the background",
            "make\0test",
        ] {
            let problem = accept(Some(command)).unwrap_err();
            assert_eq!(problem.code, "check-invalid", "{command}");
        }
    }

    #[test]
    fn the_shells_complaint_is_cut_to_what_helps() {
        let bash = "/bin/bash: -c: line 1: syntax error near unexpected token `)'\n\
                    /bin/bash: -c: line 1: `a )'\n";
        let dash = "/bin/sh: 1: Syntax error: Unterminated quoted string";
        assert_eq!(
            first_complaint(bash),
            "line 1: syntax error near unexpected token `)`"
        );
        assert_eq!(first_complaint(dash), dash);
    }

    #[test]
    fn a_command_as_people_type_it_is_accepted() {
        for command in [
            "make test &> log",
            "source .env && [[ -n $KEY ]]",
            "serve & sleep 1; curl localhost",
            "# first build\nmake\nmake test # then test",
            "shopt -s extglob\nls !(*.md)",
            "grep -q \\&",
        ] {
            assert_eq!(accept(Some(command)).unwrap().as_deref(), Some(command));
        }
        assert_eq!(accept(Some(" a\r\nb\r\n")).unwrap().unwrap(), "a\nb");
        assert_eq!(accept(Some(" \n")).unwrap(), None);
    }

    #[test]
    fn without_bash_its_redirection_is_refused() {
        assert!(fault_in("false &> log", &Shell::Posix).is_some());
        assert!(fault_in("false > log 2>&1", &Shell::Posix).is_none());
    }

    #[test]
    fn only_exit_code_zero_is_a_pass() {
        let not_found = "bash: line 1: pytest: command not found";
        let cases = [
            ("pytest", Exit::Code(0), "", CheckEnd::Passed),
            ("pytest", Exit::Code(1), "", CheckEnd::Failed),
            (
                "[[ a b ]]",
                Exit::Code(0),
                "bash: -c: line 1: operator expected",
                CheckEnd::CannotRun,
            ),
            ("pytest", Exit::Code(2), "1 error", CheckEnd::Failed),
            ("pytest", Exit::Signal(9), "", CheckEnd::Failed),
            ("pytest", Exit::Unknown, "", CheckEnd::Failed),
            (
                "pytest -q",
                Exit::Code(127),
                not_found,
                CheckEnd::NotInstalled,
            ),
            ("make test", Exit::Code(127), not_found, CheckEnd::CannotRun),
            (
                "./test.sh",
                Exit::Code(126),
                "bash: ./test.sh: denied",
                CheckEnd::CannotRun,
            ),
            (
                "ls @(a)",
                Exit::Code(2),
                "bash: -c: line 1: syntax error",
                CheckEnd::CannotRun,
            ),
        ];
        for (command, exit, output, expected) in cases {
            assert_eq!(end_of(command, exit, output), expected, "{command}: {exit}");
        }
    }
}
