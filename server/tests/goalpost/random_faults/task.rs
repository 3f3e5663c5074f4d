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
    /// The agent's lines that the task's file must hold while the run is not undone.
    pub work: Vec<String>,
    pub is_undone: bool,
    pub is_kept: bool,
    pub is_discarded: bool,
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

    pub fn is_in_copy(&self) -> bool {
        uses_copies(&self.project)
    }

    /// Whether the user's own file must hold the agent's lines.
    pub fn is_in_project(&self) -> bool {
        !self.is_undone && (self.is_kept || !self.is_in_copy())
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
