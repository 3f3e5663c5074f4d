//! What a user hands in: a preset, its answers, a scope and limits.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::{
    attempts::Contender,
    copy::{KeepAs, Workspace},
    evidence::Proof,
    forge::Issue,
    form::{Form, Widget},
    limits::RequestedLimits,
    metric::Target,
    plan::Split,
    scope::{Boundary, Mark},
};

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct Submission {
    pub preset: String,
    pub agent: Option<String>,
    /// In place of the agent's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How hard the model is to think, in the agent's own words, such as `high`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// The full paths of pictures and files for the prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    pub locale: Option<String>,
    /// An absolute folder.
    pub project: String,
    pub commands: Vec<String>,
    pub values: BTreeMap<String, Value>,
    pub repositories: Vec<Mark>,
    /// A shell command that exits 0 when the goal is met. An empty one overrides `goalpost.toml`.
    pub done_when: Option<String>,
    /// More such commands. All must pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// A shell command whose last line is a number to make smaller.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimize: Option<String>,
    /// The same, for a number to make larger.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximize: Option<String>,
    /// The number that meets the goal, or a percentage of the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// Who makes an attempt at the goal besides `agent`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contenders: Vec<Contender>,
    /// How many attempts are made in all. The agents take them in turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<u32>,
    /// `strict` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// Tests that failed before the work do not count. It needs a strict proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_old_failures: Option<bool>,
    /// Patterns, as in `.gitignore`, of the files that the agent must not change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protect: Option<Vec<String>>,
    /// A second agent that must approve. An empty name overrides `goalpost.toml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// Who takes over, in this order, when the agent cannot go on. An empty list overrides `goalpost.toml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallbacks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_at: Option<StartTime>,
    /// The id of a run on whose result this one starts, if that succeeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// `advisory` lets the run go ahead where no boundary can be enforced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Boundary>,
    /// Further hosts, ports and sockets that this run may reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reach: Vec<String>,
    pub limits: RequestedLimits,
    /// `in-place` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<Workspace>,
    /// Keeps the run by itself, once it has succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep: Option<KeepAs>,
    /// What a list in the main text field becomes. `one` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    /// The full path of the file that a plan's text is from. Keeping ticks its tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_file: Option<String>,
    /// The issue that is the goal, beside any text. Several make a backlog.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
}

#[apply(wire)]
#[serde(untagged, expecting = "a time as text, or milliseconds since 1970")]
pub enum StartTime {
    Milliseconds(i64),
    /// Such as `23:00`, `in 2h` or `2027-01-31 23:00`.
    Typed(String),
}

#[apply(wire)]
#[serde(untagged, expecting = "text, true, false or a list of text")]
pub enum Value {
    Flag(bool),
    Text(String),
    List(Vec<String>),
}

impl Value {
    pub fn items(&self) -> Vec<String> {
        match self {
            Self::Flag(flag) => vec![flag.to_string()],
            Self::Text(text) if text.is_empty() => Vec::new(),
            Self::Text(text) => vec![text.clone()],
            Self::List(items) => items.clone(),
        }
    }

    pub fn text(&self) -> String {
        self.items().join(", ")
    }
}

impl Submission {
    /// The start time, if it is given as text.
    pub fn typed_start(&self) -> Option<String> {
        match &self.start_at {
            Some(StartTime::Typed(typed)) => Some(typed.clone()),
            _ => None,
        }
    }

    /// A draft as the form can show it: each value under its field's own name, and nothing that the form lacks.
    pub fn fitted_to(mut self, form: &Form) -> Self {
        for (name, value) in std::mem::take(&mut self.values) {
            let Some(field) = form.field(&name) else {
                continue;
            };
            match field.widget {
                Widget::Commands => self.commands.extend(value.items()),
                Widget::Project => self.project = value.text(),
                Widget::Repositories => {}
                _ => {
                    self.values.insert(field.name.clone(), value);
                }
            }
        }
        // A box that is left empty says no.
        for field in form.fields() {
            if field.widget == Widget::Checkbox {
                let entry = self.values.entry(field.name.clone());
                entry.or_insert(Value::Flag(false));
            }
        }
        self.commands
            .retain(|id| form.commands.iter().any(|command| command.id == *id));
        self
    }

    /// Adds to a value. A name given twice makes a list.
    pub fn push_value(&mut self, name: &str, text: String) {
        let value = match self.values.remove(name) {
            None => Value::Text(text),
            Some(earlier) => {
                let mut items = earlier.items();
                items.push(text);
                Value::List(items)
            }
        };
        self.values.insert(name.to_owned(), value);
    }
}
