//! What every command shares: the global flags, the engine that they open, and the exit codes.

use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use clap::Args;
use goalpost_engine::{Engine, Home, Options};
use goalpost_library::package::MANIFEST;
use goalpost_model::{Problem, ProblemKind};
use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{
    Result,
    text::{is_plain_name, path_text},
};

pub use super::terminal::LOCALE;
use super::terminal::Terminal;

/// The hidden command that ends what a killed Goalpost left running.
pub const WATCHDOG: &str = "watchdog";
/// The hidden command that completes a keep in which Goalpost was killed.
pub const RECOVER: &str = "recover";
/// The hidden command that works on detached runs, and sends notifications.
pub const BACKGROUND: &str = "background";
/// The hidden command that finds a diff's syntax colours.
pub const COLOUR: &str = "colour";
/// The hidden command that serves one run's preview.
pub const PREVIEW: &str = "serve-preview";

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Common {
    /// Also load the packages in this folder; repeatable
    #[arg(long, global = true, value_name = "DIR")]
    presets: Vec<PathBuf>,
    /// Print one JSON document on stdout; progress goes to stderr
    #[arg(long, global = true)]
    json: bool,
}

impl Common {
    pub fn terminal(&self) -> Terminal {
        Terminal { json: self.json }
    }

    pub fn preset_folders(&self) -> &[PathBuf] {
        &self.presets
    }

    pub fn engine(&self) -> Result<Arc<Engine>> {
        open_engine(self.presets.clone())
    }

    /// An engine that has the preset, which is an id or the path of a package, and the preset's id.
    pub fn engine_for(&self, preset: &str) -> Result<(Arc<Engine>, String)> {
        let package = Path::new(preset);
        if is_plain_name(preset) {
            let engine = self.engine()?;
            let is_known_id = engine.library.presets.package(preset).is_ok();
            if is_known_id || !package.join(MANIFEST).exists() {
                return Ok((engine, preset.to_owned()));
            }
        }
        let mut preset_folders = self.presets.clone();
        preset_folders.push(package.to_owned());
        let engine = open_engine(preset_folders)?;
        let id = engine.library.presets.id_at(package)?;
        Ok((engine, id))
    }
}

pub fn this_program() -> Result<String> {
    Ok(path_text(&env::current_exe()?))
}

fn open_engine(preset_folders: Vec<PathBuf>) -> Result<Arc<Engine>> {
    let this_program = this_program()?;
    let options = Options {
        home: Home::locate()?,
        preset_folders,
        recovery: vec![this_program.clone(), RECOVER.to_owned()],
        background: vec![this_program.clone(), BACKGROUND.to_owned()],
        colouring: vec![this_program.clone(), COLOUR.to_owned()],
        previewing: vec![this_program.clone(), PREVIEW.to_owned()],
        watchdog: WatchdogCommand::new(vec![this_program, WATCHDOG.to_owned()]),
    };
    Ok(Arc::new(Engine::open(options)?))
}

/// A folder as the engine wants it. One that starts with `~` is the engine's to expand.
pub fn full_path(folder: &Path) -> Result<String> {
    if folder.starts_with("~") {
        return Ok(path_text(folder));
    }
    Ok(path_text(&std::path::absolute(folder)?))
}

/// How a command turned out.
#[derive(Clone, Copy)]
pub enum Exit {
    Success,
    Failure,
    BadInput,
    RequirementUnmet,
    /// The exit code of a program that the user had Goalpost run.
    OfProgram(u8),
}

impl Exit {
    pub fn success_if(has_succeeded: bool) -> Self {
        if has_succeeded {
            Self::Success
        } else {
            Self::Failure
        }
    }

    pub fn after(problem: &Problem) -> Self {
        match problem.kind {
            ProblemKind::BadInput
            | ProblemKind::TooLarge
            | ProblemKind::NotFound
            | ProblemKind::Unreachable => Self::BadInput,
            ProblemKind::RequirementUnmet => Self::RequirementUnmet,
            ProblemKind::Conflict
            | ProblemKind::Unauthorized
            | ProblemKind::Forbidden
            | ProblemKind::Internal => Self::Failure,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Failure => 1,
            Exit::BadInput => 2,
            Exit::RequirementUnmet => 3,
            Exit::OfProgram(code) => code,
        })
    }
}
