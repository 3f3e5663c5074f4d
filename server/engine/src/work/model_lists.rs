//! Asks an agent's own program which models it offers. That sends no prompt.

use std::{path::PathBuf, sync::Arc, time::Duration};

use goalpost_agents::protocol::{Setup, Signal};
use goalpost_model::agent::ModelList;
use goalpost_sandbox::{
    AwakeInstant, WatchdogCommand,
    boundary::{Launcher, Policy},
};
use goalpost_support::Result;

use super::session::Session;
use crate::settings::Settings;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct ModelLists {
    pub(crate) settings: Arc<Settings>,
    pub(crate) staging: PathBuf,
    pub(crate) watchdog: WatchdogCommand,
}

impl ModelLists {
    /// It has no models if the agent names none.
    pub fn of(&self, name: &str) -> Result<ModelList> {
        let roster = self.settings.roster()?;
        let agent = roster.agent(name)?;
        let program = roster.installed_program(&agent)?;
        let mut list = ModelList::default();
        if agent.takes_model() {
            // An agent obeys settings in its folder, so it must be one that no run can write.
            let folder = tempfile::tempdir_in(&self.staging)?;
            let project = folder.path().to_owned();
            let mut variables = self.settings.environment.variables.clone();
            variables.remove("GOALPOST_TOKEN");
            let launcher = Launcher::new(None, Policy::default(), &project, &self.staging)?;
            let launcher = launcher
                .with_variables(variables)
                .watched_by(&self.watchdog);
            let setup = Setup {
                project,
                ..Setup::default()
            };
            let mut session = Session::start(&agent, &program, setup, &launcher)?;
            list = listen_for_list(&mut session).unwrap_or_default();
            session.end();
        }
        if list.efforts.is_empty() {
            let known = agent.family.efforts.unwrap_or_default();
            list.efforts = known.iter().map(|&effort| effort.to_owned()).collect();
        }
        Ok(list)
    }
}

fn listen_for_list(session: &mut Session) -> Option<ModelList> {
    let began_at = AwakeInstant::now();
    while began_at.elapsed() < PATIENCE && session.exit().is_none() {
        while let Some(signal) = session.next_signal() {
            match signal {
                Signal::Ready { .. } => session.ask_for_models(),
                Signal::Models(list) => return Some(list),
                Signal::Ended(_) => return None,
                _ => {}
            }
        }
        session.wait();
    }
    None
}
