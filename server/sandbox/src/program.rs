//! A program that is yet to be started.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    io,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Once},
    time::Duration,
};

use crate::{
    awake::AwakeInstant,
    exit::Exit,
    lines::Tail,
    process::{Pipes, Process, ProcessEvent},
    stop::Stop,
    watchdog::{Containment, Watchdog, WatchdogCommand},
};

const PROBE_TIME: Duration = Duration::from_secs(10);
const PROBE_BYTES: usize = 4096;

pub struct Program {
    command: Command,
    has_one_output: bool,
    keeps_end: bool,
    watchdog: Option<(WatchdogCommand, Containment)>,
    stop: Stop,
}

/// What a program that was run to its end left behind.
pub struct Output {
    /// None if it was stopped, or ran out of time.
    pub exit: Option<Exit>,
    pub success: bool,
    pub timed_out: bool,
    pub stdout: Vec<u8>,
    /// The end of it.
    pub stderr: String,
}

impl Program {
    pub fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let mut words = words.into_iter().map(Into::into);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).env_remove("GOALPOST_TOKEN");
        Self {
            command,
            has_one_output: false,
            keeps_end: false,
            watchdog: None,
            stop: Stop::default(),
        }
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(words);
        self
    }

    pub fn folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder).env("PWD", folder);
        self
    }

    pub fn envs(
        mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        self.command.envs(variables);
        self
    }

    /// It gets none of Goalpost's own variables.
    pub(crate) fn with_only(mut self, variables: &BTreeMap<String, String>) -> Self {
        self.command.env_clear().envs(variables);
        self
    }

    pub fn without(mut self, variables: &[&str]) -> Self {
        for name in variables {
            self.command.env_remove(name);
        }
        self
    }

    /// Sends stderr into the pipe of stdout, which keeps the order of the two.
    pub fn with_one_output(mut self) -> Self {
        self.has_one_output = true;
        self
    }

    /// Has [`Self::output`] keep the end of a long stdout, and not its start.
    pub fn keeping_end(mut self) -> Self {
        self.keeps_end = true;
        self
    }

    /// Makes all its descendants end with it, and with Goalpost.
    pub(crate) fn watched_by(
        mut self,
        command: &WatchdogCommand,
        containment: Containment,
    ) -> Self {
        self.watchdog = Some((command.clone(), containment));
        self
    }

    /// Makes [`Self::output`] give up once the stop is requested.
    pub(crate) fn stopped_by(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
        self
    }

    /// It comes first, so that there is no moment in which the program runs unwatched.
    fn start_watchdog(&mut self) -> io::Result<Option<Watchdog>> {
        keep_exit_statuses();
        let Some((command, containment)) = &self.watchdog else {
            return Ok(None);
        };
        Watchdog::start(command, *containment, &mut self.command).map(Some)
    }

    /// Runs it to its end with Goalpost's own input and output.
    pub(crate) fn run_attached(mut self) -> io::Result<Exit> {
        let watchdog = self.start_watchdog()?;
        // Ctrl-C is meant for the program. With a handler, it does not end Goalpost too.
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
        let exit = Exit::of_wait(&self.command.spawn()?.wait());
        if let Some(watchdog) = watchdog {
            watchdog.end_leftovers(exit);
        }
        Ok(exit)
    }

    pub fn start(mut self) -> io::Result<Process> {
        let watchdog = self.start_watchdog()?;
        // In a group of its own, Ctrl-C reaches it only through Goalpost.
        self.command.process_group(0);

        let (stdout, stdout_end) = io::pipe()?;
        let mut stderr = None;
        if self.has_one_output {
            self.command.stderr(stdout_end.try_clone()?);
        } else {
            let (reader, stderr_end) = io::pipe()?;
            self.command.stderr(stderr_end);
            stderr = Some(reader);
        }
        self.command.stdin(Stdio::piped()).stdout(stdout_end);

        let child = self.command.spawn()?;
        Ok(Process::follow(child, Pipes { stdout, stderr }, watchdog))
    }

    /// Runs it to its end or its time limit, keeping at most `most_bytes` of stdout.
    pub fn output(self, stdin: &[u8], limit: Duration, most_bytes: usize) -> io::Result<Output> {
        let (stop, keeps_end) = (self.stop.clone(), self.keeps_end);
        let started = AwakeInstant::now();
        let mut process = self.start()?;
        process.write(stdin.to_vec());
        process.close_input();

        let mut stdout = Vec::new();
        let mut stderr = Tail::default();
        let mut exit = None;
        while exit.is_none() && started.elapsed() < limit && !stop.is_requested() {
            match process.next_event() {
                Some(ProcessEvent::Stdout(bytes)) if keeps_end => {
                    stdout.extend_from_slice(&bytes);
                    stdout.drain(..stdout.len().saturating_sub(most_bytes));
                }
                Some(ProcessEvent::Stdout(bytes)) => {
                    let kept = bytes.len().min(most_bytes - stdout.len());
                    stdout.extend_from_slice(&bytes[..kept]);
                }
                Some(ProcessEvent::Stderr(bytes)) => stderr.push(&bytes),
                Some(ProcessEvent::Exited(how)) => exit = Some(how),
                None => {}
            }
        }
        Ok(Output {
            exit,
            success: exit.is_some_and(Exit::is_success),
            timed_out: exit.is_none(),
            stdout,
            stderr: stderr.text(),
        })
    }

    /// Runs it as a quick question.
    pub fn probe(self) -> io::Result<Output> {
        self.output(&[], PROBE_TIME, PROBE_BYTES)
    }
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).trim().to_owned()
    }
}

/// A parent that ignores SIGCHLD passes that on, and the system then throws exit statuses away.
/// Any handler ends that, for Goalpost and for the programs that it starts.
fn keep_exit_statuses() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let registered = signal_hook::flag::register(signal_hook::consts::SIGCHLD, Arc::default());
        if let Err(error) = registered {
            tracing::warn!("cannot handle SIGCHLD: {error}");
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Program {
        Program::new(["/bin/sh", "-c", script])
    }

    #[test]
    fn output_has_the_exit_and_both_streams() {
        let program = shell("cat; echo bad >&2; exit 3");
        let output = program.output(b"tea for two", PROBE_TIME, 3).unwrap();
        assert_eq!(output.exit, Some(Exit::Code(3)));
        assert_eq!(output.text(), "tea");
        assert_eq!(output.stderr, "bad");
    }

    #[test]
    fn one_output_keeps_the_order_of_the_streams() {
        let program = shell("echo 1; echo 2 >&2; echo 3").with_one_output();
        assert_eq!(program.probe().unwrap().text(), "1\n2\n3");
    }

    #[test]
    fn death_by_a_signal_is_no_success() {
        let output = shell("kill -9 $$").probe().unwrap();
        assert_eq!(output.exit, Some(Exit::Signal(9)));
        assert!(!output.success);
    }

    #[test]
    fn a_stop_ends_the_wait() {
        let stop = Stop::default();
        stop.request();
        let program = shell("sleep 600").stopped_by(&stop);
        let output = program.output(&[], Duration::MAX, 0).unwrap();
        assert_eq!(output.exit, None);
    }
}
