//! Works out the commands that test a project, as they would really run on this machine.

use std::path::Path;

use goalpost_support::{Environment, text};
use serde_json::Value;

/// A lock file, its package manager, and how that installs exactly what the file says.
const PACKAGE_MANAGERS: [(&str, &str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
];
const PYTHON_MANAGERS: [(&str, &str, &str); 3] = [
    ("uv.lock", "uv", "uv sync"),
    ("poetry.lock", "poetry", "poetry install"),
    ("pdm.lock", "pdm", "pdm sync"),
];
const NAMING_PYTEST: [&str; 6] = [
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "uv.lock",
];
/// A file, and the command that tests a project which has it.
const BY_FILE: [(&str, &str); 5] = [
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("gradlew", "./gradlew test"),
    ("pom.xml", "mvn test"),
    ("mix.exs", "mix test"),
];

#[derive(Debug, Default, PartialEq)]
pub struct Suggestions {
    /// The first runs the tests.
    pub checks: Vec<String>,
    pub setup: Option<String>,
}

pub fn suggest(folder: &Path, environment: &Environment) -> Suggestions {
    let project = Project {
        folder,
        environment,
    };
    let mut found = Suggestions::default();
    for (file, command) in BY_FILE {
        if project.has(file) && project.can_run(command) {
            found.checks.push(command.to_owned());
        }
    }
    project.add_node(&mut found);
    project.add_python(&mut found);
    if found.checks.is_empty() {
        found.checks.extend(project.make_target());
    }
    found
}

struct Project<'a> {
    folder: &'a Path,
    environment: &'a Environment,
}

impl Project<'_> {
    fn has(&self, file: &str) -> bool {
        self.folder.join(file).exists()
    }

    fn read(&self, file: &str) -> String {
        let file = self.folder.join(file);
        let text = file.is_file().then(|| text::read(&file).ok());
        text.flatten().unwrap_or_default()
    }

    fn can_run(&self, command: &str) -> bool {
        let program = command.split(' ').next().unwrap_or_default();
        if program.contains('/') {
            return self.has(program);
        }
        self.environment.find_program(program).is_some()
    }

    fn add_node(&self, found: &mut Suggestions) {
        let package: Value = serde_json::from_str(&self.read("package.json")).unwrap_or_default();
        let mut managers = PACKAGE_MANAGERS.iter();
        let locked = managers.find(|(file, manager, _)| self.has(file) && self.can_run(manager));
        let manager = locked.map_or("npm", |(_, manager, _)| manager);
        if !self.can_run(manager) {
            return;
        }
        let around_tests = ["pretest", "test", "posttest"]
            .map(|name| package["scripts"][name].as_str().unwrap_or_default());
        for name in ["test", "lint", "typecheck"] {
            let calls_it = |script: &&str| script.split([' ', ';']).any(|word| word == name);
            if name != "test" && around_tests.iter().any(calls_it) {
                continue;
            }
            let script = package["scripts"][name].as_str();
            let would_end_well =
                |script: &str| !script.contains("no test specified") && !script.contains("--watch");
            if script.is_some_and(would_end_well) {
                let run = if name == "test" && manager != "bun" {
                    ""
                } else {
                    "run "
                };
                found.checks.push(format!("{manager} {run}{name}"));
            }
        }
        found.setup = locked.map(|(_, _, install)| (*install).to_owned());
    }

    fn add_python(&self, found: &mut Suggestions) {
        let tests = ["tests", "test", "."]
            .into_iter()
            .find(|folder| self.has_python_tests(folder));
        let names_pytest = self.has("pytest.ini")
            || self.has("conftest.py")
            || NAMING_PYTEST
                .iter()
                .any(|file| self.read(file).contains("pytest"));
        if tests.is_none() && !names_pytest {
            return;
        }
        let mut managers = PYTHON_MANAGERS.iter();
        let locked = managers.find(|(file, manager, _)| self.has(file) && self.can_run(manager));
        let mut candidates = vec![".venv/bin/pytest".to_owned(), "venv/bin/pytest".to_owned()];
        if names_pytest {
            candidates.extend(locked.map(|(_, manager, _)| format!("{manager} run pytest")));
        }
        candidates.push("pytest".to_owned());
        if let Some(folder) = tests.filter(|_| !names_pytest) {
            for python in [".venv/bin/python", "python3"] {
                candidates.push(format!("{python} -m unittest discover -s {folder}"));
            }
        }
        let runnable = candidates.into_iter().find(|command| self.can_run(command));
        found.checks.extend(runnable);
        if found.setup.is_none() {
            found.setup = locked.map(|(_, _, install)| (*install).to_owned());
        }
    }

    fn has_python_tests(&self, folder: &str) -> bool {
        let mut entries = self
            .folder
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        entries.any(|entry| {
            let path = entry.path();
            text::file_name(&path).starts_with("test")
                && path.extension().is_some_and(|ending| ending == "py")
        })
    }

    fn make_target(&self) -> Option<String> {
        let makefile = self.read("Makefile");
        let has_rule = |target: &&str| {
            let mut lines = makefile.lines();
            lines.any(|line| {
                line.split_once(':')
                    .is_some_and(|(own, _)| own.trim_end() == *target)
            })
        };
        let target = ["test", "check"].into_iter().find(has_rule)?;
        self.can_run("make").then(|| format!("make {target}"))
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn only_what_would_run_is_suggested() {
        type Files<'a> = &'a [(&'a str, &'a str)];
        let pytest = ("pyproject.toml", "[tool.pytest]");
        let scripts = (
            "package.json",
            r#"{"scripts": {"test": "jest", "lint": "eslint"}}"#,
        );
        let cases: [(Files, &[&str]); 9] = [
            (
                &[(
                    "package.json",
                    r#"{"scripts": {"test": "npm run lint && jest", "lint": "eslint"}}"#,
                )],
                &["npm test"],
            ),
            (&[pytest], &[]),
            (&[pytest, (".venv/bin/pytest", "")], &[".venv/bin/pytest"]),
            (&[pytest, ("uv.lock", "")], &["uv run pytest"]),
            (
                &[("tests/test_a.py", "")],
                &["python3 -m unittest discover -s tests"],
            ),
            (
                &[scripts, ("pnpm-lock.yaml", "")],
                &["pnpm test", "pnpm run lint"],
            ),
            (&[scripts, ("yarn.lock", "")], &["npm test", "npm run lint"]),
            (
                &[(
                    "package.json",
                    r#"{"scripts": {"test": "echo no test specified"}}"#,
                )],
                &[],
            ),
            (
                &[("Cargo.toml", ""), ("Makefile", "unittest:\ncheck: all")],
                &["make check"],
            ),
        ];
        let bin = Folder::temporary();
        for program in ["npm", "pnpm", "uv", "python3", "make"] {
            bin.script(program, "");
        }
        let mut environment = Environment::default();
        environment
            .variables
            .insert("PATH".into(), bin.path_text().into());
        for (files, expected) in cases {
            let project = Folder::temporary();
            for (name, text) in files {
                project.write(name, text);
            }
            assert_eq!(
                suggest(project.path(), &environment).checks,
                expected,
                "{files:?}"
            );
        }
    }
}
