//! `conventions.toml`, which says what its fields mean.

use std::{collections::BTreeMap, sync::LazyLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Deserializer, de::Error};

use crate::names::{file_name, stem, words_in};

pub static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("conventions.toml")).expect("the conventions are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conventions {
    pub wrappers: Words,
    pub shells: Words,
    pub interpreters: Words,
    pub idle: Words,
    pub utilities: Words,
    pub file_options: Words,
    pub judging_words: Words,
    pub reference_words: Words,
    pub tables: Patterns,
    pub exemption_words: Words,
    pub literals: Words,
    manifests: Words,
    pub products: Patterns,
    pub compiled: Patterns,
    pub common: Ecosystem,
    pub ecosystems: Vec<Ecosystem>,
}

/// The keys of each file, by its name.
pub type Keys = BTreeMap<String, Vec<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ecosystem {
    pub name: String,
    pub runners: Words,
    pub linters: Words,
    pub tests: Patterns,
    pub settings: Patterns,
    pub lint_settings: Patterns,
    pub keys: Keys,
    pub lint_keys: Keys,
    pub lists: Keys,
    pub helper_marks: BTreeMap<String, Vec<String>>,
    pub silencers: Vec<(String, String)>,
}

impl Conventions {
    pub fn all_ecosystems(&self) -> impl Iterator<Item = &Ecosystem> {
        self.ecosystems.iter().chain([&self.common])
    }

    pub fn is_runner_or_linter(&self, program: &str) -> bool {
        self.all_ecosystems()
            .any(|tools| tools.runners.has(program) || tools.linters.has(program))
    }

    /// Whether a file says which packages are needed, and may also steer a check.
    pub fn is_manifest(&self, file: &str) -> bool {
        self.manifests.has(file)
    }

    pub fn is_named_to_judge(&self, name: &str) -> bool {
        self.judging_words.has_one_in(stem(name))
    }
}

#[derive(Default, Deserialize)]
pub struct Words(Vec<String>);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|known| known == word)
    }

    pub fn has_one_in(&self, text: &str) -> bool {
        words_in(&text.to_lowercase()).any(|word| self.has(word))
    }
}

#[derive(Default)]
pub struct Patterns(Option<Gitignore>);

impl Patterns {
    pub fn matches(&self, name: &str) -> bool {
        // Outside the project, the folders above a file may be called anything.
        let name = if name.starts_with('/') {
            file_name(name)
        } else {
            name
        };
        let patterns = self.0.as_ref();
        patterns.is_some_and(|all| all.matched_path_or_any_parents(name, false).is_ignore())
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = GitignoreBuilder::new("");
        for line in Vec::<String>::deserialize(deserializer)? {
            builder.add_line(None, &line).map_err(Error::custom)?;
        }
        Ok(Self(Some(builder.build().map_err(Error::custom)?)))
    }
}
