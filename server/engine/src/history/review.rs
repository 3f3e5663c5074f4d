//! A run's changes as a reviewer reads them.

use std::{sync::Arc, time::Duration};

use goalpost_diff::{
    Excerpt, FileChange,
    colours::{self, Colours},
    picture_type,
};
use goalpost_model::{
    Locale, Problem, phrase,
    review::{ChangeList, FileView, Side},
    run::Status,
};
use goalpost_sandbox::Program;
use goalpost_support::{Result, RunId, release_freed_memory};
use goalpost_workspace::{Changes, Comparison};

use crate::{
    run::Record,
    store::{parts, parts::Glance, runs, storage::Storage},
};

const LONGEST_COLOURING: Duration = Duration::from_secs(3);
const MOST_COLOUR_BYTES: usize = 16 * 1024 * 1024;

pub struct ChangeReader {
    pub(crate) storage: Arc<Storage>,
    /// The command that answers a [`colours::Request`].
    pub(crate) colouring: Vec<String>,
}

/// One file of a run's changes.
pub struct FileName {
    pub name: String,
    pub old_name: Option<String>,
    pub since_follow_up: bool,
}

impl ChangeReader {
    pub fn list(&self, id: &RunId, since_follow_up: bool) -> Result<ChangeList> {
        let id = &self.storage.leader_of(id)?;
        let (record, changes) = self.latest(id)?;
        let comparison = Comparison {
            changes: &changes,
            snapshots: &self.storage.snapshots_of(id),
            since_follow_up,
        };
        let judge = record.outcome.evidence.unwrap_or_default().changed_tests;
        let mut files = comparison.files()?;
        files.sort_by(|one, other| one.name.cmp(&other.name));
        for file in &mut files {
            let mut names = file.old_name.iter().chain([&file.name]);
            file.is_judge = names.any(|name| judge.contains(name));
        }
        Ok(ChangeList {
            files,
            has_follow_up: changes.has_follow_up(),
        })
    }

    pub fn view(
        &self,
        id: &RunId,
        file: &FileName,
        excerpt: &Excerpt,
        locale: Locale,
    ) -> Result<FileView> {
        let colour = |request: &colours::Request| self.colour(request).unwrap_or_default();
        let view = self.change_of(id, file)?.view(excerpt, colour, locale);
        release_freed_memory();
        Ok(view)
    }

    pub fn picture(&self, id: &RunId, file: &FileName, side: Side) -> Result<Vec<u8>> {
        let change = self.change_of(id, file)?;
        let bytes = match side {
            Side::Before => change.before.bytes(),
            Side::After => change.after.bytes(),
        };
        if picture_type(bytes).is_none() {
            let message = phrase!("%{name} is no picture.", name = file.name);
            return Err(Problem::not_found("picture-missing", message));
        }
        Ok(bytes.to_vec())
    }

    fn change_of(&self, id: &RunId, file: &FileName) -> Result<FileChange> {
        let id = &self.storage.leader_of(id)?;
        let comparison = Comparison {
            changes: &self.latest(id)?.1,
            snapshots: &self.storage.snapshots_of(id),
            since_follow_up: file.since_follow_up,
        };
        comparison.file(&file.name, file.old_name.as_ref().unwrap_or(&file.name))
    }

    fn latest(&self, id: &RunId) -> Result<(Record, Changes)> {
        self.storage.store.read(|tables| {
            let record = runs::load(tables, id)?;
            let changes = match parts::load(tables, id) {
                Ok(Glance(changes)) if record.status() == Status::Running => changes,
                _ => parts::load(tables, id)?,
            };
            Ok((record, changes))
        })
    }

    /// Without colours, the lines can still be read.
    fn colour(&self, request: &colours::Request) -> Option<Colours> {
        let request = serde_json::to_vec(request).ok()?;
        let output =
            Program::new(&self.colouring).output(&request, LONGEST_COLOURING, MOST_COLOUR_BYTES);
        serde_json::from_slice(&output.ok()?.stdout).ok()
    }
}
