//! `goalpost preset`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use goalpost_engine::{Result, library, text::path_text};
use goalpost_model::{
    preset::{PackageSource, PresetSummary, StagedPreset},
    share::join_words,
};
use serde_json::json;

use super::{
    Common, Exit, LOCALE, check,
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
        let terminal = common.terminal();
        match self {
            Self::List => terminal.answer(&common.engine()?.presets(LOCALE), |presets| {
                terminal::table(
                    ["ID", "VERSION", "FROM", "STATE", "NAME"],
                    presets.iter().map(row),
                )
            }),
            Self::Add {
                source,
                catalog,
                yes,
            } => {
                let engine = common.engine()?;
                let staged = engine.inspect_package(&PackageSource { source, catalog }, LOCALE)?;
                staged
                    .presets
                    .iter()
                    .for_each(|preset| terminal::tell(&preview(preset)));
                terminal::confirm("Install?", yes)?;
                let added = engine.install_packages(&staged.ticket, LOCALE)?;
                terminal.answer(&added, |added| {
                    added
                        .iter()
                        .map(|preset| styled(PLAIN, &format!("Installed {}\n", preset.id)))
                        .collect()
                });
            }
            Self::Remove { id } => {
                common.engine()?.remove_preset(&id)?;
                terminal.answer(&json!({ "id": id }), |_| {
                    styled(PLAIN, &format!("Removed {id}"))
                });
            }
            Self::New { folder } => {
                let (id, path) = (library::write_starter(&folder)?, path_text(&folder));
                let word = join_words(std::slice::from_ref(&path));
                let next = format!(
                    "Wrote the preset {id}. Next:\n  goalpost check {word}\n  goalpost --presets {word}"
                );
                terminal.answer(&json!({ "id": id, "path": path }), |_| styled(PLAIN, &next));
            }
        }
        Ok(Exit::Success)
    }
}

fn row(preset: &PresetSummary) -> [String; 5] {
    let state = match (preset.enabled, preset.turned_off) {
        (true, _) => "on",
        (_, true) => "off",
        _ => "disabled",
    };
    [
        preset.id.clone(),
        preset.version.clone().unwrap_or_default(),
        format!("{:?}", preset.origin).to_lowercase(),
        state.to_owned(),
        preset.name.clone(),
    ]
}

fn preview(staged: &StagedPreset) -> String {
    let (summary, requirements) = (
        &staged.details.preset.summary,
        &staged.details.preset.requirements,
    );
    let title = format!(
        "{} {}",
        summary.id,
        summary.version.as_deref().unwrap_or_default()
    );
    let mut lines = vec![format!(
        "{}{}  {}",
        check::annotate(&summary.diagnostics, Path::new("")),
        styled(BOLD, &title),
        styled(PLAIN, &summary.description)
    )];
    for requirement in requirements {
        lines.push(styled(PLAIN, &format!("  needs {}", requirement.cache_key)));
        lines.extend((!requirement.probe.is_empty()).then(|| {
            format!(
                "    {} {}",
                styled(WARNING, "will run:"),
                styled(PLAIN, &join_words(&requirement.probe))
            )
        }));
    }
    lines.dedup();
    lines.extend(staged.replaces.iter().map(|old| {
        styled(
            DIM,
            &format!(
                "  replaces {} {}",
                old.id,
                old.version.as_deref().unwrap_or_default()
            ),
        )
    }));
    lines.join("\n")
}
