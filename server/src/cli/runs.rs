//! `goalpost runs`.

use std::{
    io::{self, IsTerminal, Write},
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use clap::{Args, Subcommand};
use goalpost_engine::{
    Direction, Engine, RunFilter, bell::Topic, history::to_markdown, scheduler::Role,
};
use goalpost_model::{
    copy::{Review, short_size},
    message::Message,
    run::{FollowUp, Recheck, RetryRequest, Run, short_duration, words_in_list},
};
use goalpost_support::{Result, RunId, now};
use serde_json::json;

use super::{
    answers::{Attachments, Limits},
    attempts::AttemptCommand,
    by_hand::ByHand,
    common::{Common, Exit, LOCALE},
    copies,
    named_run::NamedRun,
    progress::{self, Attendance},
    review::ReviewCommand,
    summary::{standing, summary},
    task_commands::TaskCommand,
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
        /// Only runs in this state or at this level, such as failed or proven; repeatable
        #[arg(long, value_parser = |name: &str| words_in_list().find(|word| *word == name).ok_or("no such state"))]
        status: Vec<&'static str>,
        /// How many to list
        #[arg(long, default_value_t = 50)]
        limit: u32,
        /// Start after the page whose `next` this is
        #[arg(long, value_name = "NEXT")]
        before: Option<i64>,
    },
    /// Show a run's state and changes
    Show {
        #[command(flatten)]
        run: NamedRun,
        /// Print the whole run as Markdown
        #[arg(long, conflicts_with = "json")]
        transcript: bool,
    },
    /// Wait for a run's end
    Wait(NamedRun),
    /// Steer a run that has not ended
    Say {
        #[command(flatten)]
        run: NamedRun,
        /// What to tell the agent
        message: String,
        #[command(flatten)]
        attachments: Attachments,
    },
    /// End a run and all its processes
    Cancel(NamedRun),
    /// End a run's wait now
    Retry {
        #[command(flatten)]
        run: NamedRun,
        /// Another agent, which takes the run over
        #[arg(long)]
        agent: Option<String>,
    },
    /// Carry an ended or kept run on, and wait for the end
    Continue(Continue),
    /// Run an ended run's checks again and weigh the evidence, without its agent
    Recheck {
        #[command(flatten)]
        run: NamedRun,
        /// Tests that failed before the work do not count
        #[arg(long)]
        allow_old_failures: bool,
        #[command(flatten)]
        attendance: Attendance,
    },
    #[command(flatten)]
    Task(TaskCommand),
    /// Print a run's own changes as a patch
    Diff(NamedRun),
    /// Enter a run's workspace, as the agent saw it
    Shell(copies::Shell),
    #[command(flatten)]
    ByHand(ByHand),
    /// Bring the changes in a run's copy into your project
    Keep(copies::Keep),
    #[command(flatten)]
    Review(ReviewCommand),
    /// Free a run's copy without keeping its changes
    Discard(NamedRun),
    #[command(flatten)]
    Attempt(AttemptCommand),
    /// Take a run's changes out of your files
    Undo {
        #[command(flatten)]
        run: NamedRun,
        /// Go ahead though you have edited its files since; your versions are saved first
        #[arg(long)]
        force: bool,
    },
    /// Put a run's changes back where your files lack them
    Redo {
        #[command(flatten)]
        run: NamedRun,
        /// Go ahead though you have edited its files since
        #[arg(long)]
        force: bool,
    },
    /// Forget a run and its copy, and leave your files as they are
    Delete(NamedRun),
}

#[derive(Args)]
pub struct Continue {
    #[command(flatten)]
    run: NamedRun,
    /// What to tell the agent
    #[arg(value_name = "MESSAGE", conflicts_with = "message")]
    words: Option<String>,
    /// The same, as an option
    #[arg(long, short)]
    message: Option<String>,
    /// Another agent, which takes the run over
    #[arg(long)]
    agent: Option<String>,
    /// First bring the project's present state into the run's copy
    #[arg(long)]
    sync: bool,
    /// Replace the run's checks; repeatable
    #[arg(long, value_name = "CMD")]
    done_when: Vec<String>,
    #[command(flatten)]
    attachments: Attachments,
    #[command(flatten)]
    attendance: Attendance,
    #[command(flatten)]
    limits: Limits,
}

impl Continue {
    fn carry_out(self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Exit> {
        let id = self.run.find(engine)?;
        let follow_up = FollowUp {
            message: self.message.or(self.words),
            agent: self.agent,
            attachments: self.attachments.full_paths(),
            sync: self.sync,
            done_when: None,
            checks: self.done_when,
            limits: (&self.limits).into(),
        };
        self.attendance.see_through(engine, terminal, || {
            engine.resumer.follow_up(&id, &follow_up, None)
        })
    }
}

impl Runs {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let engine = common.engine()?;
        let terminal = common.terminal();
        engine.scheduler.settle_orphans();
        if !matches!(self, Self::Cancel(_))
            && let Err(problem) = engine.scheduler.revive_background()
        {
            tracing::warn!(%problem, "the detached runs cannot go on");
        }
        match self {
            Self::List {
                search,
                status,
                limit,
                before,
            } => {
                let filter = RunFilter {
                    search,
                    states: status,
                    before,
                    limit: limit as usize,
                    ..RunFilter::default()
                };
                list(&engine, terminal, &filter)
            }
            Self::Show { run, transcript } => {
                show(&engine, terminal, &run.find(&engine)?, transcript)
            }
            Self::Wait(run) => progress::watch(&engine, terminal, &run.find(&engine)?),
            Self::Say {
                run,
                message,
                attachments,
            } => {
                let attachments = attachments.full_paths();
                say(
                    &engine,
                    terminal,
                    &run.find(&engine)?,
                    &Message {
                        message,
                        attachments,
                    },
                )
            }
            Self::Cancel(run) => cancel(&engine, terminal, &run.find(&engine)?),
            Self::Retry { run, agent } => retry(&engine, terminal, &run.find(&engine)?, agent),
            Self::Continue(command) => command.carry_out(&engine, terminal),
            Self::Recheck {
                run,
                allow_old_failures,
                attendance,
            } => {
                let (id, recheck) = (run.find(&engine)?, Recheck { allow_old_failures });
                attendance.see_through(&engine, terminal, || engine.resumer.recheck(&id, recheck))
            }
            Self::Task(command) => command.carry_out(&engine, terminal),
            Self::Diff(run) => diff(&engine, terminal, &run.find(&engine)?),
            Self::Shell(shell) => shell.carry_out(&engine),
            Self::Review(command) => command.carry_out(&engine, terminal),
            Self::ByHand(command) => command.carry_out(&engine, terminal),
            Self::Keep(keep) => keep.carry_out(&engine, terminal),
            Self::Discard(run) => copies::discard(&engine, terminal, &run.find(&engine)?),
            Self::Attempt(command) => command.carry_out(&engine, terminal),
            Self::Undo { run, force } => restore(
                &engine,
                terminal,
                &run.find(&engine)?,
                Direction::Undo,
                force,
            ),
            Self::Redo { run, force } => restore(
                &engine,
                terminal,
                &run.find(&engine)?,
                Direction::Redo,
                force,
            ),
            Self::Delete(run) => delete(&engine, terminal, &run.find(&engine)?),
        }
    }
}

fn say(engine: &Engine, terminal: Terminal, id: &RunId, message: &Message) -> Result<Exit> {
    let receipt = engine.steering.say(id, message, None)?;
    terminal.answer(&receipt, |receipt| receipt.arrival.meaning().to_string());
    Ok(Exit::Success)
}

fn retry(engine: &Engine, terminal: Terminal, id: &RunId, agent: Option<String>) -> Result<Exit> {
    let run = engine.retrier.retry(id, &RetryRequest { agent }, LOCALE)?;
    engine.scheduler.revive(id)?;
    terminal.answer(&run, |run| summary(&engine.history, run));
    Ok(Exit::Success)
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
    let heading = ["ID", "STATUS", "COPY", "AGENT", "STARTED", "TITLE"];
    terminal::table(heading, runs.iter().map(row))
}

fn row(run: &Run) -> [String; 6] {
    let review = run.review.map(Review::name).unwrap_or_default();
    let size = run.copy_bytes.map(short_size).unwrap_or_default();
    let age = short_duration(now().abs_diff(run.created_at));
    [
        run.id.clone(),
        standing(run),
        format!("{review} {size}").trim().to_owned(),
        run.agent.clone(),
        format!("{age} ago"),
        run.title.clone(),
    ]
}

fn show(engine: &Engine, terminal: Terminal, id: &RunId, as_transcript: bool) -> Result<Exit> {
    engine.decisions.show_edits(id);
    if as_transcript {
        terminal::print(&to_markdown(&engine.history, id, LOCALE)?);
    } else {
        terminal.answer(&engine.history.run(id, LOCALE)?, |run| {
            summary(&engine.history, run)
        });
    }
    Ok(Exit::Success)
}

fn cancel(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    engine.scheduler.start(Role::Command)?;
    engine.scheduler.cancel(id)?;
    let run = wait_for_end(engine, id)?;
    terminal.answer(&run, |run| summary(&engine.history, run));
    progress::see_notices_off(engine);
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
    engine.decisions.show_edits(id);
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

fn restore(
    engine: &Engine,
    terminal: Terminal,
    id: &RunId,
    direction: Direction,
    force: bool,
) -> Result<Exit> {
    let earlier = engine.history.run(id, LOCALE)?.warnings;
    let run = engine.decisions.restore(id, direction, force, LOCALE)?;
    for warning in run.warnings.iter().filter(|one| !earlier.contains(one)) {
        terminal::tell(&styled(WARNING, &format!("! {warning}")));
    }
    let text = match direction {
        Direction::Undo => format!("Undone. `goalpost runs redo {id}` puts the changes back."),
        Direction::Redo => "The run's changes are back.".to_owned(),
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
