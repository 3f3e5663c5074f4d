//! Keeps the machine from going to sleep by itself.

use std::time::Duration;

use crate::{process::Process, program::Program};

/// Each holds its lock until `cat` has read all of its input, which is when Goalpost ends at the latest.
const COMMAND: &[&str] = if cfg!(target_os = "macos") {
    &["caffeinate", "-i", "cat"]
} else {
    &[
        "systemd-inhibit",
        "--what=idle:sleep",
        "--who=Goalpost",
        "--why=A run is at work, or about to be",
        "cat",
    ]
};

#[derive(Default)]
pub struct KeepAwake {
    is_wanted: bool,
    holder: Option<Process>,
}

impl KeepAwake {
    pub fn keep(&mut self, is_wanted: bool) {
        if is_wanted == self.is_wanted {
            return;
        }
        self.is_wanted = is_wanted;
        if let Some(mut holder) = self.holder.take() {
            holder.close_input();
            holder.wait_for_exit(Duration::from_secs(1));
        }
        if is_wanted {
            match Program::new(COMMAND).start() {
                Ok(holder) => self.holder = Some(holder),
                Err(error) => tracing::debug!(%error, "cannot keep the machine awake"),
            }
        }
    }
}
