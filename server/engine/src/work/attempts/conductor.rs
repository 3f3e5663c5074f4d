//! The loop that sees a set of attempts through.

use std::collections::HashMap;

use goalpost_model::{Problem, run::Status};
use goalpost_support::{Result, RunId};
use goalpost_workspace::Changes;

use super::{cross_testing::CrossTester, tie};
use crate::{
    boundary::RunBoundary,
    copies::{clearing, predecessors},
    keep::at_end,
    run::{Decision, Ending, Field, Reason, Record, Remark},
    store::{
        bell::Topic, children, hold::Hold, mailbox, parts, queue, runs, storage::Storage,
        transition,
    },
    work::{
        child_news::{ChildNews, wait_of},
        sandboxes::Sandboxes,
        stretch::Stretch,
    },
};

#[derive(Debug, PartialEq)]
enum Move {
    Start(usize),
    /// The user has kept another.
    Cancel(usize),
    Listen,
    /// All that are unfinished wait, and this one for the shortest time.
    WaitWith(usize),
    Compare,
}

fn next_move(attempts: &[Record]) -> Move {
    let unfinished = || {
        attempts
            .iter()
            .enumerate()
            .filter(|(_, attempt)| !attempt.status().is_final())
    };
    let Some((first, _)) = unfinished().next() else {
        return Move::Compare;
    };
    if let Some((idle, _)) = unfinished().find(|(_, attempt)| attempt.awaits_its_turn()) {
        return Move::Start(idle);
    }
    if attempts
        .iter()
        .any(|attempt| attempt.decision.has_been_kept())
        && attempts[first].decision == Decision::Open
    {
        return Move::Cancel(first);
    }
    match unfinished().min_by_key(|(_, attempt)| {
        (
            attempt.status() == Status::Waiting,
            attempt.state.waiting_until(),
        )
    }) {
        Some((place, attempt)) if attempt.status() == Status::Waiting => Move::WaitWith(place),
        _ => Move::Listen,
    }
}

struct Conductor<'s, 'a> {
    stretch: &'s mut Stretch<'a>,
    storage: &'a Storage,
    id: RunId,
    news: ChildNews,
    attempts: Vec<Record>,
    /// When each had ended, as far as the transcript tells.
    told: HashMap<RunId, Option<i64>>,
}

/// Works until the set ends or must wait. What it ends with follows from its best attempt, once that is stored.
pub fn conduct(stretch: &mut Stretch) -> Result<Ending, Ending> {
    let storage: &Storage = &stretch.assignment.storage;
    let mut conductor = Conductor {
        id: stretch.journal.record.id.clone(),
        news: ChildNews::from_now(storage),
        attempts: Vec::new(),
        told: HashMap::new(),
        storage,
        stretch,
    };
    let ending = conductor
        .work()
        .unwrap_or_else(|ending| conductor.stretch.assignment.halt.reason_or(ending));
    if ending.reason.status().is_final() {
        conductor.wait_for_attempts(*ending.reason == Reason::Cancelled)?;
    }
    Ok(ending)
}

/// The set as its end was stored. The copies of attempts that were discarded then are freed.
pub fn as_settled(storage: &Storage, ended: Record) -> Record {
    if let Err(problem) = clearing::clear_abandoned(storage) {
        tracing::warn!(%problem, "cannot free the copies that are no longer needed");
    }
    let stored = storage.store.read(|tables| runs::load(tables, &ended.id));
    stored
        .ok()
        .filter(|stored| stored.status().is_final())
        .unwrap_or(ended)
}

impl Conductor<'_, '_> {
    fn work(&mut self) -> Result<Ending, Ending> {
        self.begin()?;
        loop {
            self.catch_up()?;
            let vanished = || Reason::of_vanished_folder(&self.stretch.request.scope);
            if let Some(reason) = self.stretch.assignment.halt.reason().or_else(vanished) {
                return Err(reason.into());
            }
            match next_move(&self.attempts) {
                Move::Start(attempt) => self.start(&self.attempts[attempt].id)?,
                Move::Cancel(attempt) => self.cancel(&self.attempts[attempt].id)?,
                Move::WaitWith(attempt) => match wait_of(&self.attempts[attempt]) {
                    Some(wait) => return Ok(wait),
                    None => self.news.listen(),
                },
                Move::Listen => self.news.listen(),
                Move::Compare if self.attempts.is_empty() => return Ok(Reason::Cancelled.into()),
                Move::Compare => {
                    self.compare()?;
                    if self.may_end()? {
                        self.stretch
                            .journal
                            .record
                            .attempt_set
                            .get_or_insert_default()
                            .is_compared = true;
                        self.keep_if_asked()?;
                        return Ok(Reason::Finished.into());
                    }
                }
            }
        }
    }

    /// Takes the snapshots that all attempts start from, unless an earlier stretch has done so.
    fn begin(&mut self) -> Result<(), Ending> {
        if self.stretch.changes.has_begun() && !self.stretch.changes.is_open {
            return Ok(());
        }
        self.stretch.ensure_predecessor_is_ready()?;
        self.storage.reserve.fill().map_err(Problem::from)?;
        self.stretch.move_into_copy()?;
        self.stretch.close_changes();
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        self.attempts = self
            .storage
            .store
            .read(|tables| children::of(tables, &self.id))?;
        let journal = &mut self.stretch.journal;
        for (number, attempt) in (1..).zip(&self.attempts) {
            let ended_at = attempt.state.ended_at();
            if self
                .told
                .insert(attempt.id.clone(), ended_at)
                .is_some_and(|known| known != ended_at)
                && let Some(why) = attempt.reason().filter(|_| ended_at.is_some())
            {
                journal.notice(Remark::AttemptEnded {
                    number,
                    agent: attempt.agents.current.clone(),
                    why,
                });
            }
        }
        let figures = |record: &Record| {
            (
                record.outcome.rounds,
                record.outcome.usage,
                record.agents.all.len(),
            )
        };
        let earlier = figures(&journal.record);
        journal.record.add_up(&self.attempts);
        if figures(&journal.record) != earlier {
            journal.save_with(|_, _| Ok(()))?;
        }
        journal.save_events()
    }

    fn start(&self, id: &RunId) -> Result<()> {
        let start = &self.stretch.changes;
        start.hold_in(&self.storage.snapshots_of(id))?;
        self.storage.store.write(|tables| {
            let mut attempt = runs::load(tables, id)?;
            if !attempt.awaits_its_turn() {
                return Ok(());
            }
            if parts::load::<Changes>(tables, id).is_ok_and(|own| !own.has_begun()) {
                parts::save(tables, id, start)?;
                predecessors::share_deleted(tables, &self.id, id)?;
            }
            attempt.enter(Reason::Queued.into());
            children::enqueue(tables, id, &self.id)?;
            transition::store(tables, &attempt)
        })?;
        self.storage.bell.ring(Topic::State);
        Ok(())
    }

    fn cancel(&self, id: &RunId) -> Result<()> {
        let is_new = self.storage.store.write_urgently(|tables| {
            let is_told = queue::find(tables, id)?.is_none_or(|entry| entry.is_cancelled);
            Ok(!is_told && queue::request_cancel(tables, id)?)
        })?;
        if is_new {
            self.storage.bell.ring(Topic::State);
        }
        self.news.listen();
        Ok(())
    }

    /// A cancel reaches them all. Otherwise only those at work in this process end with the set.
    fn wait_for_attempts(&self, is_cancelled: bool) -> Result<()> {
        let (store, mut has_rung) = (&self.storage.store, false);
        loop {
            let mut attempts = store.read(|tables| {
                let owner = queue::find(tables, &self.id)?.and_then(|entry| entry.owner);
                let mut entries = Vec::new();
                for id in children::ids_of(tables, &self.id)? {
                    entries.extend(queue::find(tables, &id)?.filter(|entry| {
                        (is_cancelled && !entry.state.is_hold())
                            || (entry.state == queue::State::Running && entry.owner == owner)
                    }));
                }
                Ok(entries)
            })?;
            // On a full disk, the end of one may be known only here.
            attempts.retain(|entry| !store.unstored_endings().contains_key(&entry.run));
            if attempts.is_empty() {
                return Ok(());
            }
            if is_cancelled && !std::mem::replace(&mut has_rung, true) {
                store.write_urgently(|tables| {
                    attempts
                        .iter()
                        .try_for_each(|entry| queue::request_cancel(tables, &entry.run).map(drop))
                })?;
                self.storage.bell.ring(Topic::State);
            }
            self.news.listen();
        }
    }

    fn compare(&mut self) -> Result<(), Ending> {
        let Stretch {
            assignment,
            journal,
            request,
            snapshots,
            changes,
            ..
        } = &mut *self.stretch;
        let withdrawn = self
            .attempts
            .iter()
            .filter(|attempt| attempt.decision == Decision::Discarded);
        journal.record.attempt_set.get_or_insert_default().withdrawn =
            withdrawn.map(|attempt| attempt.id.clone()).collect();
        let has_chosen = self
            .attempts
            .iter()
            .any(|attempt| attempt.decision.has_been_kept());
        if has_chosen
            || self
                .attempts
                .iter()
                .filter(|attempt| CrossTester::is_entrant(attempt))
                .count()
                < 2
        {
            return Ok(());
        }
        // The attempts have kept to their limits, and each check has its own. It may reach what theirs did.
        let terms = &mut journal.record.terms;
        terms.limits.timeout_seconds = u32::MAX.into();
        terms.limits.max_cost_usd = None;
        terms.access = self
            .attempts
            .iter()
            .find(|attempt| CrossTester::is_entrant(attempt))
            .map(|attempt| attempt.terms.access.clone())
            .unwrap_or_default();
        let boundary = RunBoundary::of_run(
            terms,
            &journal.record.subject.preset,
            &request.scope,
            &assignment.machine(),
            &self.storage.home,
        )?;
        boundary.note_in(&mut terms.access);
        let copies = self.storage.copies_of(&self.id);
        let _claim = copies.wait_for_claim(assignment.halt.stop())?;
        let sandboxes = Sandboxes {
            assignment,
            boundary: &boundary,
            request,
            mounts_copy: terms.mounts_copy(),
        };
        let tester = CrossTester {
            sandboxes,
            copies: &copies,
            snapshots,
        };
        tester.test_all(&self.attempts, journal)?;
        tie::break_any(&tester, changes, &self.attempts, journal)
    }

    /// False if an attempt was added or continued meanwhile. Otherwise none can be added, until the end is stored.
    fn may_end(&self) -> Result<bool> {
        let ends = |attempts: &[Record]| -> Vec<_> {
            attempts
                .iter()
                .map(|attempt| (attempt.id.clone(), attempt.state.ended_at()))
                .collect()
        };
        self.storage.store.write_urgently(|tables| {
            let is_quiet = ends(&children::of(tables, &self.id)?) == ends(&self.attempts);
            if is_quiet {
                mailbox::close(tables, &self.id)?;
            }
            Ok(is_quiet)
        })
    }

    /// The winner keeps itself as any run would, once it is known to be the winner.
    fn keep_if_asked(&self) -> Result<()> {
        let (assignment, set) = (self.stretch.assignment, &self.stretch.journal.record);
        let (Some(way), Some(state)) = (set.terms.keep, &set.attempt_set) else {
            return Ok(());
        };
        let (order, _) = Field {
            attempts: &self.attempts,
            set: state,
        }
        .ranked();
        let owner = self
            .storage
            .store
            .read(|tables| queue::find(tables, &self.id))?
            .and_then(|entry| entry.owner);
        let (Some(best), Some(owner)) = (order.first(), owner) else {
            return Ok(());
        };
        // Otherwise the user is deciding about it just now.
        let Some(_hold) = Hold::try_take(
            &assignment.storage,
            &owner,
            &best.id,
            &[],
            queue::State::Deciding,
        )?
        else {
            return Ok(());
        };
        let all = self
            .storage
            .store
            .read(|tables| children::of(tables, &self.id))?;
        let is_undecided = all.iter().all(|attempt| !attempt.decision.has_been_kept());
        let Some(mut winner) = all
            .into_iter()
            .find(|attempt| attempt.id == best.id && is_undecided)
        else {
            return Ok(());
        };
        winner.terms.keep = Some(way);
        let state = winner.state.clone();
        at_end::keep_if_asked(self.storage, &mut winner, state, &assignment.machine());
        self.storage
            .store
            .write_urgently(|tables| runs::update(tables, &winner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Branch, State};

    fn moves(states: &[State], is_first_kept: bool) -> Move {
        let attempt = |state: &State| Record {
            state: state.clone(),
            ..Record::new(RunId::random())
        };
        let mut attempts: Vec<Record> = states.iter().map(attempt).collect();
        if is_first_kept {
            attempts[0].decision =
                Decision::Branch(serde_json::from_str::<Branch>(r#"{"name": "work"}"#).unwrap());
        }
        next_move(&attempts)
    }

    #[test]
    fn all_are_started_and_waited_for_unless_one_is_kept() {
        let state = |reason: Reason| State::from(Ending::from(reason));
        let waiting = |until| {
            State::from(
                Ending::from(Reason::RateLimited {
                    agent: String::new(),
                })
                .until(until),
            )
        };
        let (ended, idle, working) = (
            state(Reason::GoalMet),
            state(Reason::AwaitsAttempts),
            State::Running { since: 0 },
        );
        assert_eq!(moves(&[working.clone(), idle], false), Move::Start(1));
        assert_eq!(moves(&[waiting(5), working.clone()], false), Move::Listen);
        assert_eq!(
            moves(&[ended.clone(), waiting(9), waiting(5)], false),
            Move::WaitWith(2)
        );
        assert_eq!(moves(&[ended.clone(), working], true), Move::Cancel(1));
        assert_eq!(
            moves(&[ended, state(Reason::NoReply)], false),
            Move::Compare
        );
    }
}
