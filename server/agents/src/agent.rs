//! An agent: a family with a profile laid over it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Phrase, Problem, agent::Profile, phrase};
use goalpost_support::{Environment, Result, text::path_text};

use crate::{
    family::{self, FAMILIES, Family, GENERIC, Place},
    protocol::{self, Launch, Protocol, Setup},
};

#[derive(Clone, Debug)]
pub struct Agent {
    pub name: String,
    pub family: &'static Family,
    pub protocol: Protocol,
    pub profile: Profile,
    /// The profile's, as its process gets them.
    pub variables: BTreeMap<String, String>,
}

impl Agent {
    pub fn of_family(family: &'static Family) -> Self {
        Self {
            name: family.name.to_owned(),
            family,
            protocol: family.protocol,
            profile: Profile::default(),
            variables: BTreeMap::new(),
        }
    }

    pub fn from_profile(name: &str, profile: Profile, environment: &Environment) -> Result<Self> {
        let family = family_of(name, &profile)?;
        let Some(protocol) = protocol_of(&profile, family) else {
            let message = phrase!("The agent “%{name}” does not say how to start it.", name);
            let hint = phrase!("Give it a family, or a command and the protocol plain or acp.");
            return Err(Problem::bad_input("profile-invalid", message).hint(hint));
        };
        let mut variables = profile.env.clone();
        for value in variables.values_mut() {
            *value = with_home(value, environment);
        }
        Ok(Self {
            variables,
            name: name.to_owned(),
            family: family.unwrap_or(&GENERIC),
            protocol,
            profile,
        })
    }

    /// As this version of its program has to be started.
    #[must_use]
    pub fn in_version(&self, version: &str) -> Self {
        let major = version.trim_start_matches('v').split('.').next();
        let major = major.and_then(|major| major.parse::<u32>().ok());
        let family = match self.family.successor {
            Some((first, successor)) if major >= Some(first) => successor,
            _ => self.family,
        };
        Self {
            family,
            ..self.clone()
        }
    }

    pub fn family_name(&self) -> Option<&'static str> {
        if self.family.name.is_empty() {
            return None;
        }
        Some(self.family.name)
    }

    pub fn label(&self) -> &str {
        if self.name == self.family.name {
            self.family.label
        } else {
            &self.name
        }
    }

    /// The program, with any arguments that the profile puts before the family's.
    pub fn program(&self) -> Vec<String> {
        match self.family.command.first() {
            Some(&usual) if self.profile.command.is_empty() => vec![usual.to_owned()],
            _ => self.profile.command.clone(),
        }
    }

    pub fn install_hint(&self) -> Phrase {
        match self.family.install {
            Some(command) if self.profile.command.is_empty() => {
                phrase!(
                    "Install it with `%{command}`, or choose another agent.",
                    command
                )
            }
            _ => phrase!("Install it and put it on PATH, or choose another agent."),
        }
    }

    /// An agent that speaks ACP may yet say otherwise when it starts.
    pub fn takes_pictures(&self) -> bool {
        self.protocol != Protocol::Plain
    }

    pub fn takes_model(&self) -> bool {
        self.protocol != Protocol::Plain
    }

    /// None for one that is left empty. Only the agent knows its models, so any name will do.
    pub fn accept_model(&self, typed: Option<&str>) -> Result<Option<String>> {
        let model = chosen(typed);
        if model.is_some() && !self.takes_model() {
            let message = phrase!("%{name} offers no choice of model.", name = self.label());
            return Err(Problem::bad_input("model-unsupported", message)
                .at("model")
                .hint(leave_it_out()));
        }
        if let Some(model) = model.as_ref().filter(|name| !is_plain_argument(name)) {
            let message = phrase!("“%{model}” cannot be the name of a model.", model);
            return Err(Problem::bad_input("model-invalid", message)
                .at("model")
                .hint(leave_it_out()));
        }
        Ok(model)
    }

    /// Some CLIs would pass over an unknown one in silence.
    pub fn accept_effort(&self, typed: Option<&str>) -> Result<Option<String>> {
        let Some(effort) = chosen(typed) else {
            return Ok(None);
        };
        let message = match self.family.efforts.filter(|_| self.takes_model()) {
            None => phrase!("%{name} offers no choice of effort.", name = self.label()),
            Some([]) => return Ok(Some(effort)),
            Some(known) if known.contains(&effort.as_str()) => return Ok(Some(effort)),
            Some(known) => phrase!(
                "“%{item}” is not one of: %{known}.",
                item = effort,
                known = known.join(", ")
            ),
        };
        Err(Problem::bad_input("effort-unsupported", message)
            .at("effort")
            .hint(leave_it_out()))
    }

    /// The command line to start, and the conversation to hold with that process.
    pub fn launch(&self, setup: Setup) -> Launch {
        let model = setup.model.clone().or(self.profile.model.clone());
        let mut launch = protocol::launch(
            self.protocol,
            self.command(),
            setup,
            model.as_deref(),
            &self.family.quirks,
        );
        launch.words.extend_from_slice(&self.profile.args);
        launch
    }

    /// The command line of its terminal interface. None unless that can take up a conversation.
    pub fn terminal_command(
        &self,
        conversation: Option<&str>,
        model: Option<&str>,
        is_confined: bool,
    ) -> Option<Vec<String>> {
        let resume = self
            .family
            .resume_word
            .filter(|_| self.protocol == self.family.protocol)?;
        let mut words = self.program();
        let starts_protocol = |word: &String| self.family.command.get(1) == Some(&word.as_str());
        words.truncate(
            words
                .iter()
                .position(starts_protocol)
                .unwrap_or(words.len()),
        );
        let model = model.or(self.profile.model.as_deref());
        let own = conversation
            .map(|id| [resume, id])
            .into_iter()
            .chain(model.map(|model| ["--model", model]))
            .flatten();
        let confined = self
            .family
            .confined_arguments
            .iter()
            .copied()
            .filter(|_| is_confined);
        words.extend(own.chain(confined).map(str::to_owned));
        words.extend_from_slice(&self.profile.args);
        Some(words)
    }

    /// The program with the arguments that make it speak its protocol.
    fn command(&self) -> Vec<String> {
        let mut words = self.program();
        let family_words = self.family.command.get(1..).unwrap_or_default();
        let Some(first) = family_words.first() else {
            return words;
        };
        let is_already_given = words.iter().any(|word| word == first);
        if self.protocol == self.family.protocol && !is_already_given {
            words.extend(family_words.iter().map(|&word| word.to_owned()));
        }
        words
    }

    /// The `skills` folders that it reads, the project's first.
    pub fn skill_folders(&self, environment: &Environment, project: Option<&Path>) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if let Some(project) = project {
            for name in self.family.project_skills {
                folders.push(project.join(name).join("skills"));
            }
        }
        for place in self.family.user_skills {
            folders.push(self.locate(place, environment).join("skills"));
        }
        folders
    }

    pub fn state_folders(&self, environment: &Environment) -> Vec<PathBuf> {
        let locate = |place| self.locate(place, environment);
        let optional = self.family.optional_state.iter().map(locate);
        let usual = self.family.state.iter().map(locate);
        usual
            .chain(optional.filter(|folder| folder.is_dir()))
            .collect()
    }

    pub fn loose_files(&self, environment: &Environment) -> Vec<PathBuf> {
        self.locate_all(self.family.loose_files, environment)
    }

    pub fn locate_all(&self, places: &[Place], environment: &Environment) -> Vec<PathBuf> {
        places
            .iter()
            .map(|place| self.locate(place, environment))
            .collect()
    }

    fn locate(&self, place: &Place, environment: &Environment) -> PathBuf {
        let moved_to = place
            .variable
            .and_then(|name| self.variable(name, environment));
        let base = match moved_to {
            Some(folder) if !folder.is_empty() => PathBuf::from(folder),
            _ => self.home(environment).join(place.default),
        };
        // Joining an empty part leaves a slash at the end, which this removes.
        base.join(place.below).components().collect()
    }

    /// A variable as the agent's process will see it.
    pub fn variable<'a>(&'a self, name: &str, environment: &'a Environment) -> Option<&'a str> {
        match self.variables.get(name) {
            Some(value) => Some(value.as_str()),
            None => environment.variable(name),
        }
    }

    fn home(&self, environment: &Environment) -> PathBuf {
        match self.variables.get("HOME") {
            Some(home) => PathBuf::from(home),
            None => environment.home.clone(),
        }
    }
}

/// As in a shell's assignment, `~` counts at the start and after each colon.
fn with_home(value: &str, environment: &Environment) -> String {
    let parts = value.split(':').map(|part| match part.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => {
            path_text(&environment.home) + rest
        }
        _ => part.to_owned(),
    });
    parts.collect::<Vec<_>>().join(":")
}

fn leave_it_out() -> Phrase {
    phrase!("Leave it empty, and the agent uses its own.")
}

fn chosen(typed: Option<&str>) -> Option<String> {
    typed
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}

/// It goes on a command line, where it must not pass for a flag.
fn is_plain_argument(name: &str) -> bool {
    !name.starts_with('-') && !name.contains(char::is_control)
}

/// A profile that is named after a family and gives no protocol belongs to that family.
fn family_of(name: &str, profile: &Profile) -> Result<Option<&'static Family>> {
    let Some(wanted) = &profile.family else {
        if profile.protocol.is_some() {
            return Ok(None);
        }
        return Ok(family::find(name));
    };
    if let Some(family) = family::find(wanted) {
        return Ok(Some(family));
    }
    let names: Vec<&str> = FAMILIES.iter().map(|family| family.name).collect();
    let message = phrase!(
        "The agent “%{name}” has the unknown family “%{wanted}”.",
        name,
        wanted
    );
    let hint = phrase!("Choose one of: %{known}.", known = names.join(", "));
    Err(Problem::bad_input("profile-invalid", message).hint(hint))
}

fn protocol_of(profile: &Profile, family: Option<&Family>) -> Option<Protocol> {
    let wanted = profile.protocol.as_deref();
    if let Some(family) = family
        && wanted.is_none_or(|wanted| wanted == family.protocol.name())
    {
        return Some(family.protocol);
    }
    if profile.command.is_empty() {
        return None;
    }
    match wanted? {
        "plain" => Some(Protocol::Plain),
        "acp" => Some(Protocol::Acp),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn agent(name: &str, profile: serde_json::Value) -> Result<Agent> {
        let environment = Environment {
            home: "/home/user".into(),
            ..Environment::default()
        };
        Agent::from_profile(name, serde_json::from_value(profile).unwrap(), &environment)
    }

    #[test]
    fn a_profile_shapes_the_command_line() {
        for (profile, expected) in [
            (json!({"family": "codex"}), "codex app-server"),
            (
                json!({"family": "codex", "command": ["x", "app-server"]}),
                "x app-server",
            ),
            (
                json!({"family": "codex", "command": ["x"], "protocol": "plain"}),
                "x",
            ),
            (
                json!({"family": "pi", "model": "m", "args": ["-v"]}),
                "pi --mode rpc --approve --model m -v",
            ),
        ] {
            let launch = agent("mine", profile).unwrap().launch(Setup::default());
            assert_eq!(launch.words.join(" "), expected);
        }
    }

    #[test]
    fn a_profile_that_cannot_be_started_is_refused() {
        for profile in [
            json!({}),
            json!({"family": "nobody"}),
            json!({"protocol": "plain"}),
            json!({"protocol": "app-server", "command": ["x"]}),
        ] {
            assert_eq!(agent("mine", profile).unwrap_err().code, "profile-invalid");
        }
    }

    #[test]
    fn a_profiles_variable_moves_a_folder() {
        let environment = Environment {
            home: "/home/user".into(),
            variables: [("CODEX_HOME".to_owned(), "/outer".to_owned())].into(),
        };
        for (variables, expected) in [
            (json!({}), "/outer"),
            (json!({"CODEX_HOME": "/inner"}), "/inner"),
            (json!({"CODEX_HOME": "~/work"}), "/home/user/work"),
            (json!({"CODEX_HOME": "/a~/b"}), "/a~/b"),
            (json!({"CODEX_HOME": ""}), "/home/user/.codex"),
        ] {
            let codex = agent("codex", json!({ "env": variables })).unwrap();
            assert_eq!(codex.state_folders(&environment), [PathBuf::from(expected)]);
        }
    }
}
