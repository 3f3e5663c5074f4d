//! Puts back the parts of a Makefile that a check reaches. The agent's new targets stay.

use std::collections::BTreeSet;

use super::refactoring::Refactoring;
use crate::{
    names::mentions,
    reach::{
        Making,
        makefile::{Makefile, Statement},
    },
};

/// They steer every recipe.
const SPECIAL_VARIABLES: [&str; 6] = ["SHELL", "MAKEFLAGS", "PATH", "CFLAGS", "CPPFLAGS", "CC"];

/// None if those parts are as they were.
pub fn put_back(
    before: &str,
    after: &str,
    making: &Making,
    refactoring: &Refactoring,
) -> Option<String> {
    let (old, new) = (Makefile::parse(before), Makefile::parse(after));
    let used = variables_used(&Makefile::parse(&making.whole_text), &making.targets);
    let (old_judge, _) = split(&old, &making.targets, &used);
    let (new_judge, new_rest) = split(&new, &making.targets, &used);
    let is_default_kept = old.default_target() == new.default_target();
    if is_default_kept && refactoring.build_words(&old_judge) == refactoring.build_words(&new_judge)
    {
        return None;
    }
    Some(format!("{old_judge}{new_rest}"))
}

/// The text of the statements that count for the targets, and that of the others.
fn split(makefile: &Makefile, targets: &BTreeSet<String>, used: &str) -> (String, String) {
    let (mut judge, mut rest) = (String::new(), String::new());
    for (statement, text) in &makefile.statements {
        let counts = match statement {
            Statement::Rule { targets: own, .. } if own == &[".PHONY"] => false,
            Statement::Rule { targets: own, .. } => {
                own.iter().any(|target| target.starts_with('.'))
                    || is_reached(makefile, statement, targets)
            }
            Statement::Variable { name, .. } => {
                name.starts_with('.')
                    || text.starts_with("export ")
                    || SPECIAL_VARIABLES.contains(&name.as_str())
                    || mentions(used, name)
            }
            Statement::Directive => true,
        };
        if counts { &mut judge } else { &mut rest }.push_str(text);
    }
    (judge, rest)
}

fn is_reached(makefile: &Makefile, rule: &Statement, targets: &BTreeSet<String>) -> bool {
    targets.iter().any(|target| makefile.makes(rule, target))
}

/// Text that names each of them.
fn variables_used(makefile: &Makefile, targets: &BTreeSet<String>) -> String {
    let mut used = String::new();
    for (statement, text) in &makefile.statements {
        if is_reached(makefile, statement, targets) {
            used.push_str(text);
        }
    }
    // Backwards, since a variable is mostly made of earlier ones.
    for (statement, _) in makefile.statements.iter().rev() {
        if let Statement::Variable { name, value } = statement
            && mentions(&used, name)
        {
            used.extend([value, "\n"]);
        }
    }
    used
}
