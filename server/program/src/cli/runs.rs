//! `goalpost runs`.

use std::{
    io::{self, IsTerminal, Write},
    sync::mpsc,
    time::{Duration, Instant},
};

use clap::Subcommand;
use goalpost_engine::{
    Engine, RunFilter, UndoOrder, bell::Topic, history::to_markdown, scheduler::Role,
};
use goalpost_model::run::{FollowUp, Run, Status, short_duration};
use goalpost_support::{Result, RunId, now};
use serde_json::json;

use super::{
    answers::Limits,
    common::{Common, Exit, LOCALE},
    progress,
    summary::summary,
    terminal::{self, PLAIN, Terminal, WARNING, styled},
};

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
        id: RunId,
        /// Print the whole run as Markdown
        #[arg(long, conflicts_with = "json")]
        transcript: bool,
    },
    /// End a run and all its processes
    Cancel { id: RunId },
    /// Carry an ended run on, and wait for the end
    Continue {
        id: RunId,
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
    Diff { id: RunId },
    /// Take a run's changes back; done again, put them back
    Undo {
        id: RunId,
        /// Go ahead though you have edited its files since; your versions are saved first
        #[arg(long)]
        force: bool,
        /// Only take them back; done again, do nothing
        #[arg(long)]
        once: bool,
    },
    /// Put an undone run's changes back; done again, do nothing
    Redo {
        id: RunId,
        /// Go ahead though you have edited its files since
        #[arg(long)]
        force: bool,
    },
    /// Forget a run, and leave your files as they are
    Delete { id: RunId },
}

impl Runs {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let engine = common.engine()?;
        let terminal = common.terminal();
        engine.scheduler.settle_orphans();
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
                list(&engine, terminal, &filter)
            }
            Self::Show { id, transcript } => show(&engine, terminal, &id, transcript),
            Self::Cancel { id } => cancel(&engine, terminal, &id),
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
                progress::follow(&engine, terminal, || {
                    engine.submitter.follow_up(&id, &follow_up)
                })
            }
            Self::Diff { id } => diff(&engine, terminal, &id),
            Self::Undo { id, force, once } => {
                let undone = once.then_some(true);
                undo(&engine, terminal, &id, UndoOrder { undone, force })
            }
            Self::Redo { id, force } => {
                let undone = Some(false);
                undo(&engine, terminal, &id, UndoOrder { undone, force })
            }
            Self::Delete { id } => delete(&engine, terminal, &id),
        }
    }
}

fn list(engine: &Engine, terminal: Terminal, filter: &RunFilter) -> Result<Exit> {
    let page = engine.history.list(filter, LOCALE)?;
    terminal.answer(&page, |page| table(&page.runs));
    Ok(Exit::Success)
}

fn table(runs: &[Run]) -> String {
    if runs.is_empty() {
        return "No runs.".to_owned();
    }
    let heading = ["ID", "STATUS", "AGENT", "STARTED", "TITLE"];
    terminal::table(heading, runs.iter().map(row))
}

fn row(run: &Run) -> [String; 5] {
    let age = short_duration(now().abs_diff(run.created_at));
    [
        run.id.clone(),
        run.status.name().to_owned(),
        run.agent.clone(),
        format!("{age} ago"),
        run.title.clone(),
    ]
}

fn show(engine: &Engine, terminal: Terminal, id: &RunId, as_transcript: bool) -> Result<Exit> {
    if as_transcript {
        terminal::print(&to_markdown(&engine.history, id, LOCALE)?);
    } else {
        terminal.answer(&engine.history.run(id, LOCALE)?, summary);
    }
    Ok(Exit::Success)
}

fn cancel(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    engine.scheduler.start(Role::Command)?;
    engine.scheduler.cancel(id)?;
    let run = wait_for_end(engine, id)?;
    terminal.answer(&run, summary);
    Ok(Exit::success_if(run.status.is_final()))
}

/// The run once it has ended, or as it is after [`CANCEL_WAIT`]. Another process may own it.
fn wait_for_end(engine: &Engine, id: &RunId) -> Result<Run> {
    let (sender, rings) = mpsc::sync_channel(1);
    engine.bell.wake_on(&[Topic::State], sender);
    let deadline = Instant::now() + CANCEL_WAIT;
    loop {
        let run = engine.history.run(id, LOCALE)?;
        if run.status.is_final() {
            return Ok(run);
        }
        let time_left = deadline.saturating_duration_since(Instant::now());
        if rings.recv_timeout(time_left).is_err() {
            return Ok(run);
        }
    }
}

fn diff(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    let diff = engine.history.diff(id)?;
    let patch: String = diff.files.iter().map(|file| file.patch.as_str()).collect();
    if terminal.json || io::stdout().is_terminal() {
        terminal.answer(&diff, |_| terminal::patch(&patch));
    } else {
        // Into a file or pipe it goes as it is, so that it can be applied.
        let _ = io::stdout().write_all(patch.as_bytes());
    }
    Ok(Exit::Success)
}

fn undo(engine: &Engine, terminal: Terminal, id: &RunId, order: UndoOrder) -> Result<Exit> {
    let toggles = order.undone.is_none();
    let run = engine.undoer.carry_out(id, order, LOCALE)?;
    let text = if !run.undone {
        "The run's changes are back.".to_owned()
    } else if toggles {
        "Undone. The same command puts the changes back.".to_owned()
    } else {
        format!("Undone. `goalpost runs redo {id}` puts the changes back.")
    };
    terminal.answer(&run, |_| styled(PLAIN, &text));
    Ok(Exit::Success)
}

fn delete(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    let phrases = engine.remover.delete(id)?;
    let warnings: Vec<String> = phrases.iter().map(|phrase| phrase.text(LOCALE)).collect();
    for warning in &warnings {
        terminal::tell(&styled(WARNING, &format!("! {warning}")));
    }
    let result = json!({ "id": id, "warnings": warnings });
    terminal.answer(&result, |_| "Deleted.".to_owned());
    Ok(Exit::Success)
}
