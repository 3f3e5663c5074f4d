//! The one place where processes start, always from an argument list.

mod lines;
mod running;
mod sweep;

use std::{
    ffi::{OsStr, OsString},
    io,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

pub use self::sweep::watch_over;
pub(crate) use self::{
    lines::{Lines, Tail},
    running::{Input, Running},
};

pub(crate) struct Program {
    command: Command,
    /// A watchdog's command, for a program whose descendants nothing else would end.
    watchdog: Option<Vec<String>>,
}

pub(crate) struct Output {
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
        command
            .args(words)
            .env_remove("GOALPOST_TOKEN")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // In a group of its own, Ctrl-C reaches it only through Goalpost.
        command.process_group(0);
        Self {
            command,
            watchdog: None,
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

    pub fn without(mut self, variables: &[&str]) -> Self {
        for name in variables {
            self.command.env_remove(name);
        }
        self
    }

    /// Makes all its descendants end with it, and with Goalpost.
    pub fn watched_by(self, watchdog: &[String]) -> Self {
        Self {
            watchdog: Some(watchdog.to_vec()),
            ..self
        }
    }

    pub fn start(mut self) -> io::Result<Running> {
        let sweeper = self
            .watchdog
            .map(|watchdog| sweep::Sweeper::attach(&mut self.command, &watchdog))
            .transpose()?;
        Ok(Running::follow(self.command.spawn()?, sweeper))
    }

    /// Runs it to its end or its time limit, keeping at most `most_bytes` of stdout.
    pub fn output(self, stdin: &[u8], limit: Duration, most_bytes: usize) -> io::Result<Output> {
        let mut running = self.start()?;
        running.write(stdin.to_vec());
        running.close_input();
        let (deadline, mut stdout, mut stderr) =
            (Instant::now() + limit, Vec::new(), Tail::default());
        let status = loop {
            match running.next(deadline) {
                Some(Input::Stdout(bytes)) => {
                    stdout.extend(bytes.iter().take(most_bytes - stdout.len()))
                }
                Some(Input::Stderr(bytes)) => stderr.push(&bytes),
                Some(Input::Exited(status)) => break Some(status),
                Some(Input::Woken) => {}
                None => break None,
            }
        };
        Ok(Output {
            success: status.is_some_and(|status| status.success()),
            timed_out: status.is_none(),
            stdout,
            stderr: stderr.text(),
        })
    }

    /// Runs it as a quick question.
    pub fn probe(self) -> io::Result<Output> {
        self.output(&[], Duration::from_secs(10), 4096)
    }
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).trim().to_owned()
    }
}
