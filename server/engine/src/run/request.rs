//! All that a run will do. It is fixed at submission, and names no agent's dialect.

use std::path::PathBuf;

use goalpost_agents::delivery::Skill;
use goalpost_model::{copy::Workspace, limits::Limits, message::Attachment, prompt::Rendered};
use goalpost_workspace::Scope;
use serde::{Deserialize, Serialize};

use super::plan::Outline;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub scope: Scope,
    /// The package's prompts for an agent of any family that `other_wordings` does not name.
    pub wording: Wording,
    pub other_wordings: Vec<(Vec<String>, Wording)>,
    /// At least one.
    pub steps: Vec<Step>,
    /// The limits as first set, by which a limit that is used up grows when the run is continued.
    pub allowance: Limits,
    /// The project's command that prepares a copy with a path of its own.
    pub setup: Option<String>,
    /// The names of the skills and programs that its preset requires.
    #[serde(default)]
    pub required: Vec<String>,
    /// In the user's own words. It tells a script that is to be mended from one that judges.
    pub goal: String,
    /// They go with the first step.
    pub attachments: Vec<Attachment>,
    /// What a task is told of its plan. It is written when the task first starts.
    #[serde(default)]
    pub briefing: String,
    /// None unless it is a plan.
    #[serde(default)]
    pub outline: Option<Outline>,
}

/// The prompts that go with the first step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub user: String,
    pub system: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    /// The id of its command, if the preset has commands.
    pub command: Option<String>,
    pub label: String,
    pub prelude: String,
    pub is_goal: bool,
    /// As it was at submission, for an agent that does not have it.
    pub skill: Option<Skill>,
}

impl Wording {
    pub fn of(rendered: &Rendered) -> Self {
        Self {
            user: rendered.user.clone(),
            system: rendered.system.clone(),
        }
    }
}

impl Request {
    /// Runs that merge at their end take turns, so that each starts on what the one before has left.
    pub fn folders_to_hold(&self, workspace: Workspace) -> Vec<PathBuf> {
        match workspace {
            Workspace::InPlace => self.scope.writable(),
            Workspace::Copy => Vec::new(),
        }
    }

    /// `family` is empty for an agent that has none.
    pub fn wording_for(&self, family: &str) -> &Wording {
        for (families, wording) in &self.other_wordings {
            if families.iter().any(|name| name == family) {
                return wording;
            }
        }
        &self.wording
    }
}
