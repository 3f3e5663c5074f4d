//! Makes a run into a set of attempts, if its submission asks for several.

use goalpost_model::{
    Problem,
    attempts::{Contender, MOST_ATTEMPTS},
    copy::{KeepAs, Workspace},
    phrase,
    submission::Submission,
};
use goalpost_support::Result;

use super::planner::{NewRun, Planner};
use crate::run::{AttemptSet, Reason};

/// Who makes each attempt, the run's own agent first. Each is installed, and can do the preset's work.
pub fn contenders_of(planner: &Planner, run: &NewRun) -> Result<Vec<Contender>> {
    let (submission, agents) = (&run.submitted.submission, &run.record.agents);
    let mut named = vec![Contender {
        agent: agents.current.clone(),
        model: agents.model.clone(),
    }];
    for contender in &submission.contenders {
        let name = if contender.agent.is_empty() {
            &agents.current
        } else {
            &contender.agent
        };
        let agent = planner.agent_to_take_over(&run.record, name)?;
        named.push(Contender {
            model: agent.accept_model(contender.model.as_deref())?,
            agent: agent.name,
        });
    }
    let count = submission
        .attempts
        .map_or(named.len(), |count| count as usize);
    if count < named.len() || count > MOST_ATTEMPTS as usize {
        let message = phrase!(
            "A goal gets an attempt for each agent that is named, and at most %{most} in all.",
            most = MOST_ATTEMPTS
        );
        return Err(Problem::bad_input("attempts-invalid", message).at("attempts"));
    }
    Ok(named.into_iter().cycle().take(count).collect())
}

/// The same goal, as one attempt by this contender.
pub fn for_contender(submission: &Submission, contender: &Contender) -> Submission {
    // Each agent has its own names for efforts.
    let is_same_agent = submission.agent.as_ref() == Some(&contender.agent);
    Submission {
        agent: Some(contender.agent.clone()),
        model: contender.model.clone(),
        effort: submission.effort.clone().filter(|_| is_same_agent),
        contenders: Vec::new(),
        attempts: None,
        workspace: Some(Workspace::Copy),
        keep: None,
        ..submission.clone()
    }
}

pub fn with_attempts(planner: &Planner, mut run: NewRun) -> Result<NewRun> {
    let contenders = contenders_of(planner, &run)?;
    if contenders.len() == 1 {
        return Ok(run);
    }
    let mut submission = run.submitted.submission.clone();
    // The user's money is spent once, while each attempt needs its own rounds and time.
    let count = f64::from(u32::try_from(contenders.len()).unwrap_or(MOST_ATTEMPTS));
    submission.limits.max_cost_usd = run
        .record
        .terms
        .limits
        .max_cost_usd
        .map(|most| most / count);
    for contender in &contenders {
        let mut attempt = planner.new_run(&for_contender(&submission, contender))?;
        let subject = &mut attempt.record.subject;
        (subject.attempt_of, subject.after) = (
            Some(run.record.id.clone()),
            run.record.subject.after.clone(),
        );
        subject.has_listed_checks = run.record.subject.has_listed_checks;
        attempt.record.enter(Reason::AwaitsAttempts.into());
        run.children.push(attempt);
    }
    let record = &mut run.record;
    if record.subject.workspace == Workspace::InPlace {
        // Only a winner that has succeeded goes into the user's files unseen.
        (record.subject.workspace, record.terms.keep) = (Workspace::Copy, Some(KeepAs::Files));
    }
    record.attempt_set = Some(AttemptSet::default());
    let attempts: Vec<_> = run
        .children
        .iter()
        .map(|attempt| attempt.record.clone())
        .collect();
    record.add_up(&attempts);
    Ok(run)
}
