//! A *keeper* is a Goalpost that works without a terminal: a server, or one in the background.
//!
//! Keepers adopt the runs of processes that have ended, and send notifications. Each holds a lock
//! whose name says what it is.

use std::{
    fs::File,
    path::PathBuf,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use goalpost_model::{Problem, phrase};
use goalpost_sandbox::BackgroundProcess;
use goalpost_support::{Environment, Result, lock};
use sha2::{Digest, Sha256};

use super::owners::Owners;
use crate::store::{
    bell::Topic,
    queue,
    queue::{Entry, OwnerId, SubmittedBy},
    storage::Storage,
};

const SERVER: &str = "server";
const BACKGROUND: &str = "background-";
const RESTARTER: &str = "restarter-";
/// A shell changes these from one command to the next.
const PASSING_VARIABLES: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];
const LONGEST_START: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_millis(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Server,
    /// It leaves when it has nothing more to do. The mark stands for the environment that it was given.
    Background {
        mark: String,
    },
    /// Its runs end with it.
    Command,
}

impl Role {
    pub(super) fn is_keeper(&self) -> bool {
        *self != Self::Command
    }

    pub(super) fn origin(&self) -> SubmittedBy {
        match self {
            Self::Server => SubmittedBy::Server,
            Self::Background { .. } => SubmittedBy::Detached,
            Self::Command => SubmittedBy::Terminal,
        }
    }
}

pub struct Keepers {
    owners: Arc<Owners>,
    home: PathBuf,
    /// Starts one in the background, when a mark is added to it.
    command: Vec<String>,
    own_mark: String,
    own_lock: Mutex<Option<File>>,
    /// The one that this process has started stays for at least as long as this process.
    latest_started: Mutex<Option<BackgroundProcess>>,
}

impl Keepers {
    pub fn new(
        owners: &Arc<Owners>,
        home: PathBuf,
        command: Vec<String>,
        environment: &Environment,
    ) -> Self {
        Self {
            owners: Arc::clone(owners),
            home,
            command,
            own_mark: mark_of(environment),
            own_lock: Mutex::default(),
            latest_started: Mutex::default(),
        }
    }

    pub fn enlist(&self, role: &Role) -> Result<()> {
        let kind = match role {
            Role::Server => SERVER.to_owned(),
            Role::Background { mark } => format!("{BACKGROUND}{mark}"),
            Role::Command => return Ok(()),
        };
        let file = self.owners.create_lock(&self.owners.own()?.id, &kind)?;
        *lock(&self.own_lock) = Some(file);
        Ok(())
    }

    /// Whoever is to start a keeper of this mark again holds the file, so that no other adopts its runs meanwhile.
    pub fn lock_for_restart(&self, mark: &str) -> Result<File> {
        Ok(self
            .owners
            .create_lock(&self.owners.own()?.id, &format!("{RESTARTER}{mark}"))?)
    }

    /// A run that was handed to a server waits for a server. A detached one needs the keys of its
    /// own environment, so it goes elsewhere only once that is lost.
    pub fn may_adopt(&self, role: &Role, orphan: &Entry) -> bool {
        match role {
            Role::Command => false,
            Role::Background { .. } if orphan.origin != SubmittedBy::Detached => false,
            Role::Background { mark } if orphan.mark.as_ref() == Some(mark) => true,
            _ => !orphan
                .mark
                .as_ref()
                .is_some_and(|mark| self.has_one_of(mark)),
        }
    }

    /// The same for a followed pull request. Without a mark, it is a server's.
    pub fn looks_after(&self, role: &Role, wanted: Option<&str>) -> bool {
        match (role, wanted) {
            (Role::Command, _) | (Role::Background { .. }, None) => false,
            (Role::Server, _) => !wanted.is_some_and(|mark| self.has_one_of(mark)),
            (Role::Background { mark }, Some(wanted)) if mark == wanted => true,
            (Role::Background { .. }, Some(wanted)) => {
                let is_first = self.owners.own().is_ok_and(|own| {
                    self.owners
                        .holders_of(|kind| kind.starts_with(BACKGROUND))
                        .iter()
                        .min()
                        == Some(&own.id)
                });
                is_first && !self.has_one_of(wanted) && !self.has_server()
            }
        }
    }

    /// Also one that is about to be started again.
    fn has_one_of(&self, mark: &str) -> bool {
        let is_its = |kind: &str| {
            [BACKGROUND, RESTARTER]
                .iter()
                .any(|start| kind.strip_prefix(start) == Some(mark))
        };
        !self.owners.holders_of(is_its).is_empty()
    }

    /// Sees to it that a run without an owner gets one.
    pub fn revive(&self, storage: &Storage, orphan: &Entry) -> Result<()> {
        if orphan.owner.is_some() || self.has_server() {
            return Ok(());
        }
        if orphan.origin != SubmittedBy::Detached {
            storage
                .store
                .write(|tables| queue::detach(tables, &orphan.run, &self.own_mark))?;
            storage.bell.ring(Topic::State);
        }
        self.ensure_any()
    }

    pub fn own_mark(&self) -> &str {
        &self.own_mark
    }

    pub fn resign(&self) {
        *lock(&self.own_lock) = None;
    }

    fn has_any(&self) -> bool {
        let is_keepers = |kind: &str| kind == SERVER || kind.starts_with(BACKGROUND);
        !self.owners.holders_of(is_keepers).is_empty()
    }

    pub fn has_server(&self) -> bool {
        !self.owners.holders_of(|kind| kind == SERVER).is_empty()
    }

    /// One in the background that finds the same programs and keys as this process does.
    pub fn find_alike(&self) -> Option<OwnerId> {
        let is_alike = |kind: &str| kind.strip_prefix(BACKGROUND) == Some(&self.own_mark);
        self.owners.holders_of(is_alike).pop()
    }

    pub fn ensure_any(&self) -> Result<()> {
        if self.has_any() {
            return Ok(());
        }
        self.ensure_alike()
    }

    pub fn ensure_alike(&self) -> Result<()> {
        let mut latest_started = lock(&self.latest_started);
        if self.find_alike().is_some() {
            return Ok(());
        }
        let words = [&self.command[..], std::slice::from_ref(&self.own_mark)].concat();
        let started = latest_started.insert(BackgroundProcess::start(&words, &self.home)?);
        let started_at = Instant::now();
        while self.find_alike().is_none() {
            if started.has_ended() || started_at.elapsed() > LONGEST_START {
                let message = phrase!("Goalpost could not be started in the background.");
                return Err(
                    Problem::conflict("background-failed", message).hint(phrase!(
                        "The log, which `goalpost doctor` names, says more."
                    )),
                );
            }
            thread::sleep(LOOK_EVERY);
        }
        Ok(())
    }
}

fn mark_of(environment: &Environment) -> String {
    let mut hash = Sha256::new();
    for (name, value) in &environment.variables {
        if !PASSING_VARIABLES.contains(&name.as_str()) {
            hash.update(format!("{name}={value}\0"));
        }
    }
    hex::encode(&hash.finalize()[..8])
}
