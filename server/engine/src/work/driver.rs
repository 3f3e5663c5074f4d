//! Does what the goal loop says, and tells it what happened.

use goalpost_agents::{Agent, Roster};
use goalpost_model::{event::EventBody, evidence::Proof};
use goalpost_workspace::{forget_git_commands, put_back_uncommitted_work, some_of};

use super::{
    checking::Checker,
    examiner::{Examined, Examiner},
    exchange::Exchange,
    goal_loop::{Action, Event, Facts, Task, next_action},
    halt::Halt,
    mailbox::Mailbox,
    measurer::Measurer,
    reviewing::review,
};
use crate::{
    boundary::{Role, Sandbox},
    checks::check::CheckResult,
    clock,
    copies::tracking,
    run::{Ending, Next, Reason, Remark, Request},
    settings::config::Config,
    work::journal::Journal,
};

pub struct Driver<'a> {
    pub journal: &'a mut Journal,
    pub request: &'a Request,
    pub agent: &'a Agent,
    pub exchange: Exchange<'a>,
    pub sandbox: &'a Sandbox,
    pub roster: &'a Roster,
    pub halt: &'a Halt,
    pub mailbox: Mailbox<'a>,
    pub examiner: Examiner<'a>,
    pub measurer: Measurer<'a>,
    /// From the latest look at the agent's work, until it is weighed.
    pub examined: Option<Examined>,
    /// From the same look. See [`Examined::excused`].
    pub excused: Vec<String>,
    /// Of the writable folders, when they were last compared.
    pub fingerprint: u64,
    pub config: &'a Config,
}

impl Driver<'_> {
    /// Works until the run ends or must wait. No process of it is left afterwards.
    pub fn drive(mut self) -> Ending {
        let mut event = Event::Started;
        let ending = loop {
            // If that leads to no round, a limit is in the way.
            let has_just_spoken = matches!(event, Event::UserSpoke);
            let performed = match (self.decide(event), self.obstacle()) {
                (Action::End(ending), obstacle) if ending.is_agents_own() && !has_just_spoken => {
                    // A disk that refuses this has taken no new message either.
                    let has_heard_all = self.journal.progress.unheard.is_empty();
                    if self
                        .mailbox
                        .close(&self.journal.progress)
                        .unwrap_or(has_heard_all)
                    {
                        break ending;
                    }
                    obstacle.map_or(Ok(Event::UserSpoke), |reason| Err(reason.into()))
                }
                (Action::End(ending), None) if self.can_conclude_after(&ending) => {
                    Ok(Event::CutShort(ending))
                }
                (Action::End(ending), _) => break ending,
                (_, Some(reason)) => break reason.into(),
                (Action::Work(task), None) => self.perform(task),
            };
            match performed {
                Ok(next) => event = next,
                Err(ending) if self.can_conclude_after(&ending) => event = Event::CutShort(ending),
                Err(ending) => break self.halt.reason_or(ending),
            }
        };
        self.exchange.end_session(self.journal);
        ending
    }

    fn decide(&mut self, event: Event) -> Action {
        self.journal.count_time();
        if let Err(problem) = self.mailbox.collect(&mut self.journal.progress) {
            tracing::info!(%problem, "cannot collect the user's messages");
        }
        let facts = Facts {
            record: &self.journal.record,
            steps: &self.request.steps,
            agent: self.agent,
            agent_is_at_work: self.exchange.agent_is_at_work(),
            has_changes: self.examined.as_ref().is_some_and(Examined::has_changes),
            excused: &self.excused,
            goal: &self.request.goal,
            retry_seconds: self.config.retry_seconds,
            outage_seconds: self.config.outage_seconds,
            now: clock::now(),
        };
        next_action(&mut self.journal.progress, &facts, event)
    }

    /// A limit ends the search for a better number, but what that has found is still to be judged.
    fn can_conclude_after(&self, ending: &Ending) -> bool {
        let search = &self.journal.progress.search;
        let is_limit = matches!(
            *ending.reason,
            Reason::TimeLimit { .. } | Reason::CostLimit { .. } | Reason::SilenceLimit { .. }
        );
        let metric = self.journal.record.outcome.metric.as_ref();
        let has_gain = metric.is_some_and(|metric| metric.rounds.iter().any(|round| round.kept));
        is_limit
            && has_gain
            && search.has_best
            && search.cut_by.is_none()
            && !search.is_judged
            && self.halt.reason().is_none()
    }

    /// Why no further work may begin.
    fn obstacle(&self) -> Option<Reason> {
        let vanished = || Reason::of_vanished_folder(&self.request.scope);
        self.halt.reason().or_else(vanished)
    }

    /// Fails if the task is cut short.
    fn perform(&mut self, task: Task) -> Result<Event, Ending> {
        match task {
            Task::StartRound => {
                self.journal.share_of_budget()?;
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
            Task::RunChecks => {
                let results = self.run_checks()?;
                // The git commands of a check are not the agent's.
                forget_git_commands(self.examiner.own_copy)?;
                Ok(Event::ChecksEnded(results))
            }
            Task::WeighEvidence => {
                let examined = self.examined.take().ok_or(Reason::OwnFault)?;
                let finding = self.examiner.weigh(&examined, self.journal)?;
                Ok(Event::EvidenceWeighed(Box::new(finding)))
            }
            Task::ReadRound => {
                self.exchange.end_session(self.journal);
                self.put_back_uncommitted_work()?;
                self.measurer.read_round(self.journal)
            }
            Task::Measure => self.measurer.measure_round(self.journal),
            Task::KeepRound => self.measurer.keep_round(self.journal),
            Task::TakeBack(miss) => {
                self.exchange.end_session(self.journal);
                self.measurer.take_back(miss, self.journal)
            }
            Task::MeasureResult => self.measurer.measure_result(self.journal),
            Task::Review { reviewer } => {
                self.exchange.end_session(self.journal);
                self.put_back_uncommitted_work()?;
                review(&reviewer, self.roster, &self.examiner, self.journal).map(Event::Reviewed)
            }
        }
    }

    /// Where the agent's process ends first, its conversation is resumed if the work must go on.
    fn run_checks(&mut self) -> Result<Vec<CheckResult>, Ending> {
        self.journal.save_progress()?;
        let is_strict = self.journal.record.terms.proof == Proof::Strict;
        // Nothing that the agent has started may write or answer while a strict proof looks at its work.
        if is_strict || self.sandbox.launcher.allows_only_one_program() {
            self.exchange.end_session(self.journal);
        }
        self.put_back_uncommitted_work()?;
        if is_strict {
            let examined = self.examiner.look_after(self.journal)?;
            self.excused.clone_from(&examined.excused);
            return Ok(self.examined.insert(examined).results.clone());
        }
        let checker = Checker {
            sandbox: &self.examiner.sandboxes.of(
                Role::Check,
                self.examiner.own_copy,
                self.journal,
            )?,
            copy: self.examiner.own_copy,
            changes: self.examiner.changes,
            snapshots: self.examiner.snapshots,
            halt: self.halt,
            look: None,
        };
        checker.run_all(&self.journal.record.terms.checks.clone(), self.journal)
    }

    fn put_back_uncommitted_work(&mut self) -> Result<(), Ending> {
        let Examiner {
            copies,
            snapshots,
            changes,
            ..
        } = self.examiner;
        let files = put_back_uncommitted_work(copies, snapshots, changes)?;
        if !files.is_empty() {
            self.journal.notice(Remark::UncommittedWorkPutBack {
                files: some_of(&files),
            });
            self.journal.progress.untold_put_back.extend(files);
        }
        Ok(())
    }

    fn count_round(&mut self) -> Result<(), Ending> {
        let step = self.journal.progress.step;
        let steps = &self.request.steps;
        if self.journal.progress.next == Next::BeginStep && steps.len() > 1 {
            self.journal.emit(EventBody::Step {
                number: step + 1,
                of: steps.len(),
                text: steps[step].label.clone(),
            });
        }
        self.journal.claim_round()?;
        self.journal.record.outcome.forget_judgement();
        self.journal.progress.round_is_open = true;
        let search = &mut self.journal.progress.search;
        (search.is_judged, search.is_concluding) = (false, false);
        let number = self.journal.record.outcome.rounds;
        tracing::info!(number, "a round begins");
        self.journal.emit(EventBody::Round { number });
        Ok(self.journal.save_progress()?)
    }

    fn have_files_changed(&mut self) -> bool {
        let Examiner {
            changes, snapshots, ..
        } = self.examiner;
        let survey = match changes.survey(snapshots, &self.request.scope) {
            Ok(survey) => survey,
            // An agent with its own loop is still at work, so a file can vanish while it is read.
            Err(problem) => {
                tracing::info!(%problem, "cannot compare the files");
                return true;
            }
        };
        tracking::list_files(&mut self.journal.record.outcome, survey.files);
        // The record is stored with each batch of events. It gets the whole list at the end.
        self.journal.record.outcome.shorten_file_list();
        let have_changed = survey.fingerprint != self.fingerprint;
        self.fingerprint = survey.fingerprint;
        have_changed
    }
}
