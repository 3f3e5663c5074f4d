//! What a failed turn comes to: a wait, or the end.

use goalpost_agents::protocol::{Failure, Reset};

use super::Facts;
use crate::run::{Ending, Progress, Reason, quote};

const LONGEST_BACKOFF_SECONDS: u64 = 1800;
/// Asking a provider that is down costs nothing, and most are back soon.
const LONGEST_OUTAGE_BACKOFF_SECONDS: u64 = 600;

pub fn ending_of(progress: &mut Progress, facts: &Facts, failure: Failure, stderr: &str) -> Ending {
    let agent = facts.agent.label().to_owned();
    match failure {
        Failure::NotSignedIn(said) => {
            let sign_in_command = facts.agent.family.sign_in.map(str::to_owned);
            let reason = Reason::NotSignedIn {
                agent,
                sign_in_command,
            };
            Ending::with_detail(reason, &format!("{stderr}\n{said}"))
        }
        Failure::RateLimited { detail, reset } => {
            wait_out_limit(progress, facts, agent, &detail, reset)
        }
        Failure::Unavailable(said) => {
            wait_out_outage(progress, facts, &facts.agent.name, agent, &said)
        }
        Failure::OutOfCredit(said) => Ending::with_detail(Reason::OutOfCredit { agent }, &said),
        Failure::ModelUnknown(said) => {
            let chosen = facts.record.agents.model.as_ref();
            match chosen.or(facts.agent.profile.model.as_ref()).cloned() {
                Some(model) => Ending::with_detail(Reason::ModelUnknown { agent, model }, &said),
                // The CLI's own settings chose it, so only its words can name it.
                None => ending_of(progress, facts, Failure::Error(said), stderr),
            }
        }
        Failure::BudgetSpent => {
            let dollars = facts.record.terms.limits.max_cost_usd.unwrap_or_default();
            Reason::CostLimit { dollars }.into()
        }
        Failure::Refused => Ending::with_detail(Reason::Refused, stderr),
        Failure::NoReply | Failure::ConversationLost => {
            Ending::with_detail(Reason::NoReply, stderr)
        }
        Failure::Error(said) => {
            let error = quote(&said);
            Ending::with_detail(Reason::AgentError { agent, error }, stderr)
        }
    }
}

/// Until the stated reset if that lies ahead, else for a time that doubles.
pub fn wait_out_limit(
    progress: &mut Progress,
    facts: &Facts,
    agent: String,
    detail: &str,
    reset: Option<Reset>,
) -> Ending {
    let backoff = back_off(progress, facts, LONGEST_BACKOFF_SECONDS);
    let stated = reset.map(|reset| match reset {
        Reset::At(time) => time,
        Reset::AfterSeconds(seconds) => after(facts.now, seconds),
    });
    let end = stated.filter(|time| *time > facts.now).unwrap_or(backoff);
    Ending::with_detail(Reason::RateLimited { agent }, detail).until(end)
}

/// `agent` is the label of the agent called `name`.
pub fn wait_out_outage(
    progress: &mut Progress,
    facts: &Facts,
    name: &str,
    agent: String,
    detail: &str,
) -> Ending {
    let backoff = back_off(progress, facts, LONGEST_OUTAGE_BACKOFF_SECONDS);
    let seconds = facts.outage_seconds;
    let outage = progress.outages.entry(name.to_owned()).or_default();
    match outage.wait(facts.now, backoff, seconds) {
        Some(end) => Ending::with_detail(Reason::ProviderUnavailable { agent }, detail).until(end),
        None => Ending::with_detail(Reason::ProviderStayedDown { agent, seconds }, detail),
    }
}

/// Counts one more wait, and gives its end.
fn back_off(progress: &mut Progress, facts: &Facts, longest_seconds: u64) -> i64 {
    let first = facts.retry_seconds.max(1);
    let doubled = first.saturating_mul(2_u64.saturating_pow(progress.waits_in_a_row));
    progress.waits_in_a_row += 1;
    after(facts.now, doubled.min(longest_seconds.max(first)))
}

fn after(time: i64, seconds: u64) -> i64 {
    time.saturating_add_unsigned(seconds.saturating_mul(1000))
}
