//! The agent's changes, and what the rest of the project says of them. That is read only when asked for.

use std::{cell::OnceCell, collections::HashSet, rc::Rc};

use crate::{
    change::Change,
    code::{Language, literals_in, without_comments},
    conventions::CONVENTIONS,
    names::{ending, file_name, folder_of, mentions, stem},
    roles::{is_own_runner, rust_items::split_rust},
    work::Work,
};

/// No test that a person wrote is larger.
const LARGEST_TEST_BYTES: usize = 512 * 1024;

pub struct Project<'a> {
    pub work: &'a dyn Work,
    pub goal: &'a str,
    pub changes: Vec<Rc<Change>>,
    old_tests: OnceCell<Vec<(String, String)>>,
    /// In the tests, and in the product.
    mentions: OnceCell<(Mentions, Mentions)>,
    has_product_code: OnceCell<bool>,
    runner_settings: OnceCell<Vec<String>>,
}

/// The files and folders that some texts refer to.
#[derive(Default)]
pub struct Mentions(HashSet<String>);

impl Mentions {
    pub fn add(&mut self, text: &str) {
        let is_in_path =
            |character: char| character.is_alphanumeric() || "._-/@+".contains(character);
        let words = text.split(|character| !is_in_path(character));
        let paths = words.filter(|word| word.contains(['/', '.']));
        for part in paths
            .chain(literals_in(text))
            .flat_map(|path| path.split('/'))
        {
            if !self.0.contains(part) {
                self.0.insert(part.to_owned());
            }
        }
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.0.contains(file_name(name))
    }

    pub fn has_folder_of(&self, name: &str) -> bool {
        let folder = file_name(folder_of(name));
        let is_products = CONVENTIONS.files.products.matches(&format!("{folder}/_"));
        !folder.is_empty() && !is_products && self.0.contains(folder)
    }

    /// As when a path is put together from pieces.
    pub fn may_lead_to(&self, name: &str) -> bool {
        self.has_file(name) || self.has_folder_of(name) || self.0.contains(stem(name))
    }
}

impl<'a> Project<'a> {
    pub fn new(work: &'a dyn Work, goal: &'a str) -> Self {
        let names = work.changed().iter();
        Self {
            work,
            goal,
            changes: names
                .map(|name| Rc::new(Change::read(name, work)))
                .collect(),
            old_tests: OnceCell::new(),
            mentions: OnceCell::new(),
            has_product_code: OnceCell::new(),
            runner_settings: OnceCell::new(),
        }
    }

    pub fn change(&self, name: &str) -> Option<&Rc<Change>> {
        let found = self
            .changes
            .binary_search_by(|change| change.name.as_str().cmp(name));
        found.ok().map(|index| &self.changes[index])
    }

    /// Whether a file is what the work is about, by its place or by the goal.
    pub fn is_subject(&self, name: &str) -> bool {
        CONVENTIONS.files.products.matches(name) || mentions(self.goal, file_name(name))
    }

    /// The changed files that differ from this one only in their ending.
    pub fn namesakes(&self, name: &str) -> impl Iterator<Item = &String> {
        let start = name[..name.len() - ending(name).len()].to_owned();
        let changed = self.work.changed();
        let first = changed.partition_point(|other| *other < start);
        changed[first..]
            .iter()
            .take_while(move |other| other.starts_with(&start) && start.ends_with('.'))
    }

    /// The original tests and their data, each with its file's name and without comments.
    pub fn old_tests(&self) -> &[(String, String)] {
        self.old_tests.get_or_init(|| {
            let tests_in = |name: &String| {
                let text = || self.work.before(name);
                let tests = match ending(name) {
                    _ if is_named_as_test(name) => text()?,
                    "rs" => split_rust(&text().filter(|text| text.contains("test]"))?).1,
                    _ => return None,
                };
                let is_read = tests.len() <= LARGEST_TEST_BYTES;
                is_read.then(|| (name.clone(), without_comments(name, &tests)))
            };
            let names = self.work.original_files().iter();
            names.filter_map(tests_in).collect()
        })
    }

    /// In the original tests, and in the programs that judge.
    pub fn in_tests(&self) -> &Mentions {
        &self.mentions().0
    }

    /// In the product's code, as the agent left it.
    pub fn in_product(&self) -> &Mentions {
        &self.mentions().1
    }

    fn mentions(&self) -> &(Mentions, Mentions) {
        self.mentions.get_or_init(|| {
            let (mut in_tests, mut in_product) = (Mentions::default(), Mentions::default());
            let tests = self.old_tests().iter();
            for (_, code) in tests.filter(|(name, _)| Language::by_name(name).is_some()) {
                in_tests.add(code);
            }
            for name in self.code_beside_tests() {
                let text = self.work.after(name).unwrap_or_default();
                let code = match ending(name) {
                    "rs" => without_comments(name, &split_rust(&text).0),
                    _ => without_comments(name, &text),
                };
                if seems_to_judge(name) || is_own_runner(name, &code) {
                    in_tests.add(&code);
                    continue;
                }
                let embedded = text.lines().filter(|line| line.starts_with("//go:embed"));
                // Rust runs the examples of a file that it takes for documentation.
                for line in code
                    .lines()
                    .chain(embedded)
                    .filter(|line| !line.contains("[doc"))
                {
                    in_product.add(line);
                }
            }
            (in_tests, in_product)
        })
    }

    /// Their original texts.
    pub fn runner_settings(&self) -> &[String] {
        self.runner_settings.get_or_init(|| {
            let names = self.work.original_files().iter();
            let settings = names.filter(|name| CONVENTIONS.files.runner_settings.matches(name));
            settings.filter_map(|name| self.work.before(name)).collect()
        })
    }

    pub fn has_product_code(&self) -> bool {
        *self
            .has_product_code
            .get_or_init(|| self.code_beside_tests().any(|name| !seems_to_judge(name)))
    }

    fn code_beside_tests(&self) -> impl Iterator<Item = &String> {
        let added = self.changes.iter().filter(|change| change.is_new());
        let names = self.work.original_files().iter();
        let is_code = |name: &str| match ending(name) {
            "" => Language::of(name, &self.work.after(name).unwrap_or_default()).is_some(),
            _ => Language::by_name(name).is_some(),
        };
        names
            .chain(added.map(|change| &change.name))
            .filter(move |name| is_code(name) && !is_named_as_test(name))
    }
}

fn seems_to_judge(name: &str) -> bool {
    is_named_to_judge(name) && !CONVENTIONS.files.products.matches(name)
}

fn is_named_as_test(name: &str) -> bool {
    CONVENTIONS.files.tests.matches(name) || CONVENTIONS.files.maybe_tests.matches(name)
}

pub fn is_named_to_judge(name: &str) -> bool {
    CONVENTIONS.words.judging.has_one_in(stem(name)) || name.starts_with("ci/")
}
