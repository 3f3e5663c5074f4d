//! The agents that can be chosen: every family, and the user's profiles.

use std::{collections::BTreeMap, path::PathBuf};

use goalpost_model::{
    Locale, Problem, ProblemKind,
    agent::{Agent as Description, Profile},
    phrase,
};
use goalpost_support::{Environment, Result, text::path_text};

use crate::{
    agent::Agent,
    family::{self, FAMILIES, GENERIC},
};

#[derive(Clone, Debug)]
pub struct Roster {
    /// Each profile, or what is wrong with it.
    profiles: BTreeMap<String, Result<Profile>>,
    environment: Environment,
}

impl Roster {
    pub fn new(profiles: BTreeMap<String, Result<Profile>>, environment: Environment) -> Self {
        Self {
            profiles,
            environment,
        }
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The families, then the sound profiles. A profile with a family's name takes that family's place.
    pub fn all(&self) -> Vec<Agent> {
        self.names()
            .filter_map(|name| self.agent(name).ok())
            .collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let families = FAMILIES.iter().map(|family| family.name);
        let profiles = self.profiles.keys().map(String::as_str);
        let is_new = |name: &&str| FAMILIES.iter().all(|family| family.name != *name);
        families.chain(profiles.filter(is_new))
    }

    pub fn installed(&self) -> Vec<Agent> {
        let mut agents = self.all();
        agents.retain(|agent| self.program_of(agent).is_some());
        agents
    }

    /// A fault in another profile is no obstacle.
    pub fn agent(&self, name: &str) -> Result<Agent> {
        let family = family::find(name);
        // A family is found in any letter case, and then its profile still applies.
        let profile = self.profiles.get_key_value(name);
        let profile = profile.or_else(|| self.profiles.get_key_value(family?.name));
        match (profile, family) {
            (Some((name, profile)), _) => {
                Agent::from_profile(name, profile.clone()?, &self.environment)
            }
            (None, Some(family)) => Ok(Agent::of_family(family)),
            (None, None) => Err(self.unknown_agent(name)),
        }
    }

    /// The profiles that cannot be used, each with its `problem`.
    pub fn describe_broken(&self, locale: Locale) -> Vec<Description> {
        let describe = |name: &String| {
            let problem = self.agent(name).err()?;
            let words = [Some(&problem.message), problem.hint.as_deref()];
            let words: Vec<String> = words
                .into_iter()
                .flatten()
                .map(|words| words.text(locale))
                .collect();
            Some(Description {
                name: name.clone(),
                label: name.clone(),
                skill_folders: Vec::new(),
                problem: Some(words.join(" ")),
                ..self.describe(&Agent::of_family(&GENERIC))
            })
        };
        self.profiles.keys().filter_map(describe).collect()
    }

    fn unknown_agent(&self, name: &str) -> Problem {
        let names: Vec<&str> = self.names().collect();
        let message = phrase!("No agent is called “%{name}”.", name);
        let hint = phrase!("Choose one of: %{known}.", known = names.join(", "));
        Problem::bad_input("agent-unknown", message)
            .hint(hint)
            .at("agent")
    }

    /// A relative path is taken from the home folder.
    pub fn program_of(&self, agent: &Agent) -> Option<PathBuf> {
        let words = agent.program();
        let program = self.environment.expand_home(words.first()?);
        let search_path = agent.variable("PATH", &self.environment);
        which::which_in(program, search_path, &self.environment.home).ok()
    }

    pub fn installed_program(&self, agent: &Agent) -> Result<PathBuf> {
        if let Some(path) = self.program_of(agent) {
            return Ok(path);
        }
        let program = agent.program().into_iter().next().unwrap_or_default();
        let message = phrase!(
            "The agent “%{name}” is not installed: `%{program}` was not found.",
            name = agent.name,
            program
        );
        let problem = Problem::new(ProblemKind::RequirementUnmet, "agent-missing", message);
        Err(problem.hint(agent.install_hint()).at("agent"))
    }

    /// Starts no program, so that no page waits for it.
    pub fn describe(&self, agent: &Agent) -> Description {
        let skill_folders = agent.skill_folders(&self.environment, None);
        let has_profile = agent.profile != Profile::default();
        Description {
            name: agent.name.clone(),
            label: agent.label().to_owned(),
            family: agent.family_name().map(str::to_owned),
            protocol: agent.protocol.name().to_owned(),
            path: self.program_of(agent).as_deref().map(path_text),
            native_goal: agent.protocol.goal_characters().is_some(),
            reports_cost: agent.family.reports_cost,
            takes_pictures: agent.takes_pictures(),
            can_be_taken_over: agent.terminal_command(None, None, false).is_some(),
            takes_model: agent.takes_model(),
            arrival: agent.protocol.arrival_of_messages(),
            tested: !agent.family.tested_versions.is_empty(),
            tested_versions: agent
                .family
                .tested_versions
                .iter()
                .map(|&version| version.to_owned())
                .collect(),
            problem: None,
            skill_folders: skill_folders
                .iter()
                .map(|folder| path_text(folder))
                .collect(),
            install_hint: agent.family.install.map(str::to_owned),
            sign_in_hint: agent.family.sign_in.map(str::to_owned),
            profile: has_profile.then(|| agent.profile.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;
    use serde_json::json;

    use super::*;

    fn roster(home: &Folder, profiles: serde_json::Value) -> Roster {
        let environment = Environment {
            home: home.path().to_owned(),
            variables: [("PATH".to_owned(), path_text(&home.at("bin")))].into(),
        };
        let profiles: BTreeMap<String, Profile> = serde_json::from_value(profiles).unwrap();
        let profiles = profiles
            .into_iter()
            .map(|(name, profile)| (name, Ok(profile)));
        Roster::new(profiles.collect(), environment)
    }

    #[test]
    fn an_agent_is_found_whatever_is_wrong_with_another() {
        let home = Folder::temporary();
        let roster = roster(&home, json!({"codex": {"model": "m"}, "broken": {}}));

        assert_eq!(
            roster.agent("Codex").unwrap().profile.model.as_deref(),
            Some("m")
        );
        assert_eq!(roster.agent("nobody").unwrap_err().code, "agent-unknown");
        assert_eq!(roster.agent("broken").unwrap_err().code, "profile-invalid");
        assert_eq!(roster.all().len(), FAMILIES.len());
        assert_eq!(roster.describe_broken(Locale::English)[0].name, "broken");
    }

    #[test]
    fn programs_are_found_on_the_path_and_from_the_home_folder() {
        let home = Folder::temporary();
        home.folder("bin").script("pi", "true");
        home.folder("tools").script("mine", "true");
        let profiles = json!({
            "relative": {"protocol": "plain", "command": ["tools/mine"]},
            "tilde": {"protocol": "plain", "command": ["~/tools/mine"]},
        });
        let roster = roster(&home, profiles);

        let installed = roster.installed();
        let names: Vec<&str> = installed.iter().map(|agent| agent.name.as_str()).collect();
        assert_eq!(names, ["pi", "relative", "tilde"]);
        let claude = roster.agent("claude").unwrap();
        assert_eq!(
            roster.installed_program(&claude).unwrap_err().code,
            "agent-missing"
        );
    }
}
