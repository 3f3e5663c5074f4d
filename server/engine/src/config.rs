//! `config.toml`. It is read whenever it is needed, so an edit counts at once.

use std::{collections::BTreeMap, io::Write, path::PathBuf};

use goalpost_model::{Problem, agent::Profile, phrase};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table};

use crate::{Home, Result, text};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub max_parallel_runs: std::num::NonZeroUsize,
    /// More folders that every agent may write.
    pub writable: Vec<PathBuf>,
    /// The first wait after a rate limit that states no reset. It doubles with each further one.
    pub retry_seconds: u64,
    pub agents: BTreeMap<String, Profile>,
}

impl Default for Config {
    fn default() -> Self {
        let max_parallel_runs = std::num::NonZeroUsize::MIN.saturating_add(3);
        Self {
            max_parallel_runs,
            writable: Vec::new(),
            retry_seconds: 60,
            agents: BTreeMap::new(),
        }
    }
}

impl Config {
    /// Whether a run of `agent` may take these settings in place of `earlier`. A file that is cut short can be
    /// valid TOML.
    pub fn can_follow(&self, earlier: &Self, agent: &str) -> bool {
        let lost_profile = earlier.agents.contains_key(agent) && !self.agents.contains_key(agent);
        !lost_profile && self.agent(agent).is_ok()
    }
}

impl Home {
    pub(crate) fn read_config(&self) -> Result<Config> {
        toml_edit::de::from_str(&self.config_text()?).map_err(|error| self.invalid_config(error))
    }

    /// None where the file may be in mid-save: an editor empties or moves it before it writes.
    pub(crate) fn read_saved_config(&self) -> Option<Config> {
        toml_edit::de::from_str(&self.config_text().ok().filter(|text| !text.is_empty())?).ok()
    }

    /// Sets or removes one profile, and leaves the rest of the file as the user wrote it.
    pub(crate) fn write_profile(&self, name: &str, profile: Option<&Profile>) -> Result<()> {
        let mut document: DocumentMut = self
            .config_text()?
            .parse()
            .map_err(|error| self.invalid_config(error))?;
        let mut no_agents = Table::new();
        no_agents.set_implicit(true);
        let agents = document
            .entry("agents")
            .or_insert(Item::Table(no_agents))
            .as_table_like_mut();
        let agents = agents.ok_or_else(|| self.invalid_config("`agents` must be a table"))?;
        if let Some(profile) = profile {
            let mut table = toml_edit::ser::to_document(profile)
                .map_err(Problem::internal)?
                .as_table()
                .clone();
            if let Some(old) = agents.get(name).and_then(Item::as_table) {
                table.decor_mut().clone_from(old.decor());
            }
            table.set_implicit(false);
            table.set_position(None);
            agents.insert(name, Item::Table(table));
        } else {
            agents.remove(name);
        }
        // The file may be a link into the user's dotfiles.
        let path = self
            .config()
            .canonicalize()
            .unwrap_or_else(|_| self.config());
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(self.path()))?;
        write!(file, "{document}")?;
        file.persist(path).map_err(|error| error.error)?;
        Ok(())
    }

    fn config_text(&self) -> Result<String> {
        if self.config().exists() {
            text::read(&self.config())
        } else {
            Ok(String::new())
        }
    }

    fn invalid_config(&self, error: impl std::fmt::Display) -> Problem {
        let message = phrase!(
            "Cannot read %{name}: %{error}",
            name = self.config().display(),
            error = error.to_string().trim_end()
        );
        Problem::bad_input("config-invalid", message)
            .hint(phrase!("Correct the file and try again."))
    }
}
