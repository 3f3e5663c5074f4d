//! What all Goalpost processes share: their folder, the database in it, and the bell.

use std::sync::{Arc, Mutex};

use goalpost_support::{Result, RunId};
use goalpost_workspace::Snapshots;

use crate::{bell::Bell, home::Home, reserve::Reserve, store::Store};

pub struct Storage {
    pub home: Home,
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
            reserve,
            unreleased_holds: Mutex::default(),
        })
    }

    pub fn snapshots_of(&self, run: &RunId) -> Snapshots {
        Snapshots::new(&self.home.snapshots(), run)
    }
}
