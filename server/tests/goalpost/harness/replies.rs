//! Reading and asserting on what Goalpost answers.

use goalpost_model::{
    event::Event,
    run::{Run, Status},
};
use serde_json::Value;

#[track_caller]
pub fn assert_ending(run: &Run, status: Status, reason_code: &str) {
    assert_eq!(run.status, status, "{run:#?}");
    assert_eq!(run.reason_code.as_deref(), Some(reason_code), "{run:#?}");
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text:.4000}");
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_before, after)) = rest.split_once(*part) else {
            panic!("{part:?} of {parts:?} is missing or out of order in:\n{text:.4000}");
        };
        rest = after;
    }
}

/// Like equality, but at any depth the actual objects may have more keys.
#[track_caller]
pub fn assert_includes(actual: &Value, expected: &Value) {
    assert!(
        includes(actual, expected),
        "expected {expected:#}\nwithin {actual:#}"
    );
}

fn includes(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => expected
            .iter()
            .all(|(key, wanted)| actual.get(key).is_some_and(|found| includes(found, wanted))),
        (Value::Array(actual), Value::Array(expected)) => {
            let mut pairs = actual.iter().zip(expected);
            actual.len() == expected.len() && pairs.all(|(found, wanted)| includes(found, wanted))
        }
        (Value::Number(actual), Value::Number(expected)) => actual.as_f64() == expected.as_f64(),
        _ => actual == expected,
    }
}

pub fn reason(run: &Run) -> &str {
    run.reason.as_deref().unwrap_or_default()
}

/// Sorted.
pub fn changed_paths(run: &Run) -> Vec<String> {
    let mut paths: Vec<String> = run
        .changed_files
        .iter()
        .map(|file| file.path.clone())
        .collect();
    paths.sort();
    paths
}

/// The text of the events of one type, such as `message` or `toolResult`, joined.
pub fn text_of(events: &[Event], event_type: &str) -> String {
    let mut text = String::new();
    for event in events {
        let json = serde_json::to_value(event).unwrap();
        if json["type"] == event_type {
            let field = json.get("text").unwrap_or(&json["output"]);
            text.push_str(field.as_str().unwrap_or_default());
        }
    }
    text
}
