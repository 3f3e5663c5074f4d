//! What is stored of a run. These types are a storage format: a new field needs a default.

use std::path::PathBuf;

use goalpost_agents::delivery::Turn;
use goalpost_model::{
    Locale,
    limits::Limits,
    run::{Boundary, ChangedFile, Run, RunRequest, Status, Usage},
};
use serde::{Deserialize, Serialize};

use super::reason::Reason;
use crate::{boundary::Scope, changes::Changes, store::Part, text};

const FILES_IN_SHORT_RECORD: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub title: String,
    pub preset: String,
    pub agent: String,
    pub project: String,
    pub status: Status,
    pub reason: Option<Reason>,
    pub rounds: u32,
    pub boundary: Boundary,
    /// Runs whose writable folders overlap take turns.
    pub writable: Vec<PathBuf>,
    pub changed_files: Vec<ChangedFile>,
    /// How many changed files `shorten` has left out.
    #[serde(default)]
    pub files_left_out: usize,
    pub trespasses: Vec<ChangedFile>,
    pub untracked_folders: Vec<String>,
    pub can_undo: bool,
    pub undone: bool,
    pub usage: Usage,
    pub limits: Limits,
    pub done_when: Option<String>,
    pub created_at: i64,
    pub queued_at: i64,
    pub ended_at: Option<i64>,
    pub elapsed_ms: u64,
    pub running_since: Option<i64>,
    pub waiting_until: Option<i64>,
    pub waits_for: Vec<String>,
}

/// What a run is to do. It is fixed at the start, so a run keeps its prompt when the package changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub scope: Scope,
    pub system: String,
    pub steps: Vec<Step>,
    /// The limits as first set, by which a limit that is used up grows when the run is continued.
    pub allowance: Limits,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub label: String,
    pub turn: Turn,
    /// The folder of its skill, which the agent's file tools must be able to read.
    #[serde(default)]
    pub skill_folder: Option<PathBuf>,
}

/// How far a run has come: all that another process needs to carry it on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub step: usize,
    /// What to send next, if not the step's own turn.
    pub next: Option<Turn>,
    /// Whether the next turn repeats a round that a rate limit cut short, and which is already counted.
    pub round_is_open: bool,
    pub rounds_without_change: u32,
    pub waits_in_a_row: u32,
    pub session: Option<String>,
    pub session_cost: f64,
    /// The user's follow-ups and the agent's latest replies, for an agent that has lost the conversation.
    pub follow_ups: Vec<Turn>,
    pub replies: Vec<String>,
}

impl Part for RunRequest {
    const NAME: &str = "request";
}

impl Part for Plan {
    const NAME: &str = "plan";
}

impl Part for Progress {
    const NAME: &str = "progress";
}

impl Part for Changes {
    const NAME: &str = "changes";
}

impl Record {
    /// A run that forgot to ignore `node_modules` would otherwise weigh megabytes.
    pub fn shorten(&mut self) {
        self.files_left_out += self
            .changed_files
            .len()
            .saturating_sub(FILES_IN_SHORT_RECORD);
        self.changed_files.truncate(FILES_IN_SHORT_RECORD);
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.writable.iter().any(|own| {
            other
                .writable
                .iter()
                .any(|theirs| own.starts_with(theirs) || theirs.starts_with(own))
        })
    }

    pub fn localize(self, locale: Locale) -> Run {
        let reason = self.reason.as_ref();
        Run {
            reason: reason.map(|reason| text::printable(&reason.text.text(locale))),
            reason_code: reason.map(|reason| reason.code.clone()),
            hint: reason
                .and_then(|reason| reason.hint.as_ref())
                .map(|hint| hint.text(locale)),
            detail: reason.and_then(|reason| reason.detail.clone()),
            warnings: reason
                .iter()
                .flat_map(|reason| &reason.warnings)
                .map(|warning| warning.text(locale))
                .collect(),
            id: self.id,
            title: self.title,
            preset: self.preset,
            agent: self.agent,
            project: self.project,
            status: self.status,
            rounds: self.rounds,
            boundary: self.boundary,
            changed_count: self.changed_files.len() + self.files_left_out,
            changed_files: self.changed_files,
            trespasses: self.trespasses,
            untracked_folders: self.untracked_folders,
            can_undo: self.can_undo,
            undone: self.undone,
            usage: self.usage,
            limits: self.limits,
            done_when: self.done_when,
            created_at: self.created_at,
            ended_at: self.ended_at,
            elapsed_ms: self.elapsed_ms,
            running_since: self.running_since,
            waiting_until: self.waiting_until,
            waits_for: self.waits_for,
        }
    }
}
