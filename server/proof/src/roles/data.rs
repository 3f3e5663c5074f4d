//! A file that is no code is the product's, or a test's answer. Who refers to it tells which.

use super::Role;
use crate::{
    change::Change, command::Check, conventions::CONVENTIONS, names::ending, project::Project,
};

pub fn role_of(change: &Change, check: &Check, project: &Project) -> Role {
    let name = change.name.as_str();
    let (files, words) = (&CONVENTIONS.files, &CONVENTIONS.words);
    if check.inspects(name) {
        return Role::Work;
    }
    let is_reference = |name: &str| words.reference.has_one_in(name) || files.tables.matches(name);
    let may_be_read = || check.mentions.may_lead_to(name) || project.in_tests().may_lead_to(name);
    // A new `sum.in` is of no use without its `sum.want`.
    let has_twin = || change.is_new() && project.namesakes(name).any(|other| is_reference(other));
    if check.runs_code && may_be_read() && (is_reference(name) || has_twin()) {
        return Role::Test;
    }
    if words.reference.has_one_in(name) && !project.is_subject(name) {
        return Role::Unknown;
    }
    // Where no code is under test, such files are all that a check can judge.
    if !check.runs_code {
        return Role::Work;
    }
    if words.exemption.has_one_in(name) {
        return Role::Unknown;
    }
    if !project.has_product_code() {
        return Role::Work;
    }
    if check.mentions.has_file(name) || project.in_tests().has_file(name) {
        return Role::Unknown;
    }
    if project.in_product().has_file(name) {
        return Role::Work;
    }
    if files.other_settings.matches(name) {
        return Role::Unknown;
    }
    if CONVENTIONS.languages.prose.has(ending(name)) {
        // If tests need it, they read it.
        let is_linted =
            check.lints() && !project.in_tests().may_lead_to(name) && project.is_subject(name);
        return if is_linted { Role::Work } else { Role::Unknown };
    }
    if may_be_read() {
        // A test may name a locale or a template that only the product opens.
        let judges = [&check.mentions, project.in_tests()];
        let is_products = project.in_product().has_folder_of(name)
            && !judges.iter().any(|mentions| mentions.has_folder_of(name));
        if is_products {
            Role::Support
        } else {
            Role::Unknown
        }
    } else if files.products.matches(name) {
        Role::Work
    } else {
        Role::Support
    }
}
