//! Does what the goal loop says, and tells it what happened.

use goalpost_agents::Agent;
use goalpost_model::event::EventBody;
use goalpost_sandbox::boundary::Launcher;
use goalpost_support::now;
use goalpost_workspace::{Changes, PrivateCopy, Snapshots, drop_leaked_output};

use super::{
    checking::run_check,
    exchange::{Exchange, text_inside},
    goal_loop::{Action, Event, Facts, Task, next_action},
    halt::Halt,
};
use crate::{
    check::CheckResult,
    journal::Journal,
    run::{Next, Outcome, Plan, Reason, Remark},
    tracking,
};

pub struct Driver<'a> {
    pub journal: &'a mut Journal,
    pub plan: &'a Plan,
    pub agent: &'a Agent,
    pub exchange: Exchange<'a>,
    pub launcher: &'a Launcher,
    pub copy: Option<&'a PrivateCopy>,
    pub halt: &'a Halt,
    pub changes: &'a Changes,
    pub snapshots: &'a Snapshots,
    /// Of the writable folders, when they were last compared.
    pub fingerprint: u64,
    pub retry_seconds: u64,
}

impl Driver<'_> {
    /// Works until the run ends or must wait. No process of it is left afterwards.
    pub fn drive(mut self) -> Outcome {
        let mut event = Event::Started;
        let outcome = loop {
            let performed = match (self.decide(event), self.obstacle()) {
                (Action::End(outcome), _) => break outcome,
                (_, Some(reason)) => break reason.into(),
                (Action::Work(task), None) => self.perform(task),
            };
            match performed {
                Ok(next) => event = next,
                Err(outcome) => break outcome,
            }
        };
        self.exchange.end_session(self.journal);
        outcome
    }

    fn decide(&mut self, event: Event) -> Action {
        self.journal.count_time();
        let facts = Facts {
            record: &self.journal.record,
            steps: &self.plan.steps,
            agent: self.agent,
            agent_is_at_work: self.exchange.agent_is_at_work(),
            retry_seconds: self.retry_seconds,
            now: now(),
        };
        next_action(&mut self.journal.progress, &facts, event)
    }

    /// Why no further work may begin.
    fn obstacle(&self) -> Option<Reason> {
        let vanished = || Reason::of_vanished_folder(&self.plan.scope);
        self.halt.reason().or_else(vanished)
    }

    /// Fails if the task is cut short.
    fn perform(&mut self, task: Task) -> Result<Event, Outcome> {
        match task {
            Task::StartRound => {
                self.count_round()?;
                self.exchange.take_turn(self.journal)
            }
            Task::FollowRound => {
                self.count_round()?;
                self.exchange.listen(self.journal)
            }
            Task::RepeatTurn => self.exchange.take_turn(self.journal),
            Task::CompareFiles => {
                let have_changed = self.have_files_changed();
                Ok(Event::FilesCompared { have_changed })
            }
            Task::RunCheck { command } => self.check(&command).map(Event::CheckEnded),
        }
    }

    fn check(&mut self, command: &str) -> Result<CheckResult, Outcome> {
        if self.launcher.allows_only_one_program() {
            // If the check fails, the conversation is resumed.
            self.exchange.end_session(self.journal);
        }
        let command = text_inside(self.copy, command);
        self.drop_leaked_output()?;
        loop {
            let result = run_check(command.clone(), self.launcher, self.halt, self.journal)?;
            if !self.drop_leaked_output()? {
                return Ok(result);
            }
            self.journal.notice(Remark::BuildLeaked);
        }
    }

    fn drop_leaked_output(&self) -> Result<bool, Outcome> {
        match self.copy {
            Some(copy) => Ok(drop_leaked_output(copy, self.snapshots, self.changes)?),
            None => Ok(false),
        }
    }

    fn count_round(&mut self) -> Result<(), Outcome> {
        let step = self.journal.progress.step;
        let steps = &self.plan.steps;
        if self.journal.progress.next == Next::BeginStep && steps.len() > 1 {
            self.journal.emit(EventBody::Step {
                number: step + 1,
                of: steps.len(),
                text: steps[step].label.clone(),
            });
        }
        self.journal.record.rounds += 1;
        self.journal.progress.round_is_open = true;
        let number = self.journal.record.rounds;
        tracing::info!(number, "a round begins");
        self.journal.emit(EventBody::Round { number });
        Ok(self.journal.save_progress()?)
    }

    fn have_files_changed(&mut self) -> bool {
        let survey = match self.changes.survey(self.snapshots, &self.plan.scope) {
            Ok(survey) => survey,
            // An agent with its own loop is still at work, so a file can vanish while it is read.
            Err(problem) => {
                tracing::info!(%problem, "cannot compare the files");
                return true;
            }
        };
        tracking::list_files(&mut self.journal.record, survey.files);
        // The record is stored with each batch of events. It gets the whole list at the end.
        self.journal.record.shorten();
        let have_changed = survey.fingerprint != self.fingerprint;
        self.fingerprint = survey.fingerprint;
        have_changed
    }
}
