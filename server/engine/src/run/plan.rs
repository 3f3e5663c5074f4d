//! What is stored of a plan and of its tasks, beyond what any run has.

use std::path::PathBuf;

use goalpost_model::{
    attempts::Contender,
    plan::{Stage, TaskCounts},
    run::Usage,
};
use goalpost_support::RunId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanState {
    pub counts: TaskCounts,
    /// The project's checks and those that the plan names. The tasks' own join them on the whole.
    pub checks: Vec<String>,
    /// What its reviewer has used on the whole.
    pub own_usage: Usage,
    /// The task whose copy has the installed packages that later ones need.
    pub packages_from: Option<RunId>,
    /// Whether the user has asked only for another judgement, so that no task is sent back.
    pub is_recheck: bool,
    /// The tasks whose steps also hold the user's edits by hand. The plan's own id stands for the first step.
    pub edited_steps: Vec<RunId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskState {
    pub plan: RunId,
    /// As the plan names it.
    pub id: String,
    pub after: Vec<String>,
    /// As the plan or the user has given them.
    pub checks: Vec<String>,
    pub stage: Stage,
    /// For breaking the plan's checks or leaving conflict markers, since the user last saw to it.
    pub times_sent_back: u32,
    /// Whether it has written nothing but tests.
    pub has_only_tests: bool,
    /// Who starts it over if it fails, in this order.
    #[serde(default)]
    pub contenders: Vec<Contender>,
    /// Whether the user has just asked for the first of those.
    #[serde(default)]
    pub is_attempt_asked: bool,
    /// Then its earlier attempts are its children.
    #[serde(default)]
    pub has_started_over: bool,
}

/// The part of a plan's request that is about all its tasks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// Where the finished tasks are ticked.
    pub file: Option<PathBuf>,
    /// The plan's text that is no task.
    pub context: String,
    /// The plan itself, then any spec that lay beside it.
    pub papers: Vec<Paper>,
}

/// As it was at submission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paper {
    pub name: String,
    /// Among the plan's attachments.
    pub path: PathBuf,
}

impl PlanState {
    pub fn is_complete(&self) -> bool {
        self.counts.merged + self.counts.skipped == self.counts.total
    }
}

impl TaskState {
    pub fn new(plan: RunId, id: String) -> Self {
        Self {
            plan,
            id,
            after: Vec::new(),
            checks: Vec::new(),
            stage: Stage::Open,
            times_sent_back: 0,
            has_only_tests: false,
            contenders: Vec::new(),
            is_attempt_asked: false,
            has_started_over: false,
        }
    }

    /// Whether those that need it may start.
    pub fn is_settled(&self) -> bool {
        matches!(self.stage, Stage::Merged | Stage::Skipped)
    }
}
