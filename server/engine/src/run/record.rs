//! The part of a run that lists show.

use goalpost_model::{
    Problem,
    copy::{Review, Workspace},
    evidence::{Evidence, Level, Proof},
    inbox::Shelf,
    limits::Limits,
    run::Status,
    scope::Boundary,
};
use goalpost_sandbox::{boundary::Backend, network::Reach};
use goalpost_support::{Result, RunId, now};
use serde::{Deserialize, Serialize};

use super::{
    decision::Decision,
    ending::Ending,
    outcome::{KeepCheck, Outcome},
    reason::Reason,
    state::State,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: RunId,
    pub created_at: i64,
    pub subject: Subject,
    pub terms: Terms,
    pub agents: Agents,
    pub state: State,
    pub outcome: Outcome,
    pub decision: Decision,
}

/// What lists show of the request. It is fixed at submission.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    pub title: String,
    pub preset: String,
    pub project: String,
    pub workspace: Workspace,
    /// The run on whose result it starts.
    pub after: Option<RunId>,
    /// The runs with the same goal and start. They are looked up when the record is read.
    #[serde(skip)]
    pub siblings: Vec<RunId>,
}

/// What the work is held to. A follow-up may change some of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub checks: Vec<String>,
    pub proof: Proof,
    #[serde(default)]
    pub allows_old_failures: bool,
    pub protect: Vec<String>,
    pub reviewer: Option<String>,
    pub limits: Limits,
    pub boundary: Boundary,
    #[serde(default)]
    pub access: AccessTerms,
    pub start_at: Option<i64>,
}

/// What a run's boundary follows, besides the settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AccessTerms {
    /// It counts only where the boundary is enforced.
    pub backend: Backend,
    /// What was allowed for this run alone.
    pub reach: Vec<Reach>,
    /// The project's, as they were when the user last started the run.
    pub services: Vec<String>,
    pub reached_before: Vec<Reach>,
    /// It stays so, since the copy may keep what the user has removed.
    pub holds_secrets: bool,
    pub starts_containers: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agents {
    pub current: String,
    /// What was chosen for the current one.
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Those that were sent a turn.
    pub all: Vec<String>,
    pub fallbacks: Vec<String>,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            checks: Vec::new(),
            proof: Proof::Basic,
            allows_old_failures: false,
            protect: Vec::new(),
            reviewer: None,
            limits: Limits::default(),
            boundary: Boundary::Advisory,
            access: AccessTerms::default(),
            start_at: None,
        }
    }
}

impl Terms {
    pub fn has_checks(&self) -> bool {
        !self.checks.is_empty()
    }

    /// None where the boundary is advisory.
    pub fn backend(&self) -> Option<Backend> {
        (self.boundary == Boundary::Enforced).then_some(self.access.backend)
    }

    pub fn set_backend(&mut self, backend: Option<Backend>) {
        self.boundary = backend.map_or(Boundary::Advisory, |_| Boundary::Enforced);
        self.access.backend = backend.unwrap_or_default();
    }

    /// A container would find the user's own files at the project's path.
    pub fn mounts_copy(&self) -> bool {
        self.backend().is_some_and(Backend::has_namespaces) && !self.access.starts_containers
    }
}

impl Record {
    /// A run that is queued, and of which nothing else is known yet.
    pub fn new(id: RunId) -> Self {
        Self {
            id,
            created_at: now(),
            subject: Subject::default(),
            terms: Terms::default(),
            agents: Agents::default(),
            state: Ending::from(Reason::Queued).into(),
            outcome: Outcome::default(),
            decision: Decision::Open,
        }
    }

    /// Why it is in its state, by all that is known. None while it works.
    pub fn reason(&self) -> Option<Reason> {
        let own = self.state.reason()?;
        let later = self.later_finding();
        let later = later.filter(|_| own.has_passed_checks());
        Some(later.unwrap_or_else(|| own.clone()))
    }

    /// What has happened since the end, so that a pass of the checks may no longer hold.
    fn later_finding(&self) -> Option<Reason> {
        let is_kept = !self.decision.is_undone() || self.decision.branch().is_some();
        match &self.outcome.keep_check {
            Some(KeepCheck::Passed) => None,
            Some(KeepCheck::KeptFailing { command }) if is_kept => Some(Reason::KeptFailing {
                command: command.clone(),
            }),
            _ if self.outcome.is_edited_by_hand => Some(Reason::ChangedByHand),
            Some(KeepCheck::KeptUnchecked) if is_kept => Some(Reason::KeptUnchecked),
            _ => None,
        }
    }

    /// The evidence, by all that is known.
    pub fn evidence(&self) -> Option<Evidence> {
        let mut evidence = self.outcome.evidence.clone()?;
        let has_pass = matches!(
            evidence.level,
            Level::Proven | Level::StillPassing | Level::Doubtful
        );
        if has_pass && (self.outcome.is_edited_by_hand || self.later_finding().is_some()) {
            evidence.level = Level::None;
            evidence.is_outdated = true;
        }
        Some(evidence)
    }

    pub fn status(&self) -> Status {
        self.reason()
            .map_or(Status::Running, |reason| reason.status())
    }

    /// Whether the checks passed on the agent's work, or a reviewer approved it.
    pub fn has_passed_checks(&self) -> bool {
        self.state.reason().is_some_and(Reason::has_passed_checks)
    }

    pub fn is_damaged(&self) -> bool {
        self.state.reason() == Some(&Reason::RecordDamaged)
    }

    pub fn ensure_sound(&self) -> Result<()> {
        if !self.is_damaged() {
            return Ok(());
        }
        let mut problem = Problem::conflict("run-damaged", Reason::RecordDamaged.text());
        problem.hint = Reason::RecordDamaged.hint().map(Box::new);
        Err(problem)
    }

    /// Whether its changes go into the user's files when it ends, without a review.
    pub fn merges_at_end(&self) -> bool {
        self.subject.workspace == Workspace::InPlace
    }

    /// Whether it has ended, and that merge was refused.
    pub fn has_refused_merge(&self) -> bool {
        self.merges_at_end() && self.review() == Some(Review::Pending)
    }

    pub fn review(&self) -> Option<Review> {
        let is_merge_to_come = self.merges_at_end() && self.state.ended_at().is_none();
        if !self.outcome.may_have_changes()
            || is_merge_to_come
            || self.decision.is_merged_by_itself()
        {
            return None;
        }
        Some(match self.decision {
            Decision::Open | Decision::Continued { .. } | Decision::Landing { .. } => {
                Review::Pending
            }
            Decision::Discarded => Review::Discarded,
            Decision::Files(_) | Decision::Branch(_) | Decision::With { .. } => Review::Kept,
        })
    }

    pub fn shelf(&self) -> Shelf {
        let is_pending = self.review() == Some(Review::Pending);
        let is_reviewed = !self.decision.is_open() && !self.decision.is_merged_by_itself();
        let is_settled = self.state.is_dismissed() || is_reviewed || self.decision.is_undone();
        match (self.status(), self.state.reason()) {
            _ if self.state.is_scheduled() => Shelf::Scheduled,
            (Status::Queued | Status::Running, _) => Shelf::Working,
            (Status::Waiting, _) => Shelf::Scheduled,
            _ if is_settled && !is_pending => Shelf::Earlier,
            _ if self.has_refused_merge() => Shelf::NeedsYou,
            (_, Some(Reason::PredecessorFailed { .. })) => Shelf::NeedsYou,
            (Status::Cancelled, _) if !is_pending => Shelf::Earlier,
            (Status::Verified | Status::Done | Status::Cancelled, _)
            | (_, Some(Reason::TestsChanged { .. })) => Shelf::Ready,
            (Status::Stopped | Status::Failed | Status::Interrupted, _) => Shelf::NeedsYou,
        }
    }

    pub fn budget_left_usd(&self) -> Option<f64> {
        let most = self.terms.limits.max_cost_usd?;
        Some(most - self.outcome.cost_usd())
    }

    /// Nothing is known of the new checks yet.
    pub fn set_checks(&mut self, checks: Vec<String>) {
        let has_evidence = self.terms.proof == Proof::Strict && !checks.is_empty();
        self.outcome.evidence = has_evidence.then(Evidence::default);
        self.terms.checks = checks;
    }

    /// A damaged record never changes its state.
    pub fn start_running(&mut self) {
        if !self.is_damaged() {
            self.state = State::Running { since: now() };
        }
    }

    /// Enters any state but `running`.
    pub fn enter(&mut self, ending: Ending) {
        if !self.is_damaged() {
            self.state = ending.into();
        }
    }
}
