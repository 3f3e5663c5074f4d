//! Keeps the machine from going to sleep by itself.

use std::time::Duration;

use crate::{
    awake::AwakeInstant,
    lines::Tail,
    process::{Process, ProcessEvent},
    program::Program,
};

/// Each holds its lock until `cat` has read all of its input, which is when Goalpost ends at the latest.
/// Where only a user at the machine may hold off sleep, anyone may still hold off idleness.
const COMMANDS: &[&[&str]] = if cfg!(target_os = "macos") {
    &[&["caffeinate", "-i", "cat"]]
} else {
    &[
        &[
            "systemd-inhibit",
            "--what=idle:sleep",
            "--who=Goalpost",
            WHY,
            "cat",
        ],
        &[
            "systemd-inhibit",
            "--what=idle",
            "--who=Goalpost",
            WHY,
            "cat",
        ],
    ]
};
const WHY: &str = "--why=A run is at work, or about to be";
const LONGEST_ANSWER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct KeepAwake {
    is_wanted: bool,
    holder: Option<Process>,
}

impl KeepAwake {
    /// Returns why the system has refused, if it has just done so. One without the program is not asked.
    pub fn keep(&mut self, is_wanted: bool) -> Option<String> {
        if is_wanted == self.is_wanted {
            return None;
        }
        self.is_wanted = is_wanted;
        if let Some(mut holder) = self.holder.take() {
            holder.close_input();
            holder.wait_for_exit(Duration::from_secs(1));
        }
        let mut refusal = None;
        for command in COMMANDS.iter().filter(|_| is_wanted) {
            let mut holder = Program::new(*command).start().ok()?;
            if let Some(error) = refusal_of(&mut holder) {
                refusal = refusal.or(Some(error));
            } else {
                self.holder = Some(holder);
                break;
            }
        }
        refusal.inspect(|error| tracing::info!(error, "cannot keep the machine from sleeping"))
    }
}

/// `cat` answers only once the lock is held.
fn refusal_of(holder: &mut Process) -> Option<String> {
    holder.write(b"\n".to_vec());
    let (asked_at, mut said) = (AwakeInstant::now(), Tail::default());
    while asked_at.elapsed() < LONGEST_ANSWER {
        match holder.next_event() {
            Some(ProcessEvent::Stdout(_)) => break,
            Some(ProcessEvent::Stderr(bytes)) => said.push(&bytes),
            Some(ProcessEvent::Exited(exit)) => return Some(format!("{} ({exit})", said.text())),
            None => {}
        }
    }
    None
}
