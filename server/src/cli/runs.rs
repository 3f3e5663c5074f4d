//! `goalpost runs`.

use std::{
    io::{self, IsTerminal, Write},
    sync::mpsc,
    time::{Duration, Instant},
};

use clap::Subcommand;
use goalpost_engine::{Engine, Result, RunFilter};
use goalpost_model::run::{FollowUp, Run, Status, short_duration};

use super::{Common, Exit, LOCALE, answers::Limits, progress, terminal};

const CANCEL_WAIT: Duration = Duration::from_secs(15);

#[derive(Subcommand)]
pub enum Runs {
    /// List runs, the newest first
    List {
        /// Only runs with these words in their title, goal or project
        #[arg(long)]
        search: Option<String>,
        /// Only runs in this state; repeatable
        #[arg(long, value_parser = |name: &str| Status::parse(name).ok_or("no such state"))]
        status: Vec<Status>,
        /// How many to list
        #[arg(long, default_value_t = 50)]
        limit: u32,
        /// Start after the page whose `next` this is
        #[arg(long, value_name = "NEXT")]
        before: Option<i64>,
    },
    /// Show a run's state and changes
    Show {
        id: String,
        /// Print the whole run as Markdown
        #[arg(long, conflicts_with = "json")]
        transcript: bool,
    },
    /// End a run and all its processes
    Cancel { id: String },
    /// Carry an ended run on, and wait for the end
    Continue {
        id: String,
        /// What to tell the agent
        #[arg(value_name = "MESSAGE", conflicts_with = "message")]
        words: Option<String>,
        /// The same, as an option
        #[arg(long, short)]
        message: Option<String>,
        #[command(flatten)]
        limits: Limits,
    },
    /// Print a run's own changes as a patch
    Diff { id: String },
    /// Take a run's changes back; done again, put them back
    Undo {
        id: String,
        /// Go ahead though you have edited its files since; doing it again brings your edits back
        #[arg(long)]
        force: bool,
    },
    /// Forget a run, and leave your files as they are
    Delete { id: String },
}

impl Runs {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, terminal) = (common.engine()?, common.terminal());
        engine.settle_orphans()?;
        match self {
            Self::List {
                search,
                status,
                limit,
                before,
            } => {
                let filter = RunFilter {
                    search,
                    statuses: status,
                    before,
                    limit: limit as usize,
                    ..RunFilter::default()
                };
                terminal.answer(&engine.runs(&filter, LOCALE)?, |page| list(&page.runs));
            }
            Self::Show {
                id,
                transcript: true,
            } => terminal::print(&engine.export(&id, LOCALE)?),
            Self::Show { id, .. } => terminal.answer(&engine.run(&id, LOCALE)?, progress::summary),
            Self::Cancel { id } => {
                engine.supervise(false)?;
                engine.cancel(&id)?;
                let run = wait_for_end(&engine, &id)?;
                terminal.answer(&run, progress::summary);
                return Ok(if run.status.is_final() {
                    Exit::Success
                } else {
                    Exit::Failure
                });
            }
            Self::Continue {
                id,
                words,
                message,
                limits,
            } => {
                let follow_up = FollowUp {
                    message: message.or(words),
                    limits: (&limits).into(),
                };
                return progress::follow(&engine, terminal, || {
                    engine.continue_run(&id, &follow_up)
                });
            }
            Self::Diff { id } => {
                let diff = engine.diff(&id)?;
                let patch: String = diff.files.iter().map(|file| file.patch.as_str()).collect();
                if terminal.json || io::stdout().is_terminal() {
                    terminal.answer(&diff, |_| terminal::patch(&patch));
                } else {
                    // Into a file or pipe it goes as it is, so that it can be applied.
                    let _ = io::stdout().write_all(patch.as_bytes());
                }
            }
            Self::Undo { id, force } => terminal.answer(&engine.undo(&id, force, LOCALE)?, |run| {
                if run.undone {
                    "Undone. The same command puts the changes back."
                } else {
                    "The run's changes are back."
                }
                .to_owned()
            }),
            Self::Delete { id } => {
                engine.delete_run(&id)?;
                terminal.answer(&serde_json::json!({ "id": id }), |_| "Deleted.".to_owned());
            }
        }
        Ok(Exit::Success)
    }
}

fn list(runs: &[Run]) -> String {
    if runs.is_empty() {
        return "No runs.".to_owned();
    }
    let row = |run: &Run| {
        let age = short_duration((goalpost_engine::now() - run.created_at).unsigned_abs());
        [
            run.id.clone(),
            run.status.name().to_owned(),
            run.agent.clone(),
            format!("{age} ago"),
            run.title.clone(),
        ]
    };
    terminal::table(
        ["ID", "STATUS", "AGENT", "STARTED", "TITLE"],
        runs.iter().map(row),
    )
}

fn wait_for_end(engine: &Engine, id: &str) -> Result<Run> {
    let (sender, rings) = mpsc::sync_channel(1);
    engine.bell.wake_on_state(sender, || ());
    let deadline = Instant::now() + CANCEL_WAIT;
    loop {
        let run = engine.run(id, LOCALE)?;
        if run.status.is_final()
            || rings
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
                .is_err()
        {
            return Ok(run);
        }
    }
}
