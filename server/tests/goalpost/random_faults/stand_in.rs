//! The one agent of this test. In each round it does what the task's script says.

use fastrand::Rng;

use super::journal::Entry;
use crate::harness::{Folder, World};

pub const AGENT: &str = "stand-in";

/// The pieces that scripts are made of, with one word for each round. After its script, the agent
/// claims the goal. `hold` claims it too, but only once it is released.
const PIECES: [&str; 10] = [
    "claim",
    "hold",
    "hold",
    "hold",
    "work",
    "work work",
    "lie",
    "block",
    "crash",
    "idle idle idle",
];

pub struct StandIn {
    /// In the temporary folder, where it can write from inside the boundary.
    state: Folder,
}

impl StandIn {
    pub fn install(world: &World) -> Self {
        let state = world.tmp.folder(AGENT);
        state.write("stand_in.sh", include_str!("stand_in.sh"));
        state.folder("at-work");
        let folder = state.path_text();
        let profile = format!("protocol = 'plain'\ncommand = ['bash', '{folder}/stand_in.sh']");
        world.profile(AGENT, &profile);
        Self { state }
    }

    /// Returns the script that it has made up for the task.
    pub fn prepare(&self, task: &str, may_commit: bool, random: &mut Rng) -> String {
        let mut pieces = Vec::new();
        for _ in 0..random.usize(1..=4) {
            if may_commit && random.u8(0..3) == 0 {
                pieces.push("commit");
            } else {
                pieces.push(PIECES[random.usize(0..PIECES.len())]);
            }
        }
        let script = pieces.join(" ");
        self.state.write(format!("scripts/{task}"), &script);
        self.state.write(format!("journals/{task}"), "");
        script
    }

    pub fn check_command(&self, task: &str) -> String {
        let folder = self.state.path_text();
        format!("bash '{folder}/stand_in.sh' check {task}")
    }

    pub fn journal(&self, task: &str) -> Vec<Entry> {
        let text = self.state.read(format!("journals/{task}"));
        text.lines().map(Entry::parse).collect()
    }

    pub fn release(&self, task: &str) {
        self.state.write(format!("released/{task}"), "");
    }

    pub fn hold_again(&self, task: &str) {
        let mark = format!("released/{task}");
        if self.state.has(&mark) {
            self.state.remove(mark);
        }
    }
}
