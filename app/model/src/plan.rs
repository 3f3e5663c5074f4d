//! A plan: ordered tasks toward one result. It is a run, and so is each of its tasks.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase, preset::FoundCommand, run::Status};

/// What is made of a text that holds a list.
#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum Split {
    /// One goal, of which the items are details.
    #[default]
    One,
    /// A run for each item.
    Runs,
    Plan,
}

impl Split {
    pub fn name(self) -> &'static str {
        match self {
            Self::One => "one",
            Self::Runs => "runs",
            Self::Plan => "plan",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        [Self::One, Self::Runs, Self::Plan]
            .into_iter()
            .find(|split| split.name() == name)
    }
}

/// Asks what a text would start.
#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct PlanText {
    pub text: String,
    /// By default, the one that the text suggests.
    pub split: Option<Split>,
    /// With these, a task's command tells whether its skill is installed.
    pub agent: Option<String>,
    pub project: Option<String>,
}

/// The open tasks of a text, and what becomes of the rest of it.
#[apply(wire)]
#[derive(Default)]
pub struct TaskList {
    pub split: Split,
    pub title: Option<String>,
    pub tasks: Vec<ListedTask>,
    /// The commands that the text names for the whole.
    pub checks: Vec<String>,
    /// The text that is no task. Every task gets it.
    pub context: String,
    /// How many items are left out because they are ticked.
    pub ticked: usize,
    /// All else that no agent gets.
    pub left_out: Vec<String>,
}

#[apply(wire)]
#[derive(Default)]
pub struct ListedTask {
    pub id: String,
    pub title: String,
    /// The ids of the open tasks that it needs.
    pub after: Vec<String>,
    pub checks: Vec<String>,
    /// As it was written, with its details.
    pub text: String,
    /// The heading over it.
    pub section: String,
    pub line: usize,
    /// The preset's command that its title starts with.
    pub command: Option<FoundCommand>,
}

/// What a run is to its plan.
#[apply(wire)]
pub struct Task {
    /// The plan's run.
    pub plan: String,
    /// As the plan names it, such as `T012`.
    pub id: String,
    pub after: Vec<String>,
    /// Its own. The plan's checks guard it too.
    pub checks: Vec<String>,
    pub stage: Stage,
}

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum Stage {
    /// Its run's status tells more.
    #[default]
    Open,
    /// The user takes its work in spite of its level. It is about to be merged.
    Accepted,
    /// Its work is a part of the plan's result.
    Merged,
    /// It is finished, but its work is left out until the plan's checks pass with it.
    Withheld,
    Skipped,
}

impl Stage {
    /// None where the run's status says all.
    pub fn title(self) -> Option<Phrase> {
        match self {
            Self::Open | Self::Merged | Self::Skipped => None,
            Self::Accepted => Some(phrase!("Accepted")),
            Self::Withheld => Some(phrase!("Not in the result yet")),
        }
    }
}

impl Task {
    /// Whether it has ended short of its goal, so that the user must see to it.
    pub fn has_failed(&self, status: Status, reason_code: Option<&str>) -> bool {
        let has_ended = status.is_final() && reason_code != Some(HELD_BACK);
        let has_succeeded = status.is_success() && reason_code != Some("doubtful");
        self.stage == Stage::Open && has_ended && !has_succeeded
    }
}

/// The reason code of a task that was left unfinished when its plan ended.
pub const HELD_BACK: &str = "held-back";

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub struct TaskCounts {
    pub total: usize,
    pub merged: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl TaskCounts {
    pub fn phrase(self) -> Phrase {
        phrase!(
            "%{merged} of %{total} tasks",
            merged = self.merged,
            total = self.total
        )
    }
}

/// What is left out stays as it is.
#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct TaskEdit {
    pub goal: Option<String>,
    pub checks: Option<Vec<String>>,
}

/// The plan in the answer of an agent that has drafted one.
pub fn draft_in(answer: &str) -> &str {
    let inside = answer.split_once("<plan>").map_or(answer, |(_, rest)| rest);
    inside
        .split_once("</plan>")
        .map_or(inside, |(plan, _)| plan)
        .trim()
}

/// For each task, how many must finish one after another before it can start.
pub fn depths(tasks: &[(&str, &[String])]) -> Vec<usize> {
    let place_of = |id: &String| tasks.iter().position(|(own, _)| own == id);
    let needs: Vec<Vec<usize>> = tasks
        .iter()
        .map(|(_, after)| after.iter().filter_map(place_of).collect())
        .collect();
    let mut depths = vec![0; tasks.len()];
    // A task may need one that stands after it.
    for _ in 0..tasks.len() {
        let earlier = depths.clone();
        for (task, needs) in needs.iter().enumerate() {
            depths[task] = needs
                .iter()
                .map(|need| depths[*need] + 1)
                .max()
                .unwrap_or(0);
        }
        if depths == earlier {
            break;
        }
    }
    depths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_lies_below_the_deepest_that_it_needs() {
        let after = |ids: &[&str]| ids.iter().map(|id| (*id).to_owned()).collect::<Vec<_>>();
        let needs = [after(&["c", "b"]), after(&[]), after(&["b"]), after(&[])];
        let tasks: Vec<(&str, &[String])> = ["a", "b", "c", "d"]
            .into_iter()
            .zip(needs.iter().map(Vec::as_slice))
            .collect();
        assert_eq!(depths(&tasks), [2, 0, 1, 0]);
    }
}
