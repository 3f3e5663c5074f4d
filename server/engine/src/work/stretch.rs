//! What comes before and after the rounds: the boundary, the snapshots, and storing the end.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::Duration,
};

use goalpost_agents::{Agent, delivery::without_status_line};
use goalpost_model::{Problem, copy::Workspace, run::Boundary};
use goalpost_proof::Work;
use goalpost_sandbox::Exit;
use goalpost_support::{Result, text};
use goalpost_workspace::{Changes, Claim, PrivateCopy, Snapshots, WorkFiles, free_originals};

use super::{
    assignment::Assignment,
    driver::Driver,
    examiner::Examiner,
    exchange::Exchange,
    launchers::Launchers,
    moving_in::{self, MovingIn},
    onlooker::Onlooker,
    pauses::Pauses,
    relief,
};
use crate::{
    boundary::ensure_enforceable,
    budget::DailyBudget,
    chain, clock,
    config::Config,
    journal::Journal,
    rescue,
    run::{Outcome, Plan, Progress, Reason, Record, Remark, Setback},
    storage::Storage,
    store::parts,
    tracking, transition,
};

const SHUTDOWN_LAG: Duration = Duration::from_secs(1);
const ANSWER_BYTES: usize = 64 * 1024;

/// Works on a run that has just left the queue, and returns it in its next state, which is stored.
pub fn carry_out(assignment: &Assignment, record: Record) -> Record {
    let (mut record, outcome) = match load(&assignment.storage, &record) {
        Ok((plan, progress, changes)) => {
            let snapshots = assignment.storage.snapshots_of(&record.id);
            let budget = assignment.config.as_deref().ok().and_then(DailyBudget::of);
            let stretch = Stretch {
                assignment,
                journal: Journal::open(&assignment.storage, record, progress, budget),
                snapshots: snapshots.stopped_by(assignment.halt.stop()),
                plan,
                changes,
                claim: None,
                has_begun: false,
            };
            stretch.run()
        }
        Err(problem) => (record, problem.into()),
    };
    record.enter(outcome);
    transition::store_ending(&assignment.storage, &record);
    record
}

fn load(storage: &Storage, record: &Record) -> Result<(Plan, Progress, Changes)> {
    let id = &record.id;
    storage.store.read(|tables| {
        let plan: Plan = parts::load(tables, id)?;
        let progress: Progress = parts::load(tables, id)?;
        if progress.step >= plan.steps.len() {
            return Err(parts::damaged(id, "progress").into());
        }
        Ok((plan, progress, parts::load(tables, id)?))
    })
}

struct Stretch<'a> {
    assignment: &'a Assignment,
    journal: Journal,
    plan: Plan,
    changes: Changes,
    snapshots: Snapshots,
    /// On the run's copies, until the last snapshots are taken.
    claim: Option<Claim>,
    /// Whether the first snapshots are stored, so that what changes from now on is the run's.
    has_begun: bool,
}

impl Stretch<'_> {
    fn run(mut self) -> (Record, Outcome) {
        let mut outcome = match catch_unwind(AssertUnwindSafe(|| self.work())) {
            Ok(Ok(outcome)) => self.unless_shutting_down(outcome),
            // A snapshot that is stopped fails, and that failure is not the reason.
            Ok(Err(hindrance)) => self
                .assignment
                .halt
                .reason()
                .map_or(hindrance, Outcome::from),
            Err(_) => Reason::OwnFault.into(),
        };
        if let Some(reason) = Reason::of_vanished_folder(&self.plan.scope) {
            outcome = reason.into();
        }
        if *outcome.reason == Reason::Restarting
            && self.journal.record.workspace == Workspace::InPlace
        {
            // The user may well have worked in that folder by the time Goalpost is back.
            outcome = Reason::Interrupted.into();
        }
        if Setback::of(&outcome.reason).is_some() {
            outcome = self.deal_with_setback(outcome);
        }
        self.journal.count_time();
        self.journal.record.answer = self
            .journal
            .progress
            .replies
            .last()
            .and_then(|reply| answer_in(reply));
        if self.has_begun && catch_unwind(AssertUnwindSafe(|| self.close_changes())).is_err() {
            tracking::leave_unread(&mut self.journal.record, None);
        }
        if let Err(problem) = self.free_unneeded_originals(&outcome) {
            tracing::warn!(%problem, "cannot free the originals of the ignored files");
        }
        (self.journal.record, outcome)
    }

    /// Before a reboot every process is asked to end, and the agent may be asked before Goalpost is.
    fn unless_shutting_down(&self, outcome: Outcome) -> Outcome {
        let was_asked_to_end = matches!(
            *outcome.reason,
            Reason::AgentCrashed {
                exit: Exit::Signal(1 | 15) | Exit::Code(129 | 143),
                ..
            }
        );
        if !was_asked_to_end {
            return outcome;
        }
        thread::sleep(SHUTDOWN_LAG);
        self.assignment.halt.reason().map_or(outcome, Outcome::from)
    }

    fn deal_with_setback(&mut self, outcome: Outcome) -> Outcome {
        let journal = &mut self.journal;
        journal.refund_time_since_activity();
        let reviewer = journal.record.reviewer.as_ref();
        let hindered = reviewer
            .filter(|_| journal.progress.awaits_judgement)
            .unwrap_or(&journal.record.agent);
        if let Err(problem) = Pauses(&self.assignment.storage).learn(hindered, &outcome) {
            tracing::info!(%problem, "cannot tell the other runs of a rate limit");
        }
        let (outcome, remark) = relief::arrange(
            &mut journal.record,
            &mut journal.progress,
            outcome,
            clock::now(),
        );
        if let Some(remark) = remark {
            journal.notice(remark);
        }
        match journal.save_progress() {
            Ok(()) => outcome,
            Err(problem) => problem.into(),
        }
    }

    /// Fails with what the run must wait for, before anything is copied.
    fn ensure_free_to_begin(&mut self, agent: &Agent) -> Result<(), Outcome> {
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
    fn work(&mut self) -> Result<Outcome, Outcome> {
        let Assignment {
            environment, halt, ..
        } = self.assignment;
        if let Some(reason) = Reason::of_vanished_folder(&self.plan.scope) {
            return Err(reason.into());
        }
        let config = self.assignment.config.clone()?;
        let record = &mut self.journal.record;
        if config.require_boundary && record.boundary == Boundary::Advisory {
            // The setting came after the run was submitted.
            ensure_enforceable(Boundary::Enforced)?;
            record.boundary = Boundary::Enforced;
        }
        if record.rounds > 0 {
            ensure_enforceable(record.boundary)?;
        }
        let roster = config.roster(environment);
        let name = self.journal.record.agent.clone();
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
        let copy = match self.journal.record.workspace {
            Workspace::Copy => Some(self.move_into_copy()?),
            Workspace::InPlace => None,
        };
        let copy = copy.as_ref();
        let copies = self.assignment.storage.copies_of(&self.journal.record.id);
        if copy.is_none() {
            self.take_first_snapshots()?;
            let record = &self.journal.record;
            if record.evidence.is_some() || record.reviewer.is_some() {
                self.claim = Some(copies.wait_for_claim(halt.stop())?);
            }
        }
        self.mark_any_follow_up()?;
        self.warn_of_gaps(&agent, &config);
        // It must exist now for the agent to see what is attached later.
        let attachments = self
            .assignment
            .storage
            .home
            .attachments_of(&self.journal.record.id);
        fs_err::create_dir_all(&attachments).map_err(Problem::from)?;
        let launchers = Launchers {
            assignment: self.assignment,
            config: &config,
            scope: &self.plan.scope,
            boundary: self.journal.record.boundary,
            agent: &agent,
            attachments: &attachments,
        };
        let onlooker = Onlooker::new(&self.changes, &self.snapshots, &self.plan.scope);
        let launcher = launchers.for_agent(copy, &self.journal.record.protect)?;
        let exchange = Exchange::new(
            &agent,
            &roster,
            &self.plan,
            &launcher,
            copy,
            self.assignment,
            onlooker,
        )?;
        if let Some(copy) = copy {
            moving_in::set_up(&self.plan, copy, &launcher, &mut self.journal, halt.stop())?;
        }
        let examiner = Examiner {
            plan: &self.plan,
            launchers,
            copies: &copies,
            own_copy: copy,
            changes: &self.changes,
            snapshots: &self.snapshots,
        };
        if self.journal.record.evidence.is_some() {
            examiner.look_before(&mut self.journal)?;
        }
        let driver = Driver {
            journal: &mut self.journal,
            plan: &self.plan,
            agent: &agent,
            exchange,
            launcher: &launcher,
            roster: &roster,
            halt,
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

    /// They stay only while the run may go on with ignored files that differ from them.
    fn free_unneeded_originals(&self, outcome: &Outcome) -> Result<()> {
        let record = &self.journal.record;
        if record.workspace == Workspace::Copy || record.evidence.is_none() {
            return Ok(());
        }
        let copies = self.assignment.storage.copies_of(&record.id);
        let snapshots = self.assignment.storage.snapshots_of(&record.id);
        let work =
            || WorkFiles::of_closed(&copies, &snapshots, &self.plan.scope, self.changes.clone());
        if outcome.reason.status().is_success() || work()?.ignored_changes().is_empty() {
            free_originals(&copies)?;
        }
        Ok(())
    }

    fn move_into_copy(&mut self) -> Result<PrivateCopy, Outcome> {
        let Assignment { storage, halt, .. } = self.assignment;
        let copies = storage.copies_of(&self.journal.record.id);
        let claim = self.claim.insert(copies.wait_for_claim(halt.stop())?);
        let moving_in = MovingIn {
            storage,
            plan: &self.plan,
            journal: &mut self.journal,
            changes: &mut self.changes,
            stop: halt.stop(),
        };
        let copy = moving_in.open(claim)?;
        self.has_begun = true;
        Ok(copy)
    }

    fn take_first_snapshots(&mut self) -> Result<()> {
        let storage = &self.assignment.storage;
        let scope = &self.plan.scope;
        let record = &mut self.journal.record;
        tracking::read_late_changes(storage, record, &mut self.changes, scope)?;
        let was_undone = record.undone;
        let mut earlier = self.changes.clone();
        if was_undone {
            rescue::save_from_snapshots(storage, record, &earlier)?;
            // Nothing of the earlier work is left to join.
            earlier = Changes::default();
        }
        let changes = Changes::begin(&self.snapshots, scope, record.boundary, earlier)?;

        let untracked = changes.untracked.iter();
        record.untracked_folders = untracked.map(|folder| text::path_text(folder)).collect();
        record.warnings.clear();
        record.undone = false;
        self.journal.progress.was_undone |= was_undone;
        if was_undone {
            self.journal.progress.forget_baseline();
        }
        if let Err(problem) = self.journal.save_changes(&changes) {
            self.journal.record.undone = was_undone;
            return Err(problem);
        }
        self.changes = changes;
        self.has_begun = true;
        Ok(())
    }

    /// Says which of the usual safeguards this run lacks.
    fn warn_of_gaps(&mut self, agent: &Agent, config: &Config) {
        let record = &self.journal.record;
        let mut remarks = Vec::new();
        let report = agent.family.reports_cost;
        if record.limits.max_cost_usd.is_some() && report.warning(agent.label()).is_some() {
            let agent = agent.label().to_owned();
            remarks.push(Remark::CostUnknown { agent, report });
        }
        if record.rounds == 0 {
            if record.boundary == Boundary::Advisory {
                remarks.push(Remark::BoundaryAdvisory);
                if !config.hidden.is_empty() {
                    remarks.push(Remark::NothingHidden);
                }
            } else if record.workspace == Workspace::InPlace {
                for folder in self.plan.scope.parts_of_repositories() {
                    let folder = text::path_text(&folder);
                    remarks.push(Remark::PartOfRepository { folder });
                }
            }
            for folder in record.untracked_folders.iter().cloned() {
                remarks.push(Remark::NotUnderGit { folder });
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
            &self.plan.scope,
            None,
        );
        match self.journal.save_changes(&self.changes) {
            Ok(()) => tracking::drop_unneeded(&self.changes, &self.snapshots),
            Err(problem) => {
                tracing::info!(%problem, "cannot store the last events and the changes");
                tracking::leave_unread(&mut self.journal.record, None);
            }
        }
    }
}

fn answer_in(reply: &str) -> Option<String> {
    let mut answer = text::printable(&without_status_line(reply));
    text::cut_middle(&mut answer, ANSWER_BYTES);
    (!answer.is_empty()).then_some(answer)
}
