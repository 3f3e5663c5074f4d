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
            None if self.is_reference(name) || self.is_input_of_new_reference(name) => Role::Test,
            None if self.steers_judge(name) => Role::Settings,
            None if self.is_tests_helper(name) => Role::Test,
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
        let mut makefiles = self.reach.makefiles.iter();
        is_program
            || is_module
            || makefiles.any(|(original, making)| {
                let is_makefile = makefile::NAMES.contains(&file) || ending(file) == "mk";
                let is_beside = folder_of(original) == folder_of(name);
                is_beside && (is_makefile || making.targets.contains(file))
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

    /// Such as a table of cases, or a program's expected output.
    fn is_reference(&self, name: &str) -> bool {
        let is_table = CONVENTIONS.tables.matches(name) && !self.testing.is_empty();
        (is_table || CONVENTIONS.reference_words.has_one_in(name)) && self.may_be_read(name)
    }

    /// A new `sum.in` is of no use without its `sum.want`.
    fn is_input_of_new_reference(&self, name: &str) -> bool {
        let work = self.setting.work;
        let is_twin =
            |other: &&String| stem(other) == stem(name) && folder_of(other) == folder_of(name);
        let mut twins = work.changed().iter().filter(is_twin);
        self.may_be_read(name)
            && twins.any(|twin| self.is_reference(twin))
            && work.before(name).is_none()
    }

    /// Such as a list of tests to skip, or a script's helper.
    fn steers_judge(&self, name: &str) -> bool {
        let is_helper = CONVENTIONS.is_named_to_judge(name)
            && !self.testing.is_empty()
            && mentions(&self.reach.text, file_name(name));
        (is_helper || CONVENTIONS.exemption_words.has_one_in(name)) && self.may_be_read(name)
    }

    fn is_tests_helper(&self, name: &str) -> bool {
        let all_marks = self.testing.iter().map(|tools| &tools.helper_marks);
        let mut marks = all_marks.filter_map(|marks| marks.get(ending(name)));
        let has_one_of = |marks: &Vec<String>| {
            let text = self.setting.work.before(name).unwrap_or_default();
            marks.iter().any(|mark| text.contains(mark))
        };
        !self.is_subject(name) && marks.any(has_one_of)
    }

    /// Whether the check names the file or its folder, and it is not what the check is about.
    fn may_be_read(&self, name: &str) -> bool {
        let text = &self.reach.text;
        let folder = format!("{}/", folder_of(name));
        !self.is_subject(name) && (mentions(text, file_name(name)) || mentions(text, &folder))
    }

    fn is_subject(&self, name: &str) -> bool {
        CONVENTIONS.products.matches(name) || mentions(self.setting.goal, file_name(name))
    }
}
