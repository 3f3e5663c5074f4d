//! The agent and the checks that a form offers before the user has chosen any.

use goalpost_model::{
    agent::Agent,
    folder::Project,
    preset::Preset,
    run::{Run, RunPage},
    submission::Submission,
};
use leptos::prelude::*;

use crate::api::{self, Loaded};

/// The agents that the preset can use, the installed ones first.
pub fn admitted(preset: &Preset, agents: Option<Vec<Agent>>) -> Vec<Agent> {
    let admitted = agents
        .into_iter()
        .flatten()
        .filter(|agent| preset.admits(agent.family.as_deref()));
    let (mut found, missing): (Vec<_>, Vec<_>) = admitted.partition(|agent| agent.path.is_some());
    found.extend(missing);
    found
}

/// What the user had last time. The project's `goalpost.toml` comes before it.
#[derive(Clone, Copy)]
pub struct Usual {
    pub agent: Memo<String>,
    checks: Memo<Vec<String>>,
    /// The last run of this preset in this project.
    pub here: Loaded<RunPage>,
    /// False while they are still those of another project.
    pub is_known: Memo<bool>,
}

impl Usual {
    pub fn load(
        preset: StoredValue<Preset>,
        agents: Loaded<Vec<Agent>>,
        project: Loaded<Project>,
        path: Memo<String>,
        anywhere: Loaded<RunPage>,
    ) -> Self {
        let newest = |runs: Loaded<RunPage>| -> Option<Run> { runs.get()?.runs.pop() };
        let ask_here = move || {
            let path = path.get();
            (!path.is_empty()).then(|| api::last_run(&preset.read_value().summary.id, &path))
        };
        let here = api::load(ask_here);
        let is_known = Memo::new(move |_| here.is_answer_to(ask_here()));
        let agent = Memo::new(move |_| {
            let agents = admitted(&preset.read_value(), agents.get());
            let last = newest(anywhere).map(|run| run.agent);
            let used = agents
                .iter()
                .find(|agent| agent.path.is_some() && Some(&agent.name) == last.as_ref());
            let usual = used.or(agents.first()).map(|agent| agent.name.clone());
            project
                .get()
                .and_then(|project| project.defaults.agent)
                .or(usual)
                .unwrap_or_default()
        });
        let checks = Memo::new(move |_| {
            let has_own = project
                .get()
                .is_some_and(|project| !project.defaults.done_when.is_empty());
            let last = newest(here).filter(|run| !has_own && run.project == path.get());
            last.map(|run| run.done_when.into_iter().chain(run.checks).collect())
                .unwrap_or_default()
        });
        Self {
            agent,
            checks,
            here,
            is_known,
        }
    }

    /// A schedule that is edited gets no checks that it did not have.
    pub fn fill_in(self, mut answers: Submission, with_checks: bool) -> Submission {
        answers.agent = answers
            .agent
            .or(Some(self.agent.get()))
            .filter(|agent| !agent.is_empty());
        if with_checks && answers.done_when.is_none() && answers.checks.is_empty() {
            let mut checks = self.checks.get().into_iter();
            answers.done_when = checks.next();
            answers.checks = checks.collect();
        }
        answers
    }
}
