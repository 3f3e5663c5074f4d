//! Reads the JSON that CLIs print, forgiving what is missing or of another type than expected.
//!
//! A CLI may change any field with its next version. That must cost this one field, and never the
//! whole message, which may be the end of a turn.

use std::vec;

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

/// Derives `Deserialize` such that a field that is missing, null or oddly typed has its default.
macro_rules! lenient {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $($(#[$field_attribute:meta])* pub $field:ident: $kind:ty),* $(,)?
        }
    ) => {
        #[derive(Default, serde::Deserialize)]
        #[serde(default)]
        $(#[$attribute])*
        pub struct $name {
            $(
                $(#[$field_attribute])*
                #[serde(deserialize_with = "crate::protocol::json::or_default")]
                pub $field: $kind,
            )*
        }
    };
}
pub(super) use lenient;

pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    let value = Value::deserialize(deserializer)?;
    Ok(serde_json::from_value(value).unwrap_or_default())
}

/// A line as a JSON object, if it is one.
pub fn object(line: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(line).ok()?;
    value.is_object().then_some(value)
}

/// The default of a message's type stands for a message that is not known.
pub fn read<T: DeserializeOwned + Default>(value: &Value) -> T {
    T::deserialize(value).unwrap_or_default()
}

pub fn exit_code_at(value: &Value, pointer: &str) -> Option<i32> {
    value.pointer(pointer).and_then(read)
}

/// A list in which an odd item does not spoil the others.
pub struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut items = Vec::new();
        for value in Vec::<Value>::deserialize(deserializer)? {
            if let Ok(item) = serde_json::from_value(value) {
                items.push(item);
            }
        }
        Ok(Self(items))
    }
}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// A value of any shape, as people read it.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
pub struct Readable(pub String);

impl From<Value> for Readable {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => Self(text),
            other => Self(readable(&other)),
        }
    }
}

/// Text without its quotes, and content blocks as their text.
pub fn readable(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(blocks) => {
            let texts: Vec<String> = blocks.iter().map(readable).collect();
            texts.join("\n")
        }
        Value::Object(block) => {
            if block.get("type").is_some_and(|kind| kind == "image") {
                return "[image]".to_owned();
            }
            match block.get("text").or(block.get("content")) {
                Some(content) => readable(content),
                None => value.to_string(),
            }
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

/// A tool's input, whose shape is the tool's own: its command, or else a line for each argument.
pub fn tool_input(input: &Value) -> String {
    let Value::Object(arguments) = input else {
        return readable(input);
    };
    if let Some(Value::String(command)) = arguments.get("command") {
        return command.clone();
    }
    let mut lines = Vec::new();
    for (name, value) in arguments {
        lines.push(format!("{name}: {}", readable(value)));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use macro_rules_attribute::apply;
    use serde_json::json;

    use super::*;

    #[apply(lenient)]
    pub struct Sample {
        pub name: String,
        pub count: u64,
        pub sizes: List<u64>,
        pub missing: Option<bool>,
    }

    #[test]
    fn an_odd_field_costs_only_itself() {
        let sample: Sample = read(&json!({"name": "tea", "count": -1, "sizes": [1, null, 3]}));
        assert_eq!(sample.name, "tea");
        assert_eq!(sample.count, 0);
        assert_eq!(sample.sizes.0, [1, 3]);
        assert_eq!(sample.missing, None);
    }

    #[test]
    fn content_is_shown_as_people_read_it() {
        let blocks = json!([{"content": {"text": "One"}}, {"type": "image", "data": "AA"}, 3]);
        assert_eq!(readable(&blocks), "One\n[image]\n3");
        assert_eq!(tool_input(&json!({"command": "ls", "timeout": 5})), "ls");
        assert_eq!(tool_input(&json!({"a": "b", "c": 5})), "a: b\nc: 5");
    }
}
