//! The user's home folder and variables, and the paths that depend on them.

use std::{
    collections::BTreeMap,
    env,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use goalpost_model::{Phrase, Problem, phrase, problem::Result};

#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: PathBuf,
    pub variables: BTreeMap<String, String>,
}

impl Environment {
    pub fn of_this_process() -> Self {
        let mut variables = BTreeMap::new();
        for (name, value) in env::vars_os() {
            if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string()) {
                variables.insert(name, value);
            }
        }
        Self {
            home: env::home_dir().unwrap_or_default(),
            variables,
        }
    }

    /// None for a variable that is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let value = self.variables.get(name)?;
        (!value.is_empty()).then_some(value)
    }

    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.variable("PATH"), &self.home).ok()
    }

    pub fn expand_home(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match path.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => path.to_owned(),
        }
    }

    /// The real path of a folder that a user typed.
    pub fn existing_folder(&self, typed: &str) -> Result<PathBuf> {
        if typed.trim().is_empty() {
            return Err(no_folder(phrase!("No folder was given.")));
        }
        let path = self.expand_home(typed.trim());
        if !path.is_absolute() {
            return Err(no_folder(phrase!("“%{typed}” is not a full path.", typed)));
        }
        let real = path.canonicalize().map_err(|error| {
            let message = if error.kind() == ErrorKind::NotFound {
                phrase!("The folder %{typed} does not exist.", typed)
            } else {
                phrase!("Cannot read %{name}: %{error}", name = typed, error)
            };
            no_folder(message).caused_by(error)
        })?;
        if real.to_str().is_none() {
            let message = phrase!("The path of %{typed} is not UTF-8 text.", typed);
            return Err(no_folder(message));
        }
        if !real.is_dir() {
            let message = phrase!("%{typed} is a file, not a folder.", typed);
            return Err(no_folder(message));
        }
        Ok(real)
    }

    /// The same, where the folder may be left out or empty.
    pub fn optional_folder(&self, typed: Option<&str>) -> Result<Option<PathBuf>> {
        match typed {
            None | Some("") => Ok(None),
            Some(typed) => self.existing_folder(typed).map(Some),
        }
    }
}

fn no_folder(message: Phrase) -> Problem {
    Problem::bad_input("folder-missing", message)
        .hint(phrase!("Give the full path of an existing folder."))
}
