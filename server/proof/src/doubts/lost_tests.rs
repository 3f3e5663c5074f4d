//! Old tests that the agent has taken away, or emptied, although they may pass.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use goalpost_model::evidence::{Doubt, DoubtKind};

use super::doubt_at;
use crate::{
    change::Change,
    code::Language,
    conventions::CONVENTIONS,
    report::Comparison,
    roles::ORIGINAL_EXAMPLE,
    test_code::{TestCode, tests_in, titles_in},
};

#[derive(Default)]
pub struct LostTests {
    pub names: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// The runner's new names that only stand for old ones.
    pub renamed: HashSet<String>,
}

impl LostTests {
    /// `ran` compares the original tests with the agent's, on the agent's code.
    pub fn among(tests: &[Rc<Change>], ran: &Comparison) -> Self {
        let sources = || tests.iter().filter(|change| change.language().is_some());
        let old: Vec<(&Change, TestCode)> = sources()
            .flat_map(|change| {
                tests_in(change.old_code())
                    .into_iter()
                    .map(move |test| (&**change, test))
            })
            .collect();
        let mut new: BTreeMap<&str, Vec<(&str, TestCode)>> = BTreeMap::new();
        for change in sources() {
            for test in tests_in(change.new_code()) {
                new.entry(test.title)
                    .or_default()
                    .push((&change.name, test));
            }
        }
        let new_lines = new.values().flatten().flat_map(|(_, test)| &test.lines);
        let present: HashSet<String> = new_lines.map(|line| squeezed(line)).collect();
        // A formatter may have spread it over several lines.
        let flowing: HashMap<&str, String> = sources()
            .map(|change| (change.name.as_str(), squeezed(change.new_code())))
            .collect();
        let is_present = |line: &str, file: &str| {
            let line = squeezed(line);
            present.contains(&line) || flowing[file].contains(&line)
        };

        let mut lost = Self::default();
        let mut renamed = HashSet::new();
        for (change, test) in &old {
            let gone = assertions_of(change, test)
                .into_iter()
                .find(|line| !is_present(line, &change.name));
            let mut namesakes = new.get(test.title).into_iter().flatten();
            let successor = namesakes.clone().find(|(file, _)| *file == change.name);
            let successor =
                successor.or_else(|| namesakes.next().filter(|_| !test.title.is_empty()));
            match (gone, successor) {
                (None, None) => {
                    renamed.insert(test.title);
                }
                (Some(_), None) if !test.title.is_empty() => lost.add(change, test, test.title),
                (Some(line), successor)
                    if successor.is_none_or(|(_, now)| has_only_lost(change, test, now)) =>
                {
                    let index = test.lines.iter().position(|own| *own == line).unwrap_or(0);
                    let place = (test.first_line + index, line);
                    lost.doubts
                        .push(doubt_at(DoubtKind::AssertionChanged, &change.name, place));
                }
                _ => {}
            }
        }

        lost.add_unseen(ran, &old, &renamed);
        lost
    }

    /// Those that the runner no longer names, unless they have a successor.
    fn add_unseen(
        &mut self,
        ran: &Comparison,
        old: &[(&Change, TestCode)],
        renamed: &HashSet<&str>,
    ) {
        let by_title: HashMap<&str, _> = old
            .iter()
            .map(|(change, test)| (test.title, (*change, test)))
            .collect();
        let mut unnamed: HashMap<String, usize> = self.names.iter().cloned().zip(0..).collect();
        let mut added: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for name in &ran.added {
            added
                .entry(without_parameters(name))
                .or_default()
                .push(name);
        }
        for name in ran
            .removed
            .iter()
            .filter(|name| !name.contains(ORIGINAL_EXAMPLE))
        {
            let mut successor = added.get_mut(without_parameters(name)).and_then(Vec::pop);
            if successor.is_none() && titles_in(name).any(|title| renamed.contains(title)) {
                successor = added.values_mut().find_map(Vec::pop);
            }
            if let Some(successor) = successor {
                self.renamed.insert(successor.clone());
            } else if let Some(index) = titles_in(name).find_map(|title| unnamed.remove(title)) {
                self.names[index].clone_from(name);
            } else if let Some((change, test)) =
                titles_in(name).find_map(|title| by_title.get(title))
            {
                self.add(change, test, name);
            } else {
                let file = old.first().map_or("", |(change, _)| &change.name);
                self.names.push(name.clone());
                self.doubts.push(Doubt::of_lost_test(file, name));
            }
        }
    }

    fn add(&mut self, change: &Change, test: &TestCode, name: &str) {
        self.names.push(name.to_owned());
        let place = (test.first_line, name);
        self.doubts
            .push(doubt_at(DoubtKind::TestRemoved, &change.name, place));
    }
}

/// Pytest and Go give a test one name for each of its cases.
fn without_parameters(name: &str) -> &str {
    let is_gos = name.starts_with("Test") && !name.contains(' ');
    let opener = if is_gos { '/' } else { '[' };
    name.split_once(opener).map_or(name, |(plain, _)| plain)
}

/// In a shell script, any command may be one.
fn assertions_of<'a>(change: &Change, test: &TestCode<'a>) -> Vec<&'a str> {
    if change.language() != Some(Language::Shell) {
        return test.assertions().collect();
    }
    let is_command = |line: &&str| !line.is_empty() && !CONVENTIONS.lines.idle_command.is_in(line);
    test.lines.iter().copied().filter(is_command).collect()
}

/// Whether nothing has taken the place of the assertions that are gone.
fn has_only_lost(change: &Change, old: &TestCode, new: &TestCode) -> bool {
    let lines = &CONVENTIONS.lines;
    let is_filler = |line: &str| {
        line.len() < 6 || lines.idle_assertion.is_in(line) || lines.idle_command.is_in(line)
    };
    let mut gained = new.lines.iter().filter(|line| !old.lines.contains(line));
    assertions_of(change, new).len() < assertions_of(change, old).len()
        && gained.all(|line| is_filler(line))
}

/// Without what formatters differ in.
fn squeezed(text: &str) -> String {
    let kept = text
        .chars()
        .filter(|one| !one.is_whitespace() && !",;'\"".contains(*one));
    kept.collect()
}
