//! The sandboxes of one stretch of work: the agent's, the checks' and the reviewer's.

use std::path::PathBuf;

use goalpost_agents::Agent;
use goalpost_support::Result;
use goalpost_workspace::{CopyOrder, PrivateCopy, Protection};

use super::{assignment::Assignment, journal::Journal};
use crate::{
    boundary::{Role, RunBoundary, Sandbox},
    run::Request,
};

/// Each is a mount. A change to any further one is still found afterwards.
const MOST_PROTECTED_PATHS: usize = 500;

#[derive(Clone, Copy)]
pub struct Sandboxes<'a> {
    pub assignment: &'a Assignment,
    pub boundary: &'a RunBoundary,
    pub request: &'a Request,
    pub mounts_copy: bool,
}

impl Sandboxes<'_> {
    pub fn for_agent(
        &self,
        agent: &Agent,
        copy: &PrivateCopy,
        journal: &Journal,
    ) -> Result<Sandbox> {
        let (project, record) = (&self.request.scope.project, &journal.record);
        let on_disk = copy.place_of(project);
        let protection = Protection::new(&record.terms.protect)?;
        let paths = protection.paths_in(&on_disk).take(MOST_PROTECTED_PATHS);
        let protected: Vec<PathBuf> = paths.map(|path| project.join(path)).collect();

        let home = &self.assignment.storage.home;
        // It must exist now for the agent to see what is attached later.
        let owners = [&record.id].into_iter().chain(record.parent());
        let attachments: Vec<PathBuf> = owners.map(|run| home.attachments_of(run)).collect();
        attachments.iter().try_for_each(fs_err::create_dir_all)?;
        let skills = self
            .request
            .steps
            .iter()
            .filter_map(|step| Some(PathBuf::from(&step.skill.as_ref()?.folder)));
        let role = Role::Agent {
            agent,
            protected: &protected,
            shown: &skills.chain(attachments).collect::<Vec<_>>(),
            conversations: &home.conversations_of(&record.id),
        };
        self.of(role, copy, journal)
    }

    pub fn copy_order(&self) -> CopyOrder<'_> {
        self.assignment
            .storage
            .copy_order(&self.request.scope, self.mounts_copy)
    }

    pub fn of(&self, role: Role, copy: &PrivateCopy, journal: &Journal) -> Result<Sandbox> {
        Ok(self
            .boundary
            .sandbox(role, copy, &journal.record.terms.access)?)
    }
}
