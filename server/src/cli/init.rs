//! `goalpost init`.

use std::path::PathBuf;

use clap::Args;
use goalpost_support::Result;
use serde_json::json;

use super::{
    common::{Common, Exit, full_path},
    terminal::{PLAIN, styled},
};

#[derive(Args)]
pub struct Init {
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Init {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (path, defaults) = common.engine()?.projects.init(&full_path(&self.project)?)?;
        let mut text = match defaults.done_when.as_slice() {
            [] => format!(
                "Wrote {path}. No check was found that would run here, so add one as `done_when`."
            ),
            checks => format!(
                "Wrote {path}, with these checks:\n  {}",
                checks.join("\n  ")
            ),
        };
        if let Some(command) = &defaults.preview {
            text = format!("{text}\nA preview starts with: {command}");
        }
        let result = json!({ "path": path, "doneWhen": defaults.done_when, "setup": defaults.setup, "preview": defaults.preview });
        common.terminal().answer(&result, |_| styled(PLAIN, &text));
        Ok(Exit::Success)
    }
}
