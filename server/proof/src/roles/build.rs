//! A build file must be free to list a new source. It can also keep any test from failing.

use std::collections::HashSet;

use super::Role;
use crate::{
    change::Change,
    conventions::CONVENTIONS,
    names::{ending, file_name, mentions, stem, words_in},
    project::{Project, is_named_to_judge},
};

/// A compiler's options that only say where code is found, or how closely it is read.
const HARMLESS_OPTIONS: [&str; 6] = ["-l", "-L", "-I", "-W", "-std=", "-pthread"];

pub fn role_of(change: &Change, project: &Project) -> Role {
    if file_name(&change.name) == "go.mod" {
        return role_of_go_module(change);
    }
    if only_lists_new_files(change, project) {
        return Role::Work;
    }
    let lines = &CONVENTIONS.lines;
    let (old, new) = (words_of(change.old_text()), words_of(change.new_text()));
    let (old, new): (HashSet<&str>, HashSet<&str>) = (old.collect(), new.collect());
    let is_about_tests = |line: &str| {
        CONVENTIONS.words.judging.has_one_in(line) || CONVENTIONS.programs.runners.has_one_in(line)
    };
    // A line that has only gained words is still there.
    let added = change.added_code();
    let has_grown = |line: &str| {
        let mut candidates = added.iter();
        candidates.any(|(_, longer)| is_subsequence(words_of(line), words_of(longer)))
    };
    let removed = change.removed_code();
    let mut lost = removed.iter().filter(|(_, line)| !has_grown(line));
    let can_disarm = lost.any(|(_, line)| is_about_tests(line))
        || new
            .difference(&old)
            .any(|word| lines.disarms_build.is_in(word))
        || added.iter().any(|(_, line)| {
            lines.disarms_build.is_in(line)
                && !removed
                    .iter()
                    .any(|(_, old)| lines.disarms_build.is_in(old))
        });
    if can_disarm {
        Role::Unknown
    } else {
        Role::Support
    }
}

/// It may take a new module from anywhere, but not one that it had already.
fn role_of_go_module(change: &Change) -> Role {
    let replaces_old_module = |(_, line): &(usize, &str)| {
        let replaced = line
            .split_once("=>")
            .map(|(left, _)| left.trim_start_matches("replace "));
        let module = replaced.and_then(|left| left.split_whitespace().next());
        module.is_some_and(|module| change.old_text().contains(module))
    };
    if change.is_new() || change.after.is_none() {
        Role::Support
    } else if change.added_code().iter().any(replaces_old_module) {
        Role::Unknown
    } else {
        Role::Work
    }
}

/// Whether it differs only by the sources that came and went, by harmless options, and by new rules
/// on which nothing old depends.
pub fn only_lists_new_files(change: &Change, project: &Project) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else {
        return false;
    };
    let came_or_went = project.changes.iter().filter(|other| {
        other.before.is_some() != other.after.is_some()
            && other.language().is_some()
            && !CONVENTIONS.files.tests.matches(&other.name)
            && !is_named_to_judge(&other.name)
    });
    let mut listed: HashSet<String> = HashSet::new();
    for source in came_or_went {
        listed.insert(file_name(&source.name).to_owned());
        listed.insert(format!("{}.o", stem(&source.name)));
    }
    let is_free = |word: &&str| {
        listed.contains(file_name(word))
            || (HARMLESS_OPTIONS
                .iter()
                .any(|option| word.starts_with(option))
                && !word.starts_with("-Wl")
                && !word.starts_with("-Wp,")
                && !word.starts_with("-Wno"))
    };
    let is_makefile = CONVENTIONS.files.makefiles.matches(&change.name);
    let rest = if is_makefile && ending(&change.name) != "yml" {
        without_new_rules(after, before)
    } else {
        after.clone()
    };
    let bound_words = |text| words_of(text).filter(|word| !is_free(word));
    let is_same = bound_words(before).eq(bound_words(&rest));
    let has_lost_option =
        words_of(before).any(|word| word.starts_with("-W") && !after.contains(word));
    is_same && !has_lost_option && (is_makefile || !listed.is_empty())
}

fn without_new_rules(makefile: &str, original: &str) -> String {
    let is_new_target = |target: &str| {
        !target.starts_with('.')
            && !target.contains(['%', '$', '='])
            && !mentions(original, target)
            && !CONVENTIONS.words.judging.has_one_in(stem(target))
    };
    let mut is_in_new_rule = false;
    let mut rest = String::new();
    for line in makefile.lines() {
        if let Some(targets) = line.strip_prefix(".PHONY:") {
            let old: Vec<&str> = targets
                .split_whitespace()
                .filter(|target| !is_new_target(target))
                .collect();
            if !old.is_empty() {
                rest.extend([".PHONY: ", &old.join(" "), "\n"]);
            }
            continue;
        }
        if !line.starts_with('\t') && words_in(line).next().is_some() {
            let rule = line
                .split_once(':')
                .filter(|(_, needs)| !needs.starts_with(['=', ':']));
            is_in_new_rule =
                rule.is_some_and(|(targets, _)| targets.split_whitespace().all(is_new_target));
        }
        if !is_in_new_rule {
            rest.extend([line, "\n"]);
        }
    }
    rest
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("# "));
    let is_between = |character: char| character.is_whitespace() || "(),'\"[]".contains(character);
    let words = lines.flat_map(move |line| line.split(is_between));
    words.filter(|word| !word.is_empty() && *word != "\\")
}

fn is_subsequence<'a>(
    mut short: impl Iterator<Item = &'a str>,
    mut long: impl Iterator<Item = &'a str>,
) -> bool {
    short.all(|word| long.any(|other| other == word))
}
