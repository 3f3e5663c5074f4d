//! A command that is run if Goalpost dies at a bad moment.

use std::{
    fs::File,
    io,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

/// Nothing is ever written to its stdin, so `read` returns when Goalpost dies.
const WAIT_THEN_RUN: &str = r#"read -r nothing; exec "$@""#;

/// A waiting shell, which stands down when it is dropped.
pub struct RunOnCrash(Child);

impl RunOnCrash {
    /// The command gets Goalpost's environment and folder.
    pub fn arm(words: &[String]) -> io::Result<Self> {
        Self::arm_with(words, |_| {})
    }

    /// It keeps the file open, and so any lock on it, until its command has ended.
    pub fn arm_holding(words: &[String], file: File) -> io::Result<Self> {
        Self::arm_with(words, |shell| {
            shell.stdout(file);
        })
    }

    pub(crate) fn arm_with(
        words: &[String],
        adjust: impl FnOnce(&mut Command),
    ) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", WAIT_THEN_RUN, "watchdog"])
            .args(words)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        adjust(&mut shell);
        shell.spawn().map(Self)
    }
}

impl Drop for RunOnCrash {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
