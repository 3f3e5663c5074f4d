//! An ended run in a copy, which nobody else can touch while a decision about it is carried out.

use std::sync::Arc;

use goalpost_model::{Problem, copy::Workspace, phrase};
use goalpost_sandbox::{WatchdogCommand, boundary::Launcher};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{
    Changes, Copies, PrivateCopy, Snapshots, predecessors_of, with_work_of_predecessors,
};

use crate::{
    bell::Topic,
    boundary::{Places, launcher_for},
    host::boundary_for,
    run::{Plan, Record, Remark},
    settings::Settings,
    storage::Storage,
    store::{
        events::{self, NewEvent},
        parts, runs,
    },
};

/// What every decision needs.
pub struct Tools {
    pub storage: Arc<Storage>,
    pub settings: Arc<Settings>,
    pub watchdog: WatchdogCommand,
    /// A command that completes whatever a killed Goalpost left unfinished.
    pub recovery: Vec<String>,
}

pub struct Case<'a> {
    pub tools: &'a Tools,
    pub record: Record,
    pub plan: Plan,
    pub changes: Changes,
}

impl<'a> Case<'a> {
    pub fn load(tools: &'a Tools, id: &RunId) -> Result<Self> {
        tools.storage.store.read(|tables| {
            let record = runs::load(tables, id)?;
            record.ensure_sound()?;
            Ok(Self {
                tools,
                record,
                plan: parts::load(tables, id)?,
                changes: parts::load(tables, id)?,
            })
        })
    }

    pub fn ensure_in_copy(&self) -> Result<()> {
        if self.record.workspace == Workspace::Copy {
            return Ok(());
        }
        let message =
            phrase!("This run worked in place, so its changes are already in your folder.");
        Err(Problem::conflict("not-a-copy", message).hint(phrase!("Undo takes them back.")))
    }

    /// A branch needs their work too, even if the user's files have it.
    pub fn changes_with_predecessors(&self) -> Changes {
        with_work_of_predecessors(&self.changes, &predecessors_of(&self.changes))
    }

    pub fn snapshots(&self) -> Snapshots {
        self.tools.storage.snapshots_of(&self.record.id)
    }

    pub fn copies(&self) -> Copies {
        self.tools.storage.copies_of(&self.record.id)
    }

    /// The boundary that the run's agent had.
    pub fn launcher(&self, copy: Option<&PrivateCopy>) -> Result<Launcher> {
        let Tools {
            storage,
            settings,
            watchdog,
            ..
        } = self.tools;
        let config = settings.read()?;
        let boundary = boundary_for(Some(self.record.boundary), &config)?;
        let environment = &settings.environment;
        let agent = config.roster(environment).agent(&self.record.agent);
        let state_folders = agent.map(|agent| agent.state_folders(environment));
        let places = Places {
            scope: &self.plan.scope,
            copy,
            protected: &[],
            state_folders: &state_folders.unwrap_or_default(),
            config: &config,
            attachments: None,
            goalpost_home: storage.home.path(),
        };
        Ok(launcher_for(boundary, &places, environment, watchdog))
    }

    pub fn tell(&self, news: &[NewEvent]) -> Result<()> {
        let storage = &self.tools.storage;
        storage
            .store
            .write(|tables| events::append(tables, &self.record.id, news))?;
        storage.bell.ring(Topic::Output);
        Ok(())
    }

    /// Stores the record, with the remark that tells of its change.
    pub fn store(&self, remark: Remark) -> Result<()> {
        let news = [NewEvent::status(self.record.status(), remark)];
        self.tools.storage.store.write_urgently(|tables| {
            runs::update(tables, &self.record)?;
            events::append(tables, &self.record.id, &news)
        })
    }
}
