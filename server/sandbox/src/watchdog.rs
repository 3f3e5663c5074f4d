//! Sees to it that no process of an agent or a check outlives Goalpost.
//!
//! A supervisor is not enough: it learns of Goalpost's death only on Linux, and only from some
//! milliseconds after its start.

use std::{
    ffi::OsString,
    fs::File,
    io,
    process::{Command, Stdio},
    sync::Arc,
    thread,
    time::Duration,
};

use goalpost_support::random_word;

use crate::{exit::Exit, run_on_crash::RunOnCrash, tree};

const MARK_VARIABLE: &str = "GOALPOST_PROCESS_TREE";
const SECOND_LOOK_AFTER: Duration = Duration::from_millis(100);

/// A command that calls [`sweep_after_crash`] with the word that is added to it.
#[derive(Clone, Debug)]
pub struct WatchdogCommand {
    words: Vec<String>,
    held_file: Option<Arc<File>>,
}

impl WatchdogCommand {
    pub fn new(words: Vec<String>) -> Self {
        Self {
            words,
            held_file: None,
        }
    }

    /// Each watchdog keeps the file open, so a lock on it lasts until the last has done its work.
    pub fn holding(mut self, file: &Arc<File>) -> Self {
        self.held_file = Some(Arc::clone(file));
        self
    }
}

/// What else ends a program's descendants when the program itself ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Containment {
    Supervisor,
    None,
}

/// It stands down when it is dropped.
pub struct Watchdog {
    _on_crash: RunOnCrash,
    mark: String,
    containment: Containment,
}

impl Watchdog {
    /// Marks the `watched` command, so that its processes can be found.
    pub fn start(
        command: &WatchdogCommand,
        containment: Containment,
        watched: &mut Command,
    ) -> io::Result<Self> {
        let mark = random_word();
        watched.env(MARK_VARIABLE, &mark);
        let held = match &command.held_file {
            Some(file) => file.try_clone()?.into(),
            None => Stdio::null(),
        };
        let mut words = command.words.clone();
        words.push(mark.clone());
        let on_crash = RunOnCrash::arm_with(&words, |shell| {
            shell.env_clear().current_dir("/").stdout(held);
        })?;
        Ok(Self {
            _on_crash: on_crash,
            mark,
            containment,
        })
    }

    /// To be called once the watched program has ended.
    pub fn end_leftovers(self, exit: Exit) {
        // A supervisor that was killed has not ended its descendants.
        let ended_by_itself = matches!(exit, Exit::Code(_));
        if self.containment == Containment::None || !ended_by_itself {
            tree::kill_marked(&mark_entry(&self.mark));
        }
    }
}

/// Kills the marked processes of a Goalpost that has died.
pub fn sweep_after_crash(mark: &str) {
    let entry = mark_entry(mark);
    tree::kill_marked(&entry);
    // A process shows no environment in the instant in which it loads a program.
    thread::sleep(SECOND_LOOK_AFTER);
    tree::kill_marked(&entry);
}

fn mark_entry(mark: &str) -> OsString {
    format!("{MARK_VARIABLE}={mark}").into()
}
