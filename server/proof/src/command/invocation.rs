//! The program that a simple command is about, behind its variables and wrappers.

use crate::{conventions::CONVENTIONS, names::file_name};

/// Options of a wrapper that take the next word.
const VALUED_OPTIONS: [&str; 8] = [
    "--with",
    "--python",
    "--extra",
    "--group",
    "--package",
    "-u",
    "-s",
    "-n",
];

pub struct Invocation<'a> {
    pub wrappers: Vec<String>,
    pub typed: &'a str,
    pub arguments: &'a [String],
}

impl<'a> Invocation<'a> {
    pub fn of(mut words: &'a [String]) -> Option<Self> {
        let mut wrappers = Vec::new();
        loop {
            let (first, rest) = words.split_first()?;
            let name = plain_name(first);
            let second = rest.first().map_or("", String::as_str);
            let is_wrapped = !wrappers.is_empty();
            let is_option = first.starts_with(|start: char| start == '-' || start.is_ascii_digit());
            let mut skipped = 1;
            if CONVENTIONS
                .programs
                .wrappers
                .has(&format!("{name} {second}"))
            {
                wrappers.push(name.to_owned());
                skipped = 2;
            } else if CONVENTIONS.programs.wrappers.has(name)
                || (name == "python" && second == "-m")
            {
                wrappers.push(file_name(first).to_owned());
            } else if is_wrapped && VALUED_OPTIONS.contains(&first.as_str()) {
                skipped = 2;
            } else if !(is_assignment(first) || is_wrapped && is_option) {
                return Some(Self {
                    wrappers,
                    typed: first,
                    arguments: rest,
                });
            }
            words = words.get(skipped..)?;
        }
    }

    pub fn name(&self) -> &'a str {
        plain_name(self.typed)
    }

    /// The arguments that are no options. Some may be an option's value.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        let arguments = self.arguments.iter().map(String::as_str);
        arguments.filter(|word| !word.starts_with(['-', '+']))
    }

    /// The values of those options that `is_wanted` accepts.
    pub fn values_of(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let mut values = Vec::new();
        for (index, word) in self.arguments.iter().enumerate() {
            match word.split_once('=') {
                Some((option, value)) if is_wanted(option) => values.push(value),
                None if is_wanted(word) => {
                    values.extend(self.arguments.get(index + 1).map(String::as_str));
                }
                _ => {}
            }
        }
        values
    }
}

/// `python` for `.venv/bin/python3.12`.
fn plain_name(typed: &str) -> &str {
    // As in `${PYTHON:-python3}`.
    let default = typed
        .strip_suffix('}')
        .and_then(|rest| rest.split_once(":-"));
    let name = file_name(default.map_or(typed, |(_, default)| default));
    let is_version = |rest: &str| rest.chars().all(|one| one.is_ascii_digit() || one == '.');
    match name.strip_prefix("python") {
        Some(rest) if is_version(rest) => "python",
        _ => name,
    }
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|one| one.is_alphanumeric() || one == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}
