//! What the user can ask about a run's pull request.

use std::sync::Arc;

use goalpost_model::{Phrase, Problem, forge::FollowRequest, phrase, run::FollowUp};
use goalpost_support::{Result, RunId};

use super::message::{Choice, ReviewMessage};
use crate::{
    forge::{self, Page},
    run::{Progress, Record, Remark},
    scheduler::Scheduler,
    store::{
        bell::Topic, events, events::NewEvent, follows, follows::Follow, parts, runs,
        storage::Storage,
    },
    submit::{Accepted, Occasion, Resumer},
};

const USUAL_MAX_ANSWERS: u32 = 5;

#[derive(Clone)]
pub struct ReviewDesk {
    pub(crate) storage: Arc<Storage>,
    pub(crate) resumer: Resumer,
    pub(crate) scheduler: Scheduler,
}

impl ReviewDesk {
    /// Continues the run with all that is unresolved or red. Its work then waits to be kept, as any does.
    pub fn address(&self, id: &RunId, heed: &[String]) -> Result<Accepted> {
        let id = &self.storage.leader_of(id)?;
        let (_, page, _) = self.open_pull_request_of(id)?;
        let message = self.read(id, &page, heed, true)?;
        if message.ids.is_empty() {
            let problem = Problem::conflict(
                "nothing-to-address",
                phrase!("The pull request has no open comment and no failed check."),
            );
            if message.unheeded.is_empty() {
                return Err(problem);
            }
            let logins = message.unheeded.join(", ");
            return Err(problem
                .hint(Remark::NotHeeded { logins }.phrase())
                .on_command_line("--heed LOGIN"));
        }
        let accepted = self.answer(id, &message, false)?;
        if !message.unheeded.is_empty() {
            self.tell(
                id,
                Remark::NotHeeded {
                    logins: message.unheeded.join(", "),
                },
            )?;
        }
        Ok(accepted)
    }

    /// From now on a keeper answers the review by itself. Asked again, it counts the answers anew.
    pub fn follow(&self, id: &RunId, request: &FollowRequest) -> Result<()> {
        let id = &self.storage.leader_of(id)?;
        let (record, _, url) = self.open_pull_request_of(id)?;
        if !record.terms.has_checks() {
            let message = phrase!(
                "This run has no check, and only work whose checks pass is pushed unattended."
            );
            return Err(Problem::conflict("nothing-to-check", message)
                .hint(phrase!(
                    "Continue it with a check, or address the review by hand."
                ))
                .on_command_line(format!(
                    "`goalpost runs continue {id} --done-when CMD`, or `goalpost runs address {id}`"
                )));
        }
        if request.max_answers == Some(0) {
            let message = phrase!("At least one answer must be allowed.");
            return Err(Problem::bad_input("request-invalid", message).at("maxAnswers"));
        }
        let follow = Follow {
            run: id.clone(),
            url: url.clone(),
            keeper_mark: self.scheduler.mark_for_keeper(),
            heed: request.heed.clone(),
            answers: 0,
            max_answers: request.max_answers.unwrap_or(USUAL_MAX_ANSWERS),
            read_at_mark: None,
            unheeded: Vec::new(),
            trouble: None,
        };
        self.storage
            .store
            .write(|tables| follows::save(tables, &follow))?;
        self.tell(id, Remark::FollowingBegan { url })?;
        self.scheduler.ensure_keeper()
    }

    /// An answer that is under way goes on, and then waits for the user. It is safe to repeat.
    pub fn stop_following(&self, id: &RunId) -> Result<()> {
        self.end(&self.storage.leader_of(id)?, phrase!("You stopped it."))
    }

    pub(super) fn end(&self, id: &RunId, why: Phrase) -> Result<()> {
        if self
            .storage
            .store
            .write(|tables| follows::remove(tables, id))?
        {
            self.tell(id, Remark::FollowingEnded { why })?;
        }
        Ok(())
    }

    pub(super) fn read(
        &self,
        id: &RunId,
        page: &Page,
        heed: &[String],
        is_asked: bool,
    ) -> Result<ReviewMessage> {
        let feedback = forge::feedback_on(page)?;
        let progress: Progress = self.storage.store.read(|tables| parts::load(tables, id))?;
        let choice = Choice {
            heed,
            seen: &progress.seen_feedback,
            repeats_open_points: is_asked,
        };
        Ok(choice.message(&feedback, |place| {
            feedback.failed_checks[place].end_of_log(&page.api())
        }))
    }

    pub(super) fn answer(
        &self,
        id: &RunId,
        message: &ReviewMessage,
        is_unattended: bool,
    ) -> Result<Accepted> {
        let follow_up = FollowUp {
            message: Some(message.text.clone()),
            ..FollowUp::default()
        };
        self.resumer.go_on(
            id,
            &follow_up,
            Occasion::Review {
                ids: &message.ids,
                is_unattended,
            },
        )
    }

    pub(super) fn tell(&self, id: &RunId, remark: Remark) -> Result<()> {
        self.storage
            .store
            .write(|tables| events::append(tables, id, &[NewEvent::notice(remark)]))?;
        self.storage.bell.ring(Topic::Lists);
        self.storage.bell.ring(Topic::State);
        Ok(())
    }

    fn open_pull_request_of(&self, id: &RunId) -> Result<(Record, Page, String)> {
        let record = self.storage.store.read(|tables| runs::load(tables, id))?;
        let url = record
            .decision
            .branch()
            .and_then(|branch| branch.pull_request_url())
            .cloned();
        let Some((page, url)) = url.and_then(|url| Some((Page::parse(&url)?, url))) else {
            let message = phrase!("Run %{id} has no pull request.", id);
            return Err(Problem::conflict("no-pull-request", message)
                .hint(phrase!("Keep it as a pull request first."))
                .on_command_line(format!("`goalpost runs keep {id} --as pr`")));
        };
        for state in forge::states_of(&page.api(), &[&page])? {
            state.ensure_open(&url)?;
        }
        Ok((record, page, url))
    }
}
