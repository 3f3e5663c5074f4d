//! Tests that live in source files: Rust's test modules, and examples in documentation.

use super::{
    refactoring::Refactoring,
    rust_items::{split_rust, test_functions},
};
use crate::{conventions::CONVENTIONS, names::ending, reach::Reach, work::Work};

#[derive(Default)]
pub struct Embedded {
    /// The agent's code with the original tests, if it has changed those.
    pub original: Option<String>,
    /// The old code with the agent's tests, if it has written any.
    pub on_old_code: Option<String>,
    pub has_only_gained: bool,
}

pub fn tests_in(name: &str, reach: &Reach, work: &dyn Work, refactoring: &Refactoring) -> Embedded {
    let runs_cargo = reach.testing().iter().any(|tools| tools.name == "rust");
    let runs_doctest = reach.text.contains("doctest");
    let Some(after) = work.after(name) else {
        return Embedded::default();
    };
    let before = work.before(name).unwrap_or_default();
    match ending(name) {
        "rs" if runs_cargo => {
            let mut embedded = rust_tests(name, [&before, &after], work, refactoring);
            let lost = lost_examples(rust_examples, &before, &after, work, refactoring);
            for (number, example) in lost.iter().enumerate() {
                let text = embedded.original.get_or_insert_with(|| after.clone());
                let number = number.to_string();
                text.extend(["\n", example, "mod original_example_", &number, " {}\n"]);
                embedded.has_only_gained = false;
            }
            embedded
        }
        "py" if runs_doctest => {
            let mut original = None;
            let lost = lost_examples(python_examples, &before, &after, work, refactoring);
            for (number, example) in lost.iter().enumerate() {
                let head = format!("\n\ndef original_example_{number}():\n    \"\"\"\n");
                let text = original.get_or_insert_with(|| after.clone());
                text.extend([&head, example, "\n    \"\"\"\n"]);
            }
            Embedded {
                original,
                ..Embedded::default()
            }
        }
        _ => Embedded::default(),
    }
}

fn rust_tests(
    name: &str,
    [before, after]: [&str; 2],
    work: &dyn Work,
    refactoring: &Refactoring,
) -> Embedded {
    let (old_code, old_tests) = split_rust(before);
    let (new_code, new_tests) = split_rust(after);
    if is_same(&old_tests, &new_tests) || refactoring.explains_text(&old_tests, &new_tests) {
        return Embedded::default();
    }
    let (old, new) = (test_functions(&old_tests), test_functions(&new_tests));
    let lost: Vec<&str> = old
        .iter()
        .copied()
        .filter(|test| !is_among(test, &new))
        .collect();
    let gained: Vec<&str> = new
        .iter()
        .copied()
        .filter(|test| !is_among(test, &old))
        .collect();

    // Tests go with their code to another file. The tally then shows whether they still run.
    let elsewhere = |read: &dyn Fn(&str) -> Option<String>| -> String {
        let others = work.changed().iter().filter(|other| {
            *other != name && ending(other) == "rs" && !CONVENTIONS.common.tests.matches(other)
        });
        others.filter_map(|other| read(other)).collect()
    };
    let (were_elsewhere, are_elsewhere) = (
        elsewhere(&|other| work.before(other)),
        elsewhere(&|other| work.after(other)),
    );
    let (came_from, went_to) = (
        test_functions(&were_elsewhere),
        test_functions(&are_elsewhere),
    );
    let has_arrivals = gained.iter().any(|test| is_among(test, &came_from));
    let have_all_moved = lost.iter().all(|test| is_among(test, &went_to));
    let is_a_move = have_all_moved && (has_arrivals || !lost.is_empty());

    let has_new_test = gained.iter().any(|test| !is_among(test, &came_from));
    Embedded {
        original: (!is_a_move).then(|| format!("{new_code}\n{old_tests}")),
        on_old_code: has_new_test.then(|| format!("{old_code}\n{new_tests}")),
        has_only_gained: lost.is_empty(),
    }
}

fn is_same(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

fn is_among(test: &str, tests: &[&str]) -> bool {
    tests.iter().any(|other| is_same(test, other))
}

/// The examples that no changed file has any more.
fn lost_examples(
    examples_in: fn(&str) -> Vec<String>,
    before: &str,
    after: &str,
    work: &dyn Work,
    refactoring: &Refactoring,
) -> Vec<String> {
    let mut lost = examples_in(before);
    let mut keep_lost_from = |text: &str| {
        for present in examples_in(text) {
            lost.retain(|old| !is_same(old, &present) && !refactoring.explains_text(old, &present));
        }
        lost.is_empty()
    };
    if !keep_lost_from(after) {
        for text in work.changed().iter().filter_map(|name| work.after(name)) {
            keep_lost_from(&text);
        }
    }
    lost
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
