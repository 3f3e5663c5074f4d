//! The part of a run that lists show.

use goalpost_model::{
    Locale, Phrase, Problem,
    copy::{KeepAs, Review, Workspace},
    evidence::{Evidence, Level, Proof, ReviewerVerdict},
    inbox::Shelf,
    limits::Limits,
    phrase,
    review::Diffstat,
    run::{Boundary, ChangedFile, Run, Status, Usage},
};
use goalpost_support::{Result, RunId, now, text};
use serde::{Deserialize, Serialize};

use super::{outcome::Outcome, reason::Reason, refused_write::RefusedWrite, warning::Warning};

const FILES_IN_SHORT_RECORD: usize = 100;
const ANSWER_BYTES_IN_SHORT_RECORD: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are stored, and each says something else"
)]
pub struct Record {
    pub id: RunId,
    pub title: String,
    pub preset: String,
    pub agent: String,
    /// Those that were sent a turn. An older record has none.
    #[serde(default)]
    pub agents: Vec<String>,
    #[serde(default)]
    pub fallbacks: Vec<String>,
    pub start_at: Option<i64>,
    pub after: Option<RunId>,
    /// How often it went on by itself after a crash.
    #[serde(default)]
    pub restarts: u32,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub project: String,
    /// None while the run works.
    pub reason: Option<Reason>,
    pub detail: Option<String>,
    pub warnings: Vec<Warning>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused_writes: Vec<RefusedWrite>,
    pub rounds: u32,
    pub boundary: Boundary,
    pub changed_files: Vec<ChangedFile>,
    /// How many changed files `shorten_file_list` has left out.
    #[serde(default)]
    pub files_left_out: usize,
    pub diffstat: Option<Diffstat>,
    pub trespasses: Vec<ChangedFile>,
    pub untracked_folders: Vec<String>,
    pub can_undo: bool,
    pub undone: bool,
    /// Whether an undo or redo ended half way.
    #[serde(default)]
    pub is_half_restored: bool,
    #[serde(default)]
    pub rescued_edits: Vec<String>,
    /// When the work ended, for as long as its changes could not be read.
    pub changes_unread_since: Option<i64>,
    pub usage: Usage,
    pub limits: Limits,
    pub done_when: Option<String>,
    /// The further ones. There are none without a `done_when`.
    #[serde(default)]
    pub checks: Vec<String>,
    #[serde(default)]
    pub proof: Proof,
    #[serde(default)]
    pub protect: Vec<String>,
    pub reviewer: Option<String>,
    pub reviewer_verdict: Option<ReviewerVerdict>,
    pub evidence: Option<Evidence>,
    /// Warnings that go with the latest judgement.
    #[serde(default)]
    pub doubts: Vec<Warning>,
    pub created_at: i64,
    pub ended_at: Option<i64>,
    pub elapsed_ms: u64,
    pub running_since: Option<i64>,
    pub waiting_until: Option<i64>,
    pub answer: Option<String>,
    #[serde(default)]
    pub workspace: Workspace,
    pub copy_bytes: Option<u64>,
    /// Whether the copy has changed since the agent last worked in it.
    #[serde(default)]
    pub is_edited_by_hand: bool,
    /// Whether its files are being written into the user's folders, or that was cut short.
    #[serde(default)]
    pub is_landing: bool,
    #[serde(default)]
    pub kept_as: Vec<KeepAs>,
    /// The later run that started on its result, and whose keep brought this one's changes too.
    pub kept_with: Option<RunId>,
    #[serde(default)]
    pub is_discarded: bool,
    /// Whether the user has seen its latest ending. An older record counts as seen.
    #[serde(default = "is_from_before_the_inbox")]
    pub is_dismissed: bool,
    pub branch: Option<String>,
    pub pull_request_url: Option<String>,
    /// They are looked up when the record is read.
    #[serde(skip)]
    pub siblings: Vec<RunId>,
}

fn is_from_before_the_inbox() -> bool {
    true
}

impl Record {
    /// A run that is queued, and of which nothing else is known yet.
    pub fn new(id: RunId) -> Self {
        Self {
            id,
            title: String::new(),
            preset: String::new(),
            agent: String::new(),
            agents: Vec::new(),
            fallbacks: Vec::new(),
            start_at: None,
            after: None,
            restarts: 0,
            kept_with: None,
            model: None,
            effort: None,
            project: String::new(),
            reason: Some(Reason::Queued),
            detail: None,
            warnings: Vec::new(),
            refused_writes: Vec::new(),
            rounds: 0,
            boundary: Boundary::Advisory,
            changed_files: Vec::new(),
            files_left_out: 0,
            diffstat: None,
            trespasses: Vec::new(),
            untracked_folders: Vec::new(),
            can_undo: false,
            undone: false,
            is_half_restored: false,
            rescued_edits: Vec::new(),
            changes_unread_since: None,
            usage: Usage::default(),
            limits: Limits::default(),
            done_when: None,
            checks: Vec::new(),
            proof: Proof::Basic,
            protect: Vec::new(),
            reviewer: None,
            reviewer_verdict: None,
            evidence: None,
            doubts: Vec::new(),
            created_at: now(),
            ended_at: None,
            elapsed_ms: 0,
            running_since: None,
            waiting_until: None,
            answer: None,
            workspace: Workspace::InPlace,
            copy_bytes: None,
            is_edited_by_hand: false,
            is_landing: false,
            kept_as: Vec::new(),
            is_discarded: false,
            is_dismissed: false,
            branch: None,
            pull_request_url: None,
            siblings: Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        self.reason.as_ref().map_or(Status::Running, Reason::status)
    }

    /// Whether it is queued for a time, or for another run's end.
    pub fn is_scheduled(&self) -> bool {
        matches!(
            self.reason,
            Some(Reason::Scheduled | Reason::AfterRun { .. })
        )
    }

    pub fn is_damaged(&self) -> bool {
        self.reason == Some(Reason::RecordDamaged)
    }

    pub fn ensure_sound(&self) -> Result<()> {
        if !self.is_damaged() {
            return Ok(());
        }
        let mut problem = Problem::conflict("run-damaged", Reason::RecordDamaged.text());
        problem.hint = Reason::RecordDamaged.hint().map(Box::new);
        Err(problem)
    }

    pub fn ensure_not_half_restored(&self) -> Result<()> {
        if !self.is_half_restored {
            return Ok(());
        }
        let message = phrase!("An undo or redo was cut short. Repeat it to complete it.");
        Err(Problem::conflict("undo-unfinished", message))
    }

    /// Whether it has been kept or discarded, so that it has no copy any more.
    pub fn is_decided(&self) -> bool {
        self.is_discarded || !self.kept_as.is_empty() || self.kept_with.is_some()
    }

    pub fn ensure_undecided(&self) -> Result<()> {
        if self.is_discarded {
            let message = phrase!("This run was discarded.");
            let hint = phrase!("Its diff can still be read, or you can start a new run.");
            return Err(Problem::conflict("run-discarded", message).hint(hint));
        }
        if self.is_decided() || self.is_landing {
            let message = phrase!("This run was kept, and its copy is gone.");
            let hint =
                phrase!("Start a new run to go on from there. Undo takes kept files out again.");
            return Err(Problem::conflict("run-kept", message).hint(hint));
        }
        Ok(())
    }

    pub fn mark_kept(&mut self, way: KeepAs) {
        if !self.kept_as.contains(&way) {
            self.kept_as.push(way);
        }
        self.copy_bytes = None;
    }

    pub fn review(&self) -> Option<Review> {
        let may_have_changes =
            !self.changed_files.is_empty() || self.changes_unread_since.is_some();
        if self.workspace == Workspace::InPlace || !may_have_changes {
            None
        } else if self.is_discarded {
            Some(Review::Discarded)
        } else if self.is_decided() {
            Some(Review::Kept)
        } else {
            Some(Review::Pending)
        }
    }

    pub fn shelf(&self) -> Shelf {
        let is_pending = self.review() == Some(Review::Pending);
        let is_settled = self.is_dismissed || self.is_decided() || self.undone;
        let has_changed_tests = matches!(self.reason, Some(Reason::TestsChanged { .. }));
        let was_never_started = matches!(self.reason, Some(Reason::PredecessorFailed { .. }));
        match self.status() {
            _ if self.is_scheduled() => Shelf::Scheduled,
            Status::Queued | Status::Running => Shelf::Working,
            Status::Waiting => Shelf::Scheduled,
            _ if is_settled && !is_pending => Shelf::Earlier,
            _ if was_never_started => Shelf::NeedsYou,
            Status::Cancelled if !is_pending => Shelf::Earlier,
            Status::Verified | Status::Done | Status::Cancelled => Shelf::Ready,
            _ if has_changed_tests => Shelf::Ready,
            Status::Stopped | Status::Failed | Status::Interrupted => Shelf::NeedsYou,
        }
    }

    pub fn cost_usd(&self) -> f64 {
        self.usage.cost_usd.unwrap_or(0.0)
    }

    pub fn budget_left_usd(&self) -> Option<f64> {
        self.limits.max_cost_usd.map(|most| most - self.cost_usd())
    }

    pub fn all_checks(&self) -> Vec<String> {
        self.done_when.iter().chain(&self.checks).cloned().collect()
    }

    /// Nothing is known of the new checks yet.
    pub fn set_checks(&mut self, (first, more): (Option<String>, Vec<String>)) {
        let has_evidence = self.proof == Proof::Strict && first.is_some();
        self.evidence = has_evidence.then(Evidence::default);
        self.done_when = first;
        self.checks = more;
    }

    /// For when the work goes on. What the checks showed before any work still holds.
    pub fn forget_judgement(&mut self) {
        self.reviewer_verdict = None;
        self.doubts.clear();
        if let Some(evidence) = &mut self.evidence {
            evidence.level = Level::None;
            evidence.changed_tests.clear();
            evidence.looks.truncate(1);
        }
    }

    pub fn latest_output_of(&self, command: &str) -> String {
        let looks = self.evidence.iter().flat_map(|evidence| &evidence.looks);
        let mut runs = looks.flat_map(|look| &look.checks);
        let latest = runs.rfind(|run| run.command == command);
        latest.map(|run| run.output.clone()).unwrap_or_default()
    }

    /// A damaged record never changes its state.
    pub fn start_running(&mut self) {
        if self.is_damaged() {
            return;
        }
        self.reason = None;
        self.detail = None;
        self.waiting_until = None;
        self.running_since = Some(now());
    }

    /// Enters any state but `running`.
    pub fn enter(&mut self, outcome: Outcome) {
        if self.is_damaged() {
            return;
        }
        self.is_dismissed = false;
        self.ended_at = outcome.reason.status().is_final().then(now);
        self.reason = Some(*outcome.reason);
        self.detail = outcome.detail;
        self.waiting_until = outcome.resumes_at;
        self.running_since = None;
    }

    /// A run that forgot to ignore `node_modules` would otherwise weigh megabytes.
    pub fn shorten_file_list(&mut self) {
        self.files_left_out += self
            .changed_files
            .len()
            .saturating_sub(FILES_IN_SHORT_RECORD);
        self.changed_files.truncate(FILES_IN_SHORT_RECORD);
    }

    /// For a list of runs.
    pub fn shorten_texts(&mut self) {
        let looks = self
            .evidence
            .iter_mut()
            .flat_map(|evidence| &mut evidence.looks);
        for check in looks.flat_map(|look| &mut look.checks) {
            check.output.clear();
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

    /// Version 1 kept the edits that an undo overwrote only in the snapshots.
    pub fn snapshots_may_hold_users_edits(&self) -> bool {
        self.undone && self.rescued_edits.is_empty()
    }

    /// An undo takes that back.
    pub fn is_kept_as_files(&self) -> bool {
        self.kept_as.contains(&KeepAs::Files) && !self.undone
    }

    pub fn rescue_warnings(&self) -> Vec<Phrase> {
        let warning = |folder| {
            phrase!(
                "Your own edits that undo overwrote are saved in %{folder}",
                folder
            )
        };
        self.rescued_edits.iter().map(warning).collect()
    }

    /// The run as the API gives it, but for what only the queue knows.
    pub fn into_run(self, locale: Locale) -> Run {
        let reason = self.reason.as_ref();
        let mut warnings: Vec<_> = self
            .warnings
            .iter()
            .chain(&self.doubts)
            .map(Warning::phrase)
            .collect();
        if self.is_half_restored {
            warnings.push(phrase!(
                "An undo or redo was cut short. Repeat it to complete it."
            ));
        }
        if self.is_edited_by_hand && !self.is_decided() {
            warnings.push(Warning::EditedByHand.phrase());
        }
        warnings.extend(self.refused_writes.iter().map(RefusedWrite::phrase));
        warnings.extend(self.rescue_warnings());
        Run {
            id: self.id.to_string(),
            status: self.status(),
            reason: reason.map(|reason| text::printable(&reason.text().text(locale))),
            reason_code: reason.map(|reason| reason.code().to_owned()),
            hint: reason.and_then(Reason::hint).map(|hint| hint.text(locale)),
            warnings: warnings
                .iter()
                .map(|warning| warning.text(locale))
                .collect(),
            changed_count: self.changed_files.len() + self.files_left_out,
            waits_for: Vec::new(),
            review: self.review(),
            shelf: self.shelf(),
            diffstat: self.diffstat,
            model: self.model,
            effort: self.effort,
            siblings: self.siblings.iter().map(RunId::to_string).collect(),
            answer: self.answer,
            workspace: self.workspace,
            copy_bytes: self.copy_bytes,
            branch: self.branch,
            pull_request_url: self.pull_request_url,
            title: self.title,
            preset: self.preset,
            agents: if self.agents.is_empty() {
                vec![self.agent.clone()]
            } else {
                self.agents
            },
            agent: self.agent,
            fallbacks: self.fallbacks,
            start_at: self.start_at,
            after: self.after.as_ref().map(RunId::to_string),
            project: self.project,
            detail: self.detail,
            rounds: self.rounds,
            boundary: self.boundary,
            changed_files: self.changed_files,
            trespasses: self.trespasses,
            untracked_folders: self.untracked_folders,
            can_undo: self.can_undo,
            undone: self.undone,
            rescued_edits: self.rescued_edits,
            usage: self.usage,
            limits: self.limits,
            done_when: self.done_when,
            checks: self.checks,
            proof: self.proof,
            protect: self.protect,
            reviewer: self.reviewer,
            reviewer_verdict: self.reviewer_verdict,
            evidence: self.evidence,
            created_at: self.created_at,
            ended_at: self.ended_at,
            elapsed_ms: self.elapsed_ms,
            running_since: self.running_since,
            waiting_until: self.waiting_until,
        }
    }
}
