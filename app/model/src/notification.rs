//! The addresses and commands that are told of runs.

use macro_rules_attribute::apply;

/// What became of a test message.
#[apply(wire)]
pub struct Delivery {
    /// The address's host, or the command's program. The rest may be a secret.
    pub target: String,
    /// Null if it arrived.
    pub error: Option<String>,
}
