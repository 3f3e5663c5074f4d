//! Starts a Goalpost that outlives this one, and the terminal.

use std::{
    io,
    path::Path,
    process::{Child, Command, Stdio},
};

/// The program's stdin stays open for as long as this lives. Dropping it does not end the program.
pub struct BackgroundProcess(Child);

impl BackgroundProcess {
    /// It gets this process's environment, and works in Goalpost's `home`.
    pub fn start(words: &[String], home: &Path) -> io::Result<Self> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        Command::new(program)
            .args(arguments)
            .current_dir(home)
            .env("GOALPOST_HOME", home)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }

    /// Leaves no zombie behind in a process that lives on.
    pub fn let_go(mut self) {
        std::thread::spawn(move || self.0.wait());
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }
}

/// Afterwards neither Ctrl-C nor a closed terminal reaches this process.
pub fn leave_terminal() {
    // It fails for the leader of a group, which was started by a process that had left already.
    let _ = rustix::process::setsid();
}
