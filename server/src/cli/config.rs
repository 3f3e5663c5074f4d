//! `goalpost config`.

use clap::Subcommand;
use goalpost_support::Result;
use serde_json::{Value, json};

use super::{
    common::{Common, Exit, LOCALE},
    terminal::{PLAIN, styled},
};

#[derive(Subcommand)]
pub enum Config {
    /// Print where config.toml lies
    Path,
    /// Print one setting, or all
    Get {
        /// Such as `max_parallel_runs`, `daily_cost_usd` or `agents.NAME.model`
        key: Option<String>,
    },
    /// Change a setting; the file's comments stay
    Set {
        key: String,
        /// Text, a number, or a list such as `["a", "b"]`
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Go back to a setting's default
    Unset { key: String },
}

impl Config {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, terminal) = (common.engine()?, common.terminal());
        let editor = &engine.settings_editor;
        match self {
            Self::Path => {
                let path = editor.describe(LOCALE).path;
                terminal.answer(&json!({ "path": path }), |_| styled(PLAIN, &path));
            }
            Self::Get { key } => {
                let text = |value: &Value| match value {
                    Value::Null => String::new(),
                    Value::String(text) => text.clone(),
                    Value::Object(_) => lines_of("", value).join("\n"),
                    other => other.to_string(),
                };
                terminal.answer(&editor.get(key.as_deref())?, |value| {
                    styled(PLAIN, &text(value))
                });
            }
            Self::Set { key, value } => {
                editor.set(&key, &value)?;
                let value = editor.get(Some(&key))?;
                terminal.answer(&json!({ "key": key, "value": value }), |_| {
                    styled(PLAIN, &lines_of(&key, &value).join("\n"))
                });
            }
            Self::Unset { key } => {
                editor.unset(&key)?;
                terminal.answer(&json!({ "key": key }), |_| {
                    styled(PLAIN, &format!("{key} is not set."))
                });
            }
        }
        Ok(Exit::Success)
    }
}

/// Each with a key that `get` and `set` take.
fn lines_of(key: &str, value: &Value) -> Vec<String> {
    let Value::Object(table) = value else {
        return vec![format!("{key} = {value}")];
    };
    let lines = |(name, value): (&String, &Value)| {
        let is_bare = name
            .chars()
            .all(|one| one.is_ascii_alphanumeric() || "-_".contains(one));
        let name = if is_bare {
            name.clone()
        } else {
            json!(name).to_string()
        };
        lines_of(format!("{key}.{name}").trim_start_matches('.'), value)
    };
    table.iter().flat_map(lines).collect()
}
