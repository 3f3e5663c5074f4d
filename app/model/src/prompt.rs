//! A rendered prompt, and what an agent is sent for it.

use macro_rules_attribute::apply;

#[apply(wire)]
pub struct Rendered {
    pub locale: String,
    pub variant: Option<String>,
    pub used_fallback: bool,
    /// `variants` or `legacy-locales`.
    pub source: String,
    pub prelude: String,
    pub user: String,
    pub system: String,
    pub prompt: String,
    /// One entry per step. Empty when the agent is unknown.
    pub delivery: Vec<Delivered>,
}

/// Exactly what one step sends.
#[apply(wire)]
pub struct Delivered {
    pub command: Option<String>,
    pub messages: Vec<String>,
    /// Set where the agent takes a system prompt apart from the messages.
    pub system: Option<String>,
    /// The condition handed to the agent's own goal loop.
    pub goal: Option<String>,
}
