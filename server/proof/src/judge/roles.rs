//! What a changed file is to one check.

use super::{Setting, packages};
use crate::{
    conventions::{CONVENTIONS, Ecosystem},
    names::{ending, file_name, folder_of, mentions, stem},
    reach::{Call, Reach, makefile},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Test,
    /// A new test or script that the check calls by its name.
    AskedFor,
    Script,
    Settings,
    /// A file of an installed package.
    Package,
    /// Some parts of it may still be the judge's.
    Work,
}

pub struct Roles<'a> {
    reach: &'a Reach,
    setting: Setting<'a>,
    testing: Vec<&'static Ecosystem>,
    linting: Vec<&'static Ecosystem>,
}

impl<'a> Roles<'a> {
    pub fn new(reach: &'a Reach, setting: Setting<'a>) -> Self {
        Self {
            reach,
            setting,
            testing: reach.testing(),
            linting: reach.linting(),
        }
    }

    pub fn of(&self, name: &str) -> Role {
        if self.setting.protected.iter().any(|own| own == name) {
            return Role::Settings;
        }
        if packages::is_installed(self.setting.work, name) {
            return Role::Package;
        }
        let is_added = || self.setting.work.before(name).is_none();
        if self.reach.written_by_agent.contains(name) {
            return if self.is_test(name) || CONVENTIONS.is_named_to_judge(name) {
                Role::AskedFor
            } else {
                Role::Work
            };
        }
        if self.is_settings(name) || (self.shadows_something(name) && is_added()) {
            return Role::Settings;
        }
        if self.is_test(name) {
            return if self.is_named_by_check(name) && is_added() {
                Role::AskedFor
            } else {
                Role::Test
            };
        }
        match self.reach.scripts.get(name) {
            Some(call) if self.is_judging_script(name, *call) => Role::Script,
            None if self.is_read_by_judge(name) => Role::Settings,
            _ => Role::Work,
        }
    }

    fn is_test(&self, name: &str) -> bool {
        let is_called = self.reach.scripts.contains_key(name);
        (is_called && CONVENTIONS.common.tests.matches(name))
            || self.testing.iter().any(|tools| tools.tests.matches(name))
    }

    fn is_settings(&self, name: &str) -> bool {
        let mut linting = self.linting.iter();
        self.reach.option_files.contains(name)
            || self
                .testing
                .iter()
                .any(|tools| tools.settings.matches(name))
            || linting.any(|tools| tools.lint_settings.matches(name))
    }

    /// Whether a new file of this name takes the place of a program, a Makefile or a target's recipe.
    fn shadows_something(&self, name: &str) -> bool {
        let file = file_name(name);
        let is_program = self.reach.calls(file) && folder_of(name).ends_with("bin");
        // `python -m` looks in the project's folder first.
        let module = name.split(['/', '.']).next().unwrap_or(name);
        let is_module = ending(name) == "py"
            && self.reach.calls(module)
            && CONVENTIONS.is_runner_or_linter(module);
        let mut makefiles = self.reach.make_targets.iter();
        is_program
            || is_module
            || makefiles.any(|(original, targets)| {
                let is_makefile = makefile::NAMES.contains(&file) || ending(file) == "mk";
                let is_beside = folder_of(original) == folder_of(name);
                is_beside && (is_makefile || targets.contains(file))
            })
    }

    /// As a path, as a Python module, or as one of cargo's targets.
    fn is_named_by_check(&self, name: &str) -> bool {
        let text = &self.reach.text;
        let module = format!("{}.{}", folder_of(name).replace('/', "."), stem(name));
        mentions(text, file_name(name))
            || mentions(text, module.trim_start_matches('.'))
            || mentions(text, &format!("--test {}", stem(name)))
    }

    fn is_judging_script(&self, name: &str, call: Call) -> bool {
        let is_product = CONVENTIONS.products.matches(name);
        if CONVENTIONS.is_named_to_judge(name) {
            return !is_product || call.has_last_word || call.calls_judge;
        }
        let is_goals_subject = mentions(self.setting.goal, file_name(name));
        call.calls_judge || (call.has_last_word && !is_product && !is_goals_subject)
    }

    /// Such as a table of cases, a list of tests to skip, or a script's helper.
    fn is_read_by_judge(&self, name: &str) -> bool {
        let text = &self.reach.text;
        let is_reference = CONVENTIONS.reference_words.has_one_in(name);
        let is_helper = CONVENTIONS.is_named_to_judge(name) && !self.testing.is_empty();
        if CONVENTIONS.products.matches(name) || mentions(self.setting.goal, file_name(name)) {
            return false;
        }
        let is_mentioned = mentions(text, file_name(name));
        (is_reference && (is_mentioned || mentions(text, &format!("{}/", folder_of(name)))))
            || (is_helper && is_mentioned)
    }
}
