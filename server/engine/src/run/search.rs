//! How far the search for a better number has come.

use goalpost_proof::number::Comma;
use serde::{Deserialize, Serialize};

use super::ending::Ending;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are stored, and each says something else"
)]
pub struct Search {
    /// Whether there are files to go back to. There are none until the checks pass.
    pub has_best: bool,
    /// Of those files. It outlasts the run's end, and shows whether anybody has changed them since.
    pub best_fingerprint: Option<u64>,
    /// Whether the run has once met its goal.
    pub was_met: bool,
    /// Whether the user has since asked for more. That work is kept, whatever it gives.
    pub is_answering: bool,
    /// Whether the command gives its number only the first time in a copy, as an incremental build does.
    pub needs_fresh_copies: bool,
    /// Whether the checks have passed on the files as they are.
    pub is_judged: bool,
    /// Whether the user or the reviewer has asked for this round, so that it need only be no worse.
    pub is_asked_for: bool,
    /// Whether the rounds are over, and the result is being judged. The time limit does not end that.
    pub is_concluding: bool,
    pub stance: Stance,
    /// The rounds in a row that have gained nothing.
    pub misses: u32,
    /// The limit that has cut the rounds short.
    pub cut_by: Option<Ending>,
    /// What the agent said of the round that the run holds.
    pub best_reply: Option<String>,
    /// The files of the benchmark that were put back in this round.
    pub put_back: String,
    pub comma: Option<Comma>,
}

/// What the agent has said at the end of its round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    #[default]
    GoesOn,
    Done,
    Blocked,
}
