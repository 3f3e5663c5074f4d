//! What follows once the agent says that its last step is done: the checks, their proof, the reviewer.

use std::mem;

use goalpost_agents::{delivery::doubts_as_text, protocol::Reset};
use goalpost_model::evidence::{Level, Proof, test_title};
use goalpost_proof::Finding;
use goalpost_workspace::some_of;

use super::{
    Action, Facts, Task, after_unfinished_round, end_with,
    failing::{wait_out_limit, wait_out_outage},
    reached_limit, spent_limit, spent_time_for_checks, stop_unfinished,
};
use crate::{
    checks::check::{CheckEnd, CheckResult},
    run::{FailedCheck, Failing, Next, Progress, Reason, last_line, quote},
};

const MOST_TESTS_NAMED: usize = 5;
const GOALS_ABOUT_ALL_TESTS: [&str; 7] = [
    "tests pass",
    "failing tests",
    "all tests",
    "the tests",
    "suite",
    "green",
    "测试",
];

#[derive(Clone, Debug)]
pub enum Review {
    Approved {
        reasons: String,
    },
    Refused {
        missing: String,
    },
    /// It failed, or said neither. It was asked twice.
    NoVerdict {
        said: String,
    },
    MustWait {
        detail: String,
        reset: Option<Reset>,
    },
    Unavailable {
        detail: String,
    },
}

pub fn after_claim(progress: &Progress, facts: &Facts) -> Action {
    if facts.record.terms.has_checks() {
        return Action::Work(Task::RunChecks);
    }
    let is_goal = facts.steps[progress.step].is_goal;
    review_or_end(
        facts,
        if is_goal {
            Reason::GoalMet
        } else {
            Reason::Finished
        },
    )
}

pub fn after_checks(
    progress: &mut Progress,
    facts: &Facts,
    mut results: Vec<CheckResult>,
) -> Action {
    let is_sound =
        |result: &CheckResult| result.has_passed() || facts.excused.contains(&result.command);
    let is_old = |(check, result): (usize, &CheckResult)| {
        is_sound(result) || result.has_only_old_failures(progress.before_work(check))
    };
    let are_all_old = facts.has_changes && results.iter().enumerate().all(is_old);
    results.retain(|result| !is_sound(result));
    if are_all_old && facts.record.terms.allows_old_failures {
        results.clear();
    }
    let ending_in = |end| results.iter().find(|result| result.end == end);
    // The first hang or missing file goes back to the agent, whose own work may be the cause.
    let was_broken_before = progress.broken_checks_in_a_row > 0;
    if results.iter().all(|result| result.end == CheckEnd::Failed) {
        progress.broken_checks_in_a_row = 0;
    } else {
        progress.broken_checks_in_a_row += 1;
    }

    progress.failed_check = None;
    if results.is_empty() {
        // After a recheck, it would still tell of the failure.
        progress.next = Next::CarryOn;
        return match facts.record.terms.proof {
            Proof::Strict => Action::Work(Task::WeighEvidence),
            Proof::Basic => review_or_end(facts, success(facts)),
        };
    }
    let cannot_run = ending_in(CheckEnd::CannotRun).filter(|_| was_broken_before);
    if let Some(broken) = ending_in(CheckEnd::NotInstalled).or(cannot_run) {
        let (command, error) = (quote(&broken.command), last_line(&broken.output));
        return end_with(Reason::CheckCannotRun { command, error }, &broken.output);
    }
    if let Some(limit) = spent_time_for_checks(facts.record, progress) {
        return Action::End(limit.into());
    }
    if let Some(endless) = ending_in(CheckEnd::NeverEnded).filter(|_| was_broken_before) {
        let command = quote(&endless.command);
        return end_with(Reason::CheckNeverEnds { command }, &endless.output);
    }
    let FailedCheck { command, output } = progress.failed_check.insert(as_one(&results)).clone();
    if !are_all_old {
        progress.next = Next::FixCheck { command, output };
        return after_unfinished_round(progress, facts);
    }
    progress.next = Next::MendOldFailures { command, output };
    if progress.unheard.is_empty() && has_left_them_on_purpose(facts) {
        return stop_unfinished(progress, facts, Reason::NoProgress);
    }
    after_unfinished_round(progress, facts)
}

/// Whether tests show work done, and the goal says nothing of those that still fail. Otherwise the
/// agent may have failed to mend them, and gets another chance.
fn has_left_them_on_purpose(facts: &Facts) -> bool {
    let Some(evidence) = &facts.record.outcome.evidence else {
        return false;
    };
    let (tests, goal) = (&evidence.tests, facts.goal.to_lowercase());
    let mut failing = tests.still_failing.iter();
    tests.fixed_count + tests.added_count > 0
        && !GOALS_ABOUT_ALL_TESTS
            .iter()
            .any(|words| goal.contains(words))
        && !failing.any(|name| goal.contains(&test_title(name).to_lowercase()))
}

/// What the latest checks have failed over.
pub fn failing(progress: &Progress, facts: &Facts) -> Failing {
    let evidence = facts.record.outcome.evidence.as_ref();
    let tests = evidence
        .map(|evidence| evidence.tests.clone())
        .unwrap_or_default();
    let command = progress
        .failed_check
        .as_ref()
        .map(|check| quote(&check.command));
    Failing {
        command: command.unwrap_or_default(),
        tests: tests.failing().into_iter().take(MOST_TESTS_NAMED).collect(),
        count: tests.failing_count,
    }
}

fn as_one(failures: &[CheckResult]) -> FailedCheck {
    let commands: Vec<&str> = failures.iter().map(|one| one.command.as_str()).collect();
    let headed = |one: &CheckResult| format!("$ {}\n{}", one.command, one.output);
    let output = match failures {
        [only] => only.output.clone(),
        _ => failures.iter().map(headed).collect::<Vec<_>>().join("\n\n"),
    };
    FailedCheck {
        command: commands.join("\n"),
        output,
    }
}

pub fn after_weighing(progress: &mut Progress, facts: &Facts, finding: &Finding) -> Action {
    let was_told = match finding.check {
        Some(check) => {
            progress.next = restoring(&facts.record.terms.checks[check], facts, finding);
            mem::replace(&mut progress.was_told_of_judge, true)
        }
        None if finding.level == Level::Doubtful => {
            let doubts = doubts_as_text(&finding.doubts);
            progress.next = Next::ClearDoubts { doubts };
            progress.was_told_of_judge = false;
            mem::replace(&mut progress.was_told_of_doubts, true)
        }
        None => {
            (progress.was_told_of_judge, progress.was_told_of_doubts) = (false, false);
            return review_or_end(facts, success(facts));
        }
    };
    if !was_told && !progress.is_recheck && reached_limit(facts.record).is_none() {
        return after_unfinished_round(progress, facts);
    }
    let is_reviewable =
        (finding.check.is_none() || finding.can_be_accepted) && spent_limit(facts.record).is_none();
    match facts
        .record
        .terms
        .reviewer
        .clone()
        .filter(|_| is_reviewable)
    {
        Some(reviewer) => Action::Work(Task::Review { reviewer }),
        None => stop_unfinished(progress, facts, Reason::NoProgress),
    }
}

fn restoring(command: &str, facts: &Facts, finding: &Finding) -> Next {
    let output = if finding.skips_failures {
        let names = finding.tests.removed.join("\n");
        format!("It passes, but tests that failed before no longer run.\n{names}")
    } else {
        facts.record.outcome.latest_output_of(command)
    };
    Next::RestoreJudge {
        files: some_of(&finding.changed_tests),
        command: command.to_owned(),
        output: output.trim_end().to_owned(),
        ignored: some_of(&finding.ignored_sources),
    }
}

pub fn after_review(progress: &mut Progress, facts: &Facts, review: Review) -> Action {
    let agent = facts.record.terms.reviewer.clone().unwrap_or_default();
    match review {
        Review::Approved { .. } if facts.record.terms.has_checks() => {
            Action::End(success(facts).into())
        }
        Review::Approved { .. } => Action::End(Reason::Approved { agent }.into()),
        Review::Refused { missing } => {
            progress.search.is_concluding = false;
            progress.next = Next::SatisfyReviewer { missing };
            after_unfinished_round(progress, facts)
        }
        Review::NoVerdict { said } => end_with(Reason::NoVerdict { agent }, &said),
        Review::MustWait { detail, reset } => {
            progress.awaits_judgement = true;
            Action::End(wait_out_limit(progress, facts, agent, &detail, reset))
        }
        Review::Unavailable { detail } => {
            progress.awaits_judgement = true;
            Action::End(wait_out_outage(
                progress,
                facts,
                &agent,
                agent.clone(),
                &detail,
            ))
        }
    }
}

pub fn review_or_end(facts: &Facts, reason: Reason) -> Action {
    match facts.record.reviewer().cloned() {
        Some(reviewer) => Action::Work(Task::Review { reviewer }),
        None => Action::End(reason.into()),
    }
}

/// For a run whose checks pass.
pub fn success(facts: &Facts) -> Reason {
    if let Some(evidence) = &facts.record.outcome.evidence {
        let agent = facts.record.terms.reviewer.clone().unwrap_or_default();
        match evidence.level {
            Level::None => return Reason::NothingChanged,
            Level::Doubtful => return Reason::Doubtful,
            Level::TestsChanged => return Reason::TestChangesApproved { agent },
            _ if evidence.tests.failing_count > 0 && facts.record.terms.allows_old_failures => {
                return Reason::OldFailuresAllowed;
            }
            Level::Proven | Level::StillPassing => {}
        }
    }
    let mut passed = facts.record.terms.checks.clone();
    passed.retain(|check| !facts.excused.contains(check));
    if passed.is_empty() {
        return Reason::NothingBroken;
    }
    let command = quote(&passed.join(" && "));
    Reason::CheckPassed { command }
}
