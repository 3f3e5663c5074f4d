//! What follows once the agent says that its last step is done: the checks, their proof, the reviewer.

use goalpost_agents::protocol::Reset;
use goalpost_model::evidence::{Level, Proof};
use goalpost_proof::Finding;
use goalpost_workspace::some_of;

use super::{
    Action, Facts, Task, after_unfinished_round, end_with,
    failing::{wait_out_limit, wait_out_outage},
    spent_time,
};
use crate::{
    checks::check::{CheckEnd, CheckResult},
    run::{FailedCheck, Next, Progress, Reason, last_line, quote},
};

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
    results.retain(|result| !result.has_passed());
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
    if let Some(limit) = spent_time(facts.record) {
        return Action::End(limit.into());
    }
    if let Some(endless) = ending_in(CheckEnd::NeverEnded).filter(|_| was_broken_before) {
        let command = quote(&endless.command);
        return end_with(Reason::CheckNeverEnds { command }, &endless.output);
    }
    let FailedCheck { command, output } = progress.failed_check.insert(as_one(&results)).clone();
    progress.next = Next::FixCheck { command, output };
    after_unfinished_round(progress, facts)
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
    let Some(check) = finding.check else {
        progress.was_told_of_judge = false;
        return review_or_end(facts, success(facts));
    };
    let command = facts.record.terms.checks[check].clone();
    let output = match &finding.shortfall {
        Some(shortfall) => shortfall.phrase().to_string(),
        None => facts.record.outcome.latest_output_of(&command),
    };
    let files = some_of(&finding.changed_tests);
    let was_told = std::mem::replace(&mut progress.was_told_of_judge, true);
    progress.next = Next::RestoreJudge {
        files: files.clone(),
        command,
        output: output.clone(),
        ignored: some_of(&finding.ignored_sources),
    };
    if was_told {
        return end_with(Reason::TestsChanged { files }, &output);
    }
    after_unfinished_round(progress, facts)
}

pub fn after_review(progress: &mut Progress, facts: &Facts, review: Review) -> Action {
    let agent = facts.record.terms.reviewer.clone().unwrap_or_default();
    match review {
        Review::Approved { .. } if facts.record.terms.has_checks() => {
            Action::End(success(facts).into())
        }
        Review::Approved { .. } => Action::End(Reason::Approved { agent }.into()),
        Review::Refused { missing } => {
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

fn review_or_end(facts: &Facts, reason: Reason) -> Action {
    match facts.record.terms.reviewer.clone() {
        Some(reviewer) => Action::Work(Task::Review { reviewer }),
        None => Action::End(reason.into()),
    }
}

/// For a run whose checks pass.
fn success(facts: &Facts) -> Reason {
    let evidence = facts.record.outcome.evidence.as_ref();
    if evidence.is_some_and(|evidence| evidence.level == Level::None) {
        return Reason::NothingChanged;
    }
    let command = quote(&facts.record.terms.checks.join(" && "));
    Reason::CheckPassed { command }
}
