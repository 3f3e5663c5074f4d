//! What `OpenCode`'s own server knows, and its protocol leaves out: all that a conversation has used,
//! the status of an error, and how long it means to sleep.

use std::{collections::BTreeMap, sync::Arc};

use goalpost_model::{run::Usage, share::segment};
use goalpost_support::now;
use macro_rules_attribute::apply;

use crate::protocol::{
    failure::{Failure, RETRIES_ALLOWED},
    json::{List, lenient, read},
    reset::Reset,
    setup::{ConversationId, LocalServer},
    wording::Source,
};

/// A retry that is this far off follows the provider's word on when its limit ends.
pub const LONG_SLEEP_MS: i64 = 30_000;

#[apply(lenient)]
pub struct Totals {
    pub cost: f64,
    pub tokens: Option<Tokens>,
}

#[apply(lenient)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub reasoning: u64,
    pub cache: Cache,
}

#[apply(lenient)]
pub struct Cache {
    pub read: u64,
    pub write: u64,
}

#[apply(lenient)]
pub struct Standing {
    #[serde(rename = "type")]
    pub kind: String,
    pub attempt: u64,
    pub message: String,
    /// When it tries again, in milliseconds since 1970.
    pub next: i64,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct ApiError {
    pub status_code: Option<i64>,
    pub response_body: String,
}

impl Totals {
    fn usage(&self) -> Option<Usage> {
        let tokens = self.tokens.as_ref()?;
        let cached = tokens.cache.read.saturating_add(tokens.cache.write);
        Some(Usage {
            input_tokens: tokens.input.saturating_add(cached),
            output_tokens: tokens.output.saturating_add(tokens.reasoning),
            cost_usd: Some(self.cost),
        })
    }
}

pub struct Ledger {
    server: Arc<dyn LocalServer>,
    conversation_path: String,
    counted: Usage,
}

impl Ledger {
    /// None if the server does not answer, or keeps no totals.
    pub fn open(server: &Arc<dyn LocalServer>, conversation: &ConversationId) -> Option<Self> {
        let mut ledger = Self {
            server: Arc::clone(server),
            conversation_path: format!("/session/{}", segment(&conversation.0)),
            counted: Usage::default(),
        };
        ledger.counted = ledger.total()?;
        Some(ledger)
    }

    fn get(&self, rest: &str) -> serde_json::Value {
        self.server
            .get(&format!("{}{rest}", self.conversation_path))
    }

    /// With that of its subagents.
    fn total(&self) -> Option<Usage> {
        let own = read::<Totals>(&self.get("")).usage()?;
        let subagents: List<Totals> = read(&self.get("/children"));
        let others = subagents.into_iter().filter_map(|totals| totals.usage());
        Some(others.fold(own, Usage::plus))
    }

    /// What was used since it was last asked.
    pub fn new_usage(&mut self) -> Usage {
        let total = self.total().unwrap_or_default();
        let cost = |usage: Usage| usage.cost_usd.unwrap_or(0.0);
        let new = Usage {
            input_tokens: total.input_tokens.saturating_sub(self.counted.input_tokens),
            output_tokens: total
                .output_tokens
                .saturating_sub(self.counted.output_tokens),
            // Sums of fractions differ in their last digits.
            cost_usd: Some(cost(total) - cost(self.counted)).filter(|more| *more > 1e-9),
        };
        self.counted = self.counted.plus(new);
        new
    }

    /// The failure over which it sleeps long, or has tried often enough.
    pub fn lasting_retry(&self) -> Option<Failure> {
        let standings: BTreeMap<String, Standing> = read(&self.server.get("/session/status"));
        let retry = standings
            .into_values()
            .find(|standing| standing.kind == "retry")?;
        let failure = Failure::of_retried_call(None, &retry.message);
        if retry.next.saturating_sub(now()) < LONG_SLEEP_MS {
            return (retry.attempt > RETRIES_ALLOWED).then_some(failure);
        }
        Some(
            match Failure::of_error(None, &retry.message, Source::Provider) {
                Failure::Error(detail) | Failure::RateLimited { detail, .. } => {
                    Failure::RateLimited {
                        detail,
                        reset: Some(Reset::At(retry.next)),
                    }
                }
                _ => failure,
            },
        )
    }

    /// For a turn that the provider has refused with these words.
    pub fn refusal(&self, words: &str) -> Failure {
        let newest = self.get("/message?limit=1");
        let error: ApiError = read(&newest[0]["info"]["error"]["data"]);
        let with_body = format!("{words}\n{}", error.response_body);
        match Failure::of_error(error.status_code, with_body.trim(), Source::Provider) {
            Failure::Error(_) => Failure::Error(words.to_owned()),
            failure => failure,
        }
    }
}
