//! Starts programs inside a boundary, with this platform's back end.

use std::path::{Path, PathBuf};

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

use super::{bubblewrap, rules::Rules, seatbelt};
use crate::{
    program::Program,
    watchdog::{Containment, WatchdogCommand},
};

pub struct Launcher {
    /// The words that come before a program's own.
    prefix: Vec<String>,
    folder: PathBuf,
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
        Self {
            prefix: prefix(rules, folder),
            containment,
            ..Self::advisory(folder, watchdog)
        }
    }

    /// Its programs may write whatever the user may.
    pub fn advisory(folder: &Path, watchdog: &WatchdogCommand) -> Self {
        Self {
            prefix: Vec::new(),
            folder: folder.to_owned(),
            containment: Containment::None,
            watchdog: watchdog.clone(),
        }
    }

    pub fn program(&self, words: &[String]) -> Program {
        Program::new(self.prefix.iter().chain(words))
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
