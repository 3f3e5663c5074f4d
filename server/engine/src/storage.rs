//! What all Goalpost processes share: their folder, the database in it, and the bell.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use goalpost_support::{Result, RunId};
use goalpost_workspace::{Copies, Snapshots};

use crate::{bell::Bell, home::Home, reserve::Reserve, store::Store};

pub struct Storage {
    pub home: Home,
    /// Goalpost's folder and that of the copies, with no link on the way.
    pub real_home: PathBuf,
    pub copies: PathBuf,
    pub store: Store,
    pub bell: Arc<Bell>,
    pub reserve: Reserve,
    /// The runs whose hold this process has dropped, and the database still has.
    pub unreleased_holds: Mutex<Vec<RunId>>,
}

impl Storage {
    pub fn open(home: &Home) -> Result<Self> {
        home.create()?;
        let reserve = Reserve::new(home.path());
        Ok(Self {
            store: Store::open(home, reserve.clone())?,
            bell: Bell::new(home.bell()),
            home: home.clone(),
            real_home: fs_err::canonicalize(home.path())?,
            copies: fs_err::canonicalize(home.copies())?,
            reserve,
            unreleased_holds: Mutex::default(),
        })
    }

    pub fn snapshots_of(&self, run: &RunId) -> Snapshots {
        Snapshots::new(&self.home.snapshots(), run).with_copy(&self.copies_of(run).own())
    }

    pub fn copies_of(&self, run: &RunId) -> Copies {
        Copies::of(&self.copies, run)
    }
}
