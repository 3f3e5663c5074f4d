//! `goalpost runs address` and `follow`.

use std::sync::{Arc, mpsc};

use clap::{Args, Subcommand};
use goalpost_engine::{Engine, bell::Topic, scheduler::Role};
use goalpost_model::{Problem, copy::Review, forge::FollowRequest};
use goalpost_support::{Result, RunId};

use super::{
    common::{Exit, LOCALE},
    named_run::NamedRun,
    progress::{self, Attendance},
    signals,
    summary::summary,
    terminal::{self, DIM, Terminal, styled},
};

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// Continue a run with its pull request's unresolved comments and failed checks, and wait for the end
    Address {
        #[command(flatten)]
        run: NamedRun,
        #[command(flatten)]
        people: People,
        #[command(flatten)]
        attendance: Attendance,
    },
    /// Answer a pull request's review comments and failed checks until it closes, and push what passes
    Follow(Follow),
}

#[derive(Args)]
pub struct People {
    /// Also heed this person or bot, who has no write access; repeatable
    #[arg(long, value_name = "LOGIN")]
    heed: Vec<String>,
}

#[derive(Args)]
pub struct Follow {
    #[command(flatten)]
    run: NamedRun,
    #[command(flatten)]
    people: People,
    /// Give up after this many answers [default: 5]
    #[arg(long, value_name = "N")]
    max_answers: Option<u32>,
    /// Stop following
    #[arg(long, conflicts_with_all = ["heed", "max_answers", "detach"])]
    stop: bool,
    #[command(flatten)]
    attendance: Attendance,
}

impl ReviewCommand {
    pub fn carry_out(self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Exit> {
        match self {
            Self::Address {
                run,
                people,
                attendance,
            } => {
                let id = run.find(engine)?;
                attendance.see_through(engine, terminal, || {
                    engine.reviews.address(&id, &people.heed)
                })
            }
            Self::Follow(command) => command.carry_out(engine, terminal),
        }
    }
}

impl Follow {
    fn carry_out(self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Exit> {
        let id = self.run.find(engine)?;
        if self.stop {
            engine.reviews.stop_following(&id)?;
            terminal.answer(&engine.history.run(&id, LOCALE)?, |_| {
                "It is no longer followed.".to_owned()
            });
            return Ok(Exit::Success);
        }
        let last_shown = progress::last_event(&engine.history, &id)?;
        let request = FollowRequest {
            heed: self.people.heed,
            max_answers: self.max_answers,
        };
        engine.reviews.follow(&id, &request)?;
        if self.attendance.detach {
            terminal.answer(&engine.history.run(&id, LOCALE)?, |_| {
                format!("It is followed in the background. `goalpost runs follow {id} --stop` ends that.")
            });
            return Ok(Exit::Success);
        }
        terminal::tell(&styled(DIM, "Ctrl-C stops following."));
        watch(engine, terminal, &id, last_shown)
    }
}

/// A keeper does the work. It fails if work is left that was not pushed.
fn watch(
    engine: &Arc<Engine>,
    terminal: Terminal,
    id: &RunId,
    mut last_shown: u64,
) -> Result<Exit> {
    let (sender, rings) = mpsc::sync_channel(1);
    engine.bell.wake_on(Topic::ALL, sender);
    engine.scheduler.start(Role::Command)?;
    let (reviews, followed) = (engine.reviews.clone(), id.clone());
    signals::when_asked_to_stop(move |_| {
        if let Err(problem) = reviews.stop_following(&followed) {
            tracing::warn!(%problem, "cannot stop following");
            std::process::exit(1);
        }
    })?;
    loop {
        let run = engine.history.run(id, LOCALE)?;
        last_shown = progress::show_events_after(&engine.history, id, last_shown);
        if run.following.is_none() {
            terminal.answer(&run, |run| format!("\n{}", summary(&engine.history, run)));
            return Ok(Exit::success_if(run.review != Some(Review::Pending)));
        }
        rings.recv().map_err(Problem::internal)?;
    }
}
