//! What all Goalpost processes share: their folder, the database in it, and the bell.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use goalpost_support::{Result, RunId};
use goalpost_workspace::{Copies, CopyOrder, EditorCopy, Scope, Snapshots};

use crate::{
    settings::home::Home,
    store::{Store, attempt_sets, bell::Bell, reserve::Reserve},
};

pub struct Storage {
    pub home: Home,
    /// Goalpost's folder and that of the copies, with no link on the way.
    pub real_home: PathBuf,
    pub copies: PathBuf,
    pub store: Store,
    pub bell: Arc<Bell>,
    pub reserve: Reserve,
    /// A command that completes whatever a killed Goalpost left unfinished.
    pub recovery: Vec<String>,
    /// The runs whose hold this process has dropped, and the database still has.
    pub unreleased_holds: Mutex<Vec<RunId>>,
}

impl Storage {
    pub fn open(home: &Home, recovery: Vec<String>) -> Result<Self> {
        home.create()?;
        let reserve = Reserve::new(home.path());
        Ok(Self {
            store: Store::open(home, reserve.clone())?,
            bell: Bell::new(home.bell()),
            home: home.clone(),
            real_home: fs_err::canonicalize(home.path())?,
            copies: fs_err::canonicalize(home.copies())?,
            reserve,
            recovery,
            unreleased_holds: Mutex::default(),
        })
    }

    /// The run itself, or the best attempt of a set that has chosen.
    pub fn leader_of(&self, run: &RunId) -> Result<RunId> {
        self.store
            .read(|tables| attempt_sets::leader_of(tables, run))
    }

    pub fn snapshots_of(&self, run: &RunId) -> Snapshots {
        Snapshots::new(&self.home.snapshots(), run).with_copy(&self.copies_of(run).own())
    }

    /// Those of a run's best round, which outlast its own.
    pub fn snapshots_of_best(&self, run: &RunId) -> Snapshots {
        Snapshots::new(
            &self.home.snapshots(),
            &format!("{run}-best").as_str().into(),
        )
    }

    pub fn copy_order<'a>(&'a self, scope: &'a Scope, is_mounted: bool) -> CopyOrder<'a> {
        CopyOrder {
            scope,
            is_mounted,
            left_out: &self.real_home,
        }
    }

    pub fn editor_copy_of(&self, run: &RunId) -> EditorCopy {
        let snapshots = Snapshots::new(
            &self.home.snapshots(),
            &format!("{run}-editor").as_str().into(),
        );
        EditorCopy::at(self.real_home.join("editing").join(run.as_str()), snapshots)
    }

    /// It has a folder for each run that is previewed.
    pub fn previews(&self) -> PathBuf {
        self.real_home.join("previews")
    }

    pub fn copies_of(&self, run: &RunId) -> Copies {
        Copies::of(&self.copies, run)
    }
}
