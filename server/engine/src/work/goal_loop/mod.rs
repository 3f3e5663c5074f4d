//! The goal loop: given a run's progress and what just happened, what comes next. It does no I/O.

mod failing;
mod improving;
mod judging;
#[cfg(test)]
mod tests;

use std::mem;

use goalpost_agents::{
    Agent,
    delivery::Verdict,
    protocol::{Failure, Reply},
};
use goalpost_proof::{Finding, number::Standing};
use goalpost_sandbox::Exit;

pub use self::{improving::Miss, judging::Review};
use crate::{
    checks::check::CheckResult,
    run::{Ending, Next, Progress, Reason, Record, Step, last_line},
};

const IDLE_ROUNDS_ALLOWED: u32 = 3;

/// What the loop looks at, and never changes.
pub struct Facts<'a> {
    pub record: &'a Record,
    pub steps: &'a [Step],
    pub agent: &'a Agent,
    /// Whether the agent's own goal loop has a turn under way.
    pub agent_is_at_work: bool,
    /// Whether the work that was last checked has changed any file.
    pub has_changes: bool,
    /// The guards that were red on it, though it has broken nothing.
    pub excused: &'a [String],
    /// In the user's own words.
    pub goal: &'a str,
    pub retry_seconds: u64,
    pub outage_seconds: u64,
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
    /// The session has spent its share of the day's budget.
    ShareSpent,
    FellSilent {
        stderr: String,
    },
    FilesCompared {
        have_changed: bool,
    },
    ChecksEnded(Vec<CheckResult>),
    EvidenceWeighed(Box<Finding>),
    Reviewed(Review),
    /// A limit has ended a round of a run whose goal is a number.
    CutShort(Ending),
    RoundRead {
        has_changed: bool,
    },
    Measured(Standing),
    /// The round has been found unfit to measure.
    Missed(Miss),
    /// The round is kept or taken back.
    RoundSettled,
    ResultMeasured,
    /// A message came in while the run was about to end.
    UserSpoke,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Work(Task),
    End(Ending),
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
    RunChecks,
    /// Take the further looks that passing checks call for.
    WeighEvidence,
    Review {
        reviewer: String,
    },
    /// Put back the benchmark, and compare the files with the best round's.
    ReadRound,
    /// Against the best round.
    Measure,
    KeepRound,
    TakeBack(Miss),
    /// Afresh, against the start.
    MeasureResult,
}

impl Task {
    fn is_judgement(&self) -> bool {
        !matches!(
            self,
            Self::StartRound | Self::FollowRound | Self::RepeatTurn | Self::CompareFiles
        )
    }
}

impl Facts<'_> {
    fn has_number(&self) -> bool {
        self.record.outcome.metric.is_some()
    }

    /// The steps before the last only prepare.
    fn is_measured(&self, progress: &Progress) -> bool {
        self.has_number() && progress.step + 1 == self.steps.len()
    }
}

pub fn next_action(progress: &mut Progress, facts: &Facts, event: Event) -> Action {
    let awaited_judgement = mem::take(&mut progress.awaits_judgement);
    let action = match event {
        Event::Started if awaited_judgement && facts.has_number() => {
            improving::resume(progress, facts)
        }
        Event::Started if awaited_judgement => judging::after_claim(progress, facts),
        Event::ShareSpent => Action::Work(Task::RepeatTurn),
        Event::Started if progress.round_is_open => Action::Work(Task::RepeatTurn),
        Event::Started | Event::UserSpoke => another_round(progress, facts),
        Event::TurnEnded(reply) => after_reply(progress, facts, &reply),
        Event::TurnFailed { failure, stderr } => {
            Action::End(failing::ending_of(progress, facts, failure, &stderr))
        }
        Event::AgentWentOn if facts.is_measured(progress) => {
            improving::after_round(progress, facts, "", Verdict::Continue)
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
            let seconds = facts.record.terms.limits.silence_seconds;
            end_with(Reason::SilenceLimit { seconds }, &stderr)
        }
        Event::FilesCompared { have_changed } => after_comparison(progress, facts, have_changed),
        Event::ChecksEnded(results) => {
            let usual = judging::after_checks(progress, facts, results);
            improving::after_judging(progress, facts, usual)
        }
        Event::EvidenceWeighed(finding) => {
            let usual = judging::after_weighing(progress, facts, &finding);
            improving::after_judging(progress, facts, usual)
        }
        Event::CutShort(limit) => improving::after_cut(progress, limit),
        Event::RoundRead { has_changed } => improving::after_reading(progress, facts, has_changed),
        Event::Measured(standing) => improving::after_measuring(progress, standing),
        Event::Missed(miss) => improving::after_miss(progress, facts, miss),
        Event::RoundSettled => improving::after_settling(progress, facts),
        Event::ResultMeasured => improving::after_result(progress, facts),
        Event::Reviewed(review) => judging::after_review(progress, facts, review),
    };
    // If Goalpost is stopped now, the work is judged afterwards and not asked for again.
    progress.awaits_judgement |= matches!(&action, Action::Work(task) if task.is_judgement());
    action
}

/// The limit on time or cost that is used up. These end a run in the middle of a round too.
pub fn spent_limit(record: &Record) -> Option<Reason> {
    if let Some(reason) = spent_time(record) {
        return Some(reason);
    }
    if let Some(dollars) = record.terms.limits.max_cost_usd
        && record.outcome.cost_usd() >= dollars
    {
        return Some(Reason::CostLimit { dollars });
    }
    None
}

/// The last checks of a search go on, since they judge what the time has brought.
pub fn spent_time_for_checks(record: &Record, progress: &Progress) -> Option<Reason> {
    spent_time(record).filter(|_| !progress.search.is_concluding)
}

pub fn spent_time(record: &Record) -> Option<Reason> {
    let seconds = record.terms.limits.timeout_seconds;
    (record.outcome.elapsed_ms / 1000 >= seconds).then_some(Reason::TimeLimit { seconds })
}

/// The limit that allows no further round.
pub fn reached_limit(record: &Record) -> Option<Reason> {
    let rounds = record.terms.limits.max_rounds;
    if record.outcome.rounds >= rounds {
        return Some(Reason::RoundLimit { rounds });
    }
    spent_limit(record)
}

fn another_round(progress: &Progress, facts: &Facts) -> Action {
    if let Some(limit) = reached_limit(facts.record) {
        return stop_unfinished(progress, facts, limit);
    }
    if facts.agent_is_at_work {
        Action::Work(Task::FollowRound)
    } else {
        Action::Work(Task::StartRound)
    }
}

fn after_reply(progress: &mut Progress, facts: &Facts, reply: &Reply) -> Action {
    let is_goal = facts.steps[progress.step].is_goal;
    let verdict = match reply.verdict {
        Some(verdict) => verdict,
        None if is_goal => Verdict::of_reply(&reply.text),
        None => Verdict::Met,
    };
    if facts.is_measured(progress) && progress.unheard.is_empty() {
        return improving::after_round(progress, facts, &reply.text, verdict);
    }
    progress.close_round(&reply.text);
    match verdict {
        _ if !progress.unheard.is_empty() => another_round(progress, facts),
        Verdict::Blocked => end_with(Reason::Blocked, &reply.text),
        Verdict::Continue => after_unfinished_round(progress, facts),
        Verdict::Met if progress.step + 1 < facts.steps.len() => {
            progress.begin_next_step();
            another_round(progress, facts)
        }
        Verdict::Met => judging::after_claim(progress, facts),
    }
}

fn after_unfinished_round(progress: &Progress, facts: &Facts) -> Action {
    if (progress.is_recheck || progress.search.is_concluding) && progress.unheard.is_empty() {
        let reason = Reason::FailsAgain(judging::failing(progress, facts));
        return stop_unfinished(progress, facts, reason);
    }
    match reached_limit(facts.record) {
        Some(limit) => stop_unfinished(progress, facts, limit),
        None => Action::Work(Task::CompareFiles),
    }
}

fn after_comparison(progress: &mut Progress, facts: &Facts, have_changed: bool) -> Action {
    let record = facts.record;
    let is_research = record.outcome.changed_files.is_empty()
        && !record.terms.has_checks()
        && progress.next == Next::CarryOn;
    // All that a first round says is new.
    let has_found_more = mem::take(&mut progress.has_found_more) && record.outcome.rounds > 1;
    if have_changed || (is_research && has_found_more) || !progress.unheard.is_empty() {
        progress.rounds_without_change = 0;
    } else {
        progress.rounds_without_change += 1;
    }
    // It was told of them, and stands by its work.
    let leaves_old_failures = matches!(progress.next, Next::MendOldFailures { .. })
        && mem::replace(&mut progress.was_told_of_old_failures, true)
        && progress.rounds_without_change > 0;
    if leaves_old_failures || progress.rounds_without_change >= IDLE_ROUNDS_ALLOWED {
        let reason = match progress.next {
            Next::FixCheck { .. } => Reason::StuckOn(judging::failing(progress, facts)),
            _ => Reason::NoProgress,
        };
        return stop_unfinished(progress, facts, reason);
    }
    another_round(progress, facts)
}

/// Names what stands in the way, if that is more than a limit.
fn stop_unfinished(progress: &Progress, facts: &Facts, reason: Reason) -> Action {
    match &progress.next {
        Next::FixCheck { output, .. } => end_with(reason, output),
        Next::MendOldFailures { output, .. } => end_with(
            Reason::OldFailures(judging::failing(progress, facts)),
            output,
        ),
        Next::ClearDoubts { .. } => Action::End(Reason::Doubtful.into()),
        Next::RestoreJudge { files, output, .. } => {
            let files = files.clone();
            end_with(Reason::TestsChanged { files }, output)
        }
        Next::SatisfyReviewer { missing } => {
            let agent = facts.record.terms.reviewer.clone().unwrap_or_default();
            end_with(Reason::ReviewRefused { agent }, missing)
        }
        Next::BeginStep | Next::CarryOn | Next::Improve { .. } => Action::End(reason.into()),
    }
}

fn end_with(reason: Reason, detail: &str) -> Action {
    Action::End(Ending::with_detail(reason, detail))
}
