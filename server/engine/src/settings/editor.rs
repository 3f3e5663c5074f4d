//! What `goalpost config` and the Settings page can read and change.

use std::sync::Arc;

use goalpost_model::{
    Locale, Phrase, Problem,
    allowance::Allowance,
    phrase,
    settings::{self, AllowedEntry, NotifyTarget, SettingsChange},
};
use goalpost_support::{Result, text::path_text};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{
    allowed::{Audience, entry_for, key_of},
    config::Config,
    file::Settings,
    keys,
    notify_target::Target,
};
use crate::store::bell::{Bell, Topic};

pub struct SettingsEditor {
    pub(crate) settings: Arc<Settings>,
    pub(crate) bell: Arc<Bell>,
}

impl SettingsEditor {
    pub fn describe(&self, locale: Locale) -> settings::Settings {
        let read = self.settings.read();
        let fault = read.as_ref().err().map(|problem| problem.localize(locale));
        let config = read.unwrap_or_default();
        let target = |target: &Target| NotifyTarget {
            id: target.key(),
            name: target.name().to_owned(),
            format: target.format_name().to_owned(),
        };
        settings::Settings {
            path: path_text(&self.settings.file),
            fault,
            max_parallel_runs: config.places(),
            daily_cost_usd: config.daily_cost_usd,
            notify: config.notify.iter().map(target).collect(),
            allowed: config.allowed_entries(),
        }
    }

    /// With the defaults of what is not set. Without a key it is all, and null stands for no value.
    pub fn get(&self, key: Option<&str>) -> Result<serde_json::Value> {
        let path = key.map(keys::path_of).transpose()?.unwrap_or_default();
        let config = self.settings.read()?;
        let mut all: serde_json::Value =
            toml_edit::de::from_str(&self.settings.text()?).map_err(Problem::internal)?;
        all["max_parallel_runs"] = config.places().into();
        all["retry_seconds"] = config.retry_seconds.into();
        all["outage_seconds"] = config.outage_seconds.into();
        Ok(path.iter().fold(&all, |value, name| &value[name]).clone())
    }

    /// The value is TOML, or else text. Text in place of a list is a list of one.
    pub fn set(&self, key: &str, typed: &str) -> Result<()> {
        let path = keys::path_of(key)?;
        self.edit(|document| {
            let mut faults = Vec::new();
            for value in keys::readings_of(typed) {
                let mut edited = document.clone();
                let tried =
                    keys::set(&mut edited, &path, value).ok_or("it lies in no table".to_owned());
                match tried.and_then(|()| self.fault_in(&edited, &path).map_or(Ok(()), Err)) {
                    Ok(()) => {
                        *document = edited;
                        return Ok(());
                    }
                    Err(fault) => faults.push(fault),
                }
            }
            // The fault may be an earlier one, elsewhere in the file.
            let mut without = document.clone();
            keys::unset_misplaced(&mut without, &path[0]);
            keys::unset(&mut without, &path);
            self.settings.parse(&without.to_string())?;
            // That of the reading which has the right type says most.
            faults.sort_by_key(|fault| fault.contains("invalid type"));
            let message = phrase!("`%{key}` cannot be “%{typed}”: %{fault}", key, typed)
                .with("fault", plainly(&faults[0]));
            Err(Problem::bad_input("value-invalid", message)
                .at(key)
                .hint(phrase!("Nothing was changed.")))
        })
    }

    /// It is safe to repeat.
    pub fn unset(&self, key: &str) -> Result<()> {
        let path = keys::path_of(key)?;
        self.edit(|document| {
            if let [name] = path.as_slice() {
                keys::unset_misplaced(document, name);
            }
            keys::unset(document, &path);
            Ok(())
        })
    }

    pub fn change(&self, change: &SettingsChange) -> Result<()> {
        match change {
            SettingsChange::Set { key, value } if value.trim().is_empty() => self.unset(key),
            SettingsChange::Set { key, value } => self.set(key, value),
            SettingsChange::AddNotify { url, format } => self.add_notify(url, format),
            SettingsChange::RemoveNotify { id } => self.edit(|document| {
                let config = self.settings.parse(&document.to_string())?;
                if let Some(place) = config.notify.iter().position(|target| target.key() == *id) {
                    keys::unset(document, &["notify".to_owned(), place.to_string()]);
                }
                Ok(())
            }),
            SettingsChange::Allow(entry) => {
                let audience = match (&entry.project, &entry.preset) {
                    (Some(folder), _) => {
                        Audience::Project(self.settings.environment.existing_folder(folder)?)
                    }
                    (None, Some(preset)) => Audience::Preset(preset.clone()),
                    (None, None) => Audience::All,
                };
                self.settings
                    .allow(&[(entry.allowance.clone(), audience)])?;
                self.bell.ring(Topic::Lists);
                Ok(())
            }
            SettingsChange::Disallow(entry) => self.disallow(entry),
        }
    }

    fn add_notify(&self, url: &str, format: &str) -> Result<()> {
        self.edit(|document| {
            self.settings.parse(&document.to_string())?;
            let table = Table::from_iter([("url", url.trim()), ("format", format)]);
            match document
                .entry("notify")
                .or_insert(Item::ArrayOfTables(ArrayOfTables::new()))
            {
                Item::ArrayOfTables(all) => all.push(table),
                other => drop(
                    other
                        .as_array_mut()
                        .map(|list| list.push(table.into_inline_table())),
                ),
            }
            if self.fault_in(document, &[]).is_some() {
                let message = phrase!("Give a whole address, starting with https:// or http://");
                return Err(Problem::bad_input("value-invalid", message).at("url"));
            }
            Ok(())
        })
    }

    fn disallow(&self, entry: &AllowedEntry) -> Result<()> {
        let kind = entry.allowance.kind;
        let tables = [("projects", &entry.project), ("presets", &entry.preset)];
        let table = tables
            .into_iter()
            .find_map(|(table, name)| Some([table.to_owned(), name.clone()?]));
        let path: Vec<String> = table
            .into_iter()
            .flatten()
            .chain([key_of(kind).to_owned()])
            .collect();
        let is_it = |listed: &toml_edit::Value| {
            let what = listed.as_str().unwrap_or_default().to_owned();
            entry_for(&Allowance { kind, what }) == entry_for(&entry.allowance)
        };
        self.edit(|document| {
            while let Some(place) = keys::item_at(document, &path)
                .and_then(|list| list.as_array()?.iter().position(is_it))
            {
                keys::unset(document, &[&path[..], &[place.to_string()]].concat());
            }
            Ok(())
        })
    }

    /// In the file, or in the profile that the `path` lies in.
    fn fault_in(&self, document: &DocumentMut, path: &[String]) -> Option<String> {
        let text = document.to_string();
        if let Err(error) = toml_edit::de::from_str::<Config>(&text) {
            return Some(error.message().to_owned());
        }
        let fault = match (self.settings.parse(&text), path) {
            (Ok(mut config), [table, name, ..]) if table == "agents" => {
                config.agents.remove(name)?.err()
            }
            (read, _) => read.err(),
        };
        fault.map(|problem| problem.to_string())
    }

    /// Runs that wait for a place or for the budget hear of it at once.
    fn edit(&self, edit: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
        self.settings.edit(edit)?;
        self.bell.ring(Topic::Lists);
        self.bell.ring(Topic::State);
        Ok(())
    }
}

/// The parser names Rust's types.
fn plainly(fault: &str) -> Phrase {
    match fault.rsplit_once("expected ").map(|(_, kind)| kind.trim()) {
        Some("f64") => phrase!("It must be a number."),
        Some("u32" | "u64" | "usize") => phrase!("It must be a whole number."),
        Some("a nonzero u32" | "a nonzero u64" | "a nonzero usize") => {
            phrase!("It must be a whole number above 0.")
        }
        _ => Phrase::verbatim(fault),
    }
}
