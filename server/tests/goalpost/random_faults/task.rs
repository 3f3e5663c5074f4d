//! What the test knows of one run, without asking Goalpost.

use goalpost_model::run::Diff;

use crate::harness::{Folder, Process};

#[expect(clippy::struct_excessive_bools, reason = "each says something else")]
pub struct Task {
    /// Stands in the goal, so that the stand-in can tell which run it works for.
    pub name: String,
    pub id: String,
    pub project: Folder,
    pub has_check: bool,
    /// `None` once its ending has been judged.
    pub stretch: Option<Stretch>,
    /// The agent's lines in the run's diff.
    pub work: Vec<String>,
    /// Those that were merged or kept. The task's file must hold them while the run is not undone.
    pub landed: Vec<String>,
    pub is_undone: bool,
    /// Whether some of its work waits for a decision.
    pub is_pending: bool,
    pub is_discarded: bool,
    /// By the user, and not by its own merge.
    pub is_kept: bool,
    /// Whether a merge or an undo has a cause to refuse: the user has edited its file.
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

    /// Otherwise it is an in-place run, which is merged when it ends.
    pub fn waits_for_keep(&self) -> bool {
        uses_copies(&self.project)
    }

    pub fn can_go_on(&self) -> bool {
        !self.is_unfinished() && !self.is_discarded && !self.is_kept
    }

    /// The agent's lines that a diff adds.
    pub fn lines_in(diff: &Diff) -> Vec<String> {
        let lines = diff.files.iter().flat_map(|file| file.patch.lines());
        let added = lines.filter_map(|line| line.strip_prefix('+'));
        added
            .filter(|line| line.starts_with("agent: "))
            .map(str::to_owned)
            .collect()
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

pub fn uses_copies(project: &Folder) -> bool {
    project.path_text().ends_with("copies")
}
