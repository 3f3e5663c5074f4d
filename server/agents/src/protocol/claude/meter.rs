//! Counts each token and each cent once, though Claude reports them several times.

use std::mem;

use goalpost_model::run::Usage;

use super::messages::{Message, Outcome};

#[derive(Default)]
pub struct Meter {
    /// What the conversation has been charged so far.
    charged: f64,
    /// Tokens that were counted from messages since the last result.
    counted: Usage,
    last_message_id: String,
}

impl Meter {
    pub fn new(charged: f64) -> Self {
        Self {
            charged,
            ..Self::default()
        }
    }

    /// Whether tokens were used whose cost only the next result will tell.
    pub fn awaits_cost(&self) -> bool {
        self.counted != Usage::default()
    }

    /// One message comes as an event per block, each with the same usage.
    pub fn count_message(&mut self, message: &Message) -> Usage {
        if message.id.0 == self.last_message_id {
            return Usage::default();
        }
        self.last_message_id.clone_from(&message.id.0);
        let usage = Usage {
            cost_usd: None,
            ..message.usage.total()
        };
        self.counted = self.counted.plus(usage);
        usage
    }

    /// A result has the cost, and the tokens of calls that printed no message.
    pub fn count_result(&mut self, outcome: &Outcome) -> Usage {
        let mut all = Usage::default();
        if let Some(models) = &outcome.model_usage_since_last_result {
            for model in models.values() {
                all = all.plus(model.total());
            }
        } else if let Some(total) = outcome.total_cost_usd {
            // Older versions give only the conversation's running total.
            all.cost_usd = Some((total - self.charged).max(0.0));
        }
        self.charged += all.cost_usd.unwrap_or(0.0);
        let counted = mem::take(&mut self.counted);
        Usage {
            input_tokens: all.input_tokens.saturating_sub(counted.input_tokens),
            output_tokens: all.output_tokens.saturating_sub(counted.output_tokens),
            cost_usd: all.cost_usd,
        }
    }
}
