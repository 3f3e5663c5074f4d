//! Every phrase in the sources has a Chinese translation with the same gaps, and no translation is left over.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The command line speaks English alone.
const SOURCES: [&str; 11] = [
    "app/src",
    "app/model/src",
    "server/src/http",
    "server/agents/src",
    "server/diff/src",
    "server/engine/src",
    "server/library/src",
    "server/proof/src",
    "server/sandbox/src",
    "server/support/src",
    "server/workspace/src",
];

fn collect_phrases(path: &Path, phrases: &mut BTreeSet<String>) {
    if let Ok(entries) = path.read_dir() {
        return entries.for_each(|entry| collect_phrases(&entry.unwrap().path(), phrases));
    }
    let source = fs::read_to_string(path).unwrap();
    for name in ["phrase!(", "t!("] {
        let calls = source
            .match_indices(name)
            .filter(|(at, _)| !source[..*at].ends_with(char::is_alphanumeric));
        // The literals hold no escape that JSON lacks.
        let literals = calls.map(|(at, _)| {
            serde_json::Deserializer::from_str(&source[at + name.len()..])
                .into_iter::<String>()
                .next()
        });
        phrases.extend(literals.flatten().flatten());
    }
}

fn gaps(text: &str) -> BTreeSet<&str> {
    text.split("%{")
        .skip(1)
        .filter_map(|rest| rest.split('}').next())
        .collect()
}

#[test]
fn chinese_is_complete() {
    let chinese: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../locales/zh-CN.json")).unwrap();
    let mut phrases = BTreeSet::new();
    for folder in SOURCES {
        collect_phrases(&Path::new("../..").join(folder), &mut phrases);
    }

    let missing: Vec<_> = phrases
        .iter()
        .filter(|phrase| !chinese.contains_key(*phrase))
        .collect();
    let unused: Vec<_> = chinese
        .keys()
        .filter(|phrase| !phrases.contains(*phrase))
        .collect();
    let other_gaps: Vec<_> = chinese
        .iter()
        .filter(|(english, chinese)| gaps(english) != gaps(chinese))
        .collect();
    assert!(
        missing.is_empty() && unused.is_empty() && other_gaps.is_empty(),
        "missing: {missing:#?}\nunused: {unused:#?}\nother gaps: {other_gaps:#?}"
    );
}

#[test]
fn a_phrase_is_translated_and_its_gaps_are_filled_once() {
    let phrase = goalpost_model::phrase!(
        "Step %{number} of %{of}: %{text}",
        number = 1,
        of = 2,
        text = "%{of}"
    );
    assert_eq!(phrase.to_string(), "Step 1 of 2: %{of}");
    let chinese = phrase.text(goalpost_model::Locale::Chinese);
    assert!(
        !chinese.is_ascii() && chinese.ends_with("%{of}"),
        "{chinese}"
    );
}

#[test]
fn a_phrase_inside_a_stored_phrase_is_translated_too() {
    let time = goalpost_model::run::short_duration(65_000);
    let phrase =
        goalpost_model::phrase!("The time limit of %{time} was reached.").with("time", time);
    let stored: goalpost_model::Phrase =
        serde_json::from_str(&serde_json::to_string(&phrase).unwrap()).unwrap();
    assert_eq!(stored.to_string(), "The time limit of 1m 05s was reached.");
    assert_eq!(
        stored.text(goalpost_model::Locale::Chinese),
        "已达到 1 分 05 秒的时长上限。"
    );
}
