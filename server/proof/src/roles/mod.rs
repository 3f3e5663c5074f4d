//! Sorts the agent's changes. Only what is known to be work is taken for work.

mod build;
mod data;
mod embedded;
mod manifest;
mod packages;
mod refactoring;
pub mod rust_items;
mod source;
#[cfg(test)]
mod tests;

use std::{cell::LazyCell, rc::Rc};

use self::{embedded::EmbeddedTests, refactoring::Refactoring};
pub use self::{
    embedded::ORIGINAL_EXAMPLE,
    source::{is_example_assertion, is_own_runner},
};
use crate::{
    change::Change,
    command::Check,
    conventions::CONVENTIONS,
    names::file_name,
    project::Project,
    work::{Edit, Edits},
};

/// What a changed file is to one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Work,
    /// A test, its data or its helper.
    Test,
    /// It runs the tests, or steers what does.
    Runner,
    /// A build file or data. It may carry a pass if the tests are seen to pass by name.
    Support,
    /// A test may have read it as its answer, or it may have kept one from failing.
    Unknown,
}

/// The agent's changes, as one check must see them.
#[derive(Default)]
pub struct Sorted {
    /// Source code and the product's data, without any tests that it holds.
    pub work: Vec<Rc<Change>>,
    /// Of a source that holds tests, these alone.
    pub tests: Vec<Rc<Change>>,
    /// They leave the work alone, each with the role of what it puts back.
    put_back: Vec<(Role, String, Edit)>,
    /// They give the old code with the agent's tests.
    pub old_code: Edits,
    /// Whether a protected file was changed, or one that keeping would not bring.
    pub has_more_than_tests: bool,
}

impl Sorted {
    pub fn of(project: &Project, check: &Check, protected: &[String], passed_before: bool) -> Self {
        let mut sorted = Self::default();
        let (mut work, mut tests, mut of_packages) = (Vec::new(), Vec::new(), Vec::new());
        for change in &project.changes {
            let name = &change.name;
            if protected.binary_search(name).is_ok() {
                sorted.forbid(name);
            } else if packages::is_installed(project.work, name) {
                of_packages.push(name.as_str());
            } else {
                let role = role_of(change, check, project);
                match role {
                    Role::Work => work.push(change),
                    Role::Test => tests.push(change),
                    _ => sorted.add(role, name, Edit::Original),
                }
                // The agent's tests may need its packages and its build, even on the old code.
                if matches!(role, Role::Work | Role::Support)
                    && !CONVENTIONS.files.says_how_to_build(name)
                {
                    sorted.old_code.insert(name.clone(), Edit::Original);
                }
            }
        }
        sorted.add_tests_and_work(&tests, &work, check, passed_before);

        // What git ignores is never kept, so a pass must not rest on it.
        for name in project.work.ignored_changes() {
            if packages::is_installed(project.work, name) {
                of_packages.push(name);
            } else {
                sorted.forbid(name);
            }
        }
        for name in packages::not_from_an_install(project.work, &of_packages) {
            sorted.forbid(name);
        }
        sorted
    }

    fn add_tests_and_work(
        &mut self,
        tests: &[&Rc<Change>],
        work: &[&Rc<Change>],
        check: &Check,
        passed_before: bool,
    ) {
        let sources: Vec<&Change> = work.iter().map(|change| &***change).collect();
        let refactoring = LazyCell::new(|| Refactoring::of(&sources, passed_before));
        let follows_renaming = |old: &str, new: &str| refactoring.explains(old, new);
        for &test in tests {
            if let (Some(before), Some(after)) = (&test.before, &test.after)
                && follows_renaming(before, after)
            {
                self.old_code.insert(test.name.clone(), Edit::Original);
            } else {
                self.add(Role::Test, &test.name, Edit::Original);
                self.tests.push(Rc::clone(test));
            }
        }
        let embedded_tests = EmbeddedTests::among(&sources, check.text.contains("doctest"));
        for &source in work {
            let embedded = embedded_tests.take_apart(source, &follows_renaming);
            if let Some(text) = embedded.with_old_tests {
                self.add(Role::Test, &source.name, Edit::Text(text));
            }
            if let Some(text) = embedded.with_old_code {
                self.old_code.insert(source.name.clone(), Edit::Text(text));
            }
            self.tests.extend(embedded.tests.map(Rc::new));
            self.work
                .push(embedded.code.map_or_else(|| Rc::clone(source), Rc::new));
        }
    }

    fn forbid(&mut self, name: &str) {
        self.add(Role::Runner, name, Edit::Original);
        self.has_more_than_tests = true;
    }

    fn add(&mut self, role: Role, name: &str, edit: Edit) {
        self.put_back.push((role, name.to_owned(), edit));
    }

    pub fn names(&self, role: Role) -> impl Iterator<Item = &String> {
        let all = self.put_back.iter();
        all.filter_map(move |(own, name, _)| (*own == role).then_some(name))
    }

    pub fn has(&self, role: Role) -> bool {
        self.names(role).next().is_some()
    }

    /// What puts back all but the work and the changes with these roles.
    pub fn keeping(&self, roles: &[Role]) -> Edits {
        let edits = self
            .put_back
            .iter()
            .filter(|(role, ..)| !roles.contains(role));
        edits
            .map(|(_, name, edit)| (name.clone(), edit.clone()))
            .collect()
    }
}

fn role_of(change: &Change, check: &Check, project: &Project) -> Role {
    let (name, files) = (change.name.as_str(), &CONVENTIONS.files);
    let steers_linter = files.linter_settings.matches(name) && check.lints();
    let shadows = change.is_new() && files.shadows.matches(name);
    if (files.runner_settings.matches(name) || steers_linter || shadows) && !check.inspects(name) {
        Role::Runner
    } else if files.tests.matches(name) && !check.inspects(name) {
        Role::Test
    } else if let Some(keys) = CONVENTIONS.manifests.get(file_name(name)) {
        unless_inspected(manifest::role_of(change, keys), name, check)
    } else if files.dependencies.matches(name) {
        Role::Work
    } else if files.makefiles.matches(name) || files.builds.matches(name) {
        unless_inspected(build::role_of(change, project), name, check)
    } else if change.language().is_some() {
        unless_inspected(source::role_of(change, check, project), name, check)
    } else if check.has_last_word(name) && !change.is_new() && !project.is_subject(name) {
        Role::Runner
    } else {
        data::role_of(change, check, project)
    }
}

/// A file that the check only looks into is what it judges.
fn unless_inspected(role: Role, name: &str, check: &Check) -> Role {
    if check.inspects(name) && !check.runs_code && !check.calls(name) {
        Role::Work
    } else {
        role
    }
}
