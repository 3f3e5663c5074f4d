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
    boundary::{Machine, Role, RunBoundary},
    checks::{check, check::CheckEnd},
    run::{Remark, Terms},
    settings::{Settings, host::backend_for, project_file},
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
        let mut terms = Terms::default();
        terms.set_backend(backend_for(None)?);
        terms.limits.check_seconds = LIMIT_SECONDS;
        terms.access.services = project_file::read_needs(&scope.project)?.services;
        let machine = Machine::of(&self.settings, &self.watchdog);
        let boundary = RunBoundary::of_run(&terms, "", &scope, &machine, &self.storage.home)?;
        boundary.note_in(&mut terms.access);
        let stop = Stop::default();
        let copies = self.storage.copies_of(&RunId::random());
        let _claim = copies.claim()?;
        ensure_copyable(&scope, &environment.home, &self.storage.real_home)?;
        let order = self.storage.copy_order(&scope, terms.mounts_copy());
        let stage = Throwaway::of_project(&copies, &order, &stop)?;
        let copy = &stage.copy;
        let sandbox = boundary.sandbox(Role::CheckBeforeWork, copy, &terms.access)?;
        let inside = copy.text_inside(&command);
        let mut result = check::run_to_end(&inside, Proof::Strict, &sandbox, LIMIT_SECONDS, &stop)?;
        result.command = command;
        for denied in sandbox
            .news(&result.output)
            .denied
            .iter()
            .take(1)
            .filter(|_| result.end != CheckEnd::Passed)
        {
            result.output = format!(
                "{}\n[{}]",
                result.output,
                Remark::Denied(denied.clone()).phrase()
            );
        }
        Ok(TriedCheck {
            run: result.shortened(),
            is_installed: result.end != CheckEnd::NotInstalled,
        })
    }
}
