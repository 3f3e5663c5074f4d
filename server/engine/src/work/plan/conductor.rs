//! The loop that sees a plan through.

use goalpost_model::{Problem, plan::Stage};
use goalpost_support::Result;

use super::{
    board::Board, briefing::briefing_of, graph::Move, judging::Judge, merging::Merger,
    starting_over, summary,
};
use crate::{
    run::{Ending, Reason, Remark, Request},
    store::{
        Tables, bell::Topic, children, mailbox, parts, queue, runs, storage::Storage, transition,
    },
    work::{
        child_news::{ChildNews, wait_of},
        goal_loop::{reached_limit, spent_limit, spent_time},
        stretch::Stretch,
    },
};

struct Conductor<'s, 'a> {
    stretch: &'s mut Stretch<'a>,
    storage: &'a Storage,
    board: Board,
    news: ChildNews,
    places: usize,
    /// Whether the whole has failed once, and passed when that was repeated.
    has_seen_fluke: bool,
}

/// Works until the plan ends or must wait.
pub fn conduct(stretch: &mut Stretch) -> Result<Ending, Ending> {
    let storage: &Storage = &stretch.assignment.storage;
    let news = ChildNews::from_now(storage);
    let mut conductor = Conductor {
        board: Board::load(&storage.store, &stretch.journal.record.id)?,
        places: stretch.assignment.config.clone()?.places(),
        has_seen_fluke: false,
        storage,
        stretch,
        news,
    };
    let ending = conductor
        .work()
        .unwrap_or_else(|ending| conductor.stretch.assignment.halt.reason_or(ending));
    if ending.reason.status().is_final() {
        conductor.stop_tasks()?;
        summary::take_over_warnings(&mut conductor.stretch.journal.record, &conductor.board);
    }
    Ok(ending)
}

impl<'a> Conductor<'_, 'a> {
    fn work(&mut self) -> Result<Ending, Ending> {
        self.begin()?;
        loop {
            self.catch_up()?;
            let record = &self.stretch.journal.record;
            let vanished = Reason::of_vanished_folder(&self.stretch.request.scope);
            if let Some(reason) = self
                .stretch
                .assignment
                .halt
                .reason()
                .or(vanished)
                .or(spent_time(record))
            {
                return Err(reason.into());
            }
            let places = if reached_limit(record).is_some() {
                0
            } else {
                self.places
            };
            if places > 0
                && let Some(task) = self
                    .board
                    .tasks
                    .iter()
                    .find(|task| starting_over::is_due(task))
            {
                let remark = starting_over::start_over(self.stretch.assignment, task)?;
                self.stretch.journal.notice(remark);
                continue;
            }
            match self.board.graph.next_move(&self.board.standings(), places) {
                Move::Merge(task) => self.merger().merge(task)?,
                Move::Start(task) => self.start(task)?,
                Move::WaitWith(_) if spent_limit(record).is_some() => self.stop_tasks()?,
                Move::WaitWith(task) => match wait_of(&self.board.tasks[task]) {
                    Some(wait) => return Ok(wait),
                    None => self.news.listen(),
                },
                Move::Listen => self.news.listen(),
                Move::Judge => {
                    let judge = Judge {
                        stretch: self.stretch,
                        board: &mut self.board,
                        has_seen_fluke: &mut self.has_seen_fluke,
                    };
                    if let Some(ending) = judge.judge()?
                        && self.may_end()?
                    {
                        return Ok(ending);
                    }
                }
            }
        }
    }

    fn merger(&mut self) -> Merger<'_, 'a> {
        Merger {
            stretch: self.stretch,
            board: &mut self.board,
        }
    }

    /// Takes the snapshots that all tasks start from, unless an earlier stretch has done so.
    fn begin(&mut self) -> Result<(), Ending> {
        self.stretch.ensure_predecessor_is_ready()?;
        self.storage.reserve.fill().map_err(Problem::from)?;
        self.stretch.journal.progress.awaits_judgement = false;
        if self.stretch.changes.is_open {
            self.stretch.move_into_copy()?;
            self.stretch.close_changes();
        }
        let progress = &self.stretch.journal.progress;
        if progress.wants_sync && progress.branch_tips.is_empty() {
            // Each task is merged anew, so that a conflict goes to the agent that knows the work.
            self.merger().take_out_from(0, |_, _| Ok(()))?;
        }
        if !self.stretch.changes.has_begun() || self.stretch.journal.progress.wants_sync {
            self.stretch.move_into_copy()?;
            self.stretch.close_changes();
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        let changed = self
            .storage
            .store
            .read(|tables| self.board.refresh(tables))?;
        let journal = &mut self.stretch.journal;
        for task in changed {
            let record = &self.board.tasks[task];
            if let Some(why) = record.reason().filter(|_| record.is_failed_task()) {
                let id = self.board.id(task);
                journal.notice(Remark::TaskFailed { id, why });
            }
        }
        journal.count_time();
        if summary::add_up(&mut journal.record, &self.board.tasks) {
            journal.save_with(|_, _| Ok(()))?;
        }
        journal.save_events()
    }

    fn start(&mut self, task: usize) -> Result<()> {
        let (plan, board) = (&self.stretch.journal.record.id, &self.board);
        let merged = board.tasks_of_steps(&self.stretch.changes);
        let outline = self.stretch.request.outline.clone().unwrap_or_default();

        let has_started = self.storage.store.write(|tables| {
            let mut record = runs::load(tables, &board.tasks[task].id)?;
            if !record.awaits_its_turn() {
                return Ok(false);
            }
            if let Ok(request) = parts::load::<Request>(tables, &record.id)
                && (request.briefing.is_empty() || record.outcome.rounds == 0)
            {
                let briefing = briefing_of(task, board, &outline, &merged);
                parts::save(
                    tables,
                    &record.id,
                    &Request {
                        briefing,
                        ..request
                    },
                )?;
            }
            record.enter(Reason::Queued.into());
            children::enqueue(tables, &record.id, plan)?;
            transition::store(tables, &record).map(|()| true)
        })?;
        if has_started {
            let (id, title) = (board.id(task), board.tasks[task].subject.title.clone());
            self.stretch
                .journal
                .notice(Remark::TaskStarts { id, title });
            self.storage.bell.ring(Topic::State);
        }
        Ok(())
    }

    /// False if the user has seen to a task meanwhile. Otherwise they no longer can, until the end is stored.
    fn may_end(&mut self) -> Result<bool> {
        let plan = &self.stretch.journal.record.id;
        self.storage.store.write_urgently(|tables| {
            let is_quiet = !self.board.has_news(tables)?;
            if is_quiet {
                mailbox::close(tables, plan)?;
            }
            Ok(is_quiet)
        })
    }

    /// Returns once none is in the queue.
    fn stop_tasks(&mut self) -> Result<()> {
        let store = &self.storage.store;
        store.read(|tables| self.board.refresh(tables))?;
        let stopped = self.board.started();
        let cancel = |tables: &Tables, task: &usize| {
            queue::request_cancel(tables, &self.board.tasks[*task].id).map(drop)
        };
        store.write_urgently(|tables| stopped.iter().try_for_each(|task| cancel(tables, task)))?;
        self.storage.bell.ring(Topic::State);
        // On a full disk, the end of one may be known only here.
        while self.board.started().iter().any(|task| {
            !store
                .unstored_endings()
                .contains_key(&self.board.tasks[*task].id)
        }) {
            self.news.listen();
            store.read(|tables| self.board.refresh(tables))?;
        }

        // It was not the task that the user cancelled.
        store.write_urgently(|tables| {
            for task in &stopped {
                let mut record = runs::load(tables, &self.board.tasks[*task].id)?;
                if record.state.reason() == Some(&Reason::Cancelled)
                    && record.stage() == Some(Stage::Open)
                {
                    record.enter(Reason::HeldBack.into());
                    transition::store(tables, &record)?;
                }
            }
            Ok(())
        })?;
        store.read(|tables| self.board.refresh(tables))?;
        summary::add_up(&mut self.stretch.journal.record, &self.board.tasks);
        Ok(())
    }
}
