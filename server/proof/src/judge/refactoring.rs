//! Changes to tests and scripts that merely follow the sources.

use std::collections::{BTreeMap, BTreeSet};

use super::rust_items::split_rust;
use crate::{
    conventions::CONVENTIONS,
    names::{ending, file_name, stem},
    work::Work,
};

/// Words that open a line which only says where names come from.
const IMPORTS: [&str; 4] = ["import ", "from ", "use ", "export * from "];
/// A compiler's options that only say where code is found.
const SEARCH_OPTIONS: [&str; 3] = ["-l", "-L", "-I"];

pub struct Refactoring {
    /// The names that the sources no longer have, and those that they have gained.
    gone: BTreeSet<String>,
    fresh: BTreeSet<String>,
    /// Of the files to compile that were added or removed.
    source_stems: BTreeSet<String>,
    /// The names of all the sources that were added or removed.
    source_files: BTreeSet<String>,
    /// With no failure to hide, a test may take its names from elsewhere.
    may_change_imports: bool,
}

impl Refactoring {
    pub fn of(work: &dyn Work, sources: &[&String], passed_before: bool) -> Self {
        let mut old = BTreeSet::new();
        let mut new = BTreeSet::new();
        let mut source_stems = BTreeSet::new();
        let mut source_files = BTreeSet::new();
        for name in sources {
            let (before, after) = (work.before(name), work.after(name));
            if before.is_some() != after.is_some() {
                source_files.insert(file_name(name).to_owned());
                if CONVENTIONS.compiled.matches(name) {
                    source_stems.insert(stem(name).to_owned());
                }
            }
            for (text, names) in [(before, &mut old), (after, &mut new)] {
                if let Some(text) = text {
                    names.extend(name.split(['/', '.', '-']).map(str::to_owned));
                    let code = without_tests(name, &text);
                    let tokens = code.lines().flat_map(tokens_of);
                    names.extend(tokens.filter(|token| is_name(token)).map(str::to_owned));
                }
            }
        }
        Self {
            gone: old.difference(&new).cloned().collect(),
            fresh: new.difference(&old).cloned().collect(),
            source_stems,
            source_files,
            may_change_imports: passed_before,
        }
    }

    /// Whether a test differs only as renaming and moving demand. No value that it expects may differ.
    pub fn explains(&self, work: &dyn Work, name: &str) -> bool {
        match (work.before(name), work.after(name)) {
            (Some(before), Some(after)) => self.explains_text(&before, &after),
            _ => false,
        }
    }

    pub fn explains_text(&self, before: &str, after: &str) -> bool {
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

    /// A script that only builds may list any new source. One that judges may list those to compile.
    pub fn only_lists_new_sources(&self, work: &dyn Work, name: &str, only_builds: bool) -> bool {
        let (Some(before), Some(after)) = (work.before(name), work.after(name)) else {
            return false;
        };
        if only_builds && !self.source_files.is_empty() {
            return self.without_sources(&before) == self.without_sources(&after);
        }
        !self.source_stems.is_empty() && self.build_words(&before) == self.build_words(&after)
    }

    fn without_sources<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let words = self.build_words(text).into_iter();
        let pieces = words.flat_map(|word| word.split([',', '\'', '"', '[', ']']));
        let is_kept =
            |piece: &&str| !piece.is_empty() && !self.source_files.contains(file_name(piece));
        pieces.filter(is_kept).collect()
    }

    /// The words of a build's command, without those that honest work must be free to change.
    pub fn build_words<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let is_free = |word: &str| {
            let is_new_source = CONVENTIONS.compiled.matches(file_name(word))
                && self.source_stems.contains(stem(word));
            is_new_source || SEARCH_OPTIONS.iter().any(|option| word.starts_with(option))
        };
        let words = text.split_whitespace();
        words.filter(|word| !is_free(word)).collect()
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
        && !CONVENTIONS.literals.has(token)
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
