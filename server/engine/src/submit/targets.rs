//! Finds on disk the folders that a submission names.

use std::collections::BTreeMap;

use goalpost_library::{
    package::Package,
    prompt::{NamedFolder, Targets},
};
use goalpost_model::{
    Problem,
    answers::Answers,
    folder::{Folder, FolderKind},
    form::{Field, Form, Widget},
    phrase,
    scope::{self, Access, Mark},
    submission::{Submission, Value},
};
use goalpost_support::{Environment, Result, text};
use goalpost_workspace::{describe_repository, find_repositories, relative_path};

const MOST_REPOSITORIES_NAMED: usize = 20;

pub struct TargetFinder<'a> {
    /// These have the names that the user gave them.
    pub remembered: Vec<Folder>,
    pub environment: &'a Environment,
}

impl TargetFinder<'_> {
    pub fn find(
        &self,
        package: &Package,
        form: &Form,
        answers: &Answers,
        submission: &Submission,
    ) -> Result<Targets> {
        let mut targets = Targets::default();
        for field in form.fields() {
            let items = answers.values.get(&field.name).map(Value::items);
            for item in items.unwrap_or_default() {
                let added = self.add_answer(&mut targets, field, &item);
                added.map_err(|problem| problem.at(&field.name))?;
            }
        }
        let field_name = |widget| {
            form.field_with(widget)
                .map_or("project", |field| &field.name)
        };
        targets.project = match &targets.output_vault {
            Some(vault) if package.runs_in_vault() => vault.clone(),
            // A draft may lack one. A submission that does has been refused by now.
            _ if submission.project.trim().is_empty() => return Ok(targets),
            _ => self
                .named_folder(FolderKind::Project, &submission.project)
                .map_err(|problem| problem.at(field_name(Widget::Project)))?,
        };
        targets.repositories = find_repositories(&targets.project.path)?;
        add_marks(&mut targets, &submission.repositories)
            .map_err(|problem| problem.at(field_name(Widget::Repositories)))?;
        Ok(targets)
    }

    fn add_answer(&self, targets: &mut Targets, field: &Field, item: &str) -> Result<()> {
        match field.widget {
            Widget::OutputVault => {
                targets.output_vault = Some(self.named_folder(FolderKind::Vault, item)?);
            }
            Widget::ReferenceVaults => {
                let vault = self.named_folder(FolderKind::Vault, item)?;
                targets.reference_vaults.push(vault);
            }
            Widget::ProjectReferences => {
                let (access, folder) = scope::split_reference(item);
                if access == Access::Write && !field.allowed_access.contains(&access) {
                    return Err(Problem::bad_input(
                        "invalid-answers",
                        access.not_allowed_for(folder),
                    ));
                }
                let project = self.named_folder(FolderKind::Project, folder)?;
                targets.references.push((project, access));
            }
            _ => {}
        }
        Ok(())
    }

    fn named_folder(&self, kind: FolderKind, typed: &str) -> Result<NamedFolder> {
        let path = self.environment.existing_folder(typed)?;
        let is_it = |folder: &&Folder| folder.kind == kind && path == *folder.path;
        let name = match self.remembered.iter().find(is_it) {
            Some(folder) => folder.name.clone(),
            None => text::file_name(&path),
        };
        Ok(NamedFolder { name, path })
    }
}

/// Any folder of the project can be marked, also one that the search does not take for a repository.
fn add_marks(targets: &mut Targets, marks: &[Mark]) -> Result<()> {
    let project = targets.project.path.clone();
    let mut marked = BTreeMap::new();
    for mark in marks {
        let Some(path) = relative_path(&project, &project.join(mark.path.trim())) else {
            return Err(unknown_repository(&mark.path, targets));
        };
        let earlier = marked.insert(path.clone(), mark.access);
        if earlier.is_some_and(|earlier| earlier != mark.access) {
            let message = phrase!("“%{path}” is marked both read and write.", path);
            return Err(
                Problem::bad_input("invalid-answers", message).hint(phrase!("Choose only one."))
            );
        }
        if !targets.repositories.iter().any(|known| known.path == path) {
            targets
                .repositories
                .push(describe_repository(&project, path, None));
        }
    }
    targets.marks = marked
        .into_iter()
        .map(|(path, access)| Mark { path, access })
        .collect();
    Ok(())
}

fn unknown_repository(typed: &str, targets: &Targets) -> Problem {
    let repositories = targets.repositories.iter().take(MOST_REPOSITORIES_NAMED);
    let known: Vec<&str> = repositories.map(|known| known.path.as_str()).collect();
    let message = phrase!("The project has no repository “%{typed}”.", typed);
    Problem::bad_input("repository-unknown", message).hint(phrase!(
        "Choose one of: %{known}.",
        known = known.join(", ")
    ))
}
