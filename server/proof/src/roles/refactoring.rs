//! Changes to tests that merely follow a renaming in the sources.

use std::collections::{BTreeMap, BTreeSet};

use super::rust_items::split_rust;
use crate::{
    change::Change,
    conventions::CONVENTIONS,
    names::{ending, stem},
};

/// Words that open a line which only says where names come from.
const IMPORTS: [&str; 5] = [
    "import ",
    "from ",
    "use ",
    "export * from ",
    "require_relative ",
];

pub struct Refactoring {
    /// The names that the sources no longer have, and those that they have gained.
    gone: BTreeSet<String>,
    fresh: BTreeSet<String>,
    /// With no failure to hide, a test may take its names from elsewhere.
    may_change_imports: bool,
}

impl Refactoring {
    pub fn of(sources: &[&Change], passed_before: bool) -> Self {
        let mut old = BTreeSet::new();
        let mut new = BTreeSet::new();
        for source in sources {
            for (text, names) in [(&source.before, &mut old), (&source.after, &mut new)] {
                if let Some(text) = text {
                    names.extend(source.name.split(['/', '.', '-']).map(str::to_owned));
                    let code = without_tests(&source.name, text);
                    let tokens = code.lines().flat_map(tokens_of);
                    names.extend(tokens.filter(|token| is_name(token)).map(str::to_owned));
                }
            }
        }
        // A file may take the name of what it holds.
        let added = sources.iter().filter(|source| source.is_new());
        let new_files = added.map(|source| stem(&source.name).to_owned());
        Self {
            gone: old.difference(&new).cloned().collect(),
            fresh: new.difference(&old).cloned().chain(new_files).collect(),
            may_change_imports: passed_before,
        }
    }

    /// Whether a test differs only as renaming and moving demand. No value that it expects may differ.
    pub fn explains(&self, before: &str, after: &str) -> bool {
        let (old, new) = (self.tokens_in(before), self.tokens_in(after));
        let mut renamed = BTreeMap::new();
        let is_alike = old.len() == new.len()
            && old.iter().zip(&new).all(|(old, new)| {
                let is_renamed = self.gone.contains(*old) && self.fresh.contains(*new);
                old == new || (is_renamed && renamed.entry(old).or_insert(new) == &new)
            });
        let imports = |text| str::lines(text).filter(|line| is_import(line));
        let has_moved = self.may_change_imports && imports(before).ne(imports(after));
        is_alike && (has_moved || !renamed.is_empty())
    }

    fn tokens_in<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let lines = text.lines();
        let counted = lines.filter(|line| !(self.may_change_imports && is_import(line)));
        counted.flat_map(tokens_of).collect()
    }
}

/// A source's code alone. A name that only its tests have says nothing of a renaming.
fn without_tests(name: &str, source: &str) -> String {
    match ending(name) {
        "rs" => {
            let (code, _) = split_rust(source);
            let lines = code.split_inclusive('\n');
            lines
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect()
        }
        "py" => source.split("\"\"\"").step_by(2).collect(),
        _ => source.to_owned(),
    }
}

fn is_import(line: &str) -> bool {
    let line = line.trim().trim_end_matches(';');
    let is_required =
        line.starts_with("const ") && line.contains("= require(") && line.ends_with(')');
    let is_one_statement = !line.contains(';');
    is_one_statement && (is_required || IMPORTS.iter().any(|word| line.starts_with(word)))
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !CONVENTIONS.words.literals.has(token)
}

/// Quoted text is one token, unless it says where names come from.
fn tokens_of(line: &str) -> Vec<&str> {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let splits_quotes = is_import(line);
    let mut tokens = Vec::new();
    let mut rest = line.trim();
    while let Some(first) = rest.chars().next() {
        let length = if is_in_name(first) {
            rest.find(|next| !is_in_name(next)).unwrap_or(rest.len())
        } else if "\"'`".contains(first) && !splits_quotes {
            rest[1..].find(first).map_or(1, |end| end + 2)
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}
