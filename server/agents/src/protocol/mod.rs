//! One module per protocol. Each is a state machine: lines go in, signals come out.

mod acp;
mod claude;
mod codex;
mod failure;
mod outbox;
mod pi;
mod plain;
mod rpc;

use std::path::{Path, PathBuf};

pub use self::{
    failure::Failure,
    outbox::{Outbox, Reply, Signal},
};
use crate::{Agent, delivery::Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Claude,
    Codex,
    Acp,
    Pi,
    Plain,
}

/// What one process of an agent is to work on.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub project: PathBuf,
    /// The run's folders beyond the project, and whether each is writable.
    pub other_folders: Vec<(PathBuf, bool)>,
    pub state_folders: Vec<PathBuf>,
    pub system: String,
    /// A file that holds `system`, if there is any.
    pub system_file: Option<PathBuf>,
    /// The conversation to resume.
    pub session: Option<String>,
    /// The cost that the conversation has already been charged.
    pub session_cost: f64,
    pub budget_usd: Option<f64>,
    /// Whether Goalpost's boundary holds, so that the agent needs no sandbox of its own.
    pub confined: bool,
}

/// One process's side of a conversation.
pub trait Conversation: Send {
    /// Starts the handshake, which ends in [`Signal::Ready`].
    fn open(&mut self, out: &mut Outbox);
    /// Starts a turn, which ends in [`Signal::Ended`].
    fn send(&mut self, turn: &Turn, out: &mut Outbox);
    fn read(&mut self, line: &str, out: &mut Outbox);
    fn read_stderr(&mut self, _line: &str, _out: &mut Outbox) {}
    /// Hands over text that was being gathered, since no more has come for a while.
    fn flush(&mut self, _out: &mut Outbox) {}
    /// Asks for the turn to end. True if that is worth waiting for, as it brings the turn's cost.
    fn interrupt(&mut self, _out: &mut Outbox) -> bool {
        false
    }
    /// The process exited with status 0.
    fn finish(&mut self, _out: &mut Outbox) {}
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "stream-json",
            Self::Codex => "app-server",
            Self::Acp => "acp",
            Self::Pi => "pi-rpc",
            Self::Plain => "plain",
        }
    }

    /// The longest condition that its own goal loop takes, if it has one.
    pub fn goal_characters(self) -> Option<usize> {
        match self {
            Self::Claude => Some(8000),
            Self::Codex => Some(4000),
            _ => None,
        }
    }

    pub fn loads_skills(self) -> bool {
        matches!(self, Self::Claude | Self::Codex)
    }

    pub fn takes_system_prompt(self) -> bool {
        matches!(self, Self::Claude | Self::Codex | Self::Pi)
    }

    /// Exactly the messages that carry a turn.
    pub fn messages(self, turn: &Turn) -> Vec<String> {
        let trigger = match self {
            Self::Claude => claude::slash_line(turn),
            Self::Codex => codex::trigger(turn),
            _ => None,
        };
        [turn.message()].into_iter().chain(trigger).collect()
    }
}

impl Agent {
    /// The argument list to start, and the conversation to hold with that process.
    pub fn launch(&self, setup: Setup) -> (Vec<String>, Box<dyn Conversation>) {
        let model = self.profile.model.clone();
        let (arguments, conversation): (_, Box<dyn Conversation>) = match self.protocol {
            Protocol::Claude => (
                claude::arguments(&setup, model),
                Box::new(claude::Claude::new(setup)),
            ),
            Protocol::Codex => (Vec::new(), Box::new(codex::Codex::new(setup, model))),
            Protocol::Acp => {
                let quirks = self.family.quirks;
                (
                    acp::arguments(&setup, &quirks),
                    Box::new(acp::Acp::new(setup, model, quirks)),
                )
            }
            Protocol::Pi => (pi::arguments(&setup, model), Box::new(pi::Pi::new(&setup))),
            Protocol::Plain => (Vec::new(), Box::<plain::Plain>::default()),
        };
        (
            [self.command(), arguments, self.profile.args.clone()].concat(),
            conversation,
        )
    }
}

/// `--flag value` for each option that has a value.
fn options<'a>(options: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Vec<String> {
    options
        .into_iter()
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
        .flatten()
        .collect()
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
