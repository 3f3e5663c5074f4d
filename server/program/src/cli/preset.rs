//! `goalpost preset`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use goalpost_library::presets::write_starter;
use goalpost_model::{
    preset::{Origin, PackageSource, PresetSummary, StagedPreset},
    share::join_words,
};
use goalpost_support::{Result, text::path_text};
use serde_json::json;

use super::{
    check,
    common::{Common, Exit, LOCALE},
    skill::announce_own_files,
    terminal::{self, BOLD, DIM, PLAIN, WARNING, styled},
};

#[derive(Subcommand)]
pub enum Preset {
    /// List presets
    List,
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
    /// Write a small working package to start from
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Preset {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        match self {
            Self::List => list(common)?,
            Self::Add {
                source,
                catalog,
                yes,
            } => add(common, &PackageSource { source, catalog }, yes)?,
            Self::Remove { id } => remove(common, &id)?,
            Self::New { folder } => start_new(common, &folder)?,
        }
        Ok(Exit::Success)
    }
}

fn list(common: &Common) -> Result<()> {
    let presets = common.engine()?.library.presets.list(LOCALE);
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
    };
    let state = if preset.enabled {
        "on"
    } else if preset.turned_off {
        "off"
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

fn add(common: &Common, source: &PackageSource, already_agreed: bool) -> Result<()> {
    let engine = common.engine()?;
    let installer = &engine.library.preset_installer;
    let staged = installer.inspect(source, LOCALE)?;
    for preset in &staged.presets {
        terminal::tell(&preview(preset));
    }
    announce_own_files(&installer.preview_install(&staged.ticket)?);
    terminal::confirm("Install?", already_agreed)?;

    let added = installer.install(&staged.ticket, LOCALE)?;
    let line = |preset: &PresetSummary| styled(PLAIN, &format!("Installed {}\n", preset.id));
    common
        .terminal()
        .answer(&added, |added| added.iter().map(line).collect());
    Ok(())
}

fn preview(staged: &StagedPreset) -> String {
    let preset = &staged.details.preset;
    let diagnostics = check::annotate(&preset.summary.diagnostics, Path::new(""));
    let title = styled(BOLD, &id_and_version(&preset.summary));
    let description = styled(PLAIN, &preset.summary.description);

    let mut lines = vec![format!("{diagnostics}{title}  {description}")];
    for requirement in &preset.requirements {
        lines.push(styled(PLAIN, &format!("  needs {}", requirement.cache_key)));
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

fn start_new(common: &Common, folder: &Path) -> Result<()> {
    let id = write_starter(folder)?;
    let path = path_text(folder);
    let word = join_words(std::slice::from_ref(&path));
    let text = format!(
        "Wrote the preset {id}. Next:\n  goalpost check {word}\n  goalpost --presets {word}"
    );
    let result = json!({ "id": id, "path": path });
    common.terminal().answer(&result, |_| styled(PLAIN, &text));
    Ok(())
}
