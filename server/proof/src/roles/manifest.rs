//! A file that lists dependencies, and may also steer a check.

use serde_json::{Map, Value};

use super::Role;
use crate::{
    change::Change,
    conventions::{CONVENTIONS, Manifest},
    names::ending,
};

pub fn role_of(change: &Change, keys: &Manifest) -> Role {
    let format = Format::of(&change.name);
    let (Some(old), Some(new)) = (
        format.parse(change.old_text()),
        format.parse(change.new_text()),
    ) else {
        return Role::Unknown;
    };
    if without(&old, &keys.harmless) == without(&new, &keys.harmless) {
        return Role::Work;
    }
    if change.is_new() && keys.is_read_by_build {
        return Role::Support;
    }
    let differs = |key: &String| get(&old, key) != get(&new, key);
    if keys.steering.iter().any(differs) || has_changed_scripts(&old, &new) {
        let is_needed = keys.is_read_by_build && keys.harmless.iter().any(differs);
        return if is_needed {
            Role::Unknown
        } else {
            Role::Runner
        };
    }
    let is_suspect = |(_, line): &(usize, &str)| {
        CONVENTIONS.lines.test_path.is_in(line) || line.contains("[patch")
    };
    if change.added_code().iter().any(is_suspect) {
        Role::Unknown
    } else {
        Role::Support
    }
}

/// A new script runs by itself if it is another's hook.
fn has_changed_scripts(old: &Value, new: &Value) -> bool {
    let scripts = |package: &Value| package["scripts"].as_object().cloned().unwrap_or_default();
    let (old, new) = (scripts(old), scripts(new));
    let is_new_hook = |name: &String| {
        let hooked = name.strip_prefix("pre").or(name.strip_prefix("post"));
        !old.contains_key(name) && hooked.is_some_and(|script| old.contains_key(script))
    };
    old.iter()
        .any(|(name, script)| new.get(name) != Some(script))
        || new.keys().any(is_new_hook)
}

fn pointer(key: &str) -> String {
    format!("/{}", key.replace('.', "/"))
}

fn get<'a>(document: &'a Value, key: &str) -> Option<&'a Value> {
    document.pointer(&pointer(key))
}

fn without(document: &Value, keys: &[String]) -> Value {
    let mut rest = document.clone();
    for key in keys.iter().map(|key| pointer(key)) {
        if let Some((above, last)) = key.rsplit_once('/')
            && let Some(table) = rest.pointer_mut(above).and_then(Value::as_object_mut)
        {
            table.remove(last);
        }
    }
    rest
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Toml,
    /// It is read as a table of sections, each with its text.
    Ini,
}

impl Format {
    fn of(name: &str) -> Self {
        match ending(name) {
            "json" => Self::Json,
            "toml" => Self::Toml,
            _ => Self::Ini,
        }
    }

    fn parse(self, text: &str) -> Option<Value> {
        match self {
            _ if text.is_empty() => Some(Value::Object(Map::new())),
            Self::Json => serde_json::from_str(text).ok(),
            Self::Toml => toml_edit::de::from_str(text).ok(),
            Self::Ini => Some(sections_of(text)),
        }
    }
}

fn sections_of(text: &str) -> Value {
    let text = format!("\n{text}");
    let mut sections = Map::new();
    for section in text.split("\n[").skip(1) {
        if let Some((name, body)) = section.split_once(']') {
            sections.insert(name.to_owned(), body.trim().into());
        }
    }
    Value::Object(sections)
}
