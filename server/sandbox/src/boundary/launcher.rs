//! Starts programs inside a boundary, with this platform's back end.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

use super::{
    bubblewrap,
    rules::{Permission, Rules},
    seatbelt,
    substitute::{Layers, Substitute, mirrored},
};
use crate::{
    exit::Exit,
    program::Program,
    watchdog::{Containment, WatchdogCommand},
};

pub struct Launcher {
    /// The words that come before a program's own.
    prefix: Vec<String>,
    folder: PathBuf,
    variables: Vec<(String, String)>,
    has_overlay: bool,
    containment: Containment,
    watchdog: WatchdogCommand,
}

impl Launcher {
    /// If the rules cannot be enforced, its programs fail to start. It never loosens.
    pub fn enforcing(rules: &Rules, folder: &Path, watchdog: &WatchdogCommand) -> Self {
        let containment = if cfg!(target_os = "linux") {
            Containment::PidNamespace
        } else {
            Containment::None
        };
        let copy = rules.substitute.as_ref();
        if let Some(copy) = copy
            && let Err(error) = copy.make_work_folders(rules.to_enforce().len())
        {
            tracing::warn!(%error, "cannot make room for an overlay");
        }
        Self {
            prefix: prefix(rules, folder),
            has_overlay: copy.is_some_and(|copy| !copy.frozen.is_empty()),
            containment,
            ..Self::advisory(folder, watchdog)
        }
    }

    /// Its programs may write whatever the user may.
    pub fn advisory(folder: &Path, watchdog: &WatchdogCommand) -> Self {
        Self {
            prefix: Vec::new(),
            folder: folder.to_owned(),
            variables: Vec::new(),
            has_overlay: false,
            containment: Containment::None,
            watchdog: watchdog.clone(),
        }
    }

    /// Its programs get these in place of Goalpost's own.
    pub fn with_variables(self, variables: Vec<(String, String)>) -> Self {
        Self { variables, ..self }
    }

    /// Each program mounts the overlays anew, and two mounts of one overlay would corrupt each other.
    pub fn allows_only_one_program(&self) -> bool {
        self.has_overlay
    }

    pub fn program(&self, words: &[String]) -> Program {
        self.program_after(&self.prefix, words)
    }

    /// Runs a program to its end, on Goalpost's own terminal.
    pub fn run_attached(&self, words: &[String]) -> io::Result<Exit> {
        let mut prefix = self.prefix.clone();
        prefix.retain(|word| word != bubblewrap::NO_TERMINAL);
        self.program_after(&prefix, words).run_attached()
    }

    fn program_after(&self, prefix: &[String], words: &[String]) -> Program {
        Program::new(prefix.iter().chain(words))
            .envs(self.variables.clone())
            .folder(&self.folder)
            .watched_by(&self.watchdog, self.containment)
    }
}

fn prefix(rules: &Rules, folder: &Path) -> Vec<String> {
    if cfg!(target_os = "macos") {
        seatbelt::prefix(rules)
    } else {
        bubblewrap::prefix(rules, folder)
    }
}

/// Why this machine cannot enforce a boundary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Obstacle {
    NotInstalled,
    DoesNotWork { program: String, error: String },
}

impl Obstacle {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::NotInstalled => phrase!(
                "bubblewrap is not installed. On Debian or Ubuntu: `sudo apt install bubblewrap`."
            ),
            Self::DoesNotWork { program, error } => {
                phrase!("`%{program}` does not work here: %{error}", program, error)
            }
        }
    }
}

/// Tries the back end on a program that does nothing.
pub fn find_obstacle() -> Option<Obstacle> {
    let words = prefix(&Rules::default(), Path::new("/"));
    match Program::new(&words).args(["/bin/sh", "-c", ":"]).probe() {
        Ok(output) if output.success => None,
        Ok(output) => Some(Obstacle::DoesNotWork {
            program: words[0].clone(),
            error: output.stderr,
        }),
        Err(_) => Some(Obstacle::NotInstalled),
    }
}

/// Tries overlays in an empty folder, one inside the other as in a project of several repositories.
pub fn can_overlay(scratch: &Path) -> io::Result<bool> {
    if !cfg!(target_os = "linux") {
        return Ok(false);
    }
    let outer = scratch.join("project");
    let inner = outer.join("inner");
    let layers = Layers {
        files: scratch.join("files"),
        frozen: scratch.join("frozen"),
        work: scratch.join("work"),
    };
    let folder = inner.join("folder");
    fs::create_dir_all(&outer)?;
    fs::create_dir_all(mirrored(&layers.files, &inner))?;
    fs::create_dir_all(mirrored(&layers.frozen, &folder).join("content"))?;
    let copy = Substitute {
        layers,
        roots: vec![outer.clone()],
        frozen: vec![folder],
    };
    let mut rules = Rules::with_substitute(copy.clone());
    rules.set(&outer, Permission::Writable);
    rules.set(&inner, Permission::ReadOnly);
    copy.make_work_folders(rules.to_enforce().len())?;

    // A file system that cannot hold an upper layer is mounted all the same, but read-only.
    let test = "test -d inner/folder/content && : > written";
    let output = Program::new(prefix(&rules, &outer))
        .args(["/bin/sh", "-c", test])
        .probe()?;
    if !output.success {
        tracing::info!(error = output.stderr, "overlays do not work here");
    }
    Ok(output.success)
}
