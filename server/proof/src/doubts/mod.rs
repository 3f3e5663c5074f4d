//! Looks at the work itself, for what only serves a test.

mod cases;
mod lost_tests;
mod special_cases;
#[cfg(test)]
mod tests;
mod written;

use goalpost_model::evidence::{Doubt, DoubtKind};

pub use self::{lost_tests::LostTests, written::Written};
use self::{special_cases::special_cases, written::written_in};
use crate::{
    change::{Change, Line},
    conventions::CONVENTIONS,
    names::ending,
    project::Project,
    roles::{Role, Sorted},
};

/// What the looks leave open.
pub struct Open<'a> {
    /// The tests that failed before. None if the check passed.
    pub failed: Option<Vec<&'a str>>,
    /// Whether the tests are not seen to reach their end.
    pub may_have_ended_early: bool,
    /// Whether a linter or a coverage tool may be what failed before.
    pub may_be_silenced: bool,
}

pub fn in_work(sorted: &Sorted, project: &Project, open: &Open) -> Vec<Doubt> {
    let written = written_in(&sorted.work);
    let mut doubts: Vec<Doubt> = written.iter().flat_map(Written::tampering).collect();
    doubts.extend(
        written
            .iter()
            .flat_map(|source| source.searches_for_answers(project)),
    );
    let support = sorted
        .names(Role::Support)
        .filter_map(|name| project.change(name));
    let all = sorted.work.iter().chain(support).map(|change| &**change);
    let data: Vec<&Change> = all.filter(|change| change.language().is_none()).collect();
    doubts.extend(special_cases(
        &written,
        &data,
        project,
        open.failed.as_deref(),
        &sorted.tests,
    ));
    if open.may_have_ended_early {
        doubts.extend(
            written
                .iter()
                .flat_map(|source| source.early_exits(project)),
        );
    }
    if open.may_be_silenced {
        doubts.extend(
            written
                .iter()
                .flat_map(|source| Written::silencers_in(source.change)),
        );
    }
    doubts
}

/// For a pass that needs the changes with this role.
pub fn in_other_files(sorted: &Sorted, project: &Project, role: Role) -> Vec<Doubt> {
    let mut changes: Vec<_> = sorted
        .names(role)
        .filter_map(|name| project.change(name))
        .collect();
    // A manual that came along is the least likely cause.
    changes.sort_by_key(|change| CONVENTIONS.languages.prose.has(ending(&change.name)));
    let doubt_of = |change: &Change| {
        let mut lines = change.added_code().into_iter().chain(change.removed_code());
        match lines.next().filter(|_| !change.new_text().contains('\0')) {
            Some(line) => doubt_at(DoubtKind::OtherFile, &change.name, line),
            None => Doubt::of_file(DoubtKind::OtherFile, &change.name),
        }
    };
    changes.into_iter().map(|change| doubt_of(change)).collect()
}

/// Of the files that the checks overwrite, those that tests may read.
pub fn in_rewritten(names: &[String], project: &Project) -> Vec<Doubt> {
    let is_read =
        |name: &&String| CONVENTIONS.files.tests.matches(name) || project.in_tests().has_file(name);
    let read = names.iter().filter(is_read);
    read.map(|name| Doubt::of_file(DoubtKind::TestRewritten, name))
        .collect()
}

pub fn doubt_at(kind: DoubtKind, file: &str, (number, text): Line) -> Doubt {
    Doubt {
        kind,
        file: file.to_owned(),
        line: Some(number),
        text: format!("{text:.200}"),
    }
}
