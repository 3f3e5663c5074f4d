//! One JSON file of a package: its value, and where in the text each part of it stands.

use std::{
    cell::OnceCell,
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use goalpost_model::phrase;
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, errors::ParseError};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::{
    finding::{Code, Findings, Place},
    spec,
};

/// Keys of the published format that Goalpost has no use for. They are no typos.
const UNUSED_KEYS: &str = "$schema schemaVersion kind owner entrypoints activation capabilities strategy namespace \
    surface defaultTitle submittingLabel inputType emptyTextKey role vaultType languageResolver taskKey scriptKey \
    vaults scope scene execution mutuallyExclusiveWith metadataKey diagnosticCode templateEngine trimBlocks outputSchema";

static KNOWN_KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let mut keys: BTreeSet<String> = UNUSED_KEYS.split_whitespace().map(str::to_owned).collect();
    for (_, schema) in spec::schemas() {
        let definitions = schema
            .get("$defs")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|all| all.values());
        for definition in definitions.chain([schema.as_value()]) {
            keys.extend(
                definition["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(|known| known.keys().cloned()),
            );
        }
    }
    keys
});

#[derive(Default)]
pub struct Document {
    pub path: String,
    pub value: Value,
    text: String,
    /// Byte offsets by JSON pointer, worked out when the first finding needs one.
    offsets: OnceCell<HashMap<String, usize>>,
}

fn parse(text: &str) -> Result<Option<ast::Value<'_>>, ParseError> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

/// Extends a JSON pointer by one key.
pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

impl Document {
    pub fn parse(path: String, text: String, findings: &mut Findings) -> Option<Self> {
        let (offset, cause) = match parse(&text) {
            Ok(Some(object @ ast::Value::Object(_))) => {
                let mut value = Value::from(object);
                drop_nulls(&mut value);
                return Some(Self {
                    path,
                    value,
                    text,
                    offsets: OnceCell::new(),
                });
            }
            Ok(_) => (0, "Expected an object".to_owned()),
            Err(error) => (error.range().start, error.kind().to_string()),
        };
        let hint = phrase!("Look for a missing comma, quote or bracket here or just before.");
        let place = || Place::at_offset(&path, &text, offset);
        findings.add(
            Code::JSON_INVALID,
            place,
            phrase!("This is not valid JSON: %{cause}.", cause),
            hint,
        );
        None
    }

    /// The place of a value, or of the nearest one around it that exists.
    pub fn place(&self, mut pointer: &str) -> Place {
        let offsets = self.offsets.get_or_init(|| {
            let mut offsets = HashMap::new();
            if let Ok(Some(root)) = parse(&self.text) {
                index(&root, "", root.start(), &mut offsets);
            }
            offsets
        });
        while !offsets.contains_key(pointer) && !pointer.is_empty() {
            pointer = pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
        }
        Place::at_offset(
            &self.path,
            &self.text,
            offsets.get(pointer).copied().unwrap_or(0),
        )
    }

    /// Reads the typed form. A value of the wrong type is reported and left out, so one pass finds them all.
    pub fn read<T: DeserializeOwned + Default>(&self, findings: &mut Findings) -> T {
        let mut value = self.value.clone();
        // The value of a file that is not there is null.
        for _ in (0..Findings::MOST_PER_CODE).take_while(|_| !self.value.is_null()) {
            let mut unknown = Vec::new();
            let mut note = |path: serde_ignored::Path<'_>| unknown.push(pointer_of(&path));
            let error = match serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
                &value, &mut note,
            )) {
                Ok(read) => {
                    for pointer in &unknown {
                        self.report_typo(pointer, findings);
                    }
                    return read;
                }
                Err(error) => error,
            };
            let pointer =
                error
                    .path()
                    .iter()
                    .fold(String::new(), |pointer, segment| match segment {
                        Segment::Seq { index } => format!("{pointer}/{index}"),
                        Segment::Map { key } => child(&pointer, key),
                        Segment::Enum { .. } | Segment::Unknown => pointer,
                    });
            let message = phrase!(
                "%{name} has a wrong value: %{cause}.",
                name = error.path(),
                cause = error.inner()
            );
            let hint = phrase!("The JSON Schemas, served at /schemas, say what may stand here.");
            findings.add(Code::VALUE_INVALID, || self.place(&pointer), message, hint);
            if remove(&mut value, &pointer).is_none() {
                break;
            }
        }
        T::default()
    }

    fn report_typo(&self, pointer: &str, findings: &mut Findings) {
        let key = pointer.rsplit('/').next().unwrap_or_default();
        if !KNOWN_KEYS.contains(key)
            && let Some(known) = nearest(key, KNOWN_KEYS.iter().map(String::as_str))
        {
            let message = phrase!("The key “%{key}” is unknown, and is ignored.", key);
            findings.add(
                Code::KEY_MISSPELT,
                || self.place(pointer),
                message,
                phrase!("Did you mean “%{known}”?", known),
            );
        }
    }

    /// Each `{"key": "a.b"}` in the file, as its pointer and its key.
    pub fn text_keys(&self) -> Vec<(String, &str)> {
        let mut keys = Vec::new();
        let mut open = vec![(String::new(), &self.value)];
        while let Some((pointer, value)) = open.pop() {
            match value {
                Value::Object(object) => match object.get("key").and_then(Value::as_str) {
                    Some(key) if object.len() == 1 => keys.push((pointer, key)),
                    _ if pointer.len() > LONGEST_POINTER => {}
                    _ => open.extend(
                        object
                            .iter()
                            .map(|(name, value)| (child(&pointer, name), value)),
                    ),
                },
                Value::Array(items) if pointer.len() <= LONGEST_POINTER => {
                    open.extend(
                        items
                            .iter()
                            .enumerate()
                            .map(|(i, item)| (format!("{pointer}/{i}"), item)),
                    );
                }
                _ => {}
            }
        }
        keys
    }
}

/// Longer than any in the format. Without a bound, one long key would be copied for each value below it.
const LONGEST_POINTER: usize = 160;

/// The known word that `word` looks like a typo of.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = match word.len() {
        ..4 => 0,
        4..10 => 1,
        _ => 2,
    };
    let alike = known.filter(|known| {
        known.len().abs_diff(word.len()) <= allowed && word.len() < LONGEST_POINTER
    });
    let distances = alike.map(|known| {
        (
            strsim::osa_distance(&known.to_lowercase(), &word.to_lowercase()),
            known,
        )
    });
    distances
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, known)| known)
}

fn index(
    value: &ast::Value<'_>,
    pointer: &str,
    offset: usize,
    offsets: &mut HashMap<String, usize>,
) {
    if pointer.len() > LONGEST_POINTER {
        return;
    }
    offsets.insert(pointer.to_owned(), offset);
    for property in value
        .as_object()
        .into_iter()
        .flat_map(|object| &object.properties)
    {
        index(
            &property.value,
            &child(pointer, property.name.as_str()),
            property.start(),
            offsets,
        );
    }
    for (number, element) in value
        .as_array()
        .into_iter()
        .flat_map(|array| &array.elements)
        .enumerate()
    {
        index(
            element,
            &format!("{pointer}/{number}"),
            element.start(),
            offsets,
        );
    }
}

fn pointer_of(path: &serde_ignored::Path<'_>) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}/{index}", pointer_of(parent)),
        Path::Map { parent, key } => child(&pointer_of(parent), key),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => pointer_of(parent),
    }
}

/// Removes the nearest key that holds the value. Removing a list's item would shift the places of the rest.
fn remove(root: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = pointer.rsplit_once('/')?;
    match root.pointer_mut(parent)? {
        Value::Object(object) => object.remove(&key.replace("~1", "/").replace("~0", "~")),
        _ => remove(root, parent),
    }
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
