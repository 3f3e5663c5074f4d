//! Takes an ended run's changes back, and puts them back again.

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem,
    copy::{KeepAs, Workspace},
    phrase,
    run::Run,
};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, Direction, Restore};

use crate::{
    landing::HARMLESS_REFUSALS,
    rescue,
    run::{Plan, Record, Remark},
    scheduler::Scheduler,
    storage::Storage,
    store::{
        events::{self, NewEvent},
        parts, runs,
    },
    tracking,
};

#[derive(Clone, Copy, Debug)]
pub struct UndoOrder {
    /// The state to leave the run in. None asks for the one that it is not in.
    pub undone: Option<bool>,
    /// Whether files that the user has edited since go too.
    pub force: bool,
}

pub struct Undoer {
    storage: Arc<Storage>,
    scheduler: Scheduler,
}

impl Undoer {
    pub(crate) fn new(storage: &Arc<Storage>, scheduler: &Scheduler) -> Self {
        Self {
            storage: Arc::clone(storage),
            scheduler: scheduler.clone(),
        }
    }

    pub fn carry_out(&self, id: &RunId, order: UndoOrder, locale: Locale) -> Result<Run> {
        let _span = tracing::info_span!("run", %id).entered();
        let store = &self.storage.store;
        let (record, plan) =
            store.read(|tables| Ok((runs::load(tables, id)?, parts::load::<Plan>(tables, id)?)))?;
        record.ensure_sound()?;
        // A repeated order needs no turn in the folders.
        if record.status().is_final() && is_fulfilled(order, &record) {
            return Ok(record.into_run(locale));
        }

        let _hold = self.scheduler.hold(id, &plan.scope.writable())?;
        let mut record = store.read(|tables| runs::load(tables, id))?;
        if is_fulfilled(order, &record) {
            return Ok(record.into_run(locale));
        }
        if record.workspace == Workspace::Copy && !record.kept_as.contains(&KeepAs::Files) {
            let message =
                phrase!("This run worked in a copy, and none of its changes are in your files.");
            return Err(Problem::conflict("nothing-to-undo", message)
                .hint(phrase!("Discard frees a copy that you do not want.")));
        }
        let mut changes: Changes = store.read(|tables| parts::load(tables, id))?;
        tracking::read_late_changes(&self.storage, &mut record, &mut changes, &plan.scope)?;
        if !record.can_undo && !record.is_half_restored {
            let message = phrase!("This run changed nothing that git covers.");
            return Err(Problem::conflict("nothing-to-undo", message).hint(phrase!(
                "Ignored files and folders outside git have no undo."
            )));
        }
        self.restore(&mut record, &mut changes, order)?;
        Ok(record.into_run(locale))
    }

    fn restore(&self, record: &mut Record, changes: &mut Changes, order: UndoOrder) -> Result<()> {
        let home = &self.storage.home;
        let undone = order.undone.unwrap_or(!record.undone);
        let request = Restore {
            direction: if undone {
                Direction::Undo
            } else {
                Direction::Redo
            },
            force: order.force,
            is_keep: false,
            rescue_folder: rescue::next_folder(home, &record.id),
        };
        let restored = changes.restore(&self.storage.snapshots_of(&record.id), &request);
        if let Err(problem) = &restored
            && HARMLESS_REFUSALS.contains(&problem.code)
        {
            return restored;
        }

        record.rescued_edits = rescue::folders(home, &record.id);
        record.is_half_restored = restored.is_err();
        let mut news = Vec::new();
        if restored.is_ok() {
            record.undone = undone;
            let remark = if undone {
                Remark::Undone
            } else {
                Remark::Redone
            };
            news.push(NewEvent::status(record.status(), remark));
        }
        // What `force` took in must outlive a failure half way.
        self.storage.store.write_urgently(|tables| {
            parts::save(tables, &record.id, changes)?;
            runs::update(tables, record)?;
            events::append(tables, &record.id, &news)
        })?;
        restored
    }
}

fn is_fulfilled(order: UndoOrder, record: &Record) -> bool {
    order.undone == Some(record.undone) && !record.is_half_restored
}
