//! Runs: reading them, and what a user can do to one. `submit` accepts them and `work` drives them.

mod check;
mod exchange;
mod export;
mod owned;
mod ownership;
mod prepare;
mod queue;
mod reason;
mod record;
mod recovery;
mod submit;
mod tracking;
mod work;

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem,
    event::{EventBody, Transcript, Update},
    phrase,
    run::{Diff, Run, RunPage, RunRequest, Status},
};

use self::owned::OwnedRun;
pub use self::submit::Accepted;
pub(crate) use self::{ownership::Ownership, record::Record};
use crate::{
    Engine, Result, RunFilter,
    bell::Topic,
    changes::{Changes, Keeper},
    markdown,
    store::Tables,
};

/// Which of a run's events to read.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    After(u64),
    Before(u64),
}

fn unknown_run(id: &str) -> Problem {
    Problem::not_found("run-unknown", phrase!("No run has the id “%{id}”.", id)).hint(phrase!(
        "`goalpost runs list` and the Runs page show all runs."
    ))
}

impl Engine {
    fn record(&self, id: &str) -> Result<Record> {
        self.store
            .read(|tables| tables.run(id))?
            .ok_or_else(|| unknown_run(id))
    }

    pub fn run(&self, id: &str, locale: Locale) -> Result<Run> {
        Ok(self.record(id)?.localize(locale))
    }

    pub fn run_request(&self, id: &str) -> Result<RunRequest> {
        self.record(id)?;
        self.store.read(|tables| tables.part(id))
    }

    pub fn runs(&self, filter: &RunFilter, locale: Locale) -> Result<RunPage> {
        let mut found = self.store.read(|tables| tables.runs(filter))?;
        let has_more = found.len() > filter.limit;
        found.truncate(filter.limit);
        for (_, record) in &mut found {
            record.shorten();
        }
        let next = found.last().map(|(number, _)| *number).filter(|_| has_more);
        Ok(RunPage {
            runs: found
                .into_iter()
                .map(|(_, record)| record.localize(locale))
                .collect(),
            next,
        })
    }

    /// Some events, and the run's state at the same moment: if that is final, no more will come.
    pub fn events(
        &self,
        id: &str,
        window: Window,
        most: usize,
        locale: Locale,
    ) -> Result<(Transcript, Status)> {
        let read = self.store.read(|tables| {
            let events = match window {
                Window::After(seq) => tables.events_after(id, seq, most, locale)?,
                Window::Before(seq) => tables.events_before(id, seq, most, locale)?,
            };
            let transcript = Transcript {
                events,
                last: tables.last_seq(id)?,
            };
            Ok(tables.run(id)?.map(|run| (transcript, run.status)))
        })?;
        read.ok_or_else(|| unknown_run(id))
    }

    /// The same, with each message's Markdown as HTML.
    pub fn transcript(
        &self,
        id: &str,
        window: Window,
        most: usize,
        locale: Locale,
    ) -> Result<Transcript> {
        let (mut transcript, _) = self.events(id, window, most, locale)?;
        for event in &mut transcript.events {
            if let EventBody::Message { text } = &event.body {
                event.html = Some(markdown::message_to_html(text));
            }
        }
        Ok(transcript)
    }

    /// Where [`Self::updates`] starts for a reader who wants only what is still to come.
    pub fn present_position(&self) -> Result<i64> {
        self.store.read(Tables::last_position)
    }

    /// What has happened to any run since `position`, each with the position after it.
    pub fn updates(&self, position: i64, locale: Locale) -> Result<Vec<(i64, Update)>> {
        self.store.read(|tables| {
            let mut updates = Vec::new();
            for (id, position, changed_state) in tables.active_runs(position)? {
                let run = if changed_state {
                    tables.run(&id)?
                } else {
                    None
                };
                updates.push((
                    position,
                    run.map_or(Update::Output { id }, |run| {
                        Update::Run(Box::new(run.localize(locale)))
                    }),
                ));
            }
            Ok(updates)
        })
    }

    /// Asks the run's owner to end it. Asking again, or after the end, does no harm.
    pub fn cancel(self: &Arc<Self>, id: &str) -> Result<()> {
        self.record(id)?;
        if self.store.write(|tables| tables.request_cancel(id))? {
            self.bell.ring(Topic::State);
            self.settle_orphans()?;
        }
        Ok(())
    }

    pub fn diff(&self, id: &str) -> Result<Diff> {
        self.record(id)?;
        let changes: Changes = self.store.read(|tables| tables.part(id))?;
        Ok(Diff {
            files: changes.diff(&Keeper::new(&self.home, id))?,
        })
    }

    /// Takes a run's changes back. Done again, it puts them back.
    pub fn undo(self: &Arc<Self>, id: &str, force: bool, locale: Locale) -> Result<Run> {
        let mut run = self.own_ended_run(id)?;
        run.read_late_changes()?;
        if !run.record.can_undo {
            let problem = Problem::conflict(
                "nothing-to-undo",
                phrase!("This run changed nothing that git covers."),
            );
            return Err(problem.hint(phrase!(
                "Ignored files and folders outside git have no undo."
            )));
        }
        let unfinished = self.store.read(Tables::unfinished_runs)?;
        if let Some(other) = unfinished
            .iter()
            .find(|other| other.status == Status::Running && other.overlaps(&run.record))
        {
            let problem = Problem::conflict(
                "folder-busy",
                phrase!("Run %{id} is working in the same folders.", id = other.id),
            );
            return Err(problem.hint(phrase!("Wait for it to end, or cancel it.")));
        }
        let restored = run.changes.restore(&run.keeper(), run.record.undone, force);
        // What `force` took in must outlive a failure half way.
        if restored
            .as_ref()
            .is_err_and(|problem| problem.code != "undo-conflict")
        {
            run.save_state()?;
        }
        restored?;
        run.record.undone = !run.record.undone;
        run.announce(if run.record.undone {
            phrase!("The run's changes were undone.")
        } else {
            phrase!("The run's changes were put back.")
        });
        run.save_state()?;
        Ok(run.record.clone().localize(locale))
    }

    /// Forgets a run and its snapshots. The user's files stay as they are.
    pub fn delete_run(self: &Arc<Self>, id: &str) -> Result<()> {
        let run = self.own_ended_run(id)?;
        self.store.write(|tables| tables.delete_run(id))?;
        self.ownership.forget(id);
        let is_idle = self.store.read(Tables::unfinished_runs)?.is_empty();
        if let Err(problem) = run.changes.release(&run.keeper(), is_idle) {
            tracing::warn!("cannot free the snapshots of run {id}: {problem}");
        }
        Ok(())
    }

    fn own_ended_run(self: &Arc<Self>, id: &str) -> Result<OwnedRun> {
        let claim = if self.record(id)?.status.is_final() {
            self.ownership.claim(id)?
        } else {
            None
        };
        let run = claim
            .map(|claim| OwnedRun::load(self, id, claim))
            .transpose()?;
        run.filter(|run| run.record.status.is_final())
            .ok_or_else(|| {
                Problem::conflict("run-not-ended", phrase!("Run %{id} has not ended.", id))
                    .hint(phrase!("Wait for it to end, or cancel it."))
            })
    }
}
