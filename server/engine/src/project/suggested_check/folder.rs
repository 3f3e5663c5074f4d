//! A project's folder, and the programs that this machine has for it.

use std::{cell::OnceCell, path::Path};

use goalpost_support::{Environment, text};
use ignore::WalkBuilder;

/// A form waits for the answer, and tests lie near the top.
const DEEPEST: usize = 5;
const MOST_FILES: usize = 20_000;

/// A lock file, its package manager, and how that installs exactly what the file says.
pub type Manager = (&'static str, &'static str, &'static str);

pub struct Folder<'a> {
    path: &'a Path,
    environment: &'a Environment,
    files: OnceCell<Vec<String>>,
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path, environment: &'a Environment) -> Self {
        Self {
            path,
            environment,
            files: OnceCell::new(),
        }
    }

    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).exists()
    }

    pub fn read(&self, file: &str) -> String {
        let file = self.path.join(file);
        let text = file.is_file().then(|| text::read(&file).ok());
        text.flatten().unwrap_or_default()
    }

    /// By their relative names, without hidden and ignored ones.
    pub fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let mut walk = WalkBuilder::new(self.path);
            let is_packages = |name: &std::ffi::OsStr| name == "node_modules" || name == "venv";
            walk.max_depth(Some(DEEPEST))
                .require_git(false)
                .filter_entry(move |entry| !is_packages(entry.file_name()));
            let entries = walk.build().flatten().take(MOST_FILES);
            let names = entries.filter_map(|entry| {
                Some(text::path_text(entry.path().strip_prefix(self.path).ok()?))
            });
            let mut names: Vec<String> = names.collect();
            names.sort();
            names
        })
    }

    pub fn can_run(&self, command: &str) -> bool {
        let program = command.split(' ').next().unwrap_or_default();
        if program.contains('/') {
            return self.has(program);
        }
        self.environment.find_program(program).is_some()
    }

    /// The name and install command of the first one that the project uses and this machine has.
    pub fn manager(&self, managers: &[Manager]) -> Option<(&'static str, &'static str)> {
        let mut all = managers.iter();
        let found = all.find(|(file, name, _)| self.has(file) && self.can_run(name));
        found.map(|(_, name, install)| (*name, *install))
    }

    /// The first command that fits the project and can run.
    pub fn first_of<'c>(
        &self,
        commands: impl IntoIterator<Item = (bool, &'c str)>,
    ) -> Option<String> {
        let mut commands = commands.into_iter();
        let found = commands.find(|(fits, command)| *fits && self.can_run(command));
        found.map(|(_, command)| command.to_owned())
    }
}
