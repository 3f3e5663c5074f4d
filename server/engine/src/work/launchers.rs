//! The boundaries of one stretch of work: the agent's, the checks' and the reviewer's.

use std::path::{Path, PathBuf};

use goalpost_agents::Agent;
use goalpost_model::scope::{Access, Boundary};
use goalpost_sandbox::boundary::Launcher;
use goalpost_support::Result;
use goalpost_workspace::{PrivateCopy, Protection, Scope};

use super::assignment::Assignment;
use crate::{
    copies::boundary::{Places, launcher_for},
    settings::config::Config,
};

/// Each is a mount. A change to any further one is still found afterwards.
const MOST_PROTECTED_PATHS: usize = 500;

#[derive(Clone, Copy)]
pub struct Launchers<'a> {
    pub assignment: &'a Assignment,
    pub config: &'a Config,
    pub scope: &'a Scope,
    pub boundary: Boundary,
    pub agent: &'a Agent,
    pub attachments: &'a Path,
}

impl Launchers<'_> {
    pub fn for_agent(&self, copy: &PrivateCopy, protect: &[String]) -> Result<Launcher> {
        let project = &self.scope.project;
        let on_disk = copy.place_of(project);
        let protection = Protection::new(protect)?;
        let paths = protection.paths_in(&on_disk).take(MOST_PROTECTED_PATHS);
        let protected: Vec<PathBuf> = paths.map(|path| project.join(path)).collect();
        Ok(self.launcher(self.agent, self.scope, copy, Some(&protected)))
    }

    pub fn for_checks(&self, copy: &PrivateCopy) -> Launcher {
        self.launcher(self.agent, self.scope, copy, None)
    }

    pub fn for_reviewer(&self, reviewer: &Agent, copy: &PrivateCopy) -> Launcher {
        let mut scope = self.scope.clone();
        scope
            .folders
            .values_mut()
            .for_each(|access| *access = Access::Read);
        self.launcher(reviewer, &scope, copy, None)
    }

    /// Only the agent that does the work has `protected` files.
    fn launcher(
        &self,
        agent: &Agent,
        scope: &Scope,
        copy: &PrivateCopy,
        protected: Option<&[PathBuf]>,
    ) -> Launcher {
        let Assignment {
            storage,
            environment,
            watchdog,
            ..
        } = self.assignment;
        let places = Places {
            scope,
            copy,
            logs_git: protected.is_some(),
            protected: protected.unwrap_or_default(),
            state_folders: &agent.state_folders(environment),
            config: self.config,
            attachments: Some(self.attachments),
            goalpost_home: storage.home.path(),
        };
        launcher_for(self.boundary, &places, environment, watchdog)
    }
}
