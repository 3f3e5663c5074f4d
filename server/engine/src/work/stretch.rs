//! What comes before and after the rounds: the boundary, the snapshots, and storing the end.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::Duration,
};

use goalpost_agents::{Agent, delivery::without_status_line};
use goalpost_model::{Problem, scope::Boundary};
use goalpost_sandbox::Exit;
use goalpost_support::{Result, text};
use goalpost_workspace::{Changes, Claim, PrivateCopy, Snapshots};

use super::{
    assignment::Assignment,
    driver::Driver,
    examiner::Examiner,
    exchange::Exchange,
    fallback,
    launchers::Launchers,
    live_diff::LiveDiff,
    mailbox::Mailbox,
    moving_in::{self, MovingIn},
    pauses::Pauses,
};
use crate::{
    clock,
    copies::{boundary::ensure_enforceable, chain, tracking},
    keep::{at_end, case::Machine},
    run::{Ending, Progress, Reason, Record, Remark, Request, Setback},
    settings::config::Config,
    store::{parts, storage::Storage, transition},
    work::{budget::DailyBudget, journal::Journal},
};

const SHUTDOWN_LAG: Duration = Duration::from_secs(1);
const ANSWER_BYTES: usize = 64 * 1024;

/// Works on a run that has just left the queue, and returns it in its next state, which is stored.
pub fn carry_out(assignment: &Assignment, record: Record) -> Record {
    let (mut record, ending) = match load(&assignment.storage, &record) {
        Ok((request, progress, changes)) => {
            let snapshots = assignment.storage.snapshots_of(&record.id);
            let budget = assignment.config.as_deref().ok().and_then(DailyBudget::of);
            let stretch = Stretch {
                assignment,
                journal: Journal::open(&assignment.storage, record, progress, budget),
                snapshots: snapshots.stopped_by(assignment.halt.stop()),
                request,
                changes,
                claim: None,
                has_begun: false,
            };
            stretch.run()
        }
        Err(problem) => (record, problem.into()),
    };
    let machine = Machine {
        environment: assignment.environment.clone(),
        config: assignment.config.clone(),
        watchdog: assignment.watchdog.clone(),
        stop: assignment.halt.stop().clone(),
    };
    at_end::enter(&assignment.storage, &mut record, ending, Some(&machine));
    transition::store_ending(&assignment.storage, &record);
    record
}

fn load(storage: &Storage, record: &Record) -> Result<(Request, Progress, Changes)> {
    let id = &record.id;
    storage.store.read(|tables| {
        let request: Request = parts::load(tables, id)?;
        let progress: Progress = parts::load(tables, id)?;
        if progress.step >= request.steps.len() {
            return Err(parts::damaged(id, "progress").into());
        }
        Ok((request, progress, parts::load(tables, id)?))
    })
}

struct Stretch<'a> {
    assignment: &'a Assignment,
    journal: Journal,
    request: Request,
    changes: Changes,
    snapshots: Snapshots,
    /// On the run's copies, until the last snapshots are taken.
    claim: Option<Claim>,
    /// Whether the first snapshots are stored, so that what changes from now on is the run's.
    has_begun: bool,
}

impl Stretch<'_> {
    fn run(mut self) -> (Record, Ending) {
        let mut ending = match catch_unwind(AssertUnwindSafe(|| self.work())) {
            Ok(Ok(ending)) => self.unless_shutting_down(ending),
            // A snapshot that is stopped fails, and that failure is not the reason.
            Ok(Err(hindrance)) => self
                .assignment
                .halt
                .reason()
                .map_or(hindrance, Ending::from),
            Err(_) => Reason::OwnFault.into(),
        };
        if let Some(reason) = Reason::of_vanished_folder(&self.request.scope) {
            ending = reason.into();
        }
        if *ending.reason == Reason::Restarting && self.journal.record.merges_at_end() {
            // It would merge into the user's files at a time that nobody has asked for.
            ending = Reason::Interrupted.into();
        }
        if Setback::of(&ending.reason).is_some() {
            ending = self.deal_with_setback(ending);
        }
        self.journal.count_time();
        self.journal.record.outcome.answer = self
            .journal
            .progress
            .replies
            .last()
            .and_then(|reply| answer_in(reply));
        if self.has_begun && catch_unwind(AssertUnwindSafe(|| self.close_changes())).is_err() {
            self.journal.record.outcome.has_unread_changes = true;
        }
        (self.journal.record, ending)
    }

    /// Before a reboot every process is asked to end, and the agent may be asked before Goalpost is.
    fn unless_shutting_down(&self, ending: Ending) -> Ending {
        let was_asked_to_end = matches!(
            *ending.reason,
            Reason::AgentCrashed {
                exit: Exit::Signal(1 | 15) | Exit::Code(129 | 143),
                ..
            }
        );
        if !was_asked_to_end {
            return ending;
        }
        thread::sleep(SHUTDOWN_LAG);
        self.assignment.halt.reason().map_or(ending, Ending::from)
    }

    fn deal_with_setback(&mut self, ending: Ending) -> Ending {
        let journal = &mut self.journal;
        journal.clock.refund_time_since_activity();
        let reviewer = journal.record.terms.reviewer.as_ref();
        let hindered = reviewer
            .filter(|_| journal.progress.awaits_judgement)
            .unwrap_or(&journal.record.agents.current);
        if let Err(problem) = Pauses(&self.assignment.storage).learn(hindered, &ending) {
            tracing::info!(%problem, "cannot tell the other runs of a rate limit");
        }
        let (ending, remark) = fallback::arrange(
            &mut journal.record,
            &mut journal.progress,
            ending,
            clock::now(),
        );
        if let Some(remark) = remark {
            journal.notice(remark);
        }
        match journal.save_progress() {
            Ok(()) => ending,
            Err(problem) => problem.into(),
        }
    }

    /// Fails with what the run must wait for, before anything is copied.
    fn ensure_free_to_begin(&mut self, agent: &Agent) -> Result<(), Ending> {
        let storage = &self.assignment.storage;
        let record = &self.journal.record;
        if let Some(hindrance) = storage
            .store
            .read(|tables| chain::hindrance(tables, record))?
        {
            return Err(hindrance);
        }
        // Checks need no model.
        if !self.journal.progress.awaits_judgement {
            Pauses(storage).ensure_none(&agent.name, agent.label())?;
            self.journal.share_of_budget()?;
        }
        Ok(())
    }

    /// Fails if the rounds cannot begin.
    fn work(&mut self) -> Result<Ending, Ending> {
        let Assignment {
            environment, halt, ..
        } = self.assignment;
        if let Some(reason) = Reason::of_vanished_folder(&self.request.scope) {
            return Err(reason.into());
        }
        let config = self.assignment.config.clone()?;
        let record = &mut self.journal.record;
        if config.require_boundary && record.terms.boundary == Boundary::Advisory {
            // The setting came after the run was submitted.
            ensure_enforceable(Boundary::Enforced)?;
            record.terms.boundary = Boundary::Enforced;
        }
        if record.outcome.rounds > 0 {
            ensure_enforceable(record.terms.boundary)?;
        }
        let roster = config.roster(environment);
        let name = self.journal.record.agents.current.clone();
        let agent = roster.agent(&name).map_err(|problem| match problem.code {
            "agent-unknown" => Reason::AgentUnknown { name },
            _ => problem.into(),
        })?;
        self.ensure_free_to_begin(&agent)?;
        self.assignment
            .storage
            .reserve
            .fill()
            .map_err(Problem::from)?;
        let copy = &self.move_into_copy()?;
        let id = self.journal.record.id.clone();
        let copies = self.assignment.storage.copies_of(&id);
        self.mark_any_follow_up()?;
        self.warn_of_gaps(&agent, &config);
        // It must exist now for the agent to see what is attached later.
        let attachments = self.assignment.storage.home.attachments_of(&id);
        fs_err::create_dir_all(&attachments).map_err(Problem::from)?;
        let launchers = Launchers {
            assignment: self.assignment,
            config: &config,
            scope: &self.request.scope,
            boundary: self.journal.record.terms.boundary,
            agent: &agent,
            attachments: &attachments,
        };
        let live_diff = LiveDiff::new(&self.changes, &self.snapshots, &self.request.scope);
        let launcher = launchers.for_agent(copy, &self.journal.record.terms.protect)?;
        let exchange = Exchange::new(
            &agent,
            &roster,
            &self.request,
            &launcher,
            copy,
            self.assignment,
            live_diff,
        )?;
        moving_in::set_up(
            &self.request,
            copy,
            &launcher,
            &mut self.journal,
            halt.stop(),
        )?;
        let examiner = Examiner {
            request: &self.request,
            launchers,
            copies: &copies,
            own_copy: copy,
            changes: &self.changes,
            snapshots: &self.snapshots,
        };
        if self.journal.record.outcome.evidence.is_some() {
            examiner.look_before(&mut self.journal)?;
        }
        let driver = Driver {
            journal: &mut self.journal,
            request: &self.request,
            agent: &agent,
            exchange,
            launcher: &launcher,
            roster: &roster,
            halt,
            mailbox: Mailbox {
                store: &self.assignment.storage.store,
                run: &id,
            },
            examiner,
            examined: None,
            fingerprint: self.changes.fingerprint(),
            config: &config,
        };
        Ok(driver.drive())
    }

    fn mark_any_follow_up(&mut self) -> Result<()> {
        let progress = &self.journal.progress;
        if progress.open_messages.is_empty() || progress.round_is_open {
            return Ok(());
        }
        self.changes.mark_follow_up();
        self.journal.save_changes(&self.changes)
    }

    fn move_into_copy(&mut self) -> Result<PrivateCopy, Ending> {
        let Assignment { storage, halt, .. } = self.assignment;
        let copies = storage.copies_of(&self.journal.record.id);
        let claim = self.claim.insert(copies.wait_for_claim(halt.stop())?);
        let moving_in = MovingIn {
            storage,
            request: &mut self.request,
            journal: &mut self.journal,
            changes: &mut self.changes,
            stop: halt.stop(),
        };
        let copy = moving_in.open(claim)?;
        self.has_begun = true;
        Ok(copy)
    }

    /// Says which of the usual safeguards this run lacks.
    fn warn_of_gaps(&mut self, agent: &Agent, config: &Config) {
        let record = &self.journal.record;
        let mut remarks = Vec::new();
        let report = agent.family.reports_cost;
        if record.terms.limits.max_cost_usd.is_some() && report.warning(agent.label()).is_some() {
            let agent = agent.label().to_owned();
            remarks.push(Remark::CostUnknown { agent, report });
        }
        if record.outcome.rounds == 0 && record.terms.boundary == Boundary::Advisory {
            remarks.push(Remark::BoundaryAdvisory);
            if !config.hidden.is_empty() {
                remarks.push(Remark::NothingHidden);
            }
        }
        for remark in remarks {
            self.journal.notice(remark);
        }
    }

    fn close_changes(&mut self) {
        let record = &mut self.journal.record;
        tracking::close(
            &self.assignment.storage,
            record,
            &mut self.changes,
            &self.request.scope,
        );
        match self.journal.save_changes(&self.changes) {
            Ok(()) => tracking::drop_unneeded(&self.changes, &self.snapshots),
            Err(problem) => {
                tracing::info!(%problem, "cannot store the last events and the changes");
                self.journal.record.outcome.has_unread_changes = true;
            }
        }
    }
}

fn answer_in(reply: &str) -> Option<String> {
    let mut answer = text::printable(&without_status_line(reply));
    text::cut_middle(&mut answer, ANSWER_BYTES);
    (!answer.is_empty()).then_some(answer)
}
