//! What a run has spent, changed and shown so far.

use std::collections::BTreeSet;

use goalpost_model::{
    evidence::{Evidence, Look, LookKind, ReviewerVerdict},
    message::Attachment,
    metric::{FailedRound, Metric, RoundFault},
    review::Diffstat,
    run::{ChangedFile, Usage},
};
use serde::{Deserialize, Serialize};

use super::{denied::Denied, warning::Warning};

const FILES_IN_SHORT_RECORD: usize = 100;
const TESTS_IN_SHORT_RECORD: usize = 5;
const ANSWER_BYTES_IN_SHORT_RECORD: usize = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub rounds: u32,
    /// How often it went on by itself after a crash.
    pub restarts: u32,
    pub elapsed_ms: u64,
    pub usage: Usage,
    /// Those whose work is in its cost.
    pub agents_with_cost: BTreeSet<String>,
    pub answer: Option<String>,

    pub changed_files: Vec<ChangedFile>,
    /// How many changed files `shorten_file_list` has left out.
    pub files_left_out: usize,
    pub diffstat: Option<Diffstat>,
    pub trespasses: Vec<ChangedFile>,
    /// The writable folders of which it has no snapshots.
    pub untracked_folders: Vec<String>,
    /// Whether the work has ended and its changes could not be read.
    pub has_unread_changes: bool,
    pub copy_bytes: Option<u64>,
    pub rescued_edits: Vec<String>,

    pub evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    pub reviewer_verdict: Option<ReviewerVerdict>,
    /// Warnings that go with the latest judgement.
    pub doubts: Vec<Warning>,
    /// Whether the copy has changed since the agent last worked in it.
    pub is_edited_by_hand: bool,
    pub keep_check: Option<KeepCheck>,
    /// Then the user has yet to see it.
    pub was_kept_unattended: bool,

    pub warnings: Vec<Warning>,
    pub denied: Vec<Denied>,
    pub reached: Vec<String>,
    pub pictures: Vec<Attachment>,
}

/// What the checks have said of files that differ from those which the run ended with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeepCheck {
    Passed,
    /// The check failed, so nothing was kept.
    Refused {
        command: String,
    },
    KeptUnchecked,
    KeptFailing {
        command: String,
    },
}

impl Outcome {
    pub fn cost_usd(&self) -> f64 {
        self.usage.cost_usd.unwrap_or(0.0)
    }

    pub fn may_have_changes(&self) -> bool {
        !self.changed_files.is_empty() || self.has_unread_changes
    }

    /// For when the work goes on. What the checks showed before any work still holds.
    pub fn forget_judgement(&mut self) {
        self.reviewer_verdict = None;
        self.keep_check = None;
        self.doubts.clear();
        if let Some(evidence) = &mut self.evidence {
            evidence.forget_judgement();
        }
    }

    /// Whether its files are others than the checks passed on, so that a keep must run them.
    pub fn has_unchecked_files(&self) -> bool {
        self.is_edited_by_hand || self.keep_check == Some(KeepCheck::KeptUnchecked)
    }

    pub fn note_failed_round(&mut self, fault: RoundFault, tried: String) {
        if let Some(metric) = &mut self.metric {
            metric.failed_rounds.push(FailedRound {
                round: self.rounds,
                fault,
                tried,
            });
        }
    }

    pub fn note_edit_by_hand(&mut self) {
        self.is_edited_by_hand = true;
        self.metric
            .iter_mut()
            .for_each(|metric| metric.is_confirmed = false);
        self.keep_check = None;
        self.set_look_at_kept_files(None);
    }

    pub fn set_look_at_kept_files(&mut self, look: Option<Look>) {
        if let Some(evidence) = &mut self.evidence {
            evidence.looks.retain(|look| look.kind != LookKind::Kept);
            evidence.looks.extend(look);
        }
    }

    /// For a keep that passes over the checks, of files that they have not passed on.
    pub fn note_unchecked_keep(&mut self) {
        self.keep_check = Some(match self.keep_check.take() {
            Some(KeepCheck::Refused { command } | KeepCheck::KeptFailing { command }) => {
                KeepCheck::KeptFailing { command }
            }
            _ => KeepCheck::KeptUnchecked,
        });
    }

    /// For when that keep has come to nothing.
    pub fn take_back_unchecked_keep(&mut self) {
        self.keep_check = match self.keep_check.take() {
            Some(KeepCheck::KeptFailing { command }) => Some(KeepCheck::Refused { command }),
            Some(KeepCheck::KeptUnchecked) => None,
            other => other,
        };
    }

    pub fn note_kept(&mut self) {
        self.copy_bytes = None;
        self.warnings
            .retain(|warning| !matches!(warning, Warning::NotMerged { .. }));
    }

    pub fn latest_output_of(&self, command: &str) -> String {
        let looks = self.evidence.iter().flat_map(|evidence| &evidence.looks);
        let mut runs = looks.flat_map(|look| &look.checks);
        let latest = runs.rfind(|run| run.command == command);
        latest.map(|run| run.output.clone()).unwrap_or_default()
    }

    /// A run that forgot to ignore `node_modules` would otherwise weigh megabytes.
    pub fn shorten_file_list(&mut self) {
        let excess = self
            .changed_files
            .len()
            .saturating_sub(FILES_IN_SHORT_RECORD);
        self.files_left_out += excess;
        self.changed_files.truncate(FILES_IN_SHORT_RECORD);
    }

    /// For a list of runs.
    pub fn shorten_texts(&mut self) {
        self.pictures.clear();
        if let Some(metric) = &mut self.metric {
            metric
                .rounds
                .iter_mut()
                .for_each(|round| round.tried.clear());
            metric.failed_rounds.clear();
        }
        if let Some(evidence) = &mut self.evidence {
            for check in evidence.looks.iter_mut().flat_map(|look| &mut look.checks) {
                check.output.clear();
            }
            evidence.test_changes.clear();
            evidence.tests.shorten(TESTS_IN_SHORT_RECORD);
        }
        if let Some(verdict) = &mut self.reviewer_verdict {
            verdict.text.clear();
        }
        if let Some(answer) = &mut self.answer
            && answer.len() > ANSWER_BYTES_IN_SHORT_RECORD
        {
            answer.truncate(answer.floor_char_boundary(ANSWER_BYTES_IN_SHORT_RECORD));
            answer.push('…');
        }
    }
}
