//! Has the runners in a check name the tests that they run.

use std::{io, path::Path};

use goalpost_proof::{HOOKS, naming_variables};
use goalpost_sandbox::boundary::Launcher;
use goalpost_support::text;

use crate::boundary::Sandbox;

const SCRIPT_FOLDERS: [&str; 8] = [
    "", "scripts", "script", "ci", "tools", "hack", "tests", "test",
];
/// How the names of files end that can give a variable a default.
const SCRIPTS: [&str; 7] = [
    "akefile",
    "ustfile",
    ".mk",
    ".sh",
    ".env",
    "package.json",
    "Taskfile.yml",
];

pub fn launcher_for(command: &str, sandbox: &Sandbox) -> io::Result<Launcher> {
    let (launcher, hooks) = sandbox.launcher.clone().providing(&HOOKS)?;
    let users_value = |name: &str| {
        // The variable would take the place of what `go env -w` has stored.
        let stored = || {
            let file = sandbox.environment.home.join(".config/go/env");
            let text = text::read(&file).ok()?;
            let mut lines = text.lines();
            lines.find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        launcher.variable(name).map(str::to_owned).or_else(stored)
    };
    let scripts = format!("{command}\n{}", scripts_in(&sandbox.project));
    let variables = naming_variables(&text::path_text(&hooks), &scripts, users_value);
    Ok(launcher.with_more_variables(variables))
}

/// The user's own, so that every look has the same variables.
fn scripts_in(project: &Path) -> String {
    let folders = SCRIPT_FOLDERS
        .iter()
        .filter_map(|folder| project.join(folder).read_dir().ok());
    let files = folders.flatten().flatten().map(|entry| entry.path());
    let is_script = |file: &Path| {
        let name = text::file_name(file);
        SCRIPTS.iter().any(|ending| name.ends_with(ending)) && file.is_file()
    };
    let texts = files
        .filter(|file| is_script(file))
        .filter_map(|file| text::read(&file).ok());
    texts.collect::<Vec<_>>().join("\n")
}
