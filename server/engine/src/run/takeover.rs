//! Gives a run to another agent.

use std::mem;

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

use super::{
    progress::{ModelChoice, Progress},
    reason::Reason,
    record::Record,
};

/// What keeps one agent from going on, and need not hinder another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Setback {
    RateLimit,
    Outage,
    NoCredit,
    SignedOut,
    Missing,
}

impl Setback {
    pub fn of(reason: &Reason) -> Option<Self> {
        Some(match reason {
            Reason::RateLimited { .. } | Reason::AgentPaused { .. } => Self::RateLimit,
            Reason::ProviderUnavailable { .. } | Reason::ProviderStayedDown { .. } => Self::Outage,
            Reason::OutOfCredit { .. } => Self::NoCredit,
            Reason::NotSignedIn { .. } => Self::SignedOut,
            Reason::AgentMissing { .. } | Reason::AgentUnknown { .. } => Self::Missing,
            _ => return None,
        })
    }

    pub fn phrase(self, name: &str) -> Phrase {
        match self {
            Self::RateLimit => phrase!("%{name} hit a rate limit or quota.", name),
            Self::Outage => phrase!("%{name} cannot reach its provider.", name),
            Self::NoCredit => phrase!("%{name} is out of credit.", name),
            Self::SignedOut => phrase!("%{name} is not signed in.", name),
            Self::Missing => phrase!("%{name} is not installed.", name),
        }
    }
}

/// The workspace, the round and the limits stay. The conversation and the model do not.
pub fn hand_over(record: &mut Record, progress: &mut Progress, to: &str) {
    let from = mem::replace(&mut record.agents.current, to.to_owned());
    let next = progress.model_choices.remove(to).unwrap_or_default();
    let earlier = ModelChoice {
        model: mem::replace(&mut record.agents.model, next.model),
        effort: mem::replace(&mut record.agents.effort, next.effort),
    };
    progress.model_choices.insert(from, earlier);
    progress.conversation = None;
    progress.is_briefed = false;
    progress.is_taken_over = record.outcome.rounds > 0;
}
