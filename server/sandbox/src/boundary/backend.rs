//! The ways in which a platform can enforce a boundary.

use std::{fs, io, path::Path};

use goalpost_model::{Phrase, phrase};
use serde::{Deserialize, Serialize};

use super::{
    launcher::Launcher,
    obstacle::{Obstacle, diagnose},
    policy::Policy,
    rules::{Permission, Rules},
    substitute::{Layers, Substitute, mirrored},
};
use crate::{contents::show_system, program::Program, supervisor::trial_words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    Bubblewrap,
    Landlock,
    Seatbelt,
}

impl Default for Backend {
    fn default() -> Self {
        if cfg!(target_os = "macos") {
            Self::Seatbelt
        } else {
            Self::Bubblewrap
        }
    }
}

impl Backend {
    /// The best that works here, and what is in the way of the platform's first choice.
    pub fn find() -> (Option<Self>, Option<Obstacle>) {
        let Some(obstacle) = Self::default().obstacle() else {
            return (Some(Self::default()), None);
        };
        let has_landlock = cfg!(target_os = "linux") && Self::Landlock.obstacle().is_none();
        (has_landlock.then_some(Self::Landlock), Some(obstacle))
    }

    /// Tries it on a program that does nothing.
    pub fn obstacle(self) -> Option<Obstacle> {
        match Program::new(trial_words(self)).probe() {
            Ok(output) if output.success => None,
            Ok(output) if self == Self::Bubblewrap => {
                Some(diagnose("bwrap", output.stderr.trim(), Path::new("/")))
            }
            Ok(output) => Some(Obstacle::DoesNotWork {
                program: self.name().to_owned(),
                error: output.stderr,
            }),
            Err(_) => Some(Obstacle::NotInstalled),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Seatbelt => "sandbox-exec",
        }
    }

    /// Whether a run gets its own ports, and its copy at the project's path.
    pub fn has_namespaces(self) -> bool {
        self == Self::Bubblewrap
    }

    /// What it cannot hold.
    pub fn gaps(self) -> Option<Phrase> {
        match self {
            Self::Bubblewrap => None,
            Self::Landlock => Some(phrase!(
                "Here the boundary is Landlock's. A run shares your port numbers, so it cannot listen where you do, and checks take turns. Its copy has a path of its own, `/tmp` is closed to it, and large caches start cold."
            )),
            Self::Seatbelt => Some(phrase!(
                "The boundary on macOS is untested. A run shares your port numbers, so checks take turns, and its processes and memory are not limited."
            )),
        }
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
    let mut rules = Rules::default();
    show_system(&mut rules);
    rules.substitute(Substitute {
        layers,
        roots: vec![outer.clone()],
        frozen: vec![folder],
    });
    rules.set(&outer, Permission::Writable);
    rules.set(&inner, Permission::ReadOnly);
    let policy = Policy {
        rules,
        ..Policy::default()
    };

    // A file system that cannot hold an upper layer is mounted all the same, but read-only.
    let test = [
        "/bin/sh",
        "-c",
        "test -d inner/folder/content && : > written",
    ];
    let launcher = Launcher::new(Some(Backend::Bubblewrap), policy, &outer, scratch)?;
    let path = std::env::var("PATH").map(|path| ("PATH".to_owned(), path));
    let launcher = launcher.with_variables(path.into_iter().collect());
    let output = launcher.program(&test.map(str::to_owned))?.probe()?;
    if !output.success {
        tracing::info!(error = output.stderr, "overlays do not work here");
    }
    Ok(output.success)
}
