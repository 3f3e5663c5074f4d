//! Presets, skills, projects and runs. The engine is synchronous: each run has a thread of its own.

mod agents;
pub mod bell;
mod boundary;
mod changes;
mod config;
mod gate;
mod git;
mod home;
pub mod library;
mod markdown;
pub mod package;
pub mod process;
mod projects;
mod prompt;
pub mod runs;
mod skills;
mod source;
mod store;
pub mod text;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{SystemTime, UNIX_EPOCH},
};

use goalpost_agents::Environment;
use goalpost_model::Problem;

use self::{bell::Bell, library::Library, runs::Ownership, source::Staging, store::Store};
pub use self::{gate::Probing, home::Home, store::RunFilter};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

pub struct Options {
    pub home: Home,
    /// More packages, which beat installed and bundled ones.
    pub preset_folders: Vec<PathBuf>,
    /// A command that calls [`process::watch_over`] with the word that is added to it.
    pub watchdog: Vec<String>,
}

pub struct Engine {
    pub home: Home,
    pub bell: Arc<Bell>,
    environment: Environment,
    watchdog: Vec<String>,
    store: Store,
    library: Library,
    staged_presets: Staging<library::Staged>,
    staged_skills: Staging<skills::Staged>,
    ownership: Ownership,
}

impl Engine {
    pub fn open(options: Options) -> Result<Arc<Self>> {
        let Options {
            home,
            preset_folders,
            watchdog,
        } = options;
        home.create()?;
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Ok(Arc::new(Self {
            bell: Bell::new(home.bell()),
            environment: Environment {
                home: std::env::home_dir().unwrap_or_default(),
                variables: variables.collect(),
            },
            watchdog,
            store: Store::open(&home.database())?,
            library: Library::new(home.presets(), &preset_folders)?,
            staged_presets: Staging::default(),
            staged_skills: Staging::default(),
            ownership: Ownership::new(home.locks()),
            home,
        }))
    }
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    i64::try_from(
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis(),
    )
    .unwrap_or(i64::MAX)
}

/// A panic in one request must not take the others with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random_word() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
