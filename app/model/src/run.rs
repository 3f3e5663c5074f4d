//! A run: its state, its usage and its changes. Times are milliseconds since 1970.

use macro_rules_attribute::apply;

use crate::{
    Phrase,
    allowance::Denial,
    attempts::Ranking,
    copy::{KeepAs, Review, Workspace},
    evidence::{Evidence, Level, Proof, ReviewerVerdict},
    forge::Following,
    inbox::Shelf,
    limits::{Limits, RequestedLimits},
    message::Attachment,
    metric::Metric,
    phrase,
    plan::{Stage, Task, TaskCounts},
    review::{Change, Diffstat},
    scope::Boundary,
    submission::Submission,
};

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Status {
    Queued,
    Running,
    Waiting,
    Verified,
    Done,
    Stopped,
    Failed,
    Cancelled,
    Interrupted,
}

impl Status {
    pub const ALL: [Self; 9] = [
        Self::Queued,
        Self::Running,
        Self::Waiting,
        Self::Verified,
        Self::Done,
        Self::Stopped,
        Self::Failed,
        Self::Cancelled,
        Self::Interrupted,
    ];

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.name() == name)
    }

    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::Waiting)
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Verified | Self::Done)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Verified => "verified",
            Self::Done => "done",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Interrupted => "interrupted",
        }
    }
}

#[apply(wire)]
#[derive(Copy, Default)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Null where the agent reports none, never 0.
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn plus(self, more: Self) -> Self {
        let cost = self.cost_usd.unwrap_or(0.0) + more.cost_usd.unwrap_or(0.0);
        Self {
            input_tokens: self.input_tokens.saturating_add(more.input_tokens),
            output_tokens: self.output_tokens.saturating_add(more.output_tokens),
            cost_usd: (cost > 0.0).then_some(cost),
        }
    }
}

#[apply(wire)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Run {
    pub id: String,
    pub title: String,
    pub preset: String,
    /// Who works on it now, or did last.
    pub agent: String,
    /// All who have worked on it, the first one first.
    #[serde(default)]
    pub agents: Vec<String>,
    /// Who takes over when the agent cannot go on.
    #[serde(default)]
    pub fallbacks: Vec<String>,
    /// The time before which it does not start.
    pub start_at: Option<i64>,
    /// The run on whose result it starts.
    pub after: Option<String>,
    /// What was chosen for this run, in place of the agent's own.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub project: String,
    /// Where the inbox shows it.
    pub shelf: Shelf,
    pub status: Status,
    pub reason: Option<String>,
    /// The reason as a stable word, such as `round-limit`.
    pub reason_code: Option<String>,
    pub hint: Option<String>,
    /// The end of a failed agent's stderr, or of a check's output.
    pub detail: Option<String>,
    /// What happened to the user's folders that the list of changes does not show.
    pub warnings: Vec<String>,
    pub rounds: u32,
    pub boundary: Boundary,
    /// What the boundary has refused it, and is still not allowed.
    #[serde(default)]
    pub denied: Vec<Denial>,
    /// The hosts that it has reached.
    #[serde(default)]
    pub reached: Vec<String>,
    /// Only the first ones in a list of runs, and while the run goes on.
    pub changed_files: Vec<ChangedFile>,
    pub changed_count: usize,
    /// Null until the changed lines have been counted.
    pub diffstat: Option<Diffstat>,
    /// Files of read-only repositories that changed in an advisory run.
    pub trespasses: Vec<ChangedFile>,
    /// Writable folders of which the run has no diff and no undo.
    pub untracked_folders: Vec<String>,
    pub can_undo: bool,
    pub undone: bool,
    /// The folders that hold the user's own edits which a keep, undo or redo would otherwise have lost.
    #[serde(default)]
    pub rescued_edits: Vec<String>,
    pub usage: Usage,
    /// The agents whose work is not in the cost, while that of others is.
    #[serde(default)]
    pub without_cost: Vec<String>,
    pub limits: Limits,
    pub done_when: Option<String>,
    /// The checks that must pass besides `doneWhen`.
    #[serde(default)]
    pub checks: Vec<String>,
    #[serde(default)]
    pub proof: Proof,
    #[serde(default)]
    pub allow_old_failures: bool,
    #[serde(default)]
    pub protect: Vec<String>,
    /// The agent that must approve.
    pub reviewer: Option<String>,
    pub reviewer_verdict: Option<ReviewerVerdict>,
    /// Null unless the proof is strict and there is a check.
    pub evidence: Option<Evidence>,
    pub created_at: i64,
    pub ended_at: Option<i64>,
    /// Time spent working, up to `runningSince`.
    pub elapsed_ms: u64,
    pub running_since: Option<i64>,
    pub waiting_until: Option<i64>,
    /// The runs that a queued run waits for, at most the first 20.
    pub waits_for: Vec<String>,
    /// The agent's final message, without Goalpost's markers. A list of runs has only its start.
    pub answer: Option<String>,
    #[serde(default)]
    pub workspace: Workspace,
    /// Null if the run has no changes, or has merged them by itself.
    pub review: Option<Review>,
    /// What the run's copy took on disk when its work last ended. Null while it has none.
    pub copy_bytes: Option<u64>,
    pub branch: Option<String>,
    /// If no pull request could be opened, the forge's page that opens one. A warning then says so.
    pub pull_request_url: Option<String>,
    /// How a keep goes that names no way. After an earlier keep, it adds to the same branch.
    #[serde(default)]
    pub next_keep: KeepAs,
    /// Whether it has a pull request that was opened.
    #[serde(default)]
    pub has_pull_request: bool,
    /// Null unless its pull request is followed.
    pub following: Option<Following>,
    /// The address of the issue that it started from.
    pub issue: Option<String>,
    /// The later run whose keep brought its changes along.
    pub kept_with: Option<String>,
    /// Those that a check or the agent has made, and that are none of its changes.
    #[serde(default)]
    pub pictures: Vec<Attachment>,
    /// The other runs that were given the same goal and starting state.
    #[serde(default)]
    pub siblings: Vec<String>,
    /// The runs among which it chooses. Of a task, its earlier attempts.
    #[serde(default)]
    pub attempts: Vec<String>,
    /// The attempt that is its result. Null until one has won, and if all have failed.
    pub winner: Option<String>,
    /// Null unless it chooses among attempts.
    pub ranking: Option<Ranking>,
    /// The run of which it is an attempt.
    pub attempt_of: Option<String>,
    /// Null unless its goal is a number.
    pub metric: Option<Metric>,
    /// How it is kept by itself, once it has succeeded.
    pub keep: Option<KeepAs>,
    /// The schedule that started it.
    pub schedule: Option<String>,
    /// Whether its answer is the draft of a plan.
    #[serde(default)]
    pub drafts_plan: bool,
    /// Null unless it is a task of a plan.
    pub task: Option<Task>,
    /// Null unless it is a plan.
    pub task_counts: Option<TaskCounts>,
    /// A plan's tasks, in its order. A list of runs has none.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schema(no_recursion))]
    pub tasks: Vec<Run>,
}

impl Run {
    pub fn all_checks(&self) -> impl Iterator<Item = &String> {
        self.done_when.iter().chain(&self.checks)
    }

    /// Whether it has met its goal, and any merge or keep that it was to make has been made.
    pub fn has_succeeded(&self) -> bool {
        let keeps_itself = self.workspace == Workspace::InPlace || self.keep.is_some();
        self.status.is_success() && !(keeps_itself && self.review == Some(Review::Pending))
    }

    pub fn is_merged_task(&self) -> bool {
        self.task
            .as_ref()
            .is_some_and(|task| task.stage == Stage::Merged)
    }

    pub fn is_failed_task(&self) -> bool {
        let code = self.reason_code.as_deref();
        (self.task.as_ref()).is_some_and(|task| task.has_failed(self.status, code))
    }

    /// Its level, where that says more to people than its status.
    pub fn shown_level(&self) -> Option<Level> {
        let level = self.evidence.as_ref()?.level;
        let is_shown = match level {
            Level::None => false,
            _ if self
                .reviewer_verdict
                .as_ref()
                .is_some_and(|verdict| !verdict.approved) =>
            {
                false
            }
            Level::TestsChanged => {
                self.status == Status::Verified
                    || self.reason_code.as_deref() == Some("tests-changed")
            }
            Level::StillPassing if self.reason_code.as_deref() == Some("nothing-broken") => false,
            _ => self.status.is_success(),
        };
        is_shown.then_some(level)
    }

    /// All who have worked on it, ending with the present one. A plan has no present one, and of attempts only a winner counts.
    pub fn agents_in_order(&self) -> Vec<&str> {
        if self.winner.is_some() {
            return vec![&self.agent];
        }
        let mut names: Vec<&str> = self.agents.iter().map(String::as_str).collect();
        let has_present = self.task_counts.is_none()
            && self.ranking.is_none()
            && (names.contains(&self.agent.as_str()) || !self.status.is_final());
        if has_present || names.is_empty() {
            names.retain(|name| *name != self.agent);
            names.push(&self.agent);
        }
        names
    }

    /// What stands between their names. Attempts work side by side.
    pub fn between_agents(&self) -> &'static str {
        if self.ranking.is_some() {
            ", "
        } else {
            " → "
        }
    }

    /// The level of a success that is not proven. `verified` would promise more than it has shown.
    pub fn lesser_level(&self) -> Option<Level> {
        let level = self.shown_level().filter(|_| self.status.is_success());
        level.filter(|level| *level != Level::Proven)
    }

    /// Its status, as people are told it.
    pub fn shown_name(&self) -> &'static str {
        self.lesser_level().map_or(self.status.name(), Level::name)
    }

    /// Whether it was undone, and no branch has its work either.
    pub fn is_taken_back(&self) -> bool {
        self.undone && self.branch.is_none()
    }

    /// What a list says of it.
    pub fn word_in_list(&self) -> &'static str {
        match self.reason_code.as_deref() {
            _ if self.is_taken_back() => "undone",
            _ if self.review == Some(Review::Discarded) => "discarded",
            Some("scheduled") => "scheduled",
            _ => self.shown_level().map_or(self.status.name(), Level::name),
        }
    }

    pub fn note_on_cost(&self) -> Option<Phrase> {
        let names = self.without_cost.join(", ");
        (!names.is_empty()).then(|| phrase!("The cost lacks the work of: %{names}", names))
    }

    pub fn is_proven(&self) -> bool {
        self.shown_level() == Some(Level::Proven)
    }

    pub fn is_proven_and_pending(&self) -> bool {
        self.is_proven() && self.review == Some(Review::Pending)
    }

    pub fn can_go_on(&self) -> bool {
        self.review != Some(Review::Discarded) && self.kept_with.is_none()
    }

    /// Whether it has been kept or discarded, so that it has no copy.
    pub fn is_decided(&self) -> bool {
        matches!(self.review, Some(Review::Kept | Review::Discarded))
    }
}

pub const SHOWN_LEVELS: [Level; 4] = [
    Level::Proven,
    Level::StillPassing,
    Level::Doubtful,
    Level::TestsChanged,
];

/// All by which a list can be filtered.
pub fn words_in_list() -> impl Iterator<Item = &'static str> {
    let own = Status::ALL
        .map(Status::name)
        .into_iter()
        .chain(SHOWN_LEVELS.map(Level::name));
    own.chain(["scheduled", "undone", "discarded"])
}

/// What a run was asked to do.
#[apply(wire)]
pub struct RunRequest {
    pub goal: Option<String>,
    pub submission: Submission,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
}

/// The newest runs of one shelf.
#[apply(wire)]
pub struct ShelvedRuns {
    pub shelf: Shelf,
    pub runs: Vec<Run>,
    pub has_more: bool,
}

#[apply(wire)]
pub struct RunPage {
    pub runs: Vec<Run>,
    /// The `before` of the next page.
    pub next: Option<i64>,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct FollowUp {
    pub message: Option<String>,
    /// Another agent, which takes the run over.
    pub agent: Option<String>,
    /// The full paths of files.
    pub attachments: Vec<String>,
    /// First bring the project's present state into the run's copy. Otherwise a run that was kept on a branch goes on from that.
    pub sync: bool,
    /// With `checks`, it replaces the run's checks.
    pub done_when: Option<String>,
    pub checks: Vec<String>,
    pub limits: RequestedLimits,
}

/// Asks to weigh a run's evidence again, without its agent.
#[apply(wire)]
#[derive(Copy, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Recheck {
    pub allow_old_failures: bool,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct RetryRequest {
    /// Another agent, which takes the run over.
    pub agent: Option<String>,
}

#[apply(wire)]
#[derive(Eq, PartialOrd, Ord)]
pub struct ChangedFile {
    /// Relative to the project, or absolute for a vault or another project.
    pub repository: String,
    pub path: String,
}

#[apply(wire)]
pub struct FileDiff {
    pub repository: String,
    pub path: String,
    pub change: Change,
    pub patch: String,
}

#[apply(wire)]
pub struct Diff {
    pub files: Vec<FileDiff>,
}

/// `web/src/main.rs` for `src/main.rs` in the repository `web`.
pub fn path_in_project(repository: &str, path: &str) -> String {
    if repository == crate::scope::ROOT {
        path.to_owned()
    } else {
        format!("{repository}/{path}")
    }
}

/// `3m 05s`, in the two largest units.
pub fn short_duration(milliseconds: u64) -> Phrase {
    let padded = |count: u64| format!("{:02}", count % 60);
    match milliseconds / 1000 {
        seconds @ ..60 => phrase!("%{seconds}s", seconds),
        seconds @ ..3600 => phrase!(
            "%{minutes}m %{seconds}s",
            minutes = seconds / 60,
            seconds = padded(seconds)
        ),
        seconds => phrase!(
            "%{hours}h %{minutes}m",
            hours = seconds / 3600,
            minutes = padded(seconds / 60)
        ),
    }
}

/// Dollars, with enough digits that a small cost never reads as zero.
pub fn dollars(cost: f64) -> String {
    if cost < 0.01 {
        format!("${:.4}", cost.max(0.0001))
    } else {
        format!("${cost:.2}")
    }
}
