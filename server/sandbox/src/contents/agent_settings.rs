//! What an agent's settings name: addresses, variables and secrets.

use goalpost_support::Environment;

use super::secrets::{has_secret_pair, is_secret_name, pairs_in};
use crate::network::{Reach, addresses_in};

const ADDRESS_NAMES: [&str; 5] = ["url", "uri", "base", "endpoint", "host"];
/// In lower case. A setting of such a name gives the key to a model.
const MODEL_KEY_NAMES: [&str; 4] = ["env_key", "envkey", "apikey", "api_key"];

/// In whatever format. Each `is_own` tells the variables of the agent and its providers from others.
#[derive(Default)]
pub struct AgentSettings {
    pub texts: Vec<String>,
}

fn is_variable(name: &str) -> bool {
    name.chars()
        .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

impl AgentSettings {
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.texts.iter().flat_map(|text| pairs_in(text));
        all.filter(|(name, _)| !name.starts_with('#'))
            .map(|(name, value)| (name.trim_start_matches("export "), value))
    }

    /// A model's or a tool server's. One in a permission or in a project's variable may be the user's own server.
    pub fn addresses(&self, is_own: impl Fn(&str) -> bool) -> Vec<Reach> {
        let is_address = |(name, value): &(&str, &str)| {
            value.starts_with("http")
                && (!is_variable(name) || is_own(name))
                && ADDRESS_NAMES
                    .iter()
                    .any(|ending| name.to_lowercase().ends_with(ending))
        };
        let set = self.pairs().filter(is_address);
        set.flat_map(|(_, value)| addresses_in(value)).collect()
    }

    /// Those of the user's that the settings read.
    pub fn variables(&self, environment: &Environment) -> Vec<String> {
        let mut names: Vec<String> = environment.variables.keys().cloned().collect();
        names.retain(|name| {
            name.len() > 2
                && !name.starts_with("GOALPOST")
                && self.texts.iter().any(|text| reads_variable(text, name))
        });
        names
    }

    /// Whether they give the agent more than a key to its model, such as a tool server's token.
    pub fn hold_secrets(&self, environment: &Environment, is_own: impl Fn(&str) -> bool) -> bool {
        let is_for_model = |variable: &str| {
            let mut befores = self.texts.iter().flat_map(|text| text.split(variable));
            befores.any(|before| {
                let name = before
                    .trim_end_matches("{env:")
                    .trim_end_matches(|c: char| !c.is_alphabetic());
                let last_word = name.rsplit(|c: char| !c.is_alphabetic() && c != '_').next();
                MODEL_KEY_NAMES.contains(&last_word.unwrap_or_default().to_lowercase().as_str())
            })
        };
        let is_other_secret =
            |name: &str| is_secret_name(name) && !is_own(name) && !is_for_model(name);
        let reads_one = self
            .variables(environment)
            .iter()
            .any(|name| is_other_secret(name));
        reads_one
            || self.pairs().any(|(name, value)| {
                (is_variable(name) || name == "Authorization")
                    && is_other_secret(name)
                    && !value.contains('$')
                    && has_secret_pair(&format!("{name}={value}"))
            })
    }
}

fn reads_variable(settings: &str, name: &str) -> bool {
    settings.match_indices(name).any(|(start, _)| {
        let (before, after) = (&settings[..start], &settings[start + name.len()..]);
        // As a key it is given a value there, and needs none from outside.
        let is_whole_value = before.ends_with(['"', '\''])
            && after.starts_with(['"', '\''])
            && !after[1..].trim_start().starts_with([':', '=']);
        let is_expanded = ["${", "{env:", "\"$", "Bearer $"]
            .iter()
            .any(|sign| before.ends_with(sign))
            && after.starts_with(['}', ':', '"']);
        is_whole_value || is_expanded
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_own(name: &str) -> bool {
        name.starts_with("ANTHROPIC_")
    }

    fn settings_of(text: &str) -> AgentSettings {
        AgentSettings {
            texts: vec![text.to_owned()],
        }
    }

    fn with_variables(names: &[&str]) -> Environment {
        Environment {
            variables: names
                .iter()
                .map(|name| (name.to_string(), "a".into()))
                .collect(),
            ..Environment::default()
        }
    }

    #[test]
    fn settings_name_what_they_set_and_not_what_they_mention() {
        let settings = settings_of(
            r#"{"permissions": {"deny": ["Bash(echo $MENTIONED)", "Bash(curl http://localhost:3000)"]},
            "env": {"ANTHROPIC_BASE_URL": "http://localhost:4000/v1", "SET_HERE": "a", "API_URL": "http://localhost:3000"},
            "mcp": {"url": "https://tools.example/mcp", "key": "${EXPANDED}", "db_url": "postgres://localhost:5432"}}
            providers.own = { base_url = "http://10.0.0.2:11434/v1", env_key = "NAMED" }"#,
        );
        let environment = with_variables(&["MENTIONED", "SET_HERE", "EXPANDED", "NAMED", "OTHER"]);

        let hosts: Vec<String> = settings
            .addresses(is_own)
            .into_iter()
            .map(String::from)
            .collect();

        assert_eq!(hosts, ["localhost:4000", "tools.example", "10.0.0.2:11434"]);
        assert_eq!(settings.variables(&environment), ["EXPANDED", "NAMED"]);
    }

    #[test]
    fn a_models_key_is_no_secret_of_the_runs_and_a_tool_servers_is() {
        let environment = with_variables(&["GITHUB_TOKEN", "OWN_MODEL_KEY"]);
        for (text, is_secret) in [
            (r#"{"env": {"GITHUB_TOKEN": "${GITHUB_TOKEN}"}}"#, true),
            (r#"{"env": {"SENTRY_TOKEN": "abc"}}"#, true),
            (r#"{"headers": {"Authorization": "Bearer abc"}}"#, true),
            (r#"{"env": {"ANTHROPIC_AUTH_TOKEN": "abc"}}"#, false),
            (r#"{"options": {"apiKey": "{env:OWN_MODEL_KEY}"}}"#, false),
            (r#"{"accessToken": "abc"}"#, false),
            (r#"env_key = "OWN_MODEL_KEY""#, false),
        ] {
            assert_eq!(
                settings_of(text).hold_secrets(&environment, is_own),
                is_secret,
                "{text}"
            );
        }
    }
}
