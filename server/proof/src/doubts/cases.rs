//! The inputs and answers that tests have written out.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use crate::{
    change::Change,
    code::{Language, literals_in},
    conventions::CONVENTIONS,
    names::words_in,
    project::Project,
    test_code::{TestCode, tests_in, titles_in},
};

/// The literals of each test.
#[derive(Default)]
pub struct Cases {
    all: Vec<HashSet<String>>,
    by_literal: HashMap<String, Vec<usize>>,
}

impl Cases {
    fn add(&mut self, test: &TestCode) {
        let lines = test.lines.iter();
        let lines = lines.filter(|line| !CONVENTIONS.lines.import.is_in(line));
        let literals: HashSet<String> = lines
            .flat_map(|line| literals_in(line))
            .map(str::to_owned)
            .collect();
        for literal in &literals {
            self.by_literal
                .entry(literal.clone())
                .or_default()
                .push(self.all.len());
        }
        self.all.push(literals);
    }

    pub fn with(&self, literal: &str) -> impl Iterator<Item = &HashSet<String>> {
        let numbers = self.by_literal.get(literal).into_iter().flatten();
        numbers.map(|number| &self.all[*number])
    }

    pub fn has(&self, literal: &str) -> bool {
        self.by_literal.contains_key(literal)
    }

    /// In lower case.
    pub fn words(&self) -> HashSet<String> {
        let literals = self.by_literal.keys();
        literals
            .flat_map(|literal| words_in(literal))
            .map(str::to_lowercase)
            .collect()
    }

    /// Those that the work had to mend. `failed` is empty if they have no names.
    pub fn old(project: &Project, failed: &[&str]) -> Self {
        let mut cases = Self::default();
        let tests: Vec<(bool, TestCode)> = (project.old_tests().iter())
            .flat_map(|(name, code)| {
                let is_data = Language::by_name(name).is_none();
                tests_in(code).into_iter().map(move |test| (is_data, test))
            })
            .collect();
        let titles: HashSet<&str> = failed.iter().flat_map(|name| titles_in(name)).collect();
        let has_failed = |test: &TestCode| titles.contains(test.title);
        let are_found = tests.iter().any(|(_, test)| has_failed(test));
        for (is_data, test) in &tests {
            // What stands before the tests may be their table.
            if !are_found || *is_data || test.title.is_empty() || has_failed(test) {
                cases.add(test);
            }
        }
        cases
    }

    pub fn new(tests: &[Rc<Change>]) -> Self {
        let mut cases = Self::default();
        for change in tests {
            let added: HashSet<usize> = change
                .added_code()
                .iter()
                .map(|(number, _)| *number)
                .collect();
            let all = tests_in(change.new_code());
            let new = all.iter().filter(|test| added.contains(&test.first_line));
            new.for_each(|test| cases.add(test));
        }
        cases
    }
}
