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
    boundary::{Places, launcher_for},
    check::{self, CheckEnd},
    copying,
    host::boundary_for,
    settings::Settings,
    storage::Storage,
};

/// Somebody is waiting for the answer.
const LIMIT_SECONDS: u64 = 120;

pub struct CheckTrials {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) watchdog: WatchdogCommand,
}

impl CheckTrials {
    /// In a throwaway copy. Where none can be made, the project is read-only to the check.
    pub fn run(&self, trial: &CheckTrial) -> Result<TriedCheck> {
        let Some(command) = check::accept(Some(&trial.command))? else {
            let message = phrase!("Type a command first.");
            return Err(Problem::bad_input("check-invalid", message).at("doneWhen"));
        };
        let environment = &self.settings.environment;
        let project = environment.existing_folder(&trial.project)?;
        let mut scope = Scope {
            folders: BTreeMap::from([(project.clone(), Access::Write)]),
            project,
        };
        let config = self.settings.read()?;
        let boundary = boundary_for(None, &config)?;
        let stop = Stop::default();
        let copies = self.storage.copies_of(&RunId::random());
        let _claim = copies.claim()?;
        let mut stage = None;
        if ensure_copyable(&scope, &environment.home).is_ok() {
            let order = copying::order(&self.storage, &scope, boundary);
            stage = Some(Throwaway::of_project(&copies, &order, &stop)?);
        } else {
            scope.folders.insert(scope.project.clone(), Access::Read);
        }
        let copy = stage.as_ref().map(|stage| &stage.copy);
        let places = Places {
            scope: &scope,
            copy,
            protected: &[],
            state_folders: &[],
            config: &config,
            attachments: None,
            goalpost_home: self.storage.home.path(),
        };
        let launcher = launcher_for(boundary, &places, environment, &self.watchdog);
        let inside = copying::text_inside(copy, &command);
        let mut result =
            check::run_to_end(&inside, Proof::Strict, &launcher, LIMIT_SECONDS, &stop)?;
        result.command = command;
        Ok(TriedCheck {
            run: result.shortened(),
            is_installed: result.end != CheckEnd::NotInstalled,
        })
    }
}
