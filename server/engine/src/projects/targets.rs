//! Finds on disk the folders that a submission names.

use std::collections::BTreeMap;

use goalpost_model::{
    Problem,
    answers::Answers,
    folder::{Folder, FolderKind},
    form::{Form, Widget},
    phrase,
    scope::{self, Mark},
    submission::{Submission, Value},
};

use super::{
    find_repositories,
    repositories::{describe, relative_path},
};
use crate::{
    Engine, Result,
    package::Package,
    prompt::{NamedFolder, Targets},
    text,
};

impl Engine {
    pub(crate) fn targets(
        &self,
        package: &Package,
        form: &Form,
        answers: &Answers,
        submission: &Submission,
    ) -> Result<Targets> {
        let known = self.folders()?;
        let mut targets = Targets::default();
        for field in form.fields() {
            let find = |kind, typed: &str| {
                self.named_folder(&known, kind, typed)
                    .map_err(|problem| problem.at(&field.name))
            };
            for item in answers
                .values
                .get(&field.name)
                .map(Value::items)
                .unwrap_or_default()
            {
                match field.widget {
                    Widget::OutputVault => {
                        targets.output_vault = Some(find(FolderKind::Vault, &item)?)
                    }
                    Widget::ReferenceVaults => targets
                        .reference_vaults
                        .push(find(FolderKind::Vault, &item)?),
                    Widget::ProjectReferences => {
                        let (access, folder) = scope::split_reference(&item);
                        if access == scope::Access::Write && !field.allowed_access.contains(&access)
                        {
                            let message = access.not_allowed_for(folder);
                            return Err(
                                Problem::bad_input("invalid-answers", message).at(&field.name)
                            );
                        }
                        targets
                            .references
                            .push((find(FolderKind::Project, folder)?, access));
                    }
                    _ => {}
                }
            }
        }
        let name_of = |widget| {
            form.field_with(widget)
                .map_or("project", |field| field.name.as_str())
        };
        targets.project = match &targets.output_vault {
            Some(vault) if package.runs_in_vault() => vault.clone(),
            // A draft may lack one. A submission that does has been refused by now.
            _ if submission.project.trim().is_empty() => return Ok(targets),
            _ => self
                .named_folder(&known, FolderKind::Project, &submission.project)
                .map_err(|problem| problem.at(name_of(Widget::Project)))?,
        };
        targets.repositories = find_repositories(&targets.project.path)?;
        mark(&mut targets, &submission.repositories)
            .map_err(|problem| problem.at(name_of(Widget::Repositories)))?;
        Ok(targets)
    }

    fn named_folder(&self, known: &[Folder], kind: FolderKind, typed: &str) -> Result<NamedFolder> {
        let path = self.existing_folder(typed)?;
        let remembered = known
            .iter()
            .find(|folder| folder.kind == kind && path == *folder.path);
        Ok(NamedFolder {
            name: remembered.map_or_else(|| text::file_name(&path), |folder| folder.name.clone()),
            path,
        })
    }
}

/// Any folder of the project can be marked, also one that the search does not take for a repository.
fn mark(targets: &mut Targets, marks: &[Mark]) -> Result<()> {
    let mut marked = BTreeMap::new();
    for Mark {
        path: typed,
        access,
    } in marks
    {
        let folder = targets.project.path.join(typed.trim());
        let Some(path) = relative_path(&targets.project.path, &folder) else {
            let known = targets
                .repositories
                .iter()
                .take(20)
                .map(|repository| repository.path.as_str())
                .collect::<Vec<_>>()
                .join(", ");
            let problem = Problem::bad_input(
                "repository-unknown",
                phrase!("The project has no repository “%{typed}”.", typed),
            );
            return Err(problem.hint(phrase!("Choose one of: %{known}.", known)));
        };
        if marked
            .insert(path.clone(), *access)
            .is_some_and(|earlier| earlier != *access)
        {
            let problem = Problem::bad_input(
                "invalid-answers",
                phrase!("“%{path}” is marked both read and write.", path),
            );
            return Err(problem.hint(phrase!("Choose only one.")));
        }
        if !targets
            .repositories
            .iter()
            .any(|repository| repository.path == path)
        {
            targets
                .repositories
                .push(describe(&targets.project.path, path, None));
        }
    }
    targets.marks = marked
        .into_iter()
        .map(|(path, access)| Mark { path, access })
        .collect();
    Ok(())
}
