//! The user's words to an agent, with what they attached.

use goalpost_agents::delivery::with_attachments;
use goalpost_model::message::Attachment;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

impl Said {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.attachments.is_empty()
    }

    /// It names each attachment, so an agent that was not shown one can still open it.
    pub fn for_agent(&self) -> String {
        with_attachments(&self.text, &self.attachments)
    }
}

impl From<&str> for Said {
    fn from(text: &str) -> Self {
        Self {
            text: text.trim().to_owned(),
            attachments: Vec::new(),
        }
    }
}
