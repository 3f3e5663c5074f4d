//! The command line.

mod answers;
mod check;
mod doctor;
mod preset;
mod progress;
mod run;
mod runs;
mod serve;
mod skill;
mod terminal;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use clap::{Args, CommandFactory, Parser, Subcommand};
use goalpost_engine::{Engine, Home, Options, Result, package::MANIFEST, text};
use goalpost_model::{Locale, ProblemKind};

use self::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  goalpost                                          Open Goalpost in the browser
  goalpost run goal --set goalDescription='Fix the failing tests' --done-when 'cargo test'
  goalpost runs diff 3f9a61c2d0                     See what a run changed

Exit codes: 0 success, 1 the run or check did not succeed, 2 bad input, 3 a requirement is not met.
GOALPOST_HOME moves Goalpost's own folder, and GOALPOST_TOKEN sets the access token.";
const WATCHDOG: &str = "watchdog";
/// The command line speaks English. `--locale` chooses the language of the prompt.
const LOCALE: Locale = Locale::English;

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

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
struct Common {
    /// Also load the packages in this folder; repeatable
    #[arg(long, global = true, value_name = "DIR")]
    presets: Vec<PathBuf>,
    /// Print one JSON document on stdout; progress goes to stderr
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the web app and the API (the default)
    Serve(serve::Serve),
    /// Run a preset and wait for the end
    Run(run::Run),
    /// Show the prompt that a preset makes of your answers
    Render(run::Render),
    /// List, read, cancel, continue and undo runs
    #[command(subcommand)]
    Runs(runs::Runs),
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
}

/// How a command that was not refused turned out.
#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    Failure = 1,
    BadInput = 2,
    RequirementUnmet = 3,
}

impl Arguments {
    pub fn carry_out(self) -> ExitCode {
        let common = &self.common;
        let result = match self
            .command
            .unwrap_or(Command::Serve(serve::Serve::default()))
        {
            Command::Serve(command) => command.or(&self.serve).carry_out(common),
            Command::Run(command) => command.carry_out(common),
            Command::Render(command) => command.carry_out(common),
            Command::Runs(command) => command.carry_out(common),
            Command::Doctor(command) => command.carry_out(common),
            Command::Skill(command) => command.carry_out(common),
            Command::Preset(command) => command.carry_out(common),
            Command::Check(command) => command.carry_out(common),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "goalpost", &mut script);
                terminal::print(&String::from_utf8_lossy(&script));
                Ok(Exit::Success)
            }
            Command::Watchdog { mark } => {
                goalpost_engine::process::watch_over(&mark);
                Ok(Exit::Success)
            }
        };
        let exit = result.unwrap_or_else(|problem| {
            common.terminal().refuse(&problem);
            match problem.kind {
                ProblemKind::BadInput
                | ProblemKind::TooLarge
                | ProblemKind::NotFound
                | ProblemKind::Unreachable => Exit::BadInput,
                ProblemKind::RequirementUnmet => Exit::RequirementUnmet,
                _ => Exit::Failure,
            }
        });
        ExitCode::from(exit as u8)
    }
}

impl Common {
    fn terminal(&self) -> Terminal {
        Terminal { json: self.json }
    }

    fn engine(&self) -> Result<Arc<Engine>> {
        self.engine_with(None)
    }

    fn engine_with(&self, package: Option<&Path>) -> Result<Arc<Engine>> {
        let preset_folders = self
            .presets
            .iter()
            .map(PathBuf::as_path)
            .chain(package)
            .map(Path::to_owned)
            .collect();
        let watchdog = vec![
            text::path_text(&std::env::current_exe()?),
            WATCHDOG.to_owned(),
        ];
        Engine::open(Options {
            home: Home::locate()?,
            preset_folders,
            watchdog,
        })
    }

    /// An engine that has the preset, which is an id or the path of a package, and the preset's id.
    fn engine_for(&self, preset: &str) -> Result<(Arc<Engine>, String)> {
        let folder = Path::new(preset);
        if text::is_plain_name(preset) {
            let engine = self.engine()?;
            if engine.preset(preset, LOCALE).is_ok() || !folder.join(MANIFEST).exists() {
                return Ok((engine, preset.to_owned()));
            }
        }
        let engine = self.engine_with(Some(folder))?;
        let id = engine.preset_at(folder)?;
        Ok((engine, id))
    }
}

/// A folder as the engine wants it. One that starts with `~` is the engine's to expand.
fn full_path(folder: &Path) -> Result<String> {
    Ok(text::path_text(&if folder.starts_with("~") {
        folder.to_owned()
    } else {
        std::path::absolute(folder)?
    }))
}
