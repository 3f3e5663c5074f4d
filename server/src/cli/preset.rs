//! `goalpost preset`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use goalpost_engine::Engine;
use goalpost_library::presets::{Starter, write_starter};
use goalpost_model::{
    Problem, phrase,
    preset::{Origin, PackageSource, PresetSummary, StagedPreset, Trust, TrustRequest},
    share::join_words,
};
use goalpost_support::{Result, text::path_text};
use serde_json::json;

use super::{
    check,
    common::{Common, Exit, LOCALE},
    skill::{announce_own_files, skipped_line},
    terminal::{self, BOLD, DIM, PLAIN, WARNING, styled},
};

#[derive(Subcommand)]
pub enum Preset {
    /// List presets
    List {
        /// The project whose own presets are listed too
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
    },
    /// Show the presets in a project's .goalpost/presets with their probes and skills, then trust them
    Trust {
        /// Only this one
        id: Option<String>,
        /// The project's folder
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Show a package's requirements and probes, then add it
    Add {
        /// A folder, a zip, the URL of a zip or a git source; with --catalog, a preset's id
        source: String,
        /// The address of a catalog to take the preset from
        #[arg(long, value_name = "URL")]
        catalog: Option<String>,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove an installed preset
    Remove { id: String },
    /// Write the smallest package that works, to start from
    New {
        /// Also write a panel, templates for each agent and a skill
        #[arg(long)]
        full: bool,
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Preset {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        match self {
            Self::List { project } => list(common, &project)?,
            Self::Trust { id, project, yes } => {
                let ids = trust(&*common.engine()?, &project, id.as_deref(), yes)?;
                let text = styled(PLAIN, &format!("Trusted {}", ids.join(", ")));
                common
                    .terminal()
                    .answer(&json!({ "trusted": ids }), |_| text);
            }
            Self::Add {
                source,
                catalog,
                yes,
            } => return add(common, &PackageSource { source, catalog }, yes),
            Self::Remove { id } => remove(common, &id)?,
            Self::New { folder, full } => start_new(
                common,
                &folder,
                if full { Starter::Full } else { Starter::Small },
            )?,
        }
        Ok(Exit::Success)
    }
}

fn list(common: &Common, project: &Path) -> Result<()> {
    let engine = common.engine()?;
    let mut presets = engine.library.presets.list(LOCALE);
    let mut of_team = engine.library.presets.of_team(project, LOCALE);
    of_team.retain(|preset| preset.trust != Trust::Trusted);
    presets.extend(
        of_team
            .into_iter()
            .map(|preset| preset.details.preset.summary),
    );
    let heading = ["ID", "VERSION", "FROM", "STATE", "NAME"];
    common.terminal().answer(&presets, |presets| {
        terminal::table(heading, presets.iter().map(row))
    });
    Ok(())
}

fn row(preset: &PresetSummary) -> [String; 5] {
    let origin = match preset.origin {
        Origin::Bundled => "bundled",
        Origin::Installed => "installed",
        Origin::Folder => "folder",
        Origin::Project => "project",
    };
    let state = if preset.enabled {
        "on"
    } else if preset.turned_off {
        "off"
    } else if preset.origin == Origin::Project {
        "untrusted"
    } else {
        "disabled"
    };
    [
        preset.id.clone(),
        preset.version.clone().unwrap_or_default(),
        origin.to_owned(),
        state.to_owned(),
        preset.name.clone(),
    ]
}

fn add(common: &Common, source: &PackageSource, already_agreed: bool) -> Result<Exit> {
    let engine = common.engine()?;
    let installer = &engine.library.preset_installer;
    let staged = installer.inspect(source, LOCALE)?;
    for preset in &staged.presets {
        terminal::tell(&preview(preset));
    }
    for skipped in &staged.skipped {
        terminal::tell(&skipped_line(skipped));
    }
    announce_own_files(&installer.preview_install(&staged.ticket)?);
    terminal::confirm("Install?", already_agreed)?;

    let added = installer.install(&staged.ticket, LOCALE)?;
    let line = |preset: &PresetSummary| styled(PLAIN, &format!("Installed {}\n", preset.id));
    common
        .terminal()
        .answer(&added, |added| added.iter().map(line).collect());
    for preset in &staged.presets {
        let id = &preset.details.preset.summary.id;
        if added.iter().all(|added| added.id != *id) {
            terminal::tell(&styled(
                WARNING,
                &format!("{id} is left out, since it has an error."),
            ));
        }
    }
    let is_whole = staged.skipped.is_empty() && added.len() == staged.presets.len();
    Ok(if is_whole {
        Exit::Success
    } else {
        Exit::Failure
    })
}

/// Returns the ids of those that are now trusted.
fn trust(
    engine: &Engine,
    project: &Path,
    id: Option<&str>,
    already_agreed: bool,
) -> Result<Vec<String>> {
    let mut offered = engine.library.presets.of_team(project, LOCALE);
    offered.retain(|preset| id.is_none_or(|id| preset.details.preset.summary.id == id));
    if offered.is_empty() {
        let folder = project.join(".goalpost/presets");
        let message = phrase!("%{folder} has no such preset.", folder = folder.display());
        return Err(Problem::not_found("preset-unknown", message));
    }
    let mut ids = Vec::new();
    for preset in offered {
        let request = TrustRequest {
            id: preset.details.preset.summary.id.clone(),
            project: preset.project,
            digest: preset.digest,
        };
        if preset.trust != Trust::Trusted {
            terminal::tell(&preview(&StagedPreset {
                details: preset.details,
                replaces: None,
            }));
            if preset.trust == Trust::Changed {
                terminal::tell(&styled(WARNING, "  It has changed since you trusted it."));
            }
            if !already_agreed && terminal::ask("Trust it?") != Some(true) {
                return Err(Problem::bad_input(
                    "preset-untrusted",
                    phrase!("The preset “%{id}” is not trusted.", id = request.id),
                )
                .hint(phrase!(
                    "To trust it without a question: `goalpost preset trust %{id} --yes`.",
                    id = request.id
                )));
            }
            engine.library.presets.trust(&request)?;
        }
        ids.push(request.id);
    }
    Ok(ids)
}

/// The id of the preset that a name means in a project. One of the team's is first shown and trusted.
pub fn id_in(engine: &Engine, project: &Path, name: &str) -> Result<String> {
    let presets = &engine.library.presets;
    match presets.id_in(project, name) {
        Err(problem) if problem.code == "preset-untrusted" => {
            trust(engine, project, Some(name), false)?;
            presets.id_in(project, name)
        }
        found => found,
    }
}

fn preview(staged: &StagedPreset) -> String {
    let preset = &staged.details.preset;
    let diagnostics = check::annotate(&preset.summary.diagnostics, Path::new(""));
    let title = styled(BOLD, &id_and_version(&preset.summary));
    let description = styled(PLAIN, &preset.summary.description);

    let mut lines = vec![format!("{diagnostics}{title}  {description}")];
    for requirement in &preset.requirements {
        lines.push(styled(PLAIN, &format!("  needs {}", requirement.cache_key)));
        if let Some(source) = &requirement.source {
            lines.push(styled(PLAIN, &format!("    from {source}")));
        }
        if !requirement.probe.is_empty() {
            let command = styled(PLAIN, &join_words(&requirement.probe));
            lines.push(format!("    {} {command}", styled(WARNING, "will run:")));
        }
    }
    lines.dedup();
    if let Some(old) = &staged.replaces {
        lines.push(styled(DIM, &format!("  replaces {}", id_and_version(old))));
    }
    lines.join("\n")
}

fn id_and_version(preset: &PresetSummary) -> String {
    let version = preset.version.as_deref().unwrap_or_default();
    format!("{} {version}", preset.id)
}

fn remove(common: &Common, id: &str) -> Result<()> {
    let engine = common.engine()?;
    let installer = &engine.library.preset_installer;
    announce_own_files(&installer.preview_removal(id)?);
    installer.remove(id)?;
    let text = styled(PLAIN, &format!("Removed {id}"));
    common.terminal().answer(&json!({ "id": id }), |_| text);
    Ok(())
}

fn start_new(common: &Common, folder: &Path, starter: Starter) -> Result<()> {
    let id = write_starter(folder, starter)?;
    let path = path_text(folder);
    let word = join_words(std::slice::from_ref(&path));
    let text = format!(
        "Wrote the preset {id}. Next:\n  goalpost check {word}\n  goalpost --presets {word}"
    );
    let result = json!({ "id": id, "path": path });
    common.terminal().answer(&result, |_| styled(PLAIN, &text));
    Ok(())
}
