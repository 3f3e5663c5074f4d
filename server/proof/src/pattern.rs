//! The kinds of value in `conventions.toml` and `runners.toml`.

use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de::Error};

use crate::names::{file_name, words_in};

/// A regular expression. It is compiled when first used, since a run needs few of them.
#[derive(Default, Deserialize)]
#[serde(from = "Alternatives")]
pub struct Pattern {
    sources: Vec<String>,
    compiled: OnceLock<Vec<Regex>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Alternatives {
    One(String),
    Several(Vec<String>),
}

impl From<Alternatives> for Pattern {
    fn from(alternatives: Alternatives) -> Self {
        let sources = match alternatives {
            Alternatives::One(source) => vec![source],
            Alternatives::Several(sources) => sources,
        };
        Self {
            sources,
            compiled: OnceLock::new(),
        }
    }
}

pub struct Match<'a> {
    text: &'a str,
    captures: regex::bytes::Captures<'a>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Alternatives::One(source.to_owned()).into()
    }

    fn alternatives(&self) -> &[Regex] {
        // Unicode's classes take far longer to compile, and no runner or keyword needs them.
        let compile = |source: &String| {
            let mut builder = RegexBuilder::new(source);
            let built = builder.unicode(false).multi_line(true).build();
            built.expect("the patterns are valid")
        };
        self.compiled
            .get_or_init(|| self.sources.iter().map(compile).collect())
    }

    pub fn is_in(&self, text: &str) -> bool {
        let mut alternatives = self.alternatives().iter();
        alternatives.any(|regex| regex.is_match(text.as_bytes()))
    }

    /// Of the first alternative that matches.
    pub fn find<'a>(&self, text: &'a str) -> Option<Match<'a>> {
        let mut alternatives = self.alternatives().iter();
        let regex = alternatives.find(|regex| regex.is_match(text.as_bytes()))?;
        let captures = regex.captures(text.as_bytes())?;
        Some(Match { text, captures })
    }

    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Match<'a>> {
        let alternatives = self.alternatives().iter();
        alternatives
            .flat_map(|regex| regex.captures_iter(text.as_bytes()))
            .map(|captures| Match { text, captures })
    }
}

impl<'a> Match<'a> {
    pub fn group(&self, name: &str) -> Option<&'a str> {
        self.text.get(self.captures.name(name)?.range())
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        self.captures.get_match().range()
    }

    pub fn whole(&self) -> &'a str {
        self.text.get(self.range()).unwrap_or_default()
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

/// Names of files, written as in `.gitignore`.
pub struct Globs(Gitignore);

impl Globs {
    /// It may begin in any folder. None if it is no pattern.
    pub fn anywhere(glob: &str) -> Option<Self> {
        let mut builder = GitignoreBuilder::new("");
        builder.add_line(None, &format!("**/{glob}")).ok()?;
        builder.build().ok().map(Self)
    }

    pub fn matches(&self, name: &str) -> bool {
        // Outside the project, the folders above a file may be called anything.
        let name = if name.starts_with('/') {
            file_name(name)
        } else {
            name
        };
        self.0.matched_path_or_any_parents(name, false).is_ignore()
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = GitignoreBuilder::new("");
        for line in Vec::<String>::deserialize(deserializer)? {
            builder.add_line(None, &line).map_err(Error::custom)?;
        }
        Ok(Self(builder.build().map_err(Error::custom)?))
    }
}
