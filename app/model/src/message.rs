//! What the user says and gives to an agent.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase};

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct Message {
    pub message: String,
    /// The full paths of files.
    pub attachments: Vec<String>,
}

/// When a message to a working run reaches its agent.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Arrival {
    #[serde(rename = "mid-turn")]
    MidTurn,
    #[serde(rename = "next-round")]
    NextRound,
}

impl Arrival {
    pub fn meaning(self) -> Phrase {
        match self {
            Self::MidTurn => phrase!("The agent gets it after its present step."),
            Self::NextRound => phrase!("The agent gets it when its next round begins."),
        }
    }
}

#[apply(wire)]
pub struct Receipt {
    pub arrival: Arrival,
}

/// A file in Goalpost's own folder.
#[apply(wire)]
#[derive(Eq)]
pub struct Attachment {
    /// Tells it from others of the same name.
    pub id: String,
    pub name: String,
    pub path: String,
    pub bytes: u64,
    /// Only for a picture that models can look at.
    pub picture_type: Option<String>,
}

pub fn pictures_refused(name: &str) -> Phrase {
    phrase!(
        "%{name} takes no pictures. Remove them, or choose another agent.",
        name
    )
}

pub fn too_large_to_attach(name: &str) -> Phrase {
    phrase!(
        "%{name} is over the limit of 4 MiB for an attachment.",
        name
    )
}
