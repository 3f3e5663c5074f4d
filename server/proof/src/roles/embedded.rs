//! Tests that live in source files: Rust's test modules, and examples in documentation.

use std::collections::HashSet;

use super::rust_items::{split_rust, test_functions, with_blank_tests};
use crate::{change::Change, names::ending};

/// Begins the name of what carries an example that the agent has changed, in a look.
pub const ORIGINAL_EXAMPLE: &str = "original_example_";

/// A source that holds tests, taken apart.
#[derive(Default)]
pub struct Embedded {
    pub code: Option<Change>,
    /// The tests alone, if they have changed.
    pub tests: Option<Change>,
    /// The agent's code with the original tests.
    pub with_old_tests: Option<String>,
    /// The old code with the agent's tests, if it has written any.
    pub with_old_code: Option<String>,
}

/// Tests go with their code to other files. Their names then show whether they still run.
pub struct EmbeddedTests {
    runs_doctest: bool,
    /// The tests and examples in all the changed sources, without their spaces.
    old: HashSet<String>,
    new: HashSet<String>,
}

impl EmbeddedTests {
    pub fn among(sources: &[&Change], runs_doctest: bool) -> Self {
        let all = |text_of: fn(&Change) -> &str| {
            let mut all = HashSet::new();
            for source in sources {
                let text = text_of(source);
                if ending(&source.name) == "rs" {
                    all.extend(test_functions(text).into_iter().map(squeezed));
                }
                let examples = examples_in(&source.name, text, runs_doctest);
                all.extend(examples.iter().map(|example| squeezed(example)));
            }
            all
        };
        Self {
            runs_doctest,
            old: all(Change::old_text),
            new: all(Change::new_text),
        }
    }

    /// `follows_renaming` takes a test as it was and as it is.
    pub fn take_apart(
        &self,
        source: &Change,
        follows_renaming: &dyn Fn(&str, &str) -> bool,
    ) -> Embedded {
        let is_rust = ending(&source.name) == "rs";
        let mut embedded = if is_rust {
            self.rust_tests(source, follows_renaming)
        } else {
            Embedded::default()
        };
        let Some(after) = &source.after else {
            return embedded;
        };
        let mut lost = examples_in(&source.name, source.old_text(), self.runs_doctest);
        lost.retain(|example| !self.new.contains(&squeezed(example)));
        for present in examples_in(&source.name, after, self.runs_doctest) {
            lost.retain(|example| !follows_renaming(example, &present));
        }
        for (number, example) in lost.iter().enumerate() {
            let text = embedded.with_old_tests.get_or_insert_with(|| after.clone());
            let carrier = if is_rust {
                format!("\n{example}mod {ORIGINAL_EXAMPLE}{number} {{}}\n")
            } else {
                format!(
                    "\n\ndef {ORIGINAL_EXAMPLE}{number}():\n    \"\"\"\n{example}\n    \"\"\"\n"
                )
            };
            text.push_str(&carrier);
        }
        embedded
    }

    fn rust_tests(
        &self,
        source: &Change,
        follows_renaming: &dyn Fn(&str, &str) -> bool,
    ) -> Embedded {
        let (old_code, old_tests) = split_rust(source.old_text());
        let (new_code, new_tests) = split_rust(source.new_text());
        let blank = |text: &Option<String>| text.as_deref().map(with_blank_tests);
        let mut embedded = Embedded {
            code: Some(Change::new(
                &source.name,
                blank(&source.before),
                blank(&source.after),
            )),
            ..Embedded::default()
        };
        if squeezed(&old_tests) == squeezed(&new_tests) || follows_renaming(&old_tests, &new_tests)
        {
            return embedded;
        }
        let functions = |tests| -> HashSet<String> {
            test_functions(tests).into_iter().map(squeezed).collect()
        };
        let (old, new) = (functions(&old_tests), functions(&new_tests));
        let has_arrivals = new.difference(&old).any(|test| self.old.contains(test));
        let have_all_moved = old.iter().all(|test| self.new.contains(test));
        let is_a_move = have_all_moved && (has_arrivals || !old.is_subset(&new));
        if source.after.is_some() {
            embedded.with_old_tests = (!is_a_move).then(|| format!("{new_code}\n{old_tests}"));
            let has_new_test = new.iter().any(|test| !self.old.contains(test));
            embedded.with_old_code = has_new_test.then(|| format!("{old_code}\n{new_tests}"));
        }
        embedded.tests = Some(Change::new(&source.name, Some(old_tests), Some(new_tests)));
        embedded
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn examples_in(name: &str, source: &str, runs_doctest: bool) -> Vec<String> {
    match ending(name) {
        "rs" => rust_examples(source),
        "py" if runs_doctest => python_examples(source),
        _ => Vec::new(),
    }
}

/// Each fenced block of the doc comments, as a doc comment of its own.
fn rust_examples(source: &str) -> Vec<String> {
    let mut examples = Vec::new();
    let mut open: Option<String> = None;
    for line in source.lines().map(str::trim_start) {
        let Some(text) = line.strip_prefix("///").or(line.strip_prefix("//!")) else {
            continue;
        };
        let is_fence = text.trim_start().starts_with("```");
        let closes = is_fence && open.is_some();
        if is_fence || open.is_some() {
            open.get_or_insert_default().extend(["///", text, "\n"]);
        }
        if closes {
            examples.extend(open.take());
        }
    }
    examples
}

/// Each docstring from its first example on.
fn python_examples(source: &str) -> Vec<String> {
    let docstrings = source.split("\"\"\"").skip(1).step_by(2);
    let examples = docstrings.filter_map(|docstring| {
        let line_start = docstring[..docstring.find(">>>")?].rfind('\n')?;
        Some(docstring[line_start..].to_owned())
    });
    examples.collect()
}
