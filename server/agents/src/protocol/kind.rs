//! The protocols, and what each can do by itself.

use goalpost_model::message::Arrival;

use super::{claude, codex};
use crate::turn::Turn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Claude,
    Codex,
    Acp,
    Pi,
    Plain,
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
            Self::Acp | Self::Pi | Self::Plain => None,
        }
    }

    pub fn arrival_of_messages(self) -> Arrival {
        match self {
            Self::Claude | Self::Codex | Self::Pi => Arrival::MidTurn,
            Self::Acp | Self::Plain => Arrival::NextRound,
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
        let second = match self {
            Self::Claude => claude::slash_line(turn),
            Self::Codex => codex::trigger(turn),
            Self::Acp | Self::Pi | Self::Plain => None,
        };
        match second {
            Some(second) => vec![turn.message(), second],
            None => vec![turn.message()],
        }
    }
}
