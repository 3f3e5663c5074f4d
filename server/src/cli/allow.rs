//! `goalpost allow`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use goalpost_engine::{Audience, Engine};
use goalpost_model::allowance::{AllowKind, Allowance};
use goalpost_sandbox::boundary::Rules;
use goalpost_support::Result;
use serde::Serialize;

use super::{
    common::{Common, Exit, full_path},
    terminal::{PLAIN, styled},
};

#[derive(Args)]
pub struct Allow {
    #[command(subcommand)]
    what: What,
    /// For this project's runs alone [default: all runs; for `asked`, the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(Subcommand)]
enum What {
    /// Let runs read a file or folder
    Read { path: PathBuf },
    /// Let runs write a file or folder, for good
    Write { path: PathBuf },
    /// Let runs reach a host, a port such as localhost:5432, a socket, or * for the whole web
    Reach { what: String },
    /// Let runs have one of your variables
    Variable { name: String },
    /// Allow what the project's goalpost.toml asks for, and what a preset does
    Asked { preset: Option<String> },
}

#[derive(Serialize)]
struct Allowed {
    allowed: Vec<Allowance>,
}

impl Allow {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, preset) = match &self.what {
            What::Asked {
                preset: Some(preset),
            } => common
                .engine_for(preset)
                .map(|(engine, id)| (engine, Some(id)))?,
            _ => (common.engine()?, None),
        };
        let allowances = self.allowances(&engine, preset.as_deref())?;
        engine.settings.allow(&allowances)?;
        let allowed = allowances
            .into_iter()
            .map(|(allowance, _)| allowance)
            .collect();
        common.terminal().answer(&Allowed { allowed }, describe);
        Ok(Exit::Success)
    }

    fn allowances(
        &self,
        engine: &Engine,
        preset: Option<&str>,
    ) -> Result<Vec<(Allowance, Audience)>> {
        let real = |folder: &Path| engine.environment.existing_folder(&typed_path(folder)?);
        let (kind, what) = match &self.what {
            What::Read { path } => (AllowKind::Read, typed_path(path)?),
            What::Write { path } => (AllowKind::Write, typed_path(path)?),
            What::Reach { what } => (AllowKind::Reach, what.clone()),
            What::Variable { name } => (AllowKind::Variable, name.clone()),
            What::Asked { .. } => {
                let project = real(self.project.as_deref().unwrap_or(Path::new(".")))?;
                let id = preset
                    .map(|id| super::preset::id_in(engine, &project, id))
                    .transpose()?;
                let package = id
                    .map(|id| engine.library.presets.package(&id))
                    .transpose()?;
                return engine.boundaries.asks(package.as_deref(), Some(&project));
            }
        };
        let project = self.project.as_deref().map(real).transpose()?;
        Ok(vec![(
            Allowance { kind, what },
            project.map_or(Audience::All, Audience::Project),
        )])
    }
}

/// One through `..` would stop working when the folder that it passes is gone.
fn typed_path(path: &Path) -> Result<String> {
    if path.iter().any(|part| part == "..") {
        return full_path(&Rules::real(&std::path::absolute(path)?));
    }
    full_path(path)
}

fn describe(answer: &Allowed) -> String {
    let lines = answer
        .allowed
        .iter()
        .map(|one| format!("Allowed: {} {}", one.kind.name(), one.what));
    let text = lines.collect::<Vec<_>>().join("\n");
    styled(
        PLAIN,
        if text.is_empty() {
            "Nothing is asked for that is not allowed already."
        } else {
            &text
        },
    )
}
