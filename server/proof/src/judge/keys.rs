//! Puts back the keys that steer a check, in a file that also lists dependencies and much else.

use serde_json::{Map, Value};

use crate::{
    conventions::Keys,
    names::{ending, file_name},
    reach::Reach,
};

/// None if they are as they were. An empty text is a file that does not exist.
pub fn put_back(name: &str, before: &str, after: &str, reach: &Reach) -> Option<String> {
    let (testing, linting) = (reach.testing(), reach.linting());
    let of_runners = testing.iter().map(|tools| &tools.keys);
    let of_linters = linting.iter().map(|tools| &tools.lint_keys);
    let mut keys = paths_for(name, of_runners.chain(of_linters));
    let scripts = reach.package_scripts.get(name).into_iter().flatten();
    keys.extend(scripts.map(|script| vec!["scripts", script.as_str()]));
    let lists = paths_for(
        name,
        testing.iter().chain(&linting).map(|tools| &tools.lists),
    );
    if keys.is_empty() {
        return None;
    }

    let format = Format::of(name);
    let old = format.parse(before)?;
    let Some(new) = format.parse(after) else {
        return Some(before.to_owned());
    };
    let mut restored = new.clone();
    for path in &keys {
        set(&mut restored, path, get(&old, path).cloned());
    }
    for path in &lists {
        let mut items = items_of(&new, path);
        let mut lost = items_of(&old, path);
        let is_exclusion = |item: &Value| item.as_str().is_some_and(|text| text.starts_with('!'));
        items.retain(|item| !is_exclusion(item) || lost.contains(item));
        lost.retain(|item| !items.contains(item));
        items.append(&mut lost);
        if items != items_of(&new, path) {
            set(&mut restored, path, Some(Value::Array(items)));
        }
    }
    (restored != new).then(|| format.write(&restored).unwrap_or_else(|| before.to_owned()))
}

fn paths_for<'a>(name: &str, all: impl Iterator<Item = &'a Keys>) -> Vec<Vec<&'a str>> {
    let keys = all.filter_map(|keys| keys.get(file_name(name))).flatten();
    keys.map(|key| key.split('.').collect()).collect()
}

fn get<'a>(document: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(document, |value, key| value.get(key))
}

fn items_of(document: &Value, path: &[&str]) -> Vec<Value> {
    let items = get(document, path).and_then(Value::as_array);
    items.cloned().unwrap_or_default()
}

fn set(document: &mut Value, path: &[&str], value: Option<Value>) {
    let (Some((key, deeper)), Some(table)) = (path.split_first(), document.as_object_mut()) else {
        return;
    };
    if !deeper.is_empty() {
        if value.is_some() || table.contains_key(*key) {
            let inner = table.entry(*key).or_insert(Value::Object(Map::new()));
            set(inner, deeper, value);
        }
    } else if let Some(value) = value {
        table.insert((*key).to_owned(), value);
    } else {
        table.remove(*key);
    }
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
        let text = text.trim_start_matches('\u{feff}');
        match self {
            _ if text.is_empty() => Some(Value::Object(Map::new())),
            Self::Json => serde_json::from_str(text).ok(),
            Self::Toml => toml_edit::de::from_str(text).ok(),
            Self::Ini => Some(sections_of(text)),
        }
    }

    fn write(self, document: &Value) -> Option<String> {
        match self {
            Self::Json => serde_json::to_string_pretty(document).ok(),
            Self::Toml => toml_edit::ser::to_string_pretty(document).ok(),
            Self::Ini => {
                let mut text = String::new();
                for (section, body) in document.as_object()? {
                    text.extend(["[", section, "]\n", body.as_str()?, "\n"]);
                }
                Some(text)
            }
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
