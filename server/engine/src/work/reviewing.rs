//! Has a second agent judge the work, in a fresh conversation and with nothing that it may write.

use std::time::Duration;

use goalpost_agents::{
    Agent, Roster,
    delivery::{ReviewRequest, Turn, Verdict, without_status_line},
    protocol::{Failure, OtherFolder, Reply, Setup, Signal},
};
use goalpost_model::{evidence::ReviewerVerdict, scope::Boundary};
use goalpost_proof::Edits;
use goalpost_support::text;
use goalpost_workspace::{Changes, PrivateCopy, Start};

use super::{
    examiner::Examiner,
    goal_loop::{Review, spent_limit},
    pauses::Pauses,
    sandboxes::Sandboxes,
    session::Session,
};
use crate::{
    boundary::Role,
    run::{Ending, Remark, last_line},
    work::journal::Journal,
};

const VERDICT_BYTES: usize = 8 * 1024;

pub fn review(
    name: &str,
    roster: &Roster,
    examiner: &Examiner,
    journal: &mut Journal,
) -> Result<Review, Ending> {
    let agent = roster.agent(name)?;
    Pauses(&examiner.sandboxes.assignment.storage).ensure_none(name, agent.label())?;
    journal.share_of_budget()?;
    let work = examiner.read_work()?;
    // Where nothing keeps it from writing, it gets files that nobody will miss.
    let mut stage = None;
    if journal.record.terms.boundary == Boundary::Advisory {
        stage = Some(examiner.throwaway(&work, Start::Work, &Edits::new())?);
    }
    let copy = stage
        .as_ref()
        .map_or(examiner.own_copy, |stage| &stage.copy);
    let turn = request(examiner, work.changes(), journal)?;
    let reviewer = Reviewer {
        agent: &agent,
        roster,
        sandboxes: examiner.sandboxes,
        copy,
    };
    let mut review = reviewer.ask(&turn, journal)?;
    if matches!(review, Review::NoVerdict { .. }) {
        review = reviewer.ask(&turn, journal)?;
    }
    let (approved, words) = match &review {
        Review::Approved { reasons } => (true, reasons),
        Review::Refused { missing } => (false, missing),
        Review::NoVerdict { said } => (false, said),
        Review::MustWait { .. } | Review::Unavailable { .. } => return Ok(review),
    };
    journal.progress.note_answer_of(name);
    let text = words.clone();
    journal.record.outcome.reviewer_verdict = Some(ReviewerVerdict { approved, text });
    Ok(review)
}

fn request(examiner: &Examiner, changes: &Changes, journal: &Journal) -> Result<Turn, Ending> {
    let progress = &journal.progress;
    let steps = examiner
        .request
        .steps
        .iter()
        .map(|step| step.prelude.as_str());
    let follow_ups = progress.answered_messages.iter().map(String::as_str);
    let prompt = examiner.request.wording.user.as_str();
    let diff = changes.diff(examiner.snapshots)?;
    let request = ReviewRequest {
        asked: steps.chain([prompt]).chain(follow_ups).collect(),
        answer: &without_status_line(progress.replies.last().map_or("", String::as_str)),
        diff: &diff
            .iter()
            .map(|file| file.patch.as_str())
            .collect::<String>(),
        checks: &journal.record.terms.checks,
        evidence: journal.record.outcome.evidence.as_ref(),
    };
    Ok(request.turn())
}

pub struct Reviewer<'a> {
    pub agent: &'a Agent,
    pub roster: &'a Roster,
    pub sandboxes: Sandboxes<'a>,
    pub copy: &'a PrivateCopy,
}

impl Reviewer<'_> {
    pub fn ask(&self, turn: &Turn, journal: &mut Journal) -> Result<Review, Ending> {
        let agent = self.agent.label().to_owned();
        journal.notice(Remark::Reviewing { agent });
        journal.clock.note_activity();
        journal.save_progress()?;
        let program = match self.roster.installed_program(self.agent) {
            Ok(program) => program,
            Err(problem) => return Ok(no_verdict(&problem.to_string())),
        };
        let sandbox = self
            .sandboxes
            .of(Role::Reviewer(self.agent), self.copy, journal)?;
        let started = Session::start(self.agent, &program, self.setup(journal), &sandbox.launcher);
        let mut session = started.map_err(|error| sandbox.cannot_start(&error))?;
        let turn = Turn {
            text: self.copy.text_inside(&turn.text),
            ..turn.clone()
        };
        let review = self.listen(&mut session, &turn, journal);
        for signal in session.end() {
            journal.write_down(&self.agent.name, signal);
        }
        journal.take_in(sandbox.news(""))?;
        review
    }

    fn setup(&self, journal: &Journal) -> Setup {
        let scope = &self.sandboxes.request.scope;
        let others = scope
            .beyond_project()
            .into_iter()
            .map(|(path, _)| OtherFolder {
                path: self.copy.path_inside(&path),
                is_writable: false,
            });
        Setup {
            project: self.copy.path_inside(&scope.project),
            other_folders: others.collect(),
            state_folders: self.agent.state_folders(self.roster.environment()),
            budget_usd: journal.record.budget_left_usd(),
            confined: journal.record.terms.boundary == Boundary::Enforced,
            ..Setup::default()
        }
    }

    fn listen(
        &self,
        session: &mut Session,
        turn: &Turn,
        journal: &mut Journal,
    ) -> Result<Review, Ending> {
        let halt = &self.sandboxes.assignment.halt;
        let silence_limit = Duration::from_secs(journal.record.terms.limits.silence_seconds);
        let mut silence = Duration::ZERO;
        loop {
            while let Some(signal) = session.next_signal() {
                match signal {
                    Signal::Ready { .. } => {
                        let text = self.agent.protocol.messages(turn).join("\n\n");
                        journal.write_down_turn(&self.agent.name, text);
                        session.send(turn);
                    }
                    Signal::Ended(Ok(reply)) => return Ok(review_in(&reply)),
                    Signal::Ended(Err(failure)) => {
                        return Ok(review_after(failure, &session.stderr()));
                    }
                    other => journal.write_down(&self.agent.name, other),
                }
            }
            journal.save_events()?;
            journal.count_time();
            if let Some(reason) = halt.reason().or_else(|| spent_limit(&journal.record)) {
                return Err(reason.into());
            }
            if session.exit().is_some() || silence >= silence_limit {
                return Ok(no_verdict(&session.stderr()));
            }
            silence = session.wait();
        }
    }
}

fn review_in(reply: &Reply) -> Review {
    let words = text::shortened(&without_status_line(&reply.text), VERDICT_BYTES);
    // A protocol has a verdict of its own for a reply that was cut short.
    let claim = Verdict::claimed_in(&reply.text)
        .filter(|claim| reply.verdict.is_none_or(|own| own == *claim));
    match claim {
        Some(Verdict::Met) => Review::Approved { reasons: words },
        Some(Verdict::Continue) => Review::Refused { missing: words },
        Some(Verdict::Blocked) | None => Review::NoVerdict { said: words },
    }
}

fn review_after(failure: Failure, stderr: &str) -> Review {
    match failure {
        Failure::RateLimited { detail, reset } => Review::MustWait { detail, reset },
        Failure::Unavailable(detail) => Review::Unavailable { detail },
        Failure::NotSignedIn(said)
        | Failure::OutOfCredit(said)
        | Failure::ModelUnknown(said)
        | Failure::Error(said) => no_verdict(&said),
        _ => no_verdict(&last_line(stderr)),
    }
}

fn no_verdict(said: &str) -> Review {
    Review::NoVerdict {
        said: text::shortened(said, VERDICT_BYTES),
    }
}
