//! The part of a run that lists show.

use goalpost_model::{
    Problem,
    copy::{KeepAs, Review, Workspace},
    evidence::{Evidence, Level, Proof},
    inbox::Shelf,
    limits::Limits,
    phrase,
    plan::Stage,
    run::Status,
    scope::Boundary,
};
use goalpost_sandbox::{boundary::Backend, network::Reach};
use goalpost_support::{Result, RunId, now};
use serde::{Deserialize, Serialize};

use super::{
    attempt_set::AttemptSet,
    decision::Decision,
    ending::Ending,
    outcome::{KeepCheck, Outcome},
    plan::{PlanState, TaskState},
    reason::Reason,
    state::State,
    warning::Warning,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt_set: Option<AttemptSet>,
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
    /// The one that started it.
    #[serde(default)]
    pub schedule: Option<String>,
    /// Whether some of its checks are from a list, and so are not the usual ones.
    #[serde(default)]
    pub has_listed_checks: bool,
    /// Whether its answer is the draft of a plan.
    #[serde(default)]
    pub drafts_plan: bool,
    /// The address of the one that it started from.
    #[serde(default)]
    pub issue: Option<String>,
    /// The runs with the same goal and start. These three are looked up when the record is read.
    #[serde(skip)]
    pub siblings: Vec<RunId>,
    #[serde(skip)]
    pub attempts: Vec<RunId>,
    #[serde(skip)]
    pub attempt_of: Option<RunId>,
}

/// What the work is held to. A follow-up may change some of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub checks: Vec<String>,
    /// Those of the checks that need not pass yet, but in which no test may break.
    #[serde(default)]
    pub guards: Vec<String>,
    /// How it is kept by itself, once it has succeeded.
    #[serde(default)]
    pub keep: Option<KeepAs>,
    /// Whether its latest work answers a review unattended, and is pushed if the checks pass.
    #[serde(default)]
    pub pushes_answer: bool,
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
            guards: Vec::new(),
            keep: None,
            pushes_answer: false,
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
            plan: None,
            task: None,
            attempt_set: None,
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

    /// Whether it has ended, and that merge or an unattended keep was refused.
    pub fn has_refused_merge(&self) -> bool {
        let mut warnings = self.outcome.warnings.iter();
        let has_tried = self.merges_at_end()
            || warnings.any(|warning| matches!(warning, Warning::NotMerged { .. }));
        has_tried && self.review() == Some(Review::Pending)
    }

    pub fn review(&self) -> Option<Review> {
        let is_merge_to_come = self.merges_at_end() && self.state.ended_at().is_none();
        if !self.outcome.may_have_changes()
            || is_merge_to_come
            || self.decision.is_merged_by_itself()
            || self.task.is_some()
        {
            return None;
        }
        Some(match self.decision {
            Decision::Open
            | Decision::Continued { .. }
            | Decision::OnBranch(_)
            | Decision::Landing { .. } => Review::Pending,
            Decision::Discarded => Review::Discarded,
            Decision::Files(_) | Decision::Branch(_) | Decision::With { .. } => Review::Kept,
        })
    }

    pub fn shelf(&self) -> Shelf {
        let is_pending = self.review() == Some(Review::Pending);
        let is_reviewed = !self.decision.is_open()
            && !self.decision.is_merged_by_itself()
            && !self.outcome.was_kept_unattended;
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

    /// Whether its work is finished, and no doubt asks for the user's eyes.
    pub fn has_succeeded_beyond_doubt(&self) -> bool {
        self.status().is_success() && self.state.reason() != Some(&Reason::Doubtful)
    }

    /// Whether it is a task that has ended short of its goal, so that the user must see to it.
    pub fn is_failed_task(&self) -> bool {
        self.stage() == Some(Stage::Open)
            && self.status().is_final()
            && self.state.reason() != Some(&Reason::HeldBack)
            && !self.has_succeeded_beyond_doubt()
    }

    /// Whether it is a task or an attempt that its parent has not yet put in the queue.
    pub fn awaits_its_turn(&self) -> bool {
        matches!(
            self.state.reason(),
            Some(Reason::AwaitsTasks | Reason::AwaitsAttempts)
        )
    }

    /// The run of whose work it does a part.
    pub fn parent(&self) -> Option<&RunId> {
        self.task
            .as_ref()
            .map(|task| &task.plan)
            .or(self.subject.attempt_of.as_ref())
    }

    /// Whether other runs do its work.
    pub fn is_parent(&self) -> bool {
        self.plan.is_some() || self.attempt_set.is_some()
    }

    pub fn stage(&self) -> Option<Stage> {
        self.task.as_ref().map(|task| task.stage)
    }

    pub fn set_stage(&mut self, stage: Stage) {
        if let Some(task) = &mut self.task {
            task.stage = stage;
        }
    }

    /// Whether it is a plan whose checks have not passed on all its work.
    pub fn is_unproven_plan(&self) -> bool {
        let evidence = self.outcome.evidence.as_ref();
        let is_judged = self.has_passed_checks() || evidence.is_some_and(Evidence::has_judged_work);
        (self.plan.as_ref()).is_some_and(|plan| !plan.is_complete() || !is_judged)
    }

    /// How many of a plan's first steps must stay, so that no edit by hand is lost.
    pub fn steps_with_edits(&self, steps: &[RunId]) -> usize {
        let edited = self
            .plan
            .as_ref()
            .map_or(&[][..], |plan| &plan.edited_steps);
        let last = steps.iter().rposition(|task| edited.contains(task));
        last.map_or(usize::from(edited.contains(&self.id)), |last| last + 1)
    }

    /// An unfinished plan has no result to review.
    pub fn reviewer(&self) -> Option<&String> {
        let is_due = self.plan.as_ref().is_none_or(PlanState::is_complete);
        self.terms.reviewer.as_ref().filter(|_| is_due)
    }

    /// Whether it is a merged task of which nothing shows that it is done.
    pub fn is_task_without_work(&self) -> bool {
        let is_unchecked = |task: &TaskState| task.stage == Stage::Merged && task.checks.is_empty();
        self.task.as_ref().is_some_and(is_unchecked) && !self.outcome.may_have_changes()
    }

    /// For what can be done only with a whole result.
    pub fn ensure_no_task(&self) -> Result<()> {
        let Some(task) = &self.task else {
            return Ok(());
        };
        let message = phrase!(
            "Run %{id} is a task of the plan %{plan}.",
            id = self.id,
            plan = task.plan
        );
        Err(Problem::conflict("run-is-task", message)
            .hint(phrase!("Do that with the plan, or skip the task.")))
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
        self.terms.guards.clear();
    }

    /// Only a strict proof knows what passed before, so a basic one has no guards.
    pub fn set_guarded_checks(&mut self, own: &[String], guards: &[String]) {
        let mut guards = guards.to_vec();
        guards.retain(|guard| self.terms.proof == Proof::Strict && !own.contains(guard));
        self.set_checks([own, &guards].concat());
        self.terms.guards = guards;
    }

    /// A task keeps its own checks.
    pub fn set_guards(&mut self, guards: &[String]) {
        let own = self.task.as_ref().map(|task| task.checks.clone());
        self.set_guarded_checks(&own.unwrap_or_default(), guards);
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
