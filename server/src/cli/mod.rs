//! The command line.

mod allow;
mod answers;
mod attempts;
mod background;
mod backlog;
mod board;
mod by_hand;
mod check;
mod common;
mod config;
mod copies;
mod doctor;
mod evidence;
mod goal;
mod init;
mod machine;
mod metric;
mod named_run;
mod notify;
mod plan;
mod preset;
mod progress;
#[cfg(test)]
mod reference;
mod review;
mod run;
mod runs;
mod schedule;
mod serve;
mod service;
mod signals;
mod skill;
mod summary;
mod task_commands;
mod tasks;
mod terminal;

use std::{error::Error, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use goalpost_engine::Home;
use goalpost_model::{Problem, ProblemKind};
use goalpost_support::Result;

use self::common::{BACKGROUND, COLOUR, Common, Exit, PREVIEW, RECOVER, WATCHDOG};

const EXAMPLES: &str = "\
Examples:
  goalpost                                                        Open Goalpost in the browser
  goalpost goal 'Fix the failing tests' --done-when 'cargo test'  Work on that in a private copy
  goalpost backlog tonight.md --detach                            Hand over a list of goals
  goalpost plan specs/001-search/tasks.md --detach                Hand over a whole feature
  goalpost runs diff last                                         See what the run changed
  goalpost runs keep last                                         Merge that into your files

Exit codes: 0 success, 1 the run or check did not succeed, 2 bad input, 3 a requirement is not met.
GOALPOST_HOME moves Goalpost's own folder, and GOALPOST_TOKEN sets the access token.";

/// Give any coding agent a goal, and let it work unattended within the repositories you allow.
#[derive(Parser)]
#[command(name = "goalpost", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Serve,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the web app and the API (the default)
    Serve(serve::Serve),
    /// Work on a goal in a private copy of the project, and wait for the end
    Goal(goal::Goal),
    /// Work on each item of a list, each in a private copy
    Backlog(backlog::Backlog),
    /// Work through ordered tasks toward one result, or have an agent draft them
    Plan(plan::Plan),
    /// Write a goalpost.toml with the project's checks
    Init(init::Init),
    /// Run a preset and wait for the end
    Run(run::Run),
    /// Show the prompt that a preset makes of your answers
    Render(run::Render),
    /// List, read, keep, continue and undo runs
    #[command(subcommand)]
    Runs(runs::Runs),
    /// Let runs through the boundary: to a file, a host, a port or a variable
    Allow(allow::Allow),
    /// Read and change the settings
    #[command(subcommand)]
    Config(config::Config),
    /// Start runs again and again
    #[command(subcommand)]
    Schedule(schedule::Schedule),
    /// Have Goalpost start at login
    #[command(subcommand)]
    Service(service::Service),
    /// Try the notifications that config.toml sets up
    #[command(subcommand)]
    Notify(notify::Notify),
    /// Show the agents of this machine, or whether a preset can run
    Doctor(doctor::Doctor),
    /// List, add, update and remove skills
    #[command(subcommand)]
    Skill(skill::Skill),
    /// List, add, remove and create presets
    #[command(subcommand)]
    Preset(preset::Preset),
    /// Validate packages
    Check(check::Check),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    #[command(name = WATCHDOG, hide = true)]
    Watchdog { mark: String },
    #[command(name = BACKGROUND, hide = true)]
    Background(background::Background),
    #[command(name = RECOVER, hide = true)]
    Recover,
    #[command(name = COLOUR, hide = true)]
    Colour,
    #[command(name = PREVIEW, hide = true)]
    Preview { run: String },
}

impl Arguments {
    /// None for the watchdog: its environment is empty, so it would find the wrong home folder.
    pub fn log_file(&self) -> Option<PathBuf> {
        if matches!(self.command, Some(Command::Watchdog { .. })) {
            return None;
        }
        let home = Home::locate().ok()?;
        Some(home.log())
    }

    pub fn carry_out(self) -> ExitCode {
        let terminal = self.common.terminal();
        match self.dispatch() {
            Ok(exit) => exit.into(),
            Err(problem) => {
                log_if_internal(&problem);
                terminal.refuse(&problem);
                Exit::after(&problem).into()
            }
        }
    }

    fn dispatch(self) -> Result<Exit> {
        let common = &self.common;
        match self.command {
            None => self.serve.carry_out(common),
            Some(Command::Serve(command)) => command.or(&self.serve).carry_out(common),
            Some(Command::Goal(command)) => command.carry_out(common),
            Some(Command::Backlog(command)) => command.carry_out(common),
            Some(Command::Plan(command)) => command.carry_out(common),
            Some(Command::Allow(command)) => command.carry_out(common),
            Some(Command::Schedule(command)) => command.carry_out(common),
            Some(Command::Service(command)) => command.carry_out(common),
            Some(Command::Notify(command)) => command.carry_out(common),
            Some(Command::Background(command)) => command.carry_out(common),
            Some(Command::Init(command)) => command.carry_out(common),
            Some(Command::Run(command)) => command.carry_out(common),
            Some(Command::Render(command)) => command.carry_out(common),
            Some(Command::Runs(command)) => command.carry_out(common),
            Some(Command::Doctor(command)) => command.carry_out(common),
            Some(Command::Skill(command)) => command.carry_out(common),
            Some(Command::Preset(command)) => command.carry_out(common),
            Some(Command::Check(command)) => command.carry_out(common),
            Some(Command::Completions { shell }) => {
                print_completions(shell);
                Ok(Exit::Success)
            }
            Some(Command::Recover) => {
                common.engine()?.scheduler.settle_orphans();
                Ok(Exit::Success)
            }
            Some(Command::Colour) => print_colours(),
            Some(Command::Config(command)) => command.carry_out(common),
            Some(Command::Preview { run }) => {
                goalpost_sandbox::leave_terminal();
                common.engine()?.previews.serve(&run.as_str().into())?;
                Ok(Exit::Success)
            }
            Some(Command::Watchdog { mark }) => {
                goalpost_sandbox::sweep_after_crash(&mark);
                Ok(Exit::Success)
            }
        }
    }
}

fn print_colours() -> Result<Exit> {
    let request = serde_json::from_reader(std::io::stdin().lock()).map_err(Problem::internal)?;
    let colours = goalpost_diff::colours::find(&request);
    terminal::print(&serde_json::to_string(&colours).map_err(Problem::internal)?);
    Ok(Exit::Success)
}

fn print_completions(shell: clap_complete::Shell) {
    let mut script = Vec::new();
    // The generator would offer the hidden commands too.
    let all = Arguments::command();
    let shown = all
        .get_subcommands()
        .filter(|command| !command.is_hide_set());
    let mut offered = clap::Command::new("goalpost")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(shown);
    clap_complete::generate(shell, &mut offered, "goalpost", &mut script);
    terminal::print(&String::from_utf8_lossy(&script));
}

fn log_if_internal(problem: &Problem) {
    if problem.kind == ProblemKind::Internal {
        // At a higher level it would go to stderr too, where the refusal is printed already.
        tracing::info!(
            code = problem.code,
            cause = problem.source(),
            "a command failed: {problem}"
        );
    }
}
