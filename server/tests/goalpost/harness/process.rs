//! A program that a test has started, and what it prints.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;

use super::wait::wait_until;

#[derive(Debug)]
pub struct Outcome {
    /// `None` after death by a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Fails unless stdout is one JSON document.
    #[track_caller]
    pub fn json<Body: DeserializeOwned>(&self) -> Body {
        match serde_json::from_str(&self.stdout) {
            Ok(body) => body,
            Err(error) => panic!("unexpected stdout ({error}): {self:#?}"),
        }
    }

    #[track_caller]
    pub fn assert_code(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }
}

/// It is killed when it is dropped.
#[must_use]
pub struct Process {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Process {
    /// Its output goes to files, because an orphan could hold a pipe open for ever.
    pub(super) fn start(command: &mut Command, log: &Path) -> Self {
        let stdout = log.with_extension("stdout");
        let stderr = log.with_extension("stderr");
        command.stdin(Stdio::null());
        command.stdout(File::create(&stdout).unwrap());
        command.stderr(File::create(&stderr).unwrap());
        let child = match command.spawn() {
            Ok(child) => child,
            Err(error) => panic!("cannot start {command:?}: {error}"),
        };
        Self {
            child,
            stdout,
            stderr,
        }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        read_log(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        read_log(&self.stderr)
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn signal(&mut self, signal: Signal) {
        // Once it has been waited for, its number may be another process's.
        if !self.has_ended() {
            kill_process(self.pid(), signal).unwrap();
        }
    }

    #[track_caller]
    pub fn wait(&mut self) -> Outcome {
        wait_until("the program ends", || self.has_ended());
        Outcome {
            code: self.child.wait().unwrap().code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
        }
    }

    /// Sends a signal, and waits for the end.
    #[track_caller]
    pub fn end_with(&mut self, signal: Signal) -> Outcome {
        self.signal(signal);
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            self.child.wait().ok();
        }
    }
}

pub(super) fn read_log(path: &Path) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
