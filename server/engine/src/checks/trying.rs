//! Runs a check on a project as it is, so that the user sees how it behaves before a run depends on it.

use std::{collections::BTreeMap, sync::Arc};

use goalpost_model::{
    Problem,
    evidence::{CheckTrial, Proof, TriedCheck},
    phrase,
    scope::Access,
};
use goalpost_sandbox::{Stop, WatchdogCommand};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Scope, Throwaway, ensure_copyable};

use crate::{
    checks::{check, check::CheckEnd},
    copies::boundary::{Places, launcher_for},
    settings::{Settings, host::boundary_for},
    store::storage::Storage,
};

/// Somebody is waiting for the answer.
const LIMIT_SECONDS: u64 = 120;

pub struct CheckTrials {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) watchdog: WatchdogCommand,
}

impl CheckTrials {
    /// In a throwaway copy.
    pub fn run(&self, trial: &CheckTrial) -> Result<TriedCheck> {
        let Some(command) = check::accept(Some(&trial.command))? else {
            let message = phrase!("Type a command first.");
            return Err(Problem::bad_input("check-invalid", message).at("doneWhen"));
        };
        let environment = &self.settings.environment;
        let project = environment.existing_folder(&trial.project)?;
        let scope = Scope {
            folders: BTreeMap::from([(project.clone(), Access::Write)]),
            project,
        };
        let config = self.settings.read()?;
        let boundary = boundary_for(None, &config)?;
        let stop = Stop::default();
        let copies = self.storage.copies_of(&RunId::random());
        let _claim = copies.claim()?;
        ensure_copyable(&scope, &environment.home, &self.storage.real_home)?;
        let order = self.storage.copy_order(&scope, boundary);
        let stage = Throwaway::of_project(&copies, &order, &stop)?;
        let copy = &stage.copy;
        let places = Places {
            scope: &scope,
            copy,
            logs_git: false,
            protected: &[],
            state_folders: &[],
            config: &config,
            attachments: None,
            goalpost_home: self.storage.home.path(),
        };
        let launcher = launcher_for(boundary, &places, environment, &self.watchdog);
        let inside = copy.text_inside(&command);
        let mut result =
            check::run_to_end(&inside, Proof::Strict, &launcher, LIMIT_SECONDS, &stop)?;
        result.command = command;
        Ok(TriedCheck {
            run: result.shortened(),
            is_installed: result.end != CheckEnd::NotInstalled,
        })
    }
}
