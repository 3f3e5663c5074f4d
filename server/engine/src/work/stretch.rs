//! What comes before and after the rounds: the boundary, the snapshots, and storing the end.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::Duration,
};

use goalpost_agents::{Agent, delivery::without_status_line};
use goalpost_model::{Problem, plan::draft_in, scope::Boundary};
use goalpost_sandbox::Exit;
use goalpost_support::{Result, text};
use goalpost_workspace::{
    Changes, Claim, PrivateCopy, Scope, Snapshots, keep::unresolved_files, some_of,
};

use super::{
    assignment::Assignment,
    attempts,
    driver::Driver,
    examiner::Examiner,
    exchange::{Exchange, program_of},
    fallback,
    live_diff::LiveDiff,
    mailbox::Mailbox,
    measurer::Measurer,
    moving_in::{self, MovingIn},
    pauses::Pauses,
    plan::{self, PlanLimits},
    sandboxes::Sandboxes,
};
use crate::{
    boundary::{RunBoundary, allowed_for_run, ensure_enforceable, unallowed_asks},
    clock,
    copies::{chain, tracking},
    keep::{at_end, editing},
    run::{Ending, Progress, Reason, Record, Remark, Request, Setback, Warning, action_of},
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
    editing::show_later_work(&assignment.storage, &record.id);
    at_end::enter(
        &assignment.storage,
        &mut record,
        ending,
        Some(&assignment.machine()),
    );
    transition::store_ending(&assignment.storage, &record);
    if record.attempt_set.is_some() && record.status().is_final() {
        return attempts::as_settled(&assignment.storage, record);
    }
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

pub struct Stretch<'a> {
    pub assignment: &'a Assignment,
    pub journal: Journal,
    pub request: Request,
    pub changes: Changes,
    pub snapshots: Snapshots,
    /// On the run's copies, until the last snapshots are taken.
    claim: Option<Claim>,
    /// Whether the first snapshots are stored, so that what changes from now on is the run's.
    has_begun: bool,
}

impl Stretch<'_> {
    fn run(mut self) -> (Record, Ending) {
        let is_parent = self.journal.record.is_parent();
        let work = || match &self.journal.record {
            Record { plan: Some(_), .. } => plan::conduct(&mut self),
            Record {
                attempt_set: Some(_),
                ..
            } => attempts::conduct(&mut self),
            _ => self.work(),
        };
        let mut ending = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(ending)) => self.unless_shutting_down(ending),
            Ok(Err(hindrance)) => self.assignment.halt.reason_or(hindrance),
            Err(_) => Reason::OwnFault.into(),
        };
        if let Some(reason) = Reason::of_vanished_folder(&self.request.scope) {
            ending = reason.into();
        }
        if *ending.reason == Reason::Restarting && self.journal.record.merges_at_end() {
            // It would merge into the user's files at a time that nobody has asked for.
            ending = Reason::Interrupted.into();
        }
        // A parent waits with its children, which have dealt with that. Only a plan's reviewer is its own.
        if Setback::of(&ending.reason).is_some()
            && (!is_parent || self.journal.progress.awaits_judgement)
        {
            ending = self.deal_with_setback(ending);
        }
        self.journal.count_time();
        let drafts_plan = self.journal.record.subject.drafts_plan;
        let progress = &self.journal.progress;
        // A later reply tells of work that was taken back.
        let reply = progress
            .search
            .best_reply
            .as_ref()
            .or(progress.replies.last());
        self.journal.record.outcome.answer =
            reply.and_then(|reply| answer_in(if drafts_plan { draft_in(reply) } else { reply }));
        if catch_unwind(AssertUnwindSafe(|| self.close_changes())).is_err() {
            self.journal.record.outcome.has_unread_changes = true;
        }
        let ending = self.unless_in_conflict(ending);
        (self.journal.record, ending)
    }

    /// Checks can pass on files with conflict markers. A plan sees to those of its tasks.
    fn unless_in_conflict(&mut self, ending: Ending) -> Ending {
        let record = &mut self.journal.record;
        if !ending.reason.status().is_success()
            || record.task.is_some()
            || record.attempt_set.is_some()
        {
            return ending;
        }
        let reason = match unresolved_files(&self.changes, &self.snapshots) {
            Ok(files) if files.is_empty() => return ending,
            Ok(files) => Reason::LeavesConflicts {
                files: some_of(&files),
            },
            Err(problem) => problem.into(),
        };
        record.outcome.forget_judgement();
        reason.into()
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
        self.assignment.halt.reason_or(ending)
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
        self.ensure_predecessor_is_ready()?;
        // Checks need no model.
        if !self.journal.progress.awaits_judgement {
            Pauses(storage).ensure_none(&agent.name, agent.label())?;
            self.journal.share_of_budget()?;
        }
        Ok(())
    }

    /// Fails if the rounds cannot begin.
    pub fn work(&mut self) -> Result<Ending, Ending> {
        let Assignment {
            environment, halt, ..
        } = self.assignment;
        if let Some(reason) = Reason::of_vanished_folder(&self.request.scope) {
            return Err(reason.into());
        }
        let config = self.assignment.config.clone()?;
        if self.journal.record.outcome.rounds > 0 {
            ensure_enforceable(self.journal.record.terms.backend())?;
        }
        let roster = config.roster(environment);
        let name = self.journal.record.agents.current.clone();
        let agent = roster.agent(&name).map_err(|problem| match problem.code {
            "agent-unknown" => Reason::AgentUnknown { name },
            _ => problem.into(),
        })?;
        self.journal.plan = PlanLimits::of(
            &self.assignment.storage.store,
            &self.journal.record,
            config.places(),
        )?;
        self.ensure_free_to_begin(&agent)?;
        self.assignment
            .storage
            .reserve
            .fill()
            .map_err(Problem::from)?;
        let program = program_of(&agent, &roster)?;
        let (copy, boundary) = &self.move_in_and_draw_boundary(&config)?;
        let id = self.journal.record.id.clone();
        let copies = self.assignment.storage.copies_of(&id);
        self.mark_any_follow_up()?;
        self.warn_of_gaps(&agent, boundary);
        let sandboxes = Sandboxes {
            assignment: self.assignment,
            boundary,
            request: &self.request,
            mounts_copy: self.journal.record.terms.mounts_copy(),
        };
        moving_in::set_up(sandboxes, copy, &mut self.journal)?;
        let examiner = Examiner {
            request: &self.request,
            sandboxes,
            copies: &copies,
            own_copy: copy,
            changes: &self.changes,
            snapshots: &self.snapshots,
        };
        if self.journal.record.outcome.evidence.is_some() {
            examiner.look_before(&mut self.journal)?;
        }
        let measurer = Measurer::new(examiner);
        if self.journal.record.outcome.metric.is_some() {
            measurer.begin(&mut self.journal)?;
        }
        // Only now, since it may reach what the checks have.
        let sandbox = sandboxes.for_agent(&agent, copy, &self.journal)?;
        let live_diff = LiveDiff::new(&self.changes, &self.snapshots, &self.request.scope);
        let exchange = Exchange::new(
            &agent,
            program,
            &self.request,
            &sandbox,
            copy,
            self.assignment,
            live_diff,
        );
        let driver = Driver {
            journal: &mut self.journal,
            request: &self.request,
            agent: &agent,
            exchange,
            sandbox: &sandbox,
            roster: &roster,
            halt,
            mailbox: Mailbox {
                store: &self.assignment.storage.store,
                run: &id,
            },
            examiner,
            measurer,
            examined: None,
            excused: Vec::new(),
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

    /// Side by side, since each looks through the project.
    fn move_in_and_draw_boundary(
        &mut self,
        config: &Config,
    ) -> Result<(PrivateCopy, RunBoundary), Ending> {
        let Assignment {
            storage,
            environment,
            ..
        } = self.assignment;
        let record = &mut self.journal.record;
        let (scope, preset) = (self.request.scope.clone(), record.subject.preset.clone());
        let allowed = allowed_for_run(&record.terms, &preset, &scope, config, environment);
        record.terms.access.starts_containers = allowed.starts_containers();
        record
            .outcome
            .denied
            .retain(|denied| !allowed.covers(&denied.subject, environment));
        let terms = record.terms.clone();
        let machine = self.assignment.machine();
        let draw =
            |scope: &Scope| RunBoundary::of_run(&terms, &preset, scope, &machine, &storage.home);
        let (copy, drawn) = thread::scope(|threads| {
            let drawing = threads.spawn(|| draw(&scope));
            (self.move_into_copy(), drawing.join())
        });
        let copy = copy?;
        let mut boundary = drawn.map_err(|_| Reason::OwnFault)??;
        if self.request.scope.folders != scope.folders {
            boundary = draw(&self.request.scope)?;
        }
        boundary.note_in(&mut self.journal.record.terms.access);
        Ok((copy, boundary))
    }

    pub fn ensure_predecessor_is_ready(&self) -> Result<(), Ending> {
        let store = &self.assignment.storage.store;
        store
            .read(|tables| chain::hindrance(tables, &self.journal.record))?
            .map_or(Ok(()), Err)
    }

    pub fn move_into_copy(&mut self) -> Result<PrivateCopy, Ending> {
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
    fn warn_of_gaps(&mut self, agent: &Agent, boundary: &RunBoundary) {
        let record = &self.journal.record;
        let mut remarks = Vec::new();
        let report = agent.family.reports_cost;
        if record.terms.limits.max_cost_usd.is_some() && report.warning(agent.label()).is_some() {
            let agent = agent.label().to_owned();
            remarks.push(Remark::CostUnknown { agent, report });
        }
        if record.outcome.rounds == 0 && record.terms.boundary == Boundary::Advisory {
            remarks.push(Remark::BoundaryAdvisory);
            if !boundary.allowed.hidden.is_empty() {
                remarks.push(Remark::NothingHidden);
            }
        }
        if let Some(backend) = boundary
            .backend
            .filter(|one| one.gaps().is_some() && record.outcome.rounds == 0)
        {
            remarks.push(Remark::Warning(Warning::BoundaryHasGaps(backend)));
        }
        let (project, environment) = (&self.request.scope.project, &self.assignment.environment);
        let (preset, required) = (record.subject.preset.clone(), &self.request.required);
        let asks = unallowed_asks(
            &preset,
            required,
            project,
            &boundary.allowed,
            boundary.holds_secrets(),
            environment,
        );
        let actions: Vec<String> = asks
            .iter()
            .flatten()
            .map(|(ask, _)| action_of(ask).to_string())
            .collect();
        let warnings = &mut self.journal.record.outcome.warnings;
        warnings.retain(|warning| !matches!(warning, Warning::NotAllowedYet { .. }));
        if !actions.is_empty() {
            let actions = actions.join(", ");
            self.journal
                .warn(Warning::NotAllowedYet { actions, preset });
        }
        for remark in remarks {
            self.journal.notice(remark);
        }
    }

    /// Leaves the copy, if the stretch is in it.
    pub fn close_changes(&mut self) {
        let _claim = self.claim.take();
        if !std::mem::take(&mut self.has_begun) {
            return;
        }
        let record = &mut self.journal.record;
        tracking::close(
            &self.assignment.storage,
            record,
            &mut self.changes,
            &self.request.scope,
        );
        match self.journal.save_changes(&self.changes) {
            // It goes through all snapshots, which is too much for each of many tasks.
            Ok(()) if self.journal.record.task.is_some() => {}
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
