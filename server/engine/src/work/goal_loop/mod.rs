//! The goal loop: given a run's progress and what just happened, what comes next. It does no I/O.

#[cfg(test)]
mod tests;

use goalpost_agents::{
    Agent,
    delivery::Verdict,
    protocol::{Failure, Reply, Reset},
};
use goalpost_sandbox::Exit;

use crate::{
    check::{CheckEnd, CheckResult},
    run::{Next, Outcome, Progress, Reason, Record, Step, last_line, quote},
};

const IDLE_ROUNDS_ALLOWED: u32 = 3;
const LONGEST_BACKOFF_SECONDS: u64 = 1800;

/// What the loop looks at, and never changes.
pub struct Facts<'a> {
    pub record: &'a Record,
    pub steps: &'a [Step],
    pub agent: &'a Agent,
    /// Whether the agent's own goal loop has a turn under way.
    pub agent_is_at_work: bool,
    pub retry_seconds: u64,
    /// In milliseconds since 1970.
    pub now: i64,
}

#[derive(Clone, Debug)]
pub enum Event {
    Started,
    TurnEnded(Reply),
    TurnFailed {
        failure: Failure,
        stderr: String,
    },
    /// The agent would have stopped, and its own goal loop sends it on.
    AgentWentOn,
    AgentExited {
        exit: Exit,
        stderr: String,
    },
    /// The agent could not resume its conversation.
    ConversationLost,
    FellSilent {
        stderr: String,
    },
    FilesCompared {
        have_changed: bool,
    },
    CheckEnded(CheckResult),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Work(Task),
    End(Outcome),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Count a round, and send the next turn.
    StartRound,
    /// Count a round that the agent has begun by itself, and listen on.
    FollowRound,
    /// Send the turn of the round that is already counted.
    RepeatTurn,
    CompareFiles,
    RunCheck {
        command: String,
    },
}

pub fn next_action(progress: &mut Progress, facts: &Facts, event: Event) -> Action {
    match event {
        Event::Started if progress.round_is_open => Action::Work(Task::RepeatTurn),
        Event::Started => another_round(progress, facts),
        Event::TurnEnded(reply) => after_reply(progress, facts, &reply),
        Event::TurnFailed { failure, stderr } => {
            Action::End(outcome_of_failure(progress, facts, failure, &stderr))
        }
        Event::AgentWentOn => {
            progress.close_round("");
            after_unfinished_round(progress, facts)
        }
        Event::AgentExited { exit, stderr } => {
            let last_words = last_line(&stderr);
            end_with(Reason::AgentCrashed { exit, last_words }, &stderr)
        }
        Event::ConversationLost => {
            progress.conversation = None;
            Action::Work(Task::RepeatTurn)
        }
        Event::FellSilent { stderr } => {
            let seconds = facts.record.limits.silence_seconds;
            end_with(Reason::SilenceLimit { seconds }, &stderr)
        }
        Event::FilesCompared { have_changed } => after_comparison(progress, facts, have_changed),
        Event::CheckEnded(result) => after_check(progress, facts, result),
    }
}

/// The limit on time or cost that is used up. These end a run in the middle of a round too.
pub fn spent_limit(record: &Record) -> Option<Reason> {
    if let Some(reason) = spent_time(record) {
        return Some(reason);
    }
    if let Some(dollars) = record.limits.max_cost_usd
        && record.cost_usd() >= dollars
    {
        return Some(Reason::CostLimit { dollars });
    }
    None
}

pub fn spent_time(record: &Record) -> Option<Reason> {
    let seconds = record.limits.timeout_seconds;
    (record.elapsed_ms / 1000 >= seconds).then_some(Reason::TimeLimit { seconds })
}

/// The limit that allows no further round.
fn reached_limit(record: &Record) -> Option<Reason> {
    let rounds = record.limits.max_rounds;
    if record.rounds >= rounds {
        return Some(Reason::RoundLimit { rounds });
    }
    spent_limit(record)
}

fn another_round(progress: &Progress, facts: &Facts) -> Action {
    if let Some(limit) = reached_limit(facts.record) {
        return stop_unfinished(progress, limit);
    }
    if facts.agent_is_at_work {
        Action::Work(Task::FollowRound)
    } else {
        Action::Work(Task::StartRound)
    }
}

fn after_reply(progress: &mut Progress, facts: &Facts, reply: &Reply) -> Action {
    progress.close_round(&reply.text);
    let is_goal = facts.steps[progress.step].is_goal;
    let verdict = match reply.verdict {
        Some(verdict) => verdict,
        None if is_goal => Verdict::of_reply(&reply.text),
        None => Verdict::Met,
    };
    match verdict {
        Verdict::Blocked => end_with(Reason::Blocked, &reply.text),
        Verdict::Continue => after_unfinished_round(progress, facts),
        Verdict::Met if progress.step + 1 < facts.steps.len() => {
            progress.begin_next_step();
            another_round(progress, facts)
        }
        Verdict::Met => match facts.record.done_when.clone() {
            Some(command) => Action::Work(Task::RunCheck { command }),
            None if is_goal => Action::End(Reason::GoalMet.into()),
            None => Action::End(Reason::Finished.into()),
        },
    }
}

fn after_unfinished_round(progress: &Progress, facts: &Facts) -> Action {
    match reached_limit(facts.record) {
        Some(limit) => stop_unfinished(progress, limit),
        None => Action::Work(Task::CompareFiles),
    }
}

fn after_comparison(progress: &mut Progress, facts: &Facts, have_changed: bool) -> Action {
    if have_changed {
        progress.rounds_without_change = 0;
    } else {
        progress.rounds_without_change += 1;
    }
    if progress.rounds_without_change >= IDLE_ROUNDS_ALLOWED {
        return stop_unfinished(progress, Reason::NoProgress);
    }
    another_round(progress, facts)
}

fn after_check(progress: &mut Progress, facts: &Facts, result: CheckResult) -> Action {
    let CheckResult { end, output } = result;
    let command = quote(facts.record.done_when.as_deref().unwrap_or_default());
    // The first hang or missing file goes back to the agent, whose own work may be the cause.
    let was_broken_before = progress.broken_checks_in_a_row > 0;
    if matches!(end, CheckEnd::Passed | CheckEnd::Failed) {
        progress.broken_checks_in_a_row = 0;
    } else {
        progress.broken_checks_in_a_row += 1;
    }

    if end == CheckEnd::Passed {
        return Action::End(Reason::CheckPassed { command }.into());
    }
    if end == CheckEnd::NotInstalled || (end == CheckEnd::CannotRun && was_broken_before) {
        let error = last_line(&output);
        return end_with(Reason::CheckCannotRun { command, error }, &output);
    }
    if let Some(limit) = spent_time(facts.record) {
        return Action::End(limit.into());
    }
    if end == CheckEnd::NeverEnded && was_broken_before {
        return end_with(Reason::CheckNeverEnds { command }, &output);
    }
    progress.next = Next::FixCheck { output };
    after_unfinished_round(progress, facts)
}

/// Shows the check's output, if a check is what stands in the way.
fn stop_unfinished(progress: &Progress, reason: Reason) -> Action {
    match &progress.next {
        Next::FixCheck { output } => end_with(reason, output),
        Next::BeginStep | Next::CarryOn => Action::End(reason.into()),
    }
}

fn end_with(reason: Reason, detail: &str) -> Action {
    Action::End(Outcome::with_detail(reason, detail))
}

fn outcome_of_failure(
    progress: &mut Progress,
    facts: &Facts,
    failure: Failure,
    stderr: &str,
) -> Outcome {
    let agent = facts.agent.label().to_owned();
    match failure {
        Failure::NotSignedIn(said) => {
            let sign_in_command = facts.agent.family.sign_in.map(str::to_owned);
            let reason = Reason::NotSignedIn {
                agent,
                sign_in_command,
            };
            Outcome::with_detail(reason, &format!("{stderr}\n{said}"))
        }
        Failure::RateLimited { detail, reset } => {
            let resumes_at = end_of_wait(reset, progress.waits_in_a_row, facts);
            progress.waits_in_a_row += 1;
            Outcome {
                resumes_at: Some(resumes_at),
                ..Outcome::with_detail(Reason::RateLimited { agent }, &detail)
            }
        }
        Failure::BudgetSpent => {
            let dollars = facts.record.limits.max_cost_usd.unwrap_or_default();
            Reason::CostLimit { dollars }.into()
        }
        Failure::Refused => Outcome::with_detail(Reason::Refused, stderr),
        Failure::NoReply | Failure::ConversationLost => {
            Outcome::with_detail(Reason::NoReply, stderr)
        }
        Failure::Error(said) => {
            let error = quote(&said);
            Outcome::with_detail(Reason::AgentError { agent, error }, stderr)
        }
    }
}

/// The stated reset if it lies ahead, else a wait that doubles each time.
fn end_of_wait(reset: Option<Reset>, earlier_waits: u32, facts: &Facts) -> i64 {
    let seconds = match reset {
        Some(Reset::At(time)) if time > facts.now => return time,
        Some(Reset::AfterSeconds(seconds)) if seconds > 0 => seconds,
        _ => {
            let first = facts.retry_seconds.max(1);
            let doubled = first.saturating_mul(2_u64.saturating_pow(earlier_waits));
            doubled.min(LONGEST_BACKOFF_SECONDS.max(first))
        }
    };
    facts
        .now
        .saturating_add_unsigned(seconds.saturating_mul(1000))
}
