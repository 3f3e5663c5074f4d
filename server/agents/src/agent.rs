//! An agent: a family with a profile laid over it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Problem, agent::Profile, phrase};

use crate::{
    family::{self, FAMILIES, Family, GENERIC, Place},
    protocol::Protocol,
};

/// The home folder and the variables that an agent will start with.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: PathBuf,
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Agent {
    pub name: String,
    pub family: &'static Family,
    pub protocol: Protocol,
    pub profile: Profile,
}

impl Agent {
    pub fn of_family(family: &'static Family) -> Self {
        Self {
            name: family.name.to_owned(),
            family,
            protocol: family.protocol,
            profile: Profile::default(),
        }
    }

    /// A profile that is named after a family and gives no protocol belongs to that family.
    pub fn from_profile(name: &str, profile: Profile) -> Result<Self, Problem> {
        let refuse = |message, hint| Problem::bad_input("profile-invalid", message).hint(hint);
        let family = match &profile.family {
            Some(wanted) => Some(family::find(wanted).ok_or_else(|| {
                let known = FAMILIES
                    .iter()
                    .map(|family| family.name)
                    .collect::<Vec<_>>()
                    .join(", ");
                let message = phrase!(
                    "The agent “%{name}” has the unknown family “%{wanted}”.",
                    name,
                    wanted
                );
                refuse(message, phrase!("Choose one of: %{known}.", known))
            })?),
            None => family::find(name).filter(|_| profile.protocol.is_none()),
        };
        let protocol = match (profile.protocol.as_deref(), family) {
            (None, Some(family)) => family.protocol,
            (Some(wanted), Some(family)) if wanted == family.protocol.name() => family.protocol,
            (Some("plain"), _) if !profile.command.is_empty() => Protocol::Plain,
            (Some("acp"), _) if !profile.command.is_empty() => Protocol::Acp,
            _ => {
                let message = phrase!("The agent “%{name}” does not say how to start it.", name);
                return Err(refuse(
                    message,
                    phrase!("Give it a family, or a command and the protocol plain or acp."),
                ));
            }
        };
        Ok(Self {
            name: name.to_owned(),
            family: family.unwrap_or(&GENERIC),
            protocol,
            profile,
        })
    }

    pub fn family_name(&self) -> Option<&'static str> {
        Some(self.family.name).filter(|name| !name.is_empty())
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
        let usual = || {
            self.family
                .command
                .iter()
                .take(1)
                .map(|&word| word.to_owned())
                .collect()
        };
        if self.profile.command.is_empty() {
            usual()
        } else {
            self.profile.command.clone()
        }
    }

    /// The program with the arguments that make it speak its protocol.
    pub(crate) fn command(&self) -> Vec<String> {
        let mut words = self.program();
        let family_words = self.family.command.get(1..).unwrap_or_default();
        let already_given = family_words
            .first()
            .is_some_and(|first| words.iter().any(|word| word == first));
        if self.protocol == self.family.protocol && !already_given {
            words.extend(family_words.iter().map(|&word| word.to_owned()));
        }
        words
    }

    /// The `skills` folders that it reads, the project's first.
    pub fn skill_folders(&self, environment: &Environment, project: Option<&Path>) -> Vec<PathBuf> {
        let in_project = project.into_iter().flat_map(|root| {
            self.family
                .project_skills
                .iter()
                .map(|name| root.join(name))
        });
        let for_user = self
            .family
            .user_skills
            .iter()
            .map(|place| self.locate(place, environment));
        in_project
            .chain(for_user)
            .map(|folder| folder.join("skills"))
            .collect()
    }

    pub fn state_folders(&self, environment: &Environment) -> Vec<PathBuf> {
        self.family
            .state
            .iter()
            .map(|place| self.locate(place, environment))
            .collect()
    }

    fn locate(&self, place: &Place, environment: &Environment) -> PathBuf {
        let variable = |name: &str| {
            let value = self
                .profile
                .env
                .get(name)
                .or_else(|| environment.variables.get(name));
            value.filter(|value| !value.is_empty()).map(PathBuf::from)
        };
        let home = || {
            self.profile
                .env
                .get("HOME")
                .map_or_else(|| environment.home.clone(), PathBuf::from)
        };
        let base = place
            .variable
            .and_then(variable)
            .unwrap_or_else(|| home().join(place.default));
        base.join(place.below).components().collect()
    }
}
