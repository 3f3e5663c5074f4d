//! The checks of a project in Python.

use std::path::Path;

use goalpost_model::share::join_words;
use goalpost_support::text::file_name;

use super::folder::{Folder, Manager};

const MANAGERS: [Manager; 3] = [
    ("uv.lock", "uv", "uv sync"),
    ("poetry.lock", "poetry", "poetry install"),
    ("pdm.lock", "pdm", "pdm sync"),
];
const SETTINGS: [&str; 7] = [
    "pyproject.toml",
    "pytest.ini",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "uv.lock",
];

pub fn setup(folder: &Folder) -> Option<String> {
    folder
        .manager(&MANAGERS)
        .map(|(_, install)| install.to_owned())
}

pub fn tests(folder: &Folder) -> Option<String> {
    let settings = SETTINGS.map(|file| folder.read(file)).join("\n");
    let names_pytest =
        folder.has("pytest.ini") || folder.has("conftest.py") || settings.contains("pytest");
    let is_python = |name: &&String| {
        Path::new(name)
            .extension()
            .is_some_and(|ending| ending == "py")
    };
    let files: Vec<&str> = (folder.files().iter().filter(is_python))
        .filter(|name| name.contains("test") && folder.read(name).contains("def test"))
        .map(String::as_str)
        .collect();
    let python = folder.first_of([(true, ".venv/bin/python"), (true, "python3")]);
    if folder.has("manage.py") && !settings.contains("pytest") && !files.is_empty() {
        return Some(format!("{} manage.py test", python?));
    }

    let managed = folder
        .manager(&MANAGERS)
        .map(|(manager, _)| format!("{manager} run pytest"));
    let pytest = folder.first_of([
        (true, ".venv/bin/pytest"),
        (true, "venv/bin/pytest"),
        (names_pytest, managed.as_deref().unwrap_or("pytest")),
        (true, "pytest"),
    ]);
    let is_collected =
        |name: &&str| file_name(Path::new(name)).starts_with("test_") || name.ends_with("_test.py");
    let has_own_rule = settings.contains("python_files") || settings.contains("--doctest");
    let uses_unittest = |name: &&&str| {
        file_name(Path::new(name)).starts_with("test") && folder.read(name).contains("unittest")
    };
    let for_unittest = files
        .iter()
        .filter(uses_unittest)
        .min_by_key(|name| name.matches('/').count());
    match (pytest, for_unittest) {
        (Some(pytest), _) if has_own_rule || files.iter().any(is_collected) => Some(pytest),
        (_, Some(first)) => {
            let start = first.rsplit_once('/').map_or(".", |(start, _)| start);
            let words = [&python?, "-m", "unittest", "discover", "-s", start];
            Some(join_words(&words.map(str::to_owned)))
        }
        // By itself it would collect nothing.
        (Some(pytest), None) if !files.is_empty() => {
            let files: Vec<String> = files.into_iter().map(str::to_owned).collect();
            Some(format!("{pytest} {}", join_words(&files)))
        }
        _ => None,
    }
}
