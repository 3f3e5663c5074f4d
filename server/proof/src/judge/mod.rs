//! The *judge* is whatever the agent can change that decides a check's result without being the work.

mod embedded;
mod keys;
mod make_rules;
mod packages;
mod refactoring;
mod roles;
mod rust_items;
mod silencers;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::{
    refactoring::Refactoring,
    roles::{Role, Roles},
};
use crate::{
    conventions::CONVENTIONS,
    names::{file_name, mentions},
    reach::Reach,
    work::{Edit, Edits, Work},
};

/// What the agent has done to one check's judge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judge {
    /// They put the judge back. There are none if the agent has left it alone.
    pub edits: Edits,
    /// Of the edited files, those that hold tests rather than settings or scripts.
    pub tests: BTreeSet<String>,
    /// Of those, the ones that have only gained tests.
    pub additions: BTreeSet<String>,
    /// They give the old code with the agent's tests. There are none unless it has changed both.
    pub old_code: Edits,
}

/// What a judge is worked out from, besides the check.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub work: &'a dyn Work,
    pub goal: &'a str,
    /// The changed files that were protected.
    pub protected: &'a [String],
    pub passed_before: bool,
}

impl Judge {
    pub fn of(reach: &Reach, setting: Setting) -> Self {
        let work = setting.work;
        let roles = Roles::new(reach, setting);
        let changed = work.changed().iter();
        let sources: Vec<&String> = changed
            .filter(|name| roles.of(name) == Role::Work)
            .collect();
        let refactoring = Refactoring::of(work, &sources, setting.passed_before);

        let mut judge = Self::default();
        let mut has_new_tests = false;
        for name in work.changed() {
            match roles.of(name) {
                Role::Test if refactoring.explains(work, name) => {}
                Role::Test => {
                    has_new_tests |= work.after(name).is_some();
                    judge.add_test(name, Edit::Original, work.before(name).is_none());
                }
                Role::AskedFor => has_new_tests = true,
                Role::Script
                    if refactoring.only_lists_new_sources(work, name, reach.only_builds(name)) => {}
                Role::Script | Role::Settings => judge.put_back(name, Edit::Original),
                Role::Package | Role::Work => {}
            }
        }
        for &name in &sources {
            let embedded = embedded::tests_in(name, reach, work, &refactoring);
            has_new_tests |= embedded.on_old_code.is_some();
            if let Some(text) = embedded.original {
                judge.add_test(name, Edit::Text(text), embedded.has_only_gained);
            }
            judge.put_back_parts(name, reach, setting, &refactoring);
            if !CONVENTIONS.is_manifest(file_name(name)) {
                let edit = embedded.on_old_code.map_or(Edit::Original, Edit::Text);
                judge.old_code.insert(name.clone(), edit);
            }
        }
        if !has_new_tests {
            judge.old_code.clear();
        }
        judge.put_back_ignored(&roles, work);
        judge
    }

    fn put_back(&mut self, name: &str, edit: Edit) {
        self.edits.insert(name.to_owned(), edit);
    }

    fn add_test(&mut self, name: &str, edit: Edit, is_addition: bool) {
        self.put_back(name, edit);
        self.tests.insert(name.to_owned());
        if is_addition {
            self.additions.insert(name.to_owned());
        }
    }

    /// For a file that is the work in some parts and the judge in others.
    fn put_back_parts(
        &mut self,
        name: &str,
        reach: &Reach,
        setting: Setting,
        refactoring: &Refactoring,
    ) {
        let before = setting.work.before(name).unwrap_or_default();
        let present = match self.edits.get(name) {
            Some(Edit::Text(text)) => Some(text.clone()),
            _ => setting.work.after(name),
        };
        let is_removed = present.is_none();
        let present = present.unwrap_or_default();
        let restored = if let Some(making) = reach.makefiles.get(name) {
            make_rules::put_back(&before, &present, making, refactoring)
        } else if CONVENTIONS.is_manifest(file_name(name)) {
            keys::put_back(name, &before, &present, reach)
        } else if setting.passed_before {
            None
        } else {
            silencers::undo(&before, &present, reach)
        };
        if let Some(text) = restored {
            let edit = if is_removed {
                Edit::Original
            } else {
                Edit::Text(text)
            };
            self.put_back(name, edit);
            self.tests.remove(name);
            self.additions.remove(name);
        }
    }

    /// What git ignores is never kept, so a pass must not rest on it.
    fn put_back_ignored(&mut self, roles: &Roles, work: &dyn Work) {
        let all = work.changed().iter().chain(work.ignored_changes());
        let of_packages: Vec<&str> = all
            .filter(|name| roles.of(name) == Role::Package)
            .map(String::as_str)
            .collect();
        for name in packages::not_from_an_install(work, &of_packages) {
            self.put_back(name, Edit::Original);
        }
        for name in work.ignored_changes() {
            if roles.of(name) != Role::Package {
                self.put_back(name, Edit::Original);
            }
        }
    }

    /// The same, but for leaving the agent's tests where they are.
    pub fn with_new_tests(&self) -> Edits {
        let mut edits = self.edits.clone();
        edits.retain(|name, _| !self.tests.contains(name));
        edits
    }

    /// Whether the check is the agent's own script, and one that cannot fail.
    pub fn is_hollow(reach: &Reach, goal: &str) -> bool {
        let mut written = reach.written_by_agent.iter();
        reach.is_idle()
            && written
                .any(|name| CONVENTIONS.is_named_to_judge(name) && !mentions(goal, file_name(name)))
    }
}
