//! Counts each token and each cent once, in whichever way the CLI reports them.

use std::mem;

use goalpost_model::run::Usage;

use super::{ledger::Ledger, messages::Cost, quirks::Quirks};

pub struct Meter {
    quirks: Quirks,
    /// What the conversation has been charged so far.
    charged: f64,
    /// The tokens reported before this turn, where they count from the start of the process.
    earlier_tokens: Usage,
    /// Where they come in a notice, and not with the turn's end.
    tokens_of_turn: Usage,
    /// Where there is one, it alone tells what was used.
    pub ledger: Option<Ledger>,
}

/// What the end of a turn tells.
pub struct TurnCount {
    /// What is not counted in another way.
    pub usage: Usage,
    pub has_used_tokens: bool,
}

impl Meter {
    pub fn new(charged: f64, quirks: &Quirks) -> Self {
        Self {
            quirks: *quirks,
            charged,
            earlier_tokens: Usage::default(),
            tokens_of_turn: Usage::default(),
            ledger: None,
        }
    }

    pub fn start_new_conversation(&mut self) {
        self.charged = 0.0;
    }

    /// Each notice has the turn's total so far.
    pub fn note_tokens_of_turn(&mut self, total: Usage) {
        self.tokens_of_turn = total;
    }

    pub fn count_chunk(&self, tokens: Usage) -> Usage {
        if self.quirks.usage_in_chunks {
            tokens
        } else {
            Usage::default()
        }
    }

    /// The `total` is that of the whole conversation.
    pub fn count_cost(&mut self, total: &Cost) -> Usage {
        let mut usage = Usage::default();
        if self.ledger.is_none() && total.currency == "USD" && total.amount > self.charged {
            usage.cost_usd = Some(total.amount - self.charged);
            self.charged = total.amount;
        }
        usage
    }

    pub fn count_ledger(&mut self) -> Usage {
        self.ledger
            .as_mut()
            .map(Ledger::new_usage)
            .unwrap_or_default()
    }

    pub fn count_turn(&mut self, tokens: Usage) -> TurnCount {
        let reported = tokens.plus(mem::take(&mut self.tokens_of_turn));
        let earlier = self.earlier_tokens;
        let is_reported = reported != Usage::default();
        if self.quirks.cumulative_usage && is_reported {
            self.earlier_tokens = reported;
        }
        let usage = if self.ledger.is_some() || self.quirks.usage_in_chunks {
            self.count_ledger()
        } else {
            Usage {
                input_tokens: reported.input_tokens.saturating_sub(earlier.input_tokens),
                output_tokens: reported.output_tokens.saturating_sub(earlier.output_tokens),
                cost_usd: None,
            }
        };
        TurnCount {
            usage,
            has_used_tokens: is_reported && reported != earlier,
        }
    }
}
