//! Size limits, and the limits of one run.

use macro_rules_attribute::apply;

const MIB: usize = 1024 * 1024;

pub const ANSWER_BYTES: usize = MIB;
pub const REQUEST_BYTES: usize = 4 * MIB;
pub const ATTACHMENT_BYTES: u64 = REQUEST_BYTES as u64;
pub const MOST_ATTACHMENTS: usize = 20;
pub const PROMPT_BYTES: usize = 4 * MIB;
pub const PACKAGE_FILE_BYTES: u64 = MIB as u64;
pub const TEMPLATE_DEPTH: usize = 64;
pub const UNPACKED_BYTES: u64 = 100 * MIB as u64;
pub const UNPACKED_FILES: usize = 10_000;
pub const EVENT_BYTES: usize = 256 * 1024;

/// The limits that a user asks for. One left out keeps its present value.
#[apply(wire)]
#[derive(Copy, Default)]
#[serde(deny_unknown_fields)]
pub struct RequestedLimits {
    pub max_rounds: Option<u32>,
    pub timeout_seconds: Option<u64>,
    pub max_cost_usd: Option<f64>,
    pub silence_seconds: Option<u64>,
    pub check_seconds: Option<u64>,
}

/// The limits in force. They count over the whole run, without time queued or waiting.
#[apply(wire)]
#[derive(Copy)]
pub struct Limits {
    pub max_rounds: u32,
    pub timeout_seconds: u64,
    pub max_cost_usd: Option<f64>,
    /// How long the agent may print nothing.
    pub silence_seconds: u64,
    /// How long the done-when command may take.
    pub check_seconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_rounds: 20,
            timeout_seconds: 4 * 3600,
            max_cost_usd: None,
            silence_seconds: 1200,
            check_seconds: 600,
        }
    }
}

impl Limits {
    pub fn with(self, requested: RequestedLimits) -> Self {
        Self {
            max_rounds: requested.max_rounds.unwrap_or(self.max_rounds),
            timeout_seconds: requested.timeout_seconds.unwrap_or(self.timeout_seconds),
            max_cost_usd: requested.max_cost_usd.or(self.max_cost_usd),
            silence_seconds: requested.silence_seconds.unwrap_or(self.silence_seconds),
            check_seconds: requested.check_seconds.unwrap_or(self.check_seconds),
        }
    }
}

impl From<Limits> for RequestedLimits {
    fn from(limits: Limits) -> Self {
        Self {
            max_rounds: Some(limits.max_rounds),
            timeout_seconds: Some(limits.timeout_seconds),
            max_cost_usd: limits.max_cost_usd,
            silence_seconds: Some(limits.silence_seconds),
            check_seconds: Some(limits.check_seconds),
        }
    }
}

impl RequestedLimits {
    /// The names of the limits that are zero or less.
    pub fn unusable(&self) -> impl Iterator<Item = &'static str> {
        let mut names = Vec::new();
        if self.max_rounds == Some(0) {
            names.push("maxRounds");
        }
        if self.timeout_seconds == Some(0) {
            names.push("timeoutSeconds");
        }
        if let Some(cost) = self.max_cost_usd
            && (!cost.is_finite() || cost <= 0.0)
        {
            names.push("maxCostUsd");
        }
        if self.silence_seconds == Some(0) {
            names.push("silenceSeconds");
        }
        if self.check_seconds == Some(0) {
            names.push("checkSeconds");
        }
        names.into_iter()
    }
}
