//! Starts programs inside a boundary, with this platform's back end.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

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
    /// None where the boundary is advisory.
    rules: Option<Rules>,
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
            rules: Some(rules.clone()),
            has_overlay: copy.is_some_and(|copy| !copy.frozen.is_empty()),
            containment,
            ..Self::advisory(folder, watchdog)
        }
    }

    /// Its programs may write whatever the user may.
    pub fn advisory(folder: &Path, watchdog: &WatchdogCommand) -> Self {
        Self {
            rules: None,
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
        self.program_after(&self.prefix(), words)
    }

    /// Runs a program to its end, on Goalpost's own terminal.
    pub fn run_attached(&self, words: &[String]) -> io::Result<Exit> {
        let mut prefix = self.prefix();
        prefix.retain(|word| word != bubblewrap::NO_TERMINAL);
        self.program_after(&prefix, words).run_attached()
    }

    /// The words that come before a program's own. They follow what exists at its start.
    fn prefix(&self) -> Vec<String> {
        let rules = self.rules.as_ref();
        rules.map_or_else(Vec::new, |rules| prefix(rules, &self.folder))
    }

    fn program_after(&self, prefix: &[String], words: &[String]) -> Program {
        Program::new(prefix.iter().chain(words))
            .envs(self.variables.clone())
            .folder(&self.folder)
            .watched_by(&self.watchdog, self.containment)
    }
}

pub(super) fn prefix(rules: &Rules, folder: &Path) -> Vec<String> {
    if cfg!(target_os = "macos") {
        seatbelt::prefix(rules)
    } else {
        bubblewrap::prefix(rules, folder)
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
