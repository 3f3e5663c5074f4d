//! A stand-in for an agent that reads a prompt and prints a reply.

use goalpost_testing::Folder;

use super::wait::wait_until;

const PRELUDE: &str = include_str!("plain_agent.sh");

/// A bash script, started once per round. It can use `$round` (counted over all its runs),
/// `$prompt` (a file), `met` to claim the goal, and `hold` to pause until the test calls `release`.
pub struct PlainAgent {
    pub name: String,
    /// Its table in config.toml.
    pub profile: String,
    /// In the world's temporary folder, which it can write from inside the boundary.
    state: Folder,
}

impl PlainAgent {
    pub(super) fn new(name: &str, state: Folder, source: &str) -> Self {
        state.folder("prompts");
        state.write("agent.sh", format!("{PRELUDE}\n{source}\n"));
        let folder = state.path_text();
        Self {
            name: name.to_owned(),
            profile: format!("protocol = 'plain'\ncommand = ['bash', '{folder}/agent.sh']"),
            state,
        }
    }

    pub fn prompts(&self) -> Vec<String> {
        let mut prompts = Vec::new();
        loop {
            let file = format!("prompts/{}", prompts.len() + 1);
            if !self.state.has(&file) {
                return prompts;
            }
            prompts.push(self.state.read(&file));
        }
    }

    #[track_caller]
    pub fn wait_until_holding(&self) {
        wait_until("the agent comes to its hold", || self.state.has("holding"));
    }

    /// Ends this hold, and all later ones.
    pub fn release(&self) {
        self.state.write("released", "");
    }
}
