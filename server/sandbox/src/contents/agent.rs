//! Lets an agent work as its user has set it up: with its settings, and with what those name.

use std::path::{Path, PathBuf};

use goalpost_support::{
    Environment,
    text::{self, file_name, path_text},
};
use walkdir::WalkDir;

use super::{
    agent_settings::AgentSettings,
    paths_in,
    programs::Programs,
    secrets::{hide_secret_files_in, is_secret_file_name},
};
use crate::{
    boundary::{AgentFiles, Permission, Rules},
    supervisor::{
        holds_conversations, holds_sign_in, is_history, is_setting, without_other_projects,
    },
};

const SETTINGS_ENDINGS: [&str; 6] = [".json", ".jsonc", ".toml", ".yaml", ".yml", ".env"];
const DATABASE_ENDINGS: [&str; 2] = [".db", ".sqlite3"];
/// As in Claude Code.
const DEEPEST_IMPORT: usize = 5;

#[derive(Default)]
pub struct AgentPlaces {
    /// Its program and arguments.
    pub words: Vec<String>,
    /// Its profile's own, if that has one.
    pub search_path: Option<String>,
    pub state_folders: Vec<PathBuf>,
    pub loose_files: Vec<PathBuf>,
    /// State folders with a database that holds its sign-in, and which cannot be copied back.
    pub database_folders: Vec<PathBuf>,
    pub caches: Vec<PathBuf>,
    pub skill_folders: Vec<PathBuf>,
}

pub fn show_agent(
    rules: &mut Rules,
    places: &AgentPlaces,
    environment: &Environment,
    project: &Path,
) -> (AgentFiles, AgentSettings) {
    let mut files = AgentFiles {
        project: project.to_owned(),
        ..AgentFiles::default()
    };
    for folder in &places.state_folders {
        lay_out(rules, folder, &mut files);
        // Claude names a project's folder so.
        let name = path_text(project).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        files.memories.push(
            Rules::real(folder)
                .join("projects")
                .join(name)
                .join("memory"),
        );
    }
    for folder in &places.database_folders {
        lay_out(rules, folder, &mut files);
        let is_database = |file: &PathBuf| ends_in(file, &DATABASE_ENDINGS) && file.is_file();
        files
            .databases
            .extend(paths_in(&Rules::real(folder)).filter(is_database));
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
        files
            .loose_files
            .push(folder.join(file.file_name().unwrap_or_default()));
    }

    let mut programs = Programs::new(rules, environment);
    programs.show_folders_of(places.search_path.as_deref().unwrap_or_default());
    for word in &places.words {
        programs.show_program(Path::new(word), 0);
        programs.show_named_in(word, 0);
    }
    let own_files: Vec<PathBuf> = files
        .folders
        .iter()
        .flat_map(|folder| paths_in(folder))
        .collect();
    let mut settings = AgentSettings::default();
    for file in own_files.iter().chain(&files.loose_files) {
        if ends_in(file, &SETTINGS_ENDINGS) && is_setting(file) {
            let text = without_other_projects(file, project).or_else(|| text::read(file).ok());
            settings.texts.extend(text);
        }
    }
    for text in &settings.texts {
        programs.show_named_in(text, 0);
    }
    for file in own_files.iter().filter(|file| ends_in(file, &[".md"])) {
        show_imports(rules, file, environment, 0);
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
    (files, settings)
}

fn ends_in(file: &Path, endings: &[&str]) -> bool {
    let name = file_name(file);
    endings.iter().any(|ending| name.ends_with(ending))
}

/// The folder itself is the run's own. Its files are copied in later, and its folders are lent.
fn lay_out(rules: &mut Rules, folder: &Path, files: &mut AgentFiles) {
    let real = Rules::real(folder);
    rules.hide(&real, &[]);
    rules.set(folder, Permission::Fresh);
    files.folders.push(real.clone());
    for path in paths_in(&real) {
        let name = file_name(&path);
        if !path.is_dir() || holds_conversations(&name) || is_history(&name) {
            continue;
        }
        if holds_sign_in(&name) && !path.is_symlink() {
            lay_out(rules, &path, files);
        } else {
            rules.set(&path, Permission::Cache);
            show_targets_of_links(rules, &path);
            hide_secret_files_in(rules, &Rules::real(&path), 2);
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

/// Instructions take in other files with `@PATH`.
fn show_imports(rules: &mut Rules, file: &Path, environment: &Environment, depth: usize) {
    let instructions = text::read(file).unwrap_or_default();
    let words = instructions.split_whitespace();
    for name in words.filter_map(|word| word.strip_prefix('@')) {
        let import = file.with_file_name("").join(environment.expand_home(name));
        if depth < DEEPEST_IMPORT && import.is_file() && !is_secret_file_name(&file_name(&import)) {
            rules.show(&import, Permission::ReadOnly);
            show_imports(rules, &import, environment, depth + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn an_agent_sees_what_it_is_set_up_with_and_no_other_work() {
        let home = Folder::temporary();
        let shown = [
            ".agent/skills/a/SKILL.md",
            "notes/style.md",
            "notes/more.md",
        ];
        let hidden = [
            ".agent/skills/a/.env",
            ".agent/worktrees/a/b",
            "notes/diary.md",
        ];
        for file in shown.iter().chain(&hidden) {
            home.write(file, "");
        }
        home.write(".agent/AGENTS.md", "Follow @~/notes/style.md\r\n");
        home.write("notes/style.md", "@more.md");
        let places = AgentPlaces {
            state_folders: vec![home.at(".agent")],
            ..AgentPlaces::default()
        };
        let environment = Environment {
            home: home.path().into(),
            ..Environment::default()
        };
        let mut rules = Rules::default();

        show_agent(&mut rules, &places, &environment, &home.at("shop"));

        let is_shown = |file: &&str| rules.permission_for(&home.at(file)).shows();
        let found: Vec<&str> = shown.into_iter().chain(hidden).filter(is_shown).collect();
        assert_eq!(found, shown);
    }
}
