//! `goalpost.toml`, at a project's root. It is read at submission.

use std::path::Path;

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text};
use serde::Deserialize;

const NAME: &str = "goalpost.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProjectFile {
    /// Prepares a copy that has a path of its own.
    pub setup: Option<String>,
}

impl ProjectFile {
    pub fn read(project: &Path) -> Result<Self> {
        let file = project.join(NAME);
        if !file.exists() {
            return Ok(Self::default());
        }
        toml_edit::de::from_str(&text::read(&file)?).map_err(|error| {
            let message = phrase!(
                "Cannot read %{name}: %{error}",
                name = file.display(),
                error = error.to_string().trim_end()
            );
            Problem::bad_input("project-file-invalid", message)
                .hint(phrase!("Correct the file and try again."))
        })
    }
}
