//! Writes a project's first `goalpost.toml`.

use std::{io::Write, path::Path};

use goalpost_model::{Problem, folder::ProjectDefaults, phrase};
use goalpost_support::{Environment, Result};
use toml_edit::{Array, Value};

use super::suggested_check::{Suggestions, suggest};
use crate::settings::project_file;

const OPTIONS: &str = r#"
# Files that the agent must not change, written as in .gitignore.
# protect = ["migrations/**"]

# Who works, and who must approve the work.
# agent = "claude"
# reviewer = "codex"

# [limits]
# max_rounds = 20
# max_cost_usd = 5
"#;

/// Never overwrites one. Returns what the new file says.
pub fn write_project_file(project: &Path, environment: &Environment) -> Result<ProjectDefaults> {
    let path = project.join(project_file::NAME);
    if path.symlink_metadata().is_ok() {
        let message = phrase!("%{name} exists already.", name = path.display());
        return Err(Problem::conflict("project-file-exists", message)
            .hint(phrase!("Edit it, or remove it to start anew.")));
    }
    let text = text_for(&suggest(project, environment));
    fs_err::File::create_new(path)?.write_all(text.as_bytes())?;
    project_file::read(project)
}

fn text_for(found: &Suggestions) -> String {
    let checks = if found.checks.is_empty() {
        "# done_when = [\"make test\"]".to_owned()
    } else {
        format!("done_when = {}", found.checks.iter().collect::<Array>())
    };
    let setup = match &found.setup {
        Some(command) => format!("setup = {}", Value::from(command)),
        None => "# setup = \"make install\"".to_owned(),
    };
    let preview = match &found.preview {
        Some(command) => format!("preview = {}", Value::from(command)),
        None => "# preview = \"npm run dev\"".to_owned(),
    };
    format!(
        "# Defaults for every Goalpost run in this project. Flags and the form override them.\n\n\
         # Commands that must all pass for a goal to count as met.\n{checks}\n\n\
         # Prepares a private copy that cannot use what you have installed and built.\n{setup}\n\n\
         # Starts the dev server, so that you can try a run's work before you keep it.\n{preview}\n\
         {OPTIONS}"
    )
}
