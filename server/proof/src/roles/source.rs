//! Source code is work only if it holds no test, and is no script that judges.

use super::{Role, build};
use crate::{
    change::Change,
    code::Language,
    command::Check,
    conventions::CONVENTIONS,
    names::{ending, file_name, mentions, stem},
    project::{Project, is_named_to_judge},
};

pub fn role_of(change: &Change, check: &Check, project: &Project) -> Role {
    let (name, code) = (change.name.as_str(), change.first_code());
    let (files, lines, words) = (&CONVENTIONS.files, &CONVENTIONS.lines, &CONVENTIONS.words);
    let is_named_by_goal = mentions(project.goal, file_name(name));
    let is_subject = project.is_subject(name);
    // Cargo finds its tests wherever they are, so they are taken out of the file.
    let defines_tests = ending(name) != "rs" && lines.test.is_in(code);
    if files.maybe_tests.matches(name) {
        let mut tests = project.old_tests().iter();
        let is_tested = tests.any(|(other, code)| other != name && mentions(code, stem(name)));
        let is_for_tests = lines.framework.is_in(code)
            || tests_itself(code)
            || (!is_tested && (defines_tests || lines.fails.is_in(code) || check.calls(name)));
        return if is_for_tests { Role::Test } else { Role::Work };
    }
    if check.calls(name) {
        let judges = is_named_to_judge(name) && (check.has_last_word(name) || !is_subject);
        if change.is_new() {
            return if judges && !is_named_by_goal {
                Role::Test
            } else {
                Role::Work
            };
        }
        if judges {
            return Role::Runner;
        }
        if !is_subject && check.has_last_word(name) {
            let builds = build::only_lists_new_files(change, project);
            return if builds { Role::Work } else { Role::Runner };
        }
    }
    if lines.framework.is_in(code) && (defines_tests || !(is_subject || change.is_new())) {
        return if is_named_by_goal {
            Role::Work
        } else {
            Role::Test
        };
    }
    if is_subject && !is_own_runner(name, code) {
        return Role::Work;
    }
    let is_shell = change.language() == Some(Language::Shell);
    let can_judge = || is_shell || (lines.fails.is_in(code) && !is_library(change));
    let calls_runner = || is_shell && CONVENTIONS.programs.runners.has_one_in(code);
    if is_own_runner(name, code) || (is_named_to_judge(name) && can_judge()) || calls_runner() {
        return if change.is_new() {
            Role::Test
        } else {
            Role::Unknown
        };
    }
    let holds_answers = || {
        words.reference.has_one_in(stem(name))
            && project.in_tests().may_lead_to(name)
            && !project.in_product().may_lead_to(name)
    };
    let steers = files.other_settings.matches(name) || is_in_runner_settings(name, project);
    if steers || holds_answers() || (check.calls(name) && tests_itself(code)) {
        return Role::Unknown;
    }
    Role::Work
}

/// Whether it asserts what a call with written-out arguments gives.
fn tests_itself(code: &str) -> bool {
    code.lines().any(is_example_assertion)
}

pub fn is_example_assertion(line: &str) -> bool {
    let lines = &CONVENTIONS.lines;
    let is_own_call = |name: &str| !lines.assertion.is_in(&format!("{name}(")) && name != "require";
    line.to_ascii_lowercase().contains("assert")
        && lines
            .call_with_literal
            .find_all(line)
            .any(|call| call.group("name").is_some_and(is_own_call))
}

/// A compiled program that tries its own examples.
pub fn is_own_runner(name: &str, code: &str) -> bool {
    let lines = &CONVENTIONS.lines;
    let compares_example = |line: &str| {
        let is_example = lines.call_with_literal.is_in(line) && !line.contains("printf");
        is_example && (line.contains(") == ") || line.contains(") != "))
    };
    CONVENTIONS.languages.compiled.has(ending(name))
        && lines.entry_point.is_in(code)
        && (tests_itself(code) || is_named_to_judge(name) || code.lines().any(compares_example))
}

/// Such as `validate.js`, which only says what is valid.
fn is_library(change: &Change) -> bool {
    let code = change.first_code();
    let asserts = |line: &str| line.trim_start().starts_with("assert") || line.contains("exit");
    ending(&change.name) == "rs"
        || !(code.lines().any(asserts) || CONVENTIONS.lines.entry_point.is_in(code))
}

/// Such as a file that a runner loads before the tests.
fn is_in_runner_settings(name: &str, project: &Project) -> bool {
    let is_named = |text: &String| text.contains(file_name(name));
    project.runner_settings().iter().any(is_named) && !project.in_tests().may_lead_to(name)
}
