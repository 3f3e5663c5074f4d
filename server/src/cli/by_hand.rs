//! `goalpost runs preview`, `open` and `takeover`.

use std::sync::Arc;

use clap::Subcommand;
use goalpost_engine::Engine;
use goalpost_model::{copy::EditorFolder, run::Recheck};
use goalpost_support::{Result, RunId, text::path_text};

use super::{
    common::{Exit, LOCALE},
    named_run::NamedRun,
    progress::Attendance,
    summary::summary,
    terminal::{self, DIM, PLAIN, Terminal, styled},
};

#[derive(Subcommand)]
pub enum ByHand {
    /// Start the project's dev server on a run's work, and print its address
    Preview {
        #[command(flatten)]
        run: NamedRun,
        /// End it
        #[arg(long)]
        stop: bool,
    },
    /// Print a folder with a run's work for your editor; what you save there joins the run
    Open(NamedRun),
    /// Open the agent's own terminal interface, in the run's copy and conversation
    Takeover(NamedRun),
}

impl ByHand {
    pub fn carry_out(self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Exit> {
        match self {
            Self::Preview { run, stop: true } => {
                let preview = engine.previews.stop(&run.find(engine)?, LOCALE)?;
                terminal.answer(&preview, |_| "The preview is stopped.".to_owned());
            }
            Self::Preview { run, stop: false } => {
                let id = run.find(engine)?;
                engine.decisions.show_edits(&id);
                let preview = engine.previews.start(&id, LOCALE)?;
                terminal.answer(&preview, |preview| preview.url.clone().unwrap_or_default());
                advise(&format!(
                    "It goes on in the background. `goalpost runs preview {id} --stop` ends it."
                ));
            }
            Self::Open(run) => {
                let id = run.find(engine)?;
                let folder = path_text(&engine.decisions.open_for_editor(&id)?);
                terminal.answer(&EditorFolder { folder }, |opened| {
                    styled(PLAIN, &opened.folder)
                });
                if !engine.history.run(&id, LOCALE)?.can_undo {
                    advise(&format!(
                        "What you save there joins the run. `goalpost runs recheck {id}` weighs the evidence again."
                    ));
                }
            }
            Self::Takeover(run) => return take_over(engine, terminal, &run.find(engine)?),
        }
        Ok(Exit::Success)
    }
}

fn take_over(engine: &Arc<Engine>, terminal: Terminal, id: &RunId) -> Result<Exit> {
    let ending = engine.decisions.take_over(id)?;
    let run = engine.history.run(id, LOCALE)?;
    if ending.has_changed_copy && run.done_when.is_some() {
        advise("The work has changed, so its evidence is weighed again.");
        return Attendance { detach: false }.see_through(engine, terminal, || {
            engine.resumer.recheck(id, Recheck::default())
        });
    }
    terminal.answer(&run, |run| summary(&engine.history, run));
    Ok(Exit::success_if(ending.exit.is_success()))
}

fn advise(text: &str) {
    terminal::tell(&styled(DIM, text));
}
