//! Reads and edits `config.toml`. It is read whenever it is needed, so an edit counts at once.

use std::{fmt, fs::File, io::Write, path::PathBuf};

use goalpost_agents::{Agent, Roster};
use goalpost_model::{
    Problem,
    agent::{self, Profile},
    allowance::Allowance,
    phrase,
};
use goalpost_sandbox::boundary::Rules;
use goalpost_support::{Environment, Result, text};
use serde::{Deserialize, de::IntoDeserializer};
use tempfile::NamedTempFile;
use toml_edit::{Array, Document, DocumentMut, Item, Key, Table, TableLike};

use crate::{
    settings::{
        allowed::{Audience, entry_for, key_of},
        config::Config,
        keys,
    },
    store::migrations::settings::without_require_boundary,
};

pub struct Settings {
    pub(super) file: PathBuf,
    pub(crate) environment: Environment,
}

impl Settings {
    pub(crate) fn new(file: PathBuf, environment: Environment) -> Self {
        Self { file, environment }
    }

    /// Every family and profile.
    pub fn roster(&self) -> Result<Roster> {
        Ok(self.read()?.roster(&self.environment))
    }

    /// Each perhaps with a port. There are none while the file cannot be read.
    pub fn allowed_hosts(&self) -> Vec<String> {
        let hosts = self.read().unwrap_or_default().allowed_hosts;
        hosts.iter().map(|host| host.0.to_string()).collect()
    }

    /// For any project or preset.
    pub fn allowed_variables(&self) -> Vec<String> {
        self.read().unwrap_or_default().allowed_variables()
    }

    pub(crate) fn read(&self) -> Result<Config> {
        self.parse(&self.text()?)
    }

    pub(super) fn parse(&self, text: &str) -> Result<Config> {
        let document = Document::parse(text).map_err(|error| self.invalid(error))?;
        // A budget or a hidden folder must not be passed over.
        if let Some((_, key)) = keys::misplaced(document.as_table()).pop() {
            let message = phrase!("`%{key}` belongs above the first table.", key = key.get());
            let problem = Problem::bad_input("config-invalid", message)
                .hint(phrase!("Move it there, or set it anew in the settings."))
                .on_command_line(format!("`goalpost config set {} VALUE`", key.get()));
            return Err(self.with_line(problem, text, key.span().unwrap_or_default().start));
        }
        let mut config: Config =
            toml_edit::de::from_str(text).map_err(|error| self.invalid(error))?;
        if let Some(profiles) = document.get("agents").and_then(Item::as_table_like) {
            for (name, item) in profiles.iter() {
                let start = profiles
                    .key(name)
                    .and_then(Key::span)
                    .unwrap_or_default()
                    .start;
                let profile = self.read_profile(name, item, start);
                let profile =
                    profile.map_err(|(problem, offset)| self.with_line(*problem, text, offset));
                config.agents.insert(name.to_owned(), profile);
            }
        }
        Ok(config)
    }

    fn with_line(&self, problem: Problem, text: &str, offset: usize) -> Problem {
        let line = text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        let message = phrase!(
            "%{file}, line %{line}: %{problem}",
            file = self.file.display(),
            line
        );
        Problem {
            message: message.with("problem", problem.message),
            ..problem
        }
    }

    /// A fault comes with its offset in the file.
    fn read_profile(
        &self,
        name: &str,
        item: &Item,
        start: usize,
    ) -> Result<Profile, (Box<Problem>, usize)> {
        let value = item.clone().into_value().unwrap_or_else(|_| "".into());
        let profile = Profile::deserialize(value.into_deserializer()).map_err(|error| {
            let message = phrase!(
                "The profile “%{name}” cannot be read: %{error}.",
                name,
                error = error.message()
            );
            let problem = Problem::bad_input("profile-invalid", message)
                .hint(phrase!("Correct the file and try again."));
            (
                Box::new(problem),
                error.span().map_or(start, |span| span.start),
            )
        })?;
        match Agent::from_profile(name, profile, &self.environment) {
            Ok(agent) => Ok(agent.profile),
            Err(problem) => Err((Box::new(problem), start)),
        }
    }

    /// None where the file may be in mid-save: an editor empties or moves it before it writes.
    pub(crate) fn read_if_saved(&self) -> Option<Config> {
        let text = self.text().ok()?;
        if text.is_empty() {
            return None;
        }
        self.parse(&text).ok()
    }

    pub fn save_profile(&self, name: &str, profile: &Profile) -> Result<agent::Agent> {
        if !text::is_plain_name(name) {
            let message = phrase!("“%{name}” is not a plain name.", name);
            return Err(Problem::bad_input("profile-invalid", message)
                .hint(phrase!("Use letters, digits and hyphens."))
                .at("name"));
        }
        let agent = Agent::from_profile(name, profile.clone(), &self.environment)?;
        let document = toml_edit::ser::to_document(profile).map_err(Problem::internal)?;
        let mut table = document.as_table().clone();
        table.set_implicit(false);
        table.set_position(None);
        self.edit_profiles(|profiles| {
            // The comments above the old table stay.
            if let Some(old) = profiles.get(name).and_then(Item::as_table) {
                table.decor_mut().clone_from(old.decor());
            }
            profiles.insert(name, Item::Table(table));
        })?;
        Ok(Config::default().roster(&self.environment).describe(&agent))
    }

    pub fn remove_profile(&self, name: &str) -> Result<()> {
        if !self.read()?.agents.contains_key(name) {
            let message = phrase!("No agent is called “%{name}”.", name);
            return Err(Problem::not_found("agent-unknown", message));
        }
        self.edit_profiles(|profiles| {
            profiles.remove(name);
        })
    }

    /// Adds to the boundary's lists, all or none. What is listed already stays as it is.
    pub fn allow(&self, allowances: &[(Allowance, Audience)]) -> Result<()> {
        // A file with a fault is not to be made worse.
        self.read()?;
        self.edit(|document| {
            for (allowance, audience) in allowances {
                let entry = entry_for(allowance).map_err(|expected| {
                    let message = phrase!(
                        "“%{what}” cannot be allowed: %{expected}.",
                        what = allowance.what,
                        expected
                    );
                    Problem::bad_input("allowance-invalid", message)
                })?;
                let table = match audience {
                    Audience::All => document.as_table_mut(),
                    Audience::Preset(id) => {
                        self.table_in(self.table_in(document.as_table_mut(), "presets")?, id)?
                    }
                    Audience::Project(folder) => {
                        let projects = self.table_in(document.as_table_mut(), "projects")?;
                        let is_same =
                            |key: &&str| Rules::real(&self.environment.expand_home(key)) == *folder;
                        let known = projects
                            .iter()
                            .map(|(key, _)| key)
                            .find(is_same)
                            .map(str::to_owned);
                        self.table_in(projects, &known.unwrap_or_else(|| text::path_text(folder)))?
                    }
                };
                let list = table
                    .entry(key_of(allowance.kind))
                    .or_insert(toml_edit::value(Array::new()));
                if let Some(list) = list.as_array_mut()
                    && list.iter().all(|listed| listed.as_str() != Some(&entry))
                {
                    list.push(entry);
                }
            }
            Ok(())
        })
    }

    fn table_in<'a>(
        &self,
        outer: &'a mut dyn TableLike,
        name: &str,
    ) -> Result<&'a mut dyn TableLike> {
        if !outer.contains_key(name) {
            let mut empty = Table::new();
            empty.set_implicit(true);
            outer.insert(name, Item::Table(empty));
        }
        let table = outer.get_mut(name).and_then(Item::as_table_like_mut);
        table.ok_or_else(|| self.invalid(format!("`{name}` must be a table")))
    }

    fn edit_profiles(&self, edit: impl FnOnce(&mut dyn TableLike)) -> Result<()> {
        self.edit(|document| self.table_in(document.as_table_mut(), "agents").map(edit))
    }

    /// Leaves the rest of the file as the user wrote it.
    pub(super) fn edit(&self, edit: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
        // Two edits at once would lose one.
        let turn = File::create(self.file.with_extension("lock"))?;
        turn.lock()?;
        let mut document: DocumentMut =
            self.text()?.parse().map_err(|error| self.invalid(error))?;
        edit(&mut document)?;

        // The file may be a link into the user's dotfiles.
        let path = self
            .file
            .canonicalize()
            .unwrap_or_else(|_| self.file.clone());
        let mut replacement = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        write!(replacement, "{document}")?;
        replacement.persist(path).map_err(|error| error.error)?;
        Ok(())
    }

    pub(super) fn text(&self) -> Result<String> {
        if self.file.exists() {
            text::read(&self.file).map(without_require_boundary)
        } else {
            Ok(String::new())
        }
    }

    fn invalid(&self, error: impl fmt::Display) -> Problem {
        let message = phrase!(
            "Cannot read %{name}: %{error}",
            name = self.file.display(),
            error = error.to_string().trim_end()
        );
        Problem::bad_input("config-invalid", message)
            .hint(phrase!("Correct the file and try again."))
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_bad_profile_fails_alone_and_names_its_line() {
        let folder = Folder::temporary();
        let lines = [
            "[agents.sound]",
            "family = 'pi'",
            "[agents.typo]",
            "family = 'pi'",
            "modle = 'm'",
            "[agents.codex]",
            "args = 3",
            "[agents.stranger]",
            "family = 'nobody'",
        ];
        folder.write("config.toml", lines.join("\r\n"));
        let roster = Settings::new(folder.at("config.toml"), Environment::default())
            .roster()
            .unwrap();

        assert_eq!(roster.agent("sound").unwrap().family.name, "pi");
        for (name, line, cause) in [
            ("typo", 5, "modle"),
            ("codex", 7, "integer"),
            ("stranger", 8, "nobody"),
        ] {
            let fault = roster.agent(name).unwrap_err().to_string();
            assert!(
                fault.contains(&format!("line {line}:")) && fault.contains(cause),
                "{fault}"
            );
        }
    }

    #[test]
    fn saving_and_removing_a_profile_leave_the_rest_of_the_file() {
        let folder = Folder::temporary();
        let own = "# Mine\nretry_seconds = 5\n";
        folder.write("config.toml", own);
        let settings = Settings::new(folder.at("config.toml"), Environment::default());
        let profile = Profile {
            family: Some("claude".into()),
            ..Profile::default()
        };

        settings.save_profile("deep", &profile).unwrap();
        let saved = format!("{own}\n[agents.deep]\nfamily = \"claude\"\n");
        assert_eq!(folder.read("config.toml"), saved);

        settings.remove_profile("deep").unwrap();
        assert_eq!(folder.read("config.toml"), own);
    }
}
