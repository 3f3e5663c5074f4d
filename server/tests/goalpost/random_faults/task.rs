//! What the test knows of one run, without asking Goalpost.

use crate::harness::{Folder, Process};

pub struct Task {
    /// Stands in the goal, so that the stand-in can tell which run it works for.
    pub name: String,
    pub id: String,
    pub project: Folder,
    pub has_check: bool,
    /// `None` once its ending has been judged.
    pub stretch: Option<Stretch>,
    /// The agent's lines that the task's file must hold while the run is not undone.
    pub work: Vec<String>,
    pub is_undone: bool,
    /// Whether undo has a cause to refuse: an edit of its file, or changes read after a kill.
    pub may_conflict: bool,
    /// The follow-ups that were cancelled in the queue.
    pub withdrawn: Vec<String>,
}

/// From a submission or a follow-up to the next ending.
#[derive(Default)]
pub struct Stretch {
    pub earlier_entries: usize,
    pub earlier_events: usize,
    pub follow_up: Option<String>,
    /// The `goalpost run` that owns the run. Without one, the server does.
    pub command: Option<Owner>,
    pub was_cancelled: bool,
    pub owner_was_killed: bool,
}

/// A Goalpost on the command line.
pub struct Owner {
    pub process: Process,
    /// A variable with its value, that all its agents and checks inherit.
    pub mark: String,
}

impl Task {
    pub fn is_unfinished(&self) -> bool {
        self.stretch.is_some()
    }

    pub fn works_in(&self, project: &Folder) -> bool {
        self.project.path() == project.path()
    }

    /// The only file that its agent writes.
    pub fn file(&self) -> String {
        format!("{}.txt", self.name)
    }

    /// What its file now holds of the agent's writing.
    pub fn lines_in_project(&self) -> Vec<String> {
        if !self.project.has(self.file()) {
            return Vec::new();
        }
        let text = self.project.read(self.file());
        let lines = text.lines().filter(|line| line.starts_with("agent: "));
        lines.map(str::to_owned).collect()
    }
}
