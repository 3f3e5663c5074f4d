//! What a check fails over.

use goalpost_model::{Phrase, evidence::some_tests, phrase};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failing {
    pub command: String,
    /// The first ones. There are none if the runner does not name them.
    pub tests: Vec<String>,
    pub count: usize,
}

impl Failing {
    /// The tests, or else the command.
    pub fn phrase(&self) -> Phrase {
        if self.tests.is_empty() {
            return phrase!("`%{command}`", command = self.command);
        }
        some_tests(&self.tests, self.count)
    }
}
