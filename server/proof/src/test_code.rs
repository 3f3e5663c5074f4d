//! The tests in a file, as text.

use std::{cell::LazyCell, collections::HashSet, rc::Rc, sync::LazyLock};

use goalpost_model::evidence::{TestChange, test_title};
use similar::TextDiff;

use crate::{
    change::Change,
    code::{Language, literals_in, without_literals},
    conventions::CONVENTIONS,
    pattern::Pattern,
    project::Project,
};

const CONTEXT_LINES: usize = 3;
const MOST_PATCH_LINES: usize = 40;
static FUNCTION_NAME: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(r"(?<name>\w+) *\("));
static DEFINITION: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(
        r"(?:\b(?:def|function|fn|func) |macro_rules! |^(?:export )?const |^exports\.|^static \w+ )(?<name>\w+)",
    )
});
static CALL: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(r"(?<name>\w+)!?\("));

/// It reaches to where the next one begins.
pub struct TestCode<'a> {
    /// Empty for what stands before the first test. That is all of a file which names none.
    pub title: &'a str,
    pub first_line: usize,
    /// Trimmed, and the first without the title.
    pub lines: Vec<&'a str>,
}

/// Takes code without its comments.
pub fn tests_in(code: &str) -> Vec<TestCode<'_>> {
    let mut tests = vec![TestCode {
        title: "",
        first_line: 1,
        lines: Vec::new(),
    }];
    let mut awaits_title = false;
    for (number, mut line) in (1..).zip(code.lines()) {
        let start = CONVENTIONS.lines.test.find(line).filter(|_| !awaits_title);
        if let Some(start) = start {
            let title = start.group("name").or(start.group("other"));
            awaits_title = title.is_none();
            line = line.get(start.range().end..).unwrap_or_default();
            tests.push(TestCode {
                title: title.unwrap_or_default(),
                first_line: number,
                lines: Vec::new(),
            });
        }
        let Some(test) = tests.last_mut() else { break };
        if awaits_title && !line.trim_start().starts_with(['#', '@']) {
            // It follows an attribute, or has a line of its own.
            let function = FUNCTION_NAME.find(line).and_then(|name| name.group("name"));
            let quoted = literals_in(line)
                .next()
                .filter(|_| line.trim_start().starts_with(['"', '\'']));
            if let Some(title) = quoted.or(function) {
                (test.title, awaits_title) = (title, false);
                line = line.split_once(title).map_or(line, |(_, rest)| rest);
            }
        }
        test.lines.push(line.trim());
    }
    tests
}

/// What a test may be called in its file. A runner's name for it can hold its suites and its parameters.
pub fn titles_in(name: &str) -> impl Iterator<Item = &str> {
    let title = test_title(name);
    let plain = title.split(['[', '/']).next().unwrap_or(title);
    let ends = name.match_indices(' ').map(|(start, _)| &name[start + 1..]);
    [name, title, plain]
        .into_iter()
        .chain(ends)
        .filter(|title| !title.is_empty())
}

impl<'a> TestCode<'a> {
    /// Those that some code could fail.
    pub fn assertions(&self) -> impl Iterator<Item = &'a str> {
        let lines = &CONVENTIONS.lines;
        let is_computed = |name: &str| {
            let assignments = [format!("{name} = "), format!("{name} := ")];
            let mut own = self.lines.iter().filter(|line| !lines.import.is_in(line));
            own.any(|line| assignments.iter().any(|words| line.contains(words)))
        };
        let is_idle = move |line: &str| {
            let idle = lines.idle_assertion.find(line);
            idle.is_some_and(|found| !found.group("name").is_some_and(is_computed))
        };
        self.lines.iter().copied().filter(move |line| {
            lines.assertion.is_in(&without_literals(line))
                && !lines.import.is_in(line)
                && !is_idle(line)
        })
    }
}

/// Whether what the agent has added to the tests says anything of how the code behaves.
pub fn have_gained_assertions(tests: &[Rc<Change>], project: &Project) -> bool {
    let lines = &CONVENTIONS.lines;
    let helpers = LazyCell::new(|| {
        let old = project.old_tests().iter().map(|(_, code)| code.as_str());
        let codes = old.chain(tests.iter().map(|change| change.new_code()));
        codes.flat_map(asserting_helpers).collect::<HashSet<&str>>()
    });
    let is_helper = |name: &str| helpers.contains(name);
    tests.iter().any(|change| {
        let added = change.added_code();
        let is_added: HashSet<usize> = added.iter().map(|(number, _)| *number).collect();
        let mut statements = added
            .iter()
            .map(|(_, line)| *line)
            .filter(|line| !lines.import.is_in(line));
        match change.language() {
            None => return change.after.is_some(),
            Some(Language::Shell) => return statements.any(|line| !lines.idle_command.is_in(line)),
            Some(_) => {}
        }
        tests_in(change.new_code()).iter().any(|test| {
            let numbered = (test.first_line..).zip(&test.lines);
            let mut new = numbered
                .filter(|(number, line)| is_added.contains(number) && !lines.import.is_in(line));
            let assertions: HashSet<&str> = test.assertions().collect();
            // A row of a table serves an assertion that was there before.
            let is_new_test =
                change.is_new() || (!test.title.is_empty() && is_added.contains(&test.first_line));
            new.any(|(_, line)| {
                let mut calls = CALL.find_all(line).filter_map(|call| call.group("name"));
                assertions.contains(line)
                    || (!is_new_test && lines.row.is_in(line) && literals_in(line).next().is_some())
                    || (!lines.function.is_in(line) && calls.any(is_helper))
            })
        })
    })
}

/// The functions that assert for their caller.
fn asserting_helpers(code: &str) -> Vec<&str> {
    let lines = &CONVENTIONS.lines;
    let mut helpers = Vec::new();
    let mut open = None;
    for line in code.lines().filter(|line| !lines.import.is_in(line)) {
        if lines.test.is_in(line) {
            open = None;
        } else if let Some(found) = DEFINITION.find(line) {
            open = found.group("name");
        }
        if lines.assertion.is_in(&without_literals(line)) {
            helpers.extend(open.take());
        }
    }
    helpers
}

/// What the agent has changed in an old test. None if its own lines are as they were.
pub fn change_of(name: &str, tests: &[Rc<Change>]) -> Option<TestChange> {
    tests.iter().find_map(|change| {
        let (old, new) = (tests_in(change.old_code()), tests_in(change.new_code()));
        let old = titles_in(name).find_map(|title| old.iter().find(|test| test.title == title))?;
        let new = new.iter().find(|test| test.title == old.title);
        let text_of = |text: &str, test: &TestCode| {
            let lines = text
                .lines()
                .skip(test.first_line - 1)
                .take(test.lines.len());
            lines.collect::<Vec<_>>().join("\n").trim_end().to_owned() + "\n"
        };
        let before = text_of(change.old_text(), old);
        let after = new.map(|test| text_of(change.new_text(), test));
        let after = after.unwrap_or_default();
        (before != after).then(|| TestChange {
            test: Some(name.to_owned()),
            file: change.name.clone(),
            patch: patch(&before, &after),
        })
    })
}

/// For a change that lies in no test of its own, such as a fixture's.
pub fn change_of_file(change: &Change) -> TestChange {
    TestChange {
        test: None,
        file: change.name.clone(),
        patch: patch(change.old_text(), change.new_text()),
    }
}

fn patch(before: &str, after: &str) -> String {
    if before.contains('\0') || after.contains('\0') {
        return String::new();
    }
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_lines(before, after);
    let mut unified = diff.unified_diff();
    let text = unified
        .context_radius(CONTEXT_LINES)
        .missing_newline_hint(false)
        .to_string();
    // Its numbers would count from the test's own first line.
    let lines = text
        .lines()
        .skip(1)
        .map(|line| if line.starts_with("@@") { "…" } else { line });
    let shown: Vec<String> = lines
        .take(MOST_PATCH_LINES)
        .map(|line| format!("{line:.300}"))
        .collect();
    shown.join("\n")
}
