//! Projects and vaults: folders on disk, some of which Goalpost remembers.

mod repositories;
mod targets;

use std::path::{Path, PathBuf};

use goalpost_model::{
    Problem,
    folder::{Folder, FolderKind, Project},
    phrase,
};

pub(crate) use self::repositories::find_repositories;
use crate::{Engine, Result, text};

const MOST_COMPLETIONS: usize = 50;
/// A file, a word that it must hold, and the command that tests such a project. The first that fits counts.
const CHECKS: [(&str, &str, &str); 12] = [
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pnpm-lock.yaml", "", "pnpm test"),
    ("yarn.lock", "", "yarn test"),
    ("package.json", "\"test\"", "npm test"),
    ("uv.lock", "pytest", "uv run pytest"),
    ("pyproject.toml", "pytest", "pytest"),
    ("pytest.ini", "", "pytest"),
    ("gradlew", "", "./gradlew test"),
    ("pom.xml", "", "mvn test"),
    ("mix.exs", "", "mix test"),
    ("Makefile", "test:", "make test"),
];

impl Engine {
    pub(crate) fn expand_home(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        path.strip_prefix("~")
            .map_or_else(|_| path.to_owned(), |rest| self.environment.home.join(rest))
    }

    /// The real path of a folder that a user typed.
    pub(crate) fn existing_folder(&self, typed: &str) -> Result<PathBuf> {
        let path = self.expand_home(typed.trim());
        let refuse = |message| {
            Problem::bad_input("folder-missing", message)
                .hint(phrase!("Give the full path of an existing folder."))
        };
        match path.canonicalize() {
            _ if typed.trim().is_empty() => Err(refuse(phrase!("No folder was given."))),
            _ if !path.is_absolute() => {
                Err(refuse(phrase!("“%{typed}” is not a full path.", typed)))
            }
            Ok(real) if real.to_str().is_none() => Err(refuse(phrase!(
                "The path of %{typed} is not UTF-8 text.",
                typed
            ))),

            Ok(real) if real.is_dir() => Ok(real),
            Ok(_) => Err(refuse(phrase!("%{typed} is a file, not a folder.", typed))),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(refuse(phrase!(
                "The folder %{typed} does not exist.",
                typed
            ))),
            Err(error) => Err(refuse(phrase!(
                "Cannot read %{name}: %{error}",
                name = typed,
                error
            ))),
        }
    }

    /// The most recently used first.
    pub fn folders(&self) -> Result<Vec<Folder>> {
        self.store.folders()
    }

    /// Adds a folder, or renames one that is known.
    pub fn remember_folder(&self, folder: &Folder) -> Result<Folder> {
        let path = self
            .existing_folder(&folder.path)
            .map_err(|problem| problem.at("path"))?;
        let name = Some(folder.name.trim()).filter(|name| !name.is_empty());
        self.store.remember_folder(
            folder.kind,
            &text::path_text(&path),
            name,
            &text::file_name(&path),
        )
    }

    pub fn forget_folder(&self, kind: FolderKind, path: &str) -> Result<()> {
        self.store.forget_folder(kind, path)
    }

    pub fn project(&self, typed: &str) -> Result<Project> {
        let path = self.existing_folder(typed)?;
        let holds = |file: &str, word: &str| {
            let file = path.join(file);
            file.is_file()
                && (word.is_empty()
                    || text::read(&file).is_ok_and(|content| content.contains(word)))
        };
        let suggested_check = CHECKS
            .iter()
            .find(|(file, word, _)| holds(file, word))
            .map(|(_, _, command)| (*command).to_owned());
        Ok(Project {
            path: text::path_text(&path),
            repositories: find_repositories(&path)?,
            suggested_check,
        })
    }

    /// The folders whose path starts as `typed` does.
    pub fn complete_path(&self, typed: &str) -> Vec<String> {
        let Some((parent, start)) = typed.rsplit_once('/') else {
            return vec![text::path_text(&self.environment.home)];
        };
        let entries = self
            .expand_home(format!("{parent}/"))
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let names = entries
            .filter(|entry| entry.path().is_dir())
            .filter_map(|entry| entry.file_name().into_string().ok());
        let fits = |name: &String| {
            name.to_lowercase().starts_with(&start.to_lowercase())
                && (!name.starts_with('.') || !start.is_empty())
        };
        let mut paths: Vec<String> = names
            .filter(fits)
            .map(|name| format!("{parent}/{name}"))
            .collect();
        paths.sort();
        paths.truncate(MOST_COMPLETIONS);
        paths
    }
}
