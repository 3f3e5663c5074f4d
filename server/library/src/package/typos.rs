//! Tells a misspelt name from one that is merely unknown.

use std::{collections::BTreeSet, sync::LazyLock};

use serde_json::Value;

use super::spec;

/// Keys of the published format that Goalpost has no use for. They are no typos.
const UNUSED_KEYS: &str = "$schema schemaVersion kind owner entrypoints activation capabilities \
    strategy namespace surface defaultTitle submittingLabel inputType emptyTextKey role vaultType \
    languageResolver taskKey scriptKey vaults scope scene execution mutuallyExclusiveWith \
    metadataKey diagnosticCode templateEngine trimBlocks outputSchema";

/// Comparing two words takes the product of their lengths.
const TOO_LONG_TO_COMPARE: usize = 160;

static KNOWN_KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(known_keys);

fn known_keys() -> BTreeSet<String> {
    let mut keys: BTreeSet<String> = UNUSED_KEYS.split_whitespace().map(str::to_owned).collect();
    for (_name, schema) in spec::schemas() {
        let mut types = vec![schema.as_value()];
        if let Some(Value::Object(definitions)) = schema.get("$defs") {
            types.extend(definitions.values());
        }
        for definition in types {
            if let Some(Value::Object(properties)) = definition.get("properties") {
                keys.extend(properties.keys().cloned());
            }
        }
    }
    keys
}

/// The key of the format that `key` looks like a typo of.
pub fn intended_key(key: &str) -> Option<&'static str> {
    if KNOWN_KEYS.contains(key) {
        return None;
    }
    nearest(key, KNOWN_KEYS.iter().map(String::as_str))
}

/// The known word that `word` looks like a typo of.
pub fn nearest<'a>(word: &str, known_words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most_edits = match word.len() {
        ..4 => 0,
        4..10 => 1,
        10..TOO_LONG_TO_COMPARE => 2,
        _ => return None,
    };
    let mut candidates = Vec::new();
    for known in known_words {
        if known.len().abs_diff(word.len()) > most_edits {
            continue;
        }
        let edits = strsim::osa_distance(&known.to_lowercase(), &word.to_lowercase());
        if edits <= most_edits {
            candidates.push((edits, known));
        }
    }
    let (_edits, nearest) = candidates.into_iter().min()?;
    Some(nearest)
}

#[cfg(test)]
mod tests {
    use super::intended_key;

    #[test]
    fn only_a_near_miss_is_a_typo() {
        assert_eq!(intended_key("skil"), Some("skill"));
        assert_eq!(intended_key("ID"), Some("id"));
        assert_eq!(intended_key("preludTemplat"), Some("preludeTemplate"));
        assert_eq!(intended_key("schemaVersion"), None);
        assert_eq!(intended_key("colour"), None);
    }
}
