//! The agents of this machine: every family, and the profiles of `config.toml`.

use std::path::PathBuf;

use goalpost_agents::{
    Agent,
    family::{self, FAMILIES},
};
use goalpost_model::{
    Phrase, Problem, ProblemKind,
    agent::{self, AgentProbe, Profile},
    phrase,
};

use crate::{Engine, Result, config::Config, process::Program, text};

impl Config {
    fn all_agents(&self) -> Result<Vec<Agent>> {
        let mut agents: Vec<Agent> = FAMILIES.iter().map(Agent::of_family).collect();
        for (name, profile) in &self.agents {
            let agent = Agent::from_profile(name, profile.clone())?;
            match agents.iter_mut().find(|known| known.name == *name) {
                Some(known) => *known = agent,
                None => agents.push(agent),
            }
        }
        Ok(agents)
    }

    /// Another profile's fault is no obstacle.
    pub fn agent(&self, name: &str) -> Result<Agent> {
        let own_name = family::find(name)
            .filter(|_| !self.agents.contains_key(name))
            .map_or(name, |family| family.name);
        if let Some(profile) = self.agents.get(own_name) {
            return Agent::from_profile(own_name, profile.clone());
        }
        family::find(name).map(Agent::of_family).ok_or_else(|| {
            let names = FAMILIES
                .iter()
                .map(|family| family.name)
                .chain(self.agents.keys().map(String::as_str));
            let problem = Problem::bad_input(
                "agent-unknown",
                phrase!("No agent is called “%{name}”.", name),
            );
            problem
                .hint(phrase!(
                    "Choose one of: %{known}.",
                    known = names.collect::<Vec<_>>().join(", ")
                ))
                .at("agent")
        })
    }
}

impl Engine {
    pub(crate) fn all_agents(&self) -> Result<Vec<Agent>> {
        self.home.read_config()?.all_agents()
    }

    pub(crate) fn agent(&self, name: &str) -> Result<Agent> {
        self.home.read_config()?.agent(name)
    }

    /// The agents that are installed.
    pub(crate) fn found_agents(&self) -> Result<Vec<Agent>> {
        Ok(self
            .all_agents()?
            .into_iter()
            .filter(|agent| self.program_of(agent).is_some())
            .collect())
    }

    pub(crate) fn program_of(&self, agent: &Agent) -> Option<PathBuf> {
        let search = agent
            .profile
            .env
            .get("PATH")
            .or(self.environment.variables.get("PATH"));
        which::which_in(
            self.expand_home(agent.program().first()?),
            search,
            self.home.path(),
        )
        .ok()
    }

    pub(crate) fn installed_program(&self, agent: &Agent) -> Result<PathBuf> {
        self.program_of(agent).ok_or_else(|| {
            let program = agent.program().into_iter().next().unwrap_or_default();
            let message = phrase!(
                "The agent “%{name}” is not installed: `%{program}` was not found.",
                name = agent.name,
                program
            );
            Problem::new(ProblemKind::RequirementUnmet, "agent-missing", message)
                .hint(install_hint(agent))
                .at("agent")
        })
    }

    /// Reads only the disk, so that no page waits for it.
    pub fn agents(&self) -> Result<Vec<agent::Agent>> {
        Ok(self
            .all_agents()?
            .iter()
            .map(|agent| self.describe(agent))
            .collect())
    }

    fn describe(&self, agent: &Agent) -> agent::Agent {
        agent::Agent {
            name: agent.name.clone(),
            label: agent.label().to_owned(),
            family: agent.family_name().map(str::to_owned),
            protocol: agent.protocol.name().to_owned(),
            path: self.program_of(agent).as_deref().map(text::path_text),
            native_goal: agent.protocol.goal_characters().is_some(),
            reports_cost: agent.family.reports_cost,
            tested: agent.family.tested,
            skill_folders: agent
                .skill_folders(&self.environment, None)
                .iter()
                .map(|folder| text::path_text(folder))
                .collect(),
            install_hint: agent.family.install.map(str::to_owned),
            sign_in_hint: agent.family.sign_in.map(str::to_owned),
            profile: Some(agent.profile.clone()).filter(|profile| *profile != Profile::default()),
        }
    }

    /// Runs the agent's own program, which can take seconds.
    pub fn probe_agent(&self, name: &str) -> Result<AgentProbe> {
        let agent = self.agent(name)?;
        let program = self.installed_program(&agent)?;
        let ask = |arguments: &[&str]| {
            let program = Program::new([&program])
                .args(&agent.program()[1..])
                .args(arguments);
            program
                .envs(&agent.profile.env)
                .folder(&std::env::temp_dir())
                .probe()
                .ok()
                .filter(|output| !output.timed_out)
        };
        // Any other program might take the question for a task.
        let version = agent
            .family_name()
            .and_then(|_| ask(&["--version"]))
            .filter(|output| output.success);
        let version = version.and_then(|output| {
            let said = text::printable(&output.text());
            let is_version = |word: &&str| {
                word.contains('.')
                    && word
                        .trim_start_matches('v')
                        .starts_with(|c: char| c.is_ascii_digit())
            };
            said.split_whitespace()
                .find(is_version)
                .map(|word| word.trim_end_matches(['.', ',']).to_owned())
        });
        let sign_in_probe =
            Some(agent.family.sign_in_probe).filter(|arguments| !arguments.is_empty());
        Ok(AgentProbe {
            version,
            signed_in: sign_in_probe.and_then(ask).map(|output| output.success),
        })
    }

    pub fn save_profile(&self, name: &str, profile: &Profile) -> Result<agent::Agent> {
        if !text::is_plain_name(name) {
            let problem = Problem::bad_input(
                "profile-invalid",
                phrase!("“%{name}” is not a plain name.", name),
            );
            return Err(problem
                .hint(phrase!("Use letters, digits and hyphens."))
                .at("name"));
        }
        let agent = Agent::from_profile(name, profile.clone())?;
        self.home.write_profile(name, Some(profile))?;
        Ok(self.describe(&agent))
    }

    pub fn remove_profile(&self, name: &str) -> Result<()> {
        if !self.home.read_config()?.agents.contains_key(name) {
            return Err(Problem::not_found(
                "agent-unknown",
                phrase!("No agent is called “%{name}”.", name),
            ));
        }
        self.home.write_profile(name, None)
    }
}

pub(crate) fn install_hint(agent: &Agent) -> Phrase {
    match agent
        .family
        .install
        .filter(|_| agent.profile.command.is_empty())
    {
        Some(command) => phrase!(
            "Install it with `%{command}`, or choose another agent.",
            command
        ),
        None => phrase!("Install it and put it on PATH, or choose another agent."),
    }
}
