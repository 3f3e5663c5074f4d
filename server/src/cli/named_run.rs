//! How a command names a run.

use std::path::PathBuf;

use clap::Args;
use goalpost_engine::Engine;
use goalpost_support::{Result, RunId};

use super::common::full_path;

#[derive(Args)]
pub struct NamedRun {
    /// A run's id, the start of one, or `last` for the newest run of this project
    id: String,
    #[command(flatten)]
    project: ProjectOfLast,
}

#[derive(Args)]
pub struct ProjectOfLast {
    /// The project whose newest run `last` names
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl NamedRun {
    pub fn find(&self, engine: &Engine) -> Result<RunId> {
        self.project.find(engine, &self.id)
    }
}

impl ProjectOfLast {
    pub fn find(&self, engine: &Engine, typed: &str) -> Result<RunId> {
        // Only `last` needs it, and the current folder may be gone.
        let project = full_path(&self.project).unwrap_or_default();
        engine.history.find(typed, &project)
    }
}
