//! Installs, updates and removes skills.
//!
//! An install or update is all or nothing, and runs none of a skill's files. Each change has a
//! preview that names the user's files which it would take away, and keeps a copy of them first.

use std::sync::Arc;

use goalpost_agents::Roster;
use goalpost_model::{
    Locale, Phrase, Problem, phrase,
    skill::{OwnFiles, SkillInstall, SkillRequest, SkillUpdate, Skipped, StagedSkills},
};
use goalpost_support::{
    Result,
    text::{file_name, path_text},
};

use super::{
    changes::changes,
    installation::Installation,
    placement::{self, Placement},
    preview::describe_skill,
    stage::Staged,
    survey::Obstacle,
};
use crate::{
    own_files::Backups,
    source::{Fetcher, Replacement, Staging},
};

pub struct SkillInstaller {
    fetcher: Fetcher,
    backups: Backups,
    staging: Staging<Staged>,
}

impl SkillInstaller {
    pub(crate) fn new(fetcher: Fetcher, backups: Backups) -> Self {
        Self {
            fetcher,
            backups,
            staging: Staging::default(),
        }
    }

    /// Fetches a source's skills to be looked at.
    pub fn inspect(
        &self,
        roster: &Roster,
        request: &SkillRequest,
        locale: Locale,
    ) -> Result<StagedSkills> {
        let staged = Staged::fetch(&self.fetcher, request)?;
        let mut skills = Vec::new();
        for (name, copies) in &staged.skills {
            skills.push(describe_skill(roster, name, copies)?);
        }
        let skipped = Skipped::all(&staged.skipped, locale);
        let source = staged.source.clone();
        let commit = staged.commit.clone();
        Ok(StagedSkills {
            ticket: self.staging.hold(staged),
            source,
            commit,
            skills,
            skipped,
        })
    }

    /// Refuses whatever [`Self::install`] would, and writes nothing.
    pub fn preview_install(&self, roster: &Roster, request: &SkillInstall) -> Result<OwnFiles> {
        let sources = self.sources(request)?;
        let placements = self.plan_install(roster, request, &sources)?;
        Ok(self.own_files(&placements))
    }

    /// Returns the folders that were written.
    pub fn install(&self, roster: &Roster, request: &SkillInstall) -> Result<Vec<String>> {
        let sources = self.sources(request)?;
        let placements = self.plan_install(roster, request, &sources)?;
        self.carry_out(&placements)?;
        Ok(placements
            .iter()
            .map(|placement| path_text(&placement.folder))
            .collect())
    }

    /// Fetches a skill's source again, and says what would change.
    pub fn preview_update(
        &self,
        roster: &Roster,
        name: &str,
        project: Option<&str>,
    ) -> Result<SkillUpdate> {
        let project = roster.environment().optional_folder(project)?;
        let installations = Installation::all_of(roster, name, project.as_deref())?;
        let receipt = &installations[0].receipt;
        let mut staged = Staged::fetch_update(&self.fetcher, name, &installations[0])?;

        let placements = placement::for_update(&installations, &staged, name)?;
        let changes = changes(&placements)?;
        let own_files = self.own_files(&placements);
        staged.announced.clone_from(&own_files.paths);
        let to_commit = staged.commit.clone();
        let renamed_to = staged.renamed_to.clone();
        Ok(SkillUpdate {
            ticket: self.staging.hold(staged),
            name: name.to_owned(),
            from_commit: receipt.commit.clone(),
            to_commit,
            renamed_to,
            changes,
            own_files,
        })
    }

    pub fn update(
        &self,
        roster: &Roster,
        name: &str,
        project: Option<&str>,
        ticket: &str,
    ) -> Result<()> {
        let staged = self.staging.get(ticket)?;
        let project = roster.environment().optional_folder(project)?;
        let installations = Installation::all_of(roster, name, project.as_deref())?;
        let placements = placement::for_update(&installations, &staged, name)?;

        let own_files = self.own_files(&placements);
        if !own_files
            .paths
            .iter()
            .all(|path| staged.announced.contains(path))
        {
            let message =
                phrase!("The update would overwrite files of yours that its preview did not name.");
            let problem = Problem::conflict("skill-changed", message)
                .hint(phrase!("Check for updates again."));
            return Err(naming(&own_files, problem));
        }
        self.carry_out(&placements)
    }

    /// The edited files that a removal would take away. Files that the user added stay.
    pub fn preview_removal(
        &self,
        roster: &Roster,
        name: &str,
        project: Option<&str>,
    ) -> Result<OwnFiles> {
        let mut edited = Vec::new();
        for installation in to_remove(roster, name, project)? {
            edited.push(installation.edited_files()?);
        }
        Ok(self.backups.announce(&edited))
    }

    /// Returns the folders that it was removed from.
    pub fn remove(
        &self,
        roster: &Roster,
        name: &str,
        project: Option<&str>,
    ) -> Result<Vec<String>> {
        let installations = to_remove(roster, name, project)?;
        for installation in &installations {
            self.backups.keep(&installation.edited_files()?)?;
        }
        let mut folders = Vec::new();
        for installation in &installations {
            installation.uninstall()?;
            tracing::info!(folder = %installation.folder.display(), "removed a skill");
            folders.push(path_text(&installation.folder));
        }
        Ok(folders)
    }

    pub(crate) fn discard_staged(&self) {
        self.staging.clear();
    }

    fn sources(&self, request: &SkillInstall) -> Result<Vec<Arc<Staged>>> {
        request
            .tickets
            .iter()
            .map(|ticket| self.staging.get(ticket))
            .collect()
    }

    fn plan_install<'a>(
        &self,
        roster: &Roster,
        request: &SkillInstall,
        sources: &'a [Arc<Staged>],
    ) -> Result<Vec<Placement<'a>>> {
        let placements = placement::for_install(roster, request, sources)?;
        let is_clear = placements
            .iter()
            .all(|placement| placement.survey.obstacle.is_none());
        if is_clear || request.replace {
            return Ok(placements);
        }
        let own_files = self.own_files(&placements);
        let hint = if own_files.paths.is_empty() {
            phrase!("Leave it, or choose to replace it.")
        } else {
            phrase!(
                "Leave it, or choose to replace it. Your copies are then kept in %{folder}.",
                folder = own_files.kept_in
            )
        };
        let problem = Problem::conflict("skill-exists", what_is_in_the_way(&placements))
            .hint(hint)
            .on_command_line("--replace");
        Err(naming(&own_files, problem))
    }

    fn own_files(&self, placements: &[Placement]) -> OwnFiles {
        self.backups.announce(
            placements
                .iter()
                .map(|placement| &placement.survey.displaced),
        )
    }

    fn carry_out(&self, placements: &[Placement]) -> Result<()> {
        let mut replacements = Vec::new();
        for placement in placements {
            replacements.push(placement.prepare()?);
        }
        for placement in placements {
            self.backups.keep(&placement.survey.displaced)?;
        }
        Replacement::commit(replacements)?;
        for placement in placements {
            tracing::info!(folder = %placement.folder.display(), "installed a skill");
        }
        Ok(())
    }
}

/// With a project named, the user's own copy stays if the project has one.
fn to_remove(roster: &Roster, name: &str, project: Option<&str>) -> Result<Vec<Installation>> {
    let environment = roster.environment();
    let project = environment.optional_folder(project)?;
    Installation::all_of(roster, name, project.as_deref())
}

fn what_is_in_the_way(placements: &[Placement]) -> Phrase {
    for placement in placements {
        if let Some(Obstacle::OtherSource(installed)) = &placement.survey.obstacle {
            return phrase!(
                "The skill “%{name}” is installed from %{installed}. This would replace it with the one from %{source}.",
                name = file_name(&placement.folder),
                installed,
                source = placement.staged.source
            );
        }
    }
    let foreign: Vec<String> = placements
        .iter()
        .filter(|placement| placement.survey.obstacle == Some(Obstacle::ForeignSkill))
        .map(|placement| path_text(&placement.folder))
        .collect();
    match foreign.as_slice() {
        [] => phrase!("Installing would overwrite files that you added or edited."),
        [folder] => phrase!(
            "%{folder} exists, and Goalpost did not put it there.",
            folder
        ),
        folders => phrase!(
            "These exist, and Goalpost did not put them there: %{folders}.",
            folders = folders.join(", ")
        ),
    }
}

/// Gives the problem one field for each of the files.
fn naming(own_files: &OwnFiles, mut problem: Problem) -> Problem {
    for path in &own_files.paths {
        problem
            .fields
            .insert(path.clone(), phrase!("Yours, or may hold your edits."));
    }
    problem
}
