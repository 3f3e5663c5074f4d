//! Lets an agent work as its user has set it up: with its settings, and with what those name.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use goalpost_support::{
    Environment,
    text::{self, file_name, path_text},
};
use walkdir::WalkDir;

use super::{programs::Programs, secrets::pairs_in};
use crate::{
    boundary::{AgentFiles, Permission, Rules},
    network::{Reach, addresses_in},
    supervisor::{holds_conversations, holds_sign_in, is_history, is_setting},
};

const SETTINGS_ENDINGS: [&str; 6] = [".json", ".jsonc", ".toml", ".yaml", ".yml", ".env"];
const ADDRESS_NAMES: [&str; 5] = ["url", "uri", "base", "endpoint", "host"];

#[derive(Default)]
pub struct AgentPlaces {
    /// Its program and arguments.
    pub words: Vec<String>,
    /// Its profile's own, if that has one.
    pub search_path: Option<String>,
    pub state_folders: Vec<PathBuf>,
    pub loose_files: Vec<PathBuf>,
    /// It keeps its sign-in in a database there, which cannot be copied back.
    pub shared_folders: Vec<PathBuf>,
    pub caches: Vec<PathBuf>,
    pub skill_folders: Vec<PathBuf>,
}

/// What its settings name.
#[derive(Default)]
pub struct AgentNeeds {
    pub files: AgentFiles,
    pub hosts: Vec<Reach>,
    pub variables: BTreeSet<String>,
    /// The texts themselves.
    pub settings: Vec<String>,
}

pub fn show_agent(
    rules: &mut Rules,
    places: &AgentPlaces,
    environment: &Environment,
    project: &Path,
) -> AgentNeeds {
    let mut needs = AgentNeeds::default();
    for folder in &places.state_folders {
        lay_out(rules, folder, &mut needs.files);
        // Claude names a project's folder so.
        let name = path_text(project).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        needs.files.memories.push(
            Rules::real(folder)
                .join("projects")
                .join(name)
                .join("memory"),
        );
    }
    for folder in &places.shared_folders {
        // One that cannot be made is left for the agent to complain of.
        let _ = fs::create_dir_all(folder);
        rules.set(folder, Permission::Writable);
        rules.set(&folder.join("bin"), Permission::Private);
    }
    for folder in &places.caches {
        rules.set(folder, Permission::Cache);
    }
    for folder in &places.skill_folders {
        rules.show(folder, Permission::ReadOnly);
        show_targets_of_links(rules, folder);
    }
    for file in &places.loose_files {
        let folder = rules.open_way_to(file.parent().unwrap_or(file));
        needs
            .files
            .loose_files
            .push(folder.join(file.file_name().unwrap_or_default()));
    }

    let mut programs = Programs::new(rules, environment);
    programs.show_folders_of(places.search_path.as_deref().unwrap_or_default());
    for word in &places.words {
        programs.show_program(Path::new(word), 0);
        programs.show_named_in(word, 0);
    }
    let folders = [&*needs.files.folders, &places.shared_folders].concat();
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let files = entries
        .map(|entry| entry.path())
        .chain(needs.files.loose_files.clone());
    let is_readable = |file: &PathBuf| {
        SETTINGS_ENDINGS
            .iter()
            .any(|ending| file_name(file).ends_with(ending))
            && is_setting(file)
    };
    for settings in files
        .filter(is_readable)
        .filter_map(|file| text::read(&file).ok())
    {
        programs.show_named_in(&settings, 0);
        needs.hosts.extend(addresses_set_in(&settings));
        needs
            .variables
            .extend(variables_named_in(&settings, environment));
        needs.settings.push(settings);
    }
    // A profile may give it a file, such as its settings.
    for word in &places.words {
        let file = Path::new(
            word.split_once('=')
                .map_or(word.as_str(), |(_, value)| value),
        );
        if file.is_absolute() && file.is_file() {
            rules.show(file, Permission::ReadOnly);
        }
    }
    needs
}

/// The folder itself is the run's own. Its files are copied in later, and its folders are lent.
fn lay_out(rules: &mut Rules, folder: &Path, files: &mut AgentFiles) {
    let real = Rules::real(folder);
    rules.hide(&real, &[]);
    rules.set(folder, Permission::Fresh);
    files.folders.push(real.clone());
    for entry in fs::read_dir(&real).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), file_name(&entry.path()));
        if !path.is_dir() || holds_conversations(&name) || is_history(&name) {
            continue;
        }
        if holds_sign_in(&name) && !path.is_symlink() {
            lay_out(rules, &path, files);
        } else {
            rules.set(&path, Permission::Cache);
            show_targets_of_links(rules, &path);
        }
    }
}

/// People keep skills and commands among their dotfiles, and link them in.
fn show_targets_of_links(rules: &mut Rules, folder: &Path) {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(2).into_iter();
    let entries = entries
        .filter_entry(|entry| !entry.path().ends_with("node_modules"))
        .flatten();
    for link in entries
        .take(2000)
        .filter(walkdir::DirEntry::path_is_symlink)
    {
        if !folder.starts_with(Rules::real(link.path())) {
            rules.show(link.path(), Permission::ReadOnly);
        }
    }
}

/// A model's or a tool server's. An address that is merely mentioned, as in a permission, is none.
fn addresses_set_in(settings: &str) -> Vec<Reach> {
    let is_address = |(name, value): &(&str, &str)| {
        value.starts_with("http")
            && ADDRESS_NAMES
                .iter()
                .any(|ending| name.to_lowercase().ends_with(ending))
            && !name.starts_with('#')
    };
    pairs_in(settings)
        .filter(is_address)
        .flat_map(|(_, value)| addresses_in(value))
        .collect()
}

fn variables_named_in(settings: &str, environment: &Environment) -> Vec<String> {
    let is_named = |name: &&String| {
        settings.match_indices(name.as_str()).any(|(start, _)| {
            let (before, after) = (&settings[..start], &settings[start + name.len()..]);
            // As a key it is given a value there, and needs none from outside.
            let is_whole_value = before.ends_with(['"', '\''])
                && after.starts_with(['"', '\''])
                && !after[1..].trim_start().starts_with([':', '=']);
            let is_expanded = ["${", "{env:", "\"$", "Bearer $"]
                .iter()
                .any(|sign| before.ends_with(sign))
                && after.starts_with(['}', ':', '"']);
            is_whole_value || is_expanded
        })
    };
    let names = environment
        .variables
        .keys()
        .filter(|name| name.len() > 2 && !name.starts_with("GOALPOST"));
    names.filter(is_named).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_name_what_they_set_and_not_what_they_mention() {
        let settings = r#"{"permissions": {"deny": ["Bash(echo $MENTIONED)", "Bash(curl http://localhost:3000)"]},
            "env": {"ANTHROPIC_BASE_URL": "http://localhost:4000/v1", "SET_HERE": "a"},
            "mcp": {"url": "https://tools.example/mcp", "key": "${EXPANDED}", "db_url": "postgres://localhost:5432"}}
            providers.own = { base_url = "http://10.0.0.2:11434/v1", env_key = "NAMED" }"#;
        let names = ["MENTIONED", "SET_HERE", "EXPANDED", "NAMED", "OTHER"];
        let environment = Environment {
            variables: names.map(|name| (name.into(), "a".into())).into(),
            ..Environment::default()
        };

        let hosts: Vec<String> = addresses_set_in(settings)
            .into_iter()
            .map(String::from)
            .collect();

        assert_eq!(hosts, ["localhost:4000", "tools.example", "10.0.0.2:11434"]);
        assert_eq!(
            variables_named_in(settings, &environment),
            ["EXPANDED", "NAMED"]
        );
    }
}
