//! Pairs a command line with the conversation that suits it.

use super::{
    acp::{self, Acp, Quirks},
    claude::{self, Claude},
    codex::Codex,
    conversation::Conversation,
    kind::Protocol,
    pi::{self, Pi},
    plain::Plain,
    setup::Setup,
};

pub struct Launch {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub conversation: Box<dyn Conversation>,
}

/// Adds the protocol's own arguments to `words`.
pub fn launch(
    protocol: Protocol,
    mut words: Vec<String>,
    setup: Setup,
    model: Option<&str>,
    quirks: &Quirks,
) -> Launch {
    let conversation: Box<dyn Conversation> = match protocol {
        Protocol::Claude => {
            words.extend(claude::arguments(&setup, model));
            Box::new(Claude::new(setup))
        }
        Protocol::Codex => Box::new(Codex::new(setup, model)),
        Protocol::Acp => {
            words.extend(acp::arguments(&setup, quirks));
            Box::new(Acp::new(setup, model, quirks))
        }
        Protocol::Pi => {
            words.extend(pi::arguments(&setup, model));
            Box::new(Pi::new(&setup))
        }
        Protocol::Plain => Box::<Plain>::default(),
    };
    Launch {
        words,
        conversation,
    }
}
