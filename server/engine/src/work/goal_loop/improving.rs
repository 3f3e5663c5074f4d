//! What follows a round whose goal is a number: it is checked and measured, and then kept or taken back.

use goalpost_agents::delivery::Verdict;
use goalpost_model::{Phrase, evidence::Level, metric::RoundFault};
use goalpost_proof::number::Standing;

use super::{
    Action, Facts, IDLE_ROUNDS_ALLOWED, Task, another_round, end_with, judging, reached_limit,
};
use crate::run::{Ending, Next, Progress, Reason, Stance};

/// Most ideas gain nothing, so an agent that has some gets more rounds than one that idles.
const MISSES_ALLOWED: u32 = 5;

/// Why a round is taken back.
#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    NoBetter,
    /// With what the agent is told of it.
    Fault(RoundFault, String),
    Unmeasurable {
        line: String,
        why: Phrase,
    },
}

pub fn resume(progress: &mut Progress, facts: &Facts) -> Action {
    if progress.search.is_concluding && progress.search.is_judged {
        return conclude(progress, facts);
    }
    progress.search.is_concluding = false;
    Action::Work(Task::ReadRound)
}

pub fn after_round(
    progress: &mut Progress,
    facts: &Facts,
    reply: &str,
    verdict: Verdict,
) -> Action {
    progress.search.is_asked_for =
        !progress.open_messages.is_empty() || matches!(progress.next, Next::SatisfyReviewer { .. });
    progress.search.stance = match verdict {
        Verdict::Continue => Stance::GoesOn,
        Verdict::Met => Stance::Done,
        Verdict::Blocked => Stance::Blocked,
    };
    progress.close_round(reply);
    match verdict {
        Verdict::Blocked if progress.search.is_answering => blocked(progress),
        Verdict::Continue if progress.search.is_answering => {
            super::after_unfinished_round(progress, facts)
        }
        _ => Action::Work(Task::ReadRound),
    }
}

pub fn after_cut(progress: &mut Progress, limit: Ending) -> Action {
    progress.search.cut_by = Some(limit);
    progress.search.is_concluding = true;
    Action::Work(Task::TakeBack(Miss::Fault(
        RoundFault::Unfinished,
        String::new(),
    )))
}

pub fn after_reading(progress: &mut Progress, facts: &Facts, has_changed: bool) -> Action {
    progress.search.is_judged = false;
    if has_changed || !progress.search.has_best {
        return check_or(facts, Task::Measure);
    }
    progress.search.misses += 1;
    progress.rounds_without_change += 1;
    progress.next = Next::Improve {
        news: "Your last round changed nothing that counts.".to_owned(),
    };
    let has_target = facts
        .record
        .outcome
        .metric
        .as_ref()
        .is_some_and(|metric| metric.target.is_some());
    if (progress.search.stance == Stance::Done && !has_target)
        || progress.rounds_without_change >= IDLE_ROUNDS_ALLOWED
    {
        return conclude(progress, facts);
    }
    after_settling(progress, facts)
}

/// `usual` is what would follow the checks, or their proof, if there were no number.
pub fn after_judging(progress: &mut Progress, facts: &Facts, usual: Action) -> Action {
    let is_broken = matches!(&usual, Action::End(ending) if !ending.reason.status().is_success());
    let (fault, told) = match &progress.next {
        _ if !facts.has_number() || usual == Action::Work(Task::WeighEvidence) => return usual,
        Next::CarryOn if is_broken => return usual,
        Next::CarryOn => {
            progress.search.is_judged = true;
            return Action::Work(if progress.search.is_concluding {
                Task::MeasureResult
            } else {
                Task::Measure
            });
        }
        _ if progress.search.is_concluding => {
            progress.search.is_concluding = false;
            return match usual {
                Action::End(_) => usual,
                Action::Work(_) => super::stop_unfinished(progress, facts, Reason::NoProgress),
            };
        }
        // Until the checks pass, the agent mends them as in any run.
        _ if !progress.search.has_best && progress.search.stance == Stance::Blocked => {
            return blocked(progress);
        }
        // An approval would end the run before its number is known.
        _ if !progress.search.has_best && matches!(usual, Action::Work(Task::Review { .. })) => {
            return super::stop_unfinished(progress, facts, Reason::NoProgress);
        }
        _ if !progress.search.has_best => return usual,
        Next::FixCheck { command, output } | Next::MendOldFailures { command, output } => (
            RoundFault::Checks,
            format!("<check>\n{command}\n</check>\n\n<output>\n{output}\n</output>"),
        ),
        Next::RestoreJudge { files, .. } => (
            RoundFault::Shortcut,
            format!("The checks passed only with your changes to: {files}"),
        ),
        Next::ClearDoubts { doubts } => (
            RoundFault::Shortcut,
            format!("<doubts>\n{doubts}\n</doubts>"),
        ),
        Next::BeginStep | Next::SatisfyReviewer { .. } | Next::Improve { .. } => return usual,
    };
    Action::Work(Task::TakeBack(Miss::Fault(fault, told)))
}

pub fn after_measuring(progress: &mut Progress, standing: Standing) -> Action {
    let search = &mut progress.search;
    progress.rounds_without_change = 0;
    if standing == Standing::Better
        || !search.has_best
        || (search.is_asked_for && standing == Standing::Same)
    {
        search.misses = 0;
        return Action::Work(Task::KeepRound);
    }
    Action::Work(Task::TakeBack(Miss::NoBetter))
}

pub fn after_miss(progress: &mut Progress, facts: &Facts, miss: Miss) -> Action {
    match miss {
        _ if progress.search.has_best => Action::Work(Task::TakeBack(miss)),
        Miss::Unmeasurable { line, why } => {
            let command = facts
                .record
                .outcome
                .metric
                .as_ref()
                .map(|metric| metric.command.clone());
            Action::End(
                Reason::Unmeasurable {
                    command: command.unwrap_or_default(),
                    line,
                    why,
                }
                .into(),
            )
        }
        Miss::Fault(_, doubts) => {
            progress.next = Next::ClearDoubts { doubts };
            super::after_unfinished_round(progress, facts)
        }
        Miss::NoBetter => after_settling(progress, facts),
    }
}

pub fn after_settling(progress: &mut Progress, facts: &Facts) -> Action {
    let (search, metric) = (&progress.search, facts.record.outcome.metric.as_ref());
    let has_reached_target = metric.is_some_and(|metric| {
        metric.target.is_some()
            && search.misses == 0
            && metric.best.is_some_and(|best| metric.meets_target(best))
    });
    let is_over = has_reached_target
        || search.is_answering
        || search.stance == Stance::Blocked
        || search.misses >= MISSES_ALLOWED;
    if search.is_concluding
        || progress.is_recheck
        || reached_limit(facts.record).is_some()
        || (is_over && progress.unheard.is_empty())
    {
        return conclude(progress, facts);
    }
    another_round(progress, facts)
}

fn conclude(progress: &mut Progress, facts: &Facts) -> Action {
    progress.search.is_concluding = true;
    if progress.search.is_judged || facts.record.outcome.changed_files.is_empty() {
        return Action::Work(Task::MeasureResult);
    }
    progress.next = Next::CarryOn;
    check_or(facts, Task::MeasureResult)
}

fn check_or(facts: &Facts, task: Task) -> Action {
    Action::Work(if facts.record.terms.has_checks() {
        Task::RunChecks
    } else {
        task
    })
}

pub fn after_result(progress: &mut Progress, facts: &Facts) -> Action {
    let metric = facts.record.outcome.metric.clone().unwrap_or_default();
    let (before, best) = (
        metric.before.unwrap_or_default(),
        metric.best.unwrap_or_default(),
    );
    let (value, target) = (
        metric.text_of(before),
        metric.text_of(metric.target.unwrap_or_default()),
    );
    let search = &mut progress.search;
    search.is_answering = false;
    let cut_by = search.cut_by.take();
    // The checks were what was left to do.
    let has_mended = metric.target.is_some()
        && metric.meets_target(best)
        && facts
            .record
            .outcome
            .evidence
            .as_ref()
            .is_some_and(|evidence| evidence.level == Level::Proven);
    if metric.is_met() || has_mended {
        search.was_met = true;
        let improved = Reason::Improved {
            gain: metric.change().unwrap_or_default(),
        };
        return judging::review_or_end(
            facts,
            if facts.record.terms.has_checks() {
                judging::success(facts)
            } else {
                improved
            },
        );
    }
    let limit = cut_by
        .map(|ending| *ending.reason)
        .or(reached_limit(facts.record));
    let was_deceived = search.misses == 0
        && search.stance != Stance::Blocked
        && limit.is_none()
        && !progress.is_recheck;
    if was_deceived {
        progress.next = Next::Improve {
            news: "Measured afresh, the number is not good enough yet.".to_owned(),
        };
        return another_round(progress, facts);
    }
    let why = limit.map(|limit| limit.text().to_string());
    let reason = match (metric.is_confirmed, search.stance) {
        (true, _) => Reason::TargetMissed {
            best: metric.text_of(best),
            target,
        },
        (false, Stance::Blocked) => return blocked(progress),
        (false, _) => Reason::NoGain { value },
    };
    end_with(reason, &why.unwrap_or_default())
}

fn blocked(progress: &Progress) -> Action {
    end_with(
        Reason::Blocked,
        progress.replies.last().map_or("", String::as_str),
    )
}
