//! One JSON file of a package: its value, and where in the text each part of it stands.

use std::{cell::OnceCell, collections::HashMap};

use goalpost_model::phrase;
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, errors::ParseError};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    files::TextFile,
    finding::{Code, Findings, Place},
    pointer, typos,
};

type WrongValue = serde_path_to_error::Error<serde_json::Error>;
/// Byte offsets by JSON pointer.
type Offsets = HashMap<String, usize>;

/// The default one stands for a file that is not there.
#[derive(Default)]
pub struct Document {
    pub path: String,
    pub value: Value,
    text: String,
    /// Worked out when the first finding needs a place.
    offsets: OnceCell<Offsets>,
}

/// A `{"key": "a.b"}`, which stands for a text in the locale bundles.
pub struct TextKey<'a> {
    pub pointer: String,
    pub key: &'a str,
}

impl Document {
    pub fn parse(file: TextFile, findings: &mut Findings) -> Option<Self> {
        let value = parse_object(&file, findings)?;
        Some(Self {
            path: file.path,
            value,
            text: file.text,
            offsets: OnceCell::new(),
        })
    }

    pub fn text_at(&self, pointer: &str) -> Option<&str> {
        self.value.pointer(pointer)?.as_str()
    }

    /// The place of a value, or of the nearest one around it that exists.
    pub fn place(&self, mut pointer: &str) -> Place {
        let offsets = self.offsets.get_or_init(|| offsets_in(&self.text));
        while !offsets.contains_key(pointer)
            && let Some((parent, _key)) = pointer.rsplit_once('/')
        {
            pointer = parent;
        }
        let offset = offsets.get(pointer).copied().unwrap_or(0);
        Place::at_offset(&self.path, &self.text, offset)
    }

    /// Reads the typed form. A value of the wrong type is reported and left out, so that one
    /// load finds them all.
    pub fn read<T: DeserializeOwned + Default>(&self, findings: &mut Findings) -> T {
        if self.value.is_null() {
            return T::default();
        }
        let mut value = self.value.clone();
        for _ in 0..Findings::MOST_PER_CODE {
            let mut ignored_keys = Vec::new();
            match deserialize(&value, &mut ignored_keys) {
                Ok(typed) => {
                    for pointer in &ignored_keys {
                        self.report_if_misspelt(pointer, findings);
                        self.report_if_unsupported(pointer, findings);
                    }
                    return typed;
                }
                Err(error) => {
                    let pointer = pointer::of_wrong_value(error.path());
                    self.report_wrong_value(&pointer, &error, findings);
                    if pointer::remove(&mut value, &pointer).is_none() {
                        break;
                    }
                }
            }
        }
        T::default()
    }

    fn report_wrong_value(&self, pointer: &str, error: &WrongValue, findings: &mut Findings) {
        let message = phrase!(
            "%{name} has a wrong value: %{cause}.",
            name = error.path(),
            cause = error.inner()
        );
        let hint = phrase!("The JSON Schemas, served at /schemas, say what may stand here.");
        findings.add(Code::VALUE_INVALID, || self.place(pointer), message, hint);
    }

    fn report_if_misspelt(&self, pointer: &str, findings: &mut Findings) {
        let key = pointer.rsplit('/').next().unwrap_or_default();
        if let Some(known) = typos::intended_key(key) {
            let message = phrase!("The key “%{key}” is unknown, and is ignored.", key);
            let hint = phrase!("Did you mean “%{known}”?", known);
            findings.add(Code::KEY_MISSPELT, || self.place(pointer), message, hint);
        }
    }

    /// The keys of the published format that would change a run, and that Goalpost does not act on.
    fn report_if_unsupported(&self, pointer: &str, findings: &mut Findings) {
        let key = pointer.rsplit('/').next().unwrap_or_default();
        let Some(value) = self.value.pointer(pointer).filter(|value| !value.is_null()) else {
            return;
        };
        let hint = match key {
            "mutuallyExclusiveWith" if value.as_array().is_none_or(|others| !others.is_empty()) => {
                phrase!("The form lets the user choose the same target for both.")
            }
            "outputSchema" => phrase!(
                "The agent's answer is not checked against it. Describe the form of the answer in the prompt."
            ),
            "execution" if value["strategy"] != "declarative" => {
                phrase!("No extension runs. The preset works from its templates alone.")
            }
            _ => return,
        };
        let message = phrase!("Goalpost does not act on the key “%{key}”.", key);
        findings.add(Code::KEY_UNSUPPORTED, || self.place(pointer), message, hint);
    }

    pub fn text_keys(&self) -> Vec<TextKey<'_>> {
        let mut keys = Vec::new();
        let mut unvisited = vec![(String::new(), &self.value)];
        while let Some((pointer, value)) = unvisited.pop() {
            if let Some(key) = as_text_key(value) {
                keys.push(TextKey { pointer, key });
                continue;
            }
            if pointer.len() > pointer::LONGEST {
                continue;
            }
            match value {
                Value::Object(object) => {
                    for (name, member) in object {
                        unvisited.push((pointer::child(&pointer, name), member));
                    }
                }
                Value::Array(items) => {
                    for (number, item) in items.iter().enumerate() {
                        unvisited.push((format!("{pointer}/{number}"), item));
                    }
                }
                _ => {}
            }
        }
        keys
    }
}

fn as_text_key(value: &Value) -> Option<&str> {
    let object = value.as_object()?;
    if object.len() != 1 {
        return None;
    }
    object.get("key")?.as_str()
}

/// JSON, with comments and trailing commas allowed.
fn parse_syntax(text: &str) -> Result<Option<ast::Value<'_>>, ParseError> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?;
    Ok(parsed.value)
}

fn parse_object(file: &TextFile, findings: &mut Findings) -> Option<Value> {
    let (offset, cause) = match parse_syntax(&file.text) {
        Ok(Some(object @ ast::Value::Object(_))) => {
            let mut value = Value::from(object);
            drop_nulls(&mut value);
            return Some(value);
        }
        Ok(_) => (0, "Expected an object".to_owned()),
        Err(error) => (error.range().start, error.kind().to_string()),
    };
    let place = || Place::at_offset(&file.path, &file.text, offset);
    let message = phrase!("This is not valid JSON: %{cause}.", cause);
    let hint = phrase!("Look for a missing comma, quote or bracket here or just before.");
    findings.add(Code::JSON_INVALID, place, message, hint);
    None
}

/// A null says the same as a key left out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|_, value| !value.is_null());
            object.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Notes in `ignored_keys` the pointer of each key that `T` has no field for.
fn deserialize<T: DeserializeOwned>(
    value: &Value,
    ignored_keys: &mut Vec<String>,
) -> Result<T, WrongValue> {
    let mut note = |path: serde_ignored::Path<'_>| {
        ignored_keys.push(pointer::of_ignored_key(&path));
    };
    let deserializer = serde_ignored::Deserializer::new(value, &mut note);
    serde_path_to_error::deserialize(deserializer)
}

fn offsets_in(text: &str) -> Offsets {
    let mut offsets = Offsets::new();
    if let Ok(Some(root)) = parse_syntax(text) {
        record_offsets(&root, "", root.start(), &mut offsets);
    }
    offsets
}

/// For the member of an object, `offset` is that of its key.
fn record_offsets(value: &ast::Value<'_>, pointer: &str, offset: usize, offsets: &mut Offsets) {
    if pointer.len() > pointer::LONGEST {
        return;
    }
    offsets.insert(pointer.to_owned(), offset);
    match value {
        ast::Value::Object(object) => {
            for property in &object.properties {
                let child = pointer::child(pointer, property.name.as_str());
                record_offsets(&property.value, &child, property.start(), offsets);
            }
        }
        ast::Value::Array(array) => {
            for (number, element) in array.elements.iter().enumerate() {
                let child = format!("{pointer}/{number}");
                record_offsets(element, &child, element.start(), offsets);
            }
        }
        _ => {}
    }
}
