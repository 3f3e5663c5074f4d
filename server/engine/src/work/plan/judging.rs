//! Judges a plan's merged whole against its start, and deals with the task that has broken it.

use std::collections::HashSet;

use goalpost_agents::delivery::task_breaks_plan;
use goalpost_model::evidence::{LookKind, Proof};
use goalpost_support::Result;
use goalpost_workspace::Steps;

use super::{
    board::Board,
    culprit,
    merging::{Merger, count_sending_back, fail, send_back},
    summary,
};
use crate::{
    checks::check::CheckResult,
    keep::{case::Case, trial::Trial},
    run::{Ending, Failing, Reason, Record, Remark, quote},
    store::{queue, queue::State},
    work::{goal_loop::reached_limit, stretch::Stretch},
};

const MOST_TESTS_NAMED: usize = 5;

pub struct Judge<'s, 'a> {
    pub stretch: &'s mut Stretch<'a>,
    pub board: &'s mut Board,
    pub has_seen_fluke: &'s mut bool,
}

impl<'a> Judge<'_, 'a> {
    /// None if the plan has more to do.
    pub fn judge(mut self) -> Result<Option<Ending>, Ending> {
        let plan = self.stretch.journal.record.plan.clone().unwrap_or_default();
        let is_complete = plan.is_complete();
        let limit = reached_limit(&self.stretch.journal.record);
        let unfinished = |board: &Board| {
            limit
                .clone()
                .map_or_else(|| summary::why_unfinished(board), Ending::from)
        };
        if !is_complete && plan.counts.merged == 0 {
            return Ok(Some(unfinished(self.board)));
        }

        let ending = self.look_at_whole(&plan.checks, is_complete)?;
        if !ending.reason.status().is_final() {
            return Ok(Some(ending));
        }
        if let Some(check) = self.broken_check(&ending).filter(|_| !plan.is_recheck) {
            let has_rounds = limit.is_none();
            if self.see_to_failure(check, is_complete, has_rounds)? {
                return Ok(None);
            }
        }
        if let Some(reason) = self.stretch.assignment.halt.reason() {
            return Err(reason.into());
        }
        Ok(Some(if is_complete {
            summary::cap_level(&mut self.stretch.journal.record, self.board, ending)
        } else {
            unfinished(self.board)
        }))
    }

    /// The judgement of any run that is checked again. Of an unfinished plan, it asks only that
    /// nothing is broken.
    fn look_at_whole(
        &mut self,
        plans_checks: &[String],
        is_complete: bool,
    ) -> Result<Ending, Ending> {
        let mut own = if is_complete {
            plans_checks.to_vec()
        } else {
            Vec::new()
        };
        for check in self.board.lasting_checks(plans_checks) {
            if !own.contains(check) {
                own.push(check.clone());
            }
        }
        let journal = &mut self.stretch.journal;
        let (earlier, evidence) = (
            journal.record.terms.checks.clone(),
            journal.record.outcome.evidence.take(),
        );
        journal.record.set_guarded_checks(&own, plans_checks);
        if journal.record.terms.checks == earlier {
            journal.record.outcome.evidence = evidence;
        } else {
            journal.progress.forget_baseline();
        }
        journal.progress.step = self.stretch.request.steps.len() - 1;
        journal.progress.recheck();

        let ending = self.stretch.work();
        self.stretch.close_changes();
        // The driver has closed the mailbox, but the plan may go on.
        let (store, id) = (
            &self.stretch.assignment.storage.store,
            &self.stretch.journal.record.id,
        );
        store.write_urgently(|tables| queue::set_state(tables, id, State::Running))?;
        ending
    }

    /// The number of a check that some task is to answer for.
    fn broken_check(&self, ending: &Ending) -> Option<usize> {
        let are_all_old = match *ending.reason {
            Reason::FailsAgain(_) => false,
            Reason::OldFailures(_) => true,
            _ => return None,
        };
        let journal = &self.stretch.journal;
        let terms = &journal.record.terms;
        let failed = journal
            .progress
            .failed_check
            .as_ref()
            .map_or("", |check| &check.command);
        let mut failed: Vec<usize> = (0..terms.checks.len())
            .filter(|check| {
                format!("\n{failed}\n").contains(&format!("\n{}\n", terms.checks[*check]))
            })
            .collect();
        // A task's own check has passed once, so it tells the most.
        failed.sort_by_key(|check| self.owner_of(*check).is_none());
        failed
            .into_iter()
            .find(|check| !are_all_old || self.owner_of(*check).is_some())
    }

    /// The first step whose task has this check as its own.
    fn owner_of(&self, check: usize) -> Option<usize> {
        let command = &self.stretch.journal.record.terms.checks[check];
        let mut tasks = Steps(&self.stretch.changes).tasks().iter();
        tasks.position(|run| {
            self.board
                .place_of(run)
                .is_some_and(|task| self.board.state(task).checks.contains(command))
        })
    }

    /// Returns whether the plan has more to do.
    fn see_to_failure(
        &mut self,
        check: usize,
        is_complete: bool,
        has_rounds: bool,
    ) -> Result<bool, Ending> {
        let tasks = self.board.tasks_of_steps(&self.stretch.changes);
        let Some(last) = tasks.len().checked_sub(1) else {
            return Ok(false);
        };
        let failure = self.check_after(last, check)?;
        if failure.has_passed() {
            return Ok(!std::mem::replace(self.has_seen_fluke, true));
        }
        let before = self
            .stretch
            .journal
            .progress
            .before_work(check)
            .cloned()
            .unwrap_or_default();
        let names = new_failures(&failure, &before.report.failing().collect());
        let owner = self.owner_of(check);
        let mut step = culprit::find(owner.unwrap_or(0), tasks.len(), |step| {
            let result = self.check_after(step, check)?;
            let mut failing = result.report.failing();
            let is_same =
                names.is_empty() || failing.any(|name| names.iter().any(|known| known == name));
            Ok::<_, Ending>(!result.has_passed() && is_same)
        })?;

        // Such a task wrote tests for later ones to satisfy.
        let was_left_red = has_left_red(&self.board.tasks[tasks[step]], &failure.command);
        let is_withheld = !has_rounds || (was_left_red && !is_complete);
        if was_left_red && !is_withheld {
            step = self.step_to_satisfy(&tasks, step, &failure.command);
        }
        let plan = &self.stretch.journal.record;
        if step < plan.steps_with_edits(Steps(&self.stretch.changes).tasks()) {
            return Ok(false);
        }
        if is_withheld {
            let (task, id) = (tasks[step], self.board.id(tasks[step]));
            self.board.left_out.insert(task);
            self.stretch.journal.notice(Remark::TaskWithheld { id });
            self.merger().take_out_from(step, |_, _| Ok(()))?;
            return Ok(true);
        }

        let failing = Failing {
            command: quote(&failure.command),
            count: names.len(),
            tests: names.into_iter().take(MOST_TESTS_NAMED).collect(),
        };
        let id = self.board.id(tasks[step]);
        let mut is_sent_back = false;
        self.merger().take_out_from(step, |tables, record| {
            is_sent_back = count_sending_back(record);
            add_check(record, &failure.command, was_left_red);
            if is_sent_back {
                return send_back(
                    tables,
                    record,
                    &task_breaks_plan(&failure.command, &failure.output),
                );
            }
            fail(
                tables,
                record,
                Ending::with_detail(Reason::BreaksPlan(failing.clone()), &failure.output),
            )
        })?;
        if is_sent_back {
            self.stretch
                .journal
                .notice(Remark::TaskSentBack { id, failing });
        }
        Ok(true)
    }

    /// The step whose task is to make the tests of this one pass. Their author would rather change them.
    fn step_to_satisfy(&self, tasks: &[usize], step: usize, command: &str) -> usize {
        let needs_it = |task: &usize| self.board.graph.all_needs_of(*task).contains(&tasks[step]);
        let has_written_code = |task: &usize| {
            let record = &self.board.tasks[*task];
            record.outcome.may_have_changes() && !has_left_red(record, command)
        };
        let found = tasks.iter().rposition(needs_it);
        found
            .or_else(|| tasks.iter().rposition(has_written_code))
            .unwrap_or(step)
    }

    fn merger(&mut self) -> Merger<'_, 'a> {
        Merger {
            stretch: self.stretch,
            board: self.board,
        }
    }

    /// In a throwaway copy of the plan as it was after a step.
    fn check_after(&self, step: usize, check: usize) -> Result<CheckResult, Ending> {
        let Stretch {
            assignment,
            journal,
            request,
            changes,
            ..
        } = &*self.stretch;
        let steps = Steps(changes);
        let task = self
            .board
            .place_of(&steps.tasks()[step])
            .map(|task| self.board.id(task));
        let case = Case::with(
            &assignment.storage,
            journal.record.clone(),
            request.clone(),
            steps.first(step + 1),
        );
        let _claim = case.copies().wait_for_claim(assignment.halt.stop())?;
        let trial = Trial::of_step(&case, task.unwrap_or_default())?;
        Ok(trial.run_one(&journal.record.terms.checks[check], &assignment.machine())?)
    }
}

/// The tests that did not fail at the start, or else all that fail.
fn new_failures(result: &CheckResult, at_start: &HashSet<&str>) -> Vec<String> {
    let (old, new): (Vec<&str>, Vec<&str>) = result
        .report
        .failing()
        .partition(|name| at_start.contains(name));
    let names = if new.is_empty() { old } else { new };
    names.into_iter().map(str::to_owned).collect()
}

fn has_left_red(task: &Record, command: &str) -> bool {
    let mut looks = task
        .outcome
        .evidence
        .iter()
        .flat_map(|evidence| &evidence.looks);
    let after = looks.rfind(|look| look.kind == LookKind::After);
    after.is_some_and(|look| {
        look.checks
            .iter()
            .any(|check| check.command == command && !check.passed)
    })
}

/// At first it guards the task, since others may have left it red. If that does not help, it must pass.
fn add_check(task: &mut Record, command: &str, must_pass: bool) {
    let is_again = task
        .task
        .as_ref()
        .is_some_and(|task| task.times_sent_back > 1);
    let (mut own, mut guards) = (task.terms.checks.clone(), task.terms.guards.clone());
    own.retain(|check| !guards.contains(check));
    let is_hard = must_pass || is_again || task.terms.proof == Proof::Basic;
    let list = if is_hard { &mut own } else { &mut guards };
    if !list.iter().any(|check| check == command) {
        list.push(command.to_owned());
    }
    task.set_guarded_checks(&own, &guards);
}
