//! The boundary of one kind of program in one copy.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use goalpost_model::allowance::{AllowKind, Allowance};
use goalpost_sandbox::{
    Stop,
    boundary::{Backend, Excess, Launcher, Report},
};
use goalpost_support::Environment;

use super::{refusals::RefusalFinder, run_boundary::ensure_enforceable};
use crate::{
    run::{Denied, Ending, Reason, quote},
    settings::home::Home,
};

const PAUSE: Duration = Duration::from_millis(50);

pub struct Sandbox {
    pub launcher: Launcher,
    pub(super) backend: Option<Backend>,
    /// The project, as its programs name it.
    pub(super) folder: PathBuf,
    /// The user's own folder.
    pub project: PathBuf,
    pub environment: Environment,
    pub(super) home: Home,
}

/// What has happened at a boundary.
#[derive(Default)]
pub struct News {
    pub denied: Vec<Denied>,
    pub reached: Vec<String>,
    pub excesses: Vec<Excess>,
    /// Why a program never started. Then its exit says nothing of the work.
    pub hindrance: Option<Ending>,
}

impl Sandbox {
    pub fn is_enforced(&self) -> bool {
        self.backend.is_some()
    }

    pub fn has_own_ports(&self) -> bool {
        self.backend.is_some_and(Backend::has_namespaces)
    }

    /// What its supervisors have reported since the last call, and the refusals that `output` tells of.
    pub fn news(&self, output: &str) -> News {
        let mut news = News::default();
        for report in self.launcher.take_reports() {
            match report {
                Report::Reached(host) => news.reached.push(host),
                Report::Refused(what) => news.denied.push(Denied::once(Allowance {
                    kind: AllowKind::Reach,
                    what,
                })),
                Report::Exceeded(excess) => news.excesses.push(excess),
                Report::ServiceFailed { command, output } => {
                    let command = quote(&command);
                    news.hindrance = Some(Ending::with_detail(
                        Reason::ServiceFailed { command },
                        &output,
                    ));
                }
                Report::NotStarted { error } => {
                    news.hindrance = Some(self.cannot_start(&io::Error::other(error)));
                }
            }
        }
        let untold: Vec<Denied> = self
            .refusals_in(output)
            .into_iter()
            .filter(|one| news.denied.iter().all(|other| other.subject != one.subject))
            .collect();
        news.denied.extend(untold);
        news
    }

    pub fn refusals_in(&self, output: &str) -> Vec<Denied> {
        self.finder()
            .map(|finder| finder.in_output(output))
            .unwrap_or_default()
    }

    /// For a tool call that says nothing of why it failed, or does not fail at all.
    pub fn refusals_of_call(&self, call: &str, has_failed: bool) -> Vec<Denied> {
        self.finder()
            .map(|finder| finder.in_call(call, has_failed))
            .unwrap_or_default()
    }

    fn finder(&self) -> Option<RefusalFinder<'_>> {
        Some(RefusalFinder {
            rules: self.launcher.rules()?,
            has_variable: Box::new(|name| self.launcher.variable(name).is_some()),
            folder: &self.folder,
            project: &self.project,
            environment: &self.environment,
            goalpost_home: self.home.path(),
            has_mounts: self.has_own_ports(),
        })
    }

    /// What could not start may be the boundary's own program.
    pub fn cannot_start(&self, error: &io::Error) -> Ending {
        let error = quote(&error.to_string());
        ensure_enforceable(self.backend)
            .err()
            .unwrap_or(Reason::CannotStart { error })
            .into()
    }

    /// Where runs share their port numbers, only one checks at a time. The turn lasts as long as the file.
    pub fn wait_for_turn(&self, stop: &Stop) -> io::Result<Option<File>> {
        if self.has_own_ports() {
            return Ok(None);
        }
        wait_for_lock(&self.home.check_lock(), stop).map(Some)
    }
}

/// It lasts as long as the file. After a stop, the file is not locked.
pub fn wait_for_lock(path: &Path, stop: &Stop) -> io::Result<File> {
    let file = File::create(path)?;
    while !stop.is_requested() {
        match file.try_lock() {
            Ok(()) => break,
            Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(file)
}
