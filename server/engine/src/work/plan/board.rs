//! The records of a plan's tasks, as its worker knows them.

use std::collections::HashSet;

use goalpost_model::{Problem, plan::Stage, run::Status};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, Steps};

use super::graph::{Graph, Standing};
use crate::{
    run::{Record, TaskState},
    store::{Store, StoreResult, Tables, children, events, runs},
};

pub struct Board {
    pub tasks: Vec<Record>,
    pub graph: Graph,
    /// Finished tasks that are not to be merged in this stretch, since the checks fail with them.
    pub left_out: HashSet<usize>,
    /// Those that conflict without the work of one that was taken out. They wait for the next merge.
    pub put_off: HashSet<usize>,
    /// Among the events of all runs. Whoever changes a task adds one.
    position: i64,
}

impl Board {
    pub fn load(store: &Store, plan: &RunId) -> Result<Self> {
        let (tasks, position) = store
            .read(|tables| Ok((children::of(tables, plan)?, events::last_position(tables)?)))?;
        let states: Option<Vec<&TaskState>> = tasks.iter().map(|task| task.task.as_ref()).collect();
        let states = states.ok_or_else(|| Problem::internal("a task does not know its plan"))?;
        let needs: Vec<(&str, &[String])> = states
            .iter()
            .map(|task| (task.id.as_str(), task.after.as_slice()))
            .collect();
        Ok(Self {
            graph: Graph::new(&needs),
            tasks,
            left_out: HashSet::new(),
            put_off: HashSet::new(),
            position,
        })
    }

    /// Returns the tasks whose state has changed.
    pub fn refresh(&mut self, tables: &Tables) -> StoreResult<Vec<usize>> {
        let mut changed = Vec::new();
        for activity in events::activity_after(tables, self.position)? {
            self.position = activity.position;
            if let Some(place) = self.place_of(&activity.run) {
                self.tasks[place] = runs::load(tables, &activity.run)?;
                changed.extend(activity.has_changed_state.then_some(place));
                match self.state(place).stage {
                    Stage::Withheld | Stage::Merged => continue,
                    Stage::Skipped => self.put_off.clear(),
                    Stage::Open | Stage::Accepted => _ = self.put_off.remove(&place),
                }
                self.left_out.remove(&place);
            }
        }
        Ok(changed)
    }

    /// Whether a task's state has changed since the board was refreshed.
    pub fn has_news(&self, tables: &Tables) -> StoreResult<bool> {
        let mut activities = events::activity_after(tables, self.position)?.into_iter();
        Ok(activities
            .any(|activity| activity.has_changed_state && self.place_of(&activity.run).is_some()))
    }

    /// Whether the user has left a task as the board has it.
    pub fn is_current(&self, tables: &Tables, task: usize) -> StoreResult<bool> {
        let known = &self.tasks[task];
        let stored = runs::load(tables, &known.id)?;
        Ok(stored.stage() == known.stage()
            && stored.state.reason() == known.state.reason()
            && stored.state.ended_at() == known.state.ended_at()
            && stored.terms.checks == known.terms.checks
            && stored.subject.title == known.subject.title)
    }

    pub fn place_of(&self, run: &RunId) -> Option<usize> {
        self.tasks.iter().position(|task| task.id == *run)
    }

    /// The task of each of the plan's steps, the latest last.
    pub fn tasks_of_steps(&self, changes: &Changes) -> Vec<usize> {
        let runs = Steps(changes).tasks().iter();
        runs.filter_map(|run| self.place_of(run)).collect()
    }

    pub fn state(&self, task: usize) -> &TaskState {
        self.tasks[task]
            .task
            .as_ref()
            .expect("the board has only tasks")
    }

    pub fn id(&self, task: usize) -> String {
        self.state(task).id.clone()
    }

    pub fn standings(&self) -> Vec<Standing> {
        (0..self.tasks.len())
            .map(|task| self.standing(task))
            .collect()
    }

    pub fn standing(&self, task: usize) -> Standing {
        let record = &self.tasks[task];
        let stage = self.state(task).stage;
        match (record.status(), record.state.ended_at()) {
            _ if self.state(task).is_settled() => Standing::Settled,
            _ if record.awaits_its_turn() => Standing::Idle,
            (Status::Waiting, _) => Standing::Waiting(record.state.waiting_until().unwrap_or(0)),
            (_, None) => Standing::Working,
            _ if self.left_out.contains(&task) || self.put_off.contains(&task) => Standing::Out,
            (_, Some(since)) if stage != Stage::Open || record.has_succeeded_beyond_doubt() => {
                Standing::Finished(since)
            }
            _ => Standing::Out,
        }
    }

    /// Those of the merged tasks, but for the ones that say that a new test fails as yet.
    pub fn lasting_checks(&self, plans_checks: &[String]) -> Vec<&String> {
        let states = || self.tasks.iter().flat_map(|task| &task.task);
        let is_wanted = |command: &str| {
            (states().flat_map(|task| &task.checks).chain(plans_checks))
                .any(|check| check == command)
        };
        let mut lasting = Vec::new();
        for task in states().filter(|task| task.stage == Stage::Merged) {
            lasting.extend(task.checks.iter().filter(|check| {
                let negated = check.strip_prefix("! ");
                negated.is_none_or(|command| !task.has_only_tests && !is_wanted(command))
            }));
        }
        lasting
    }

    /// Those that are in the queue.
    pub fn started(&self) -> Vec<usize> {
        let is_started = |task: &usize| {
            matches!(
                self.standing(*task),
                Standing::Working | Standing::Waiting(_)
            )
        };
        (0..self.tasks.len()).filter(is_started).collect()
    }

    /// Whether some task was taken out of the plan, and may yet come back or has failed.
    pub fn has_gap(&self) -> bool {
        let standings = self.standings();
        let was_taken_out = |task: usize| {
            self.state(task).times_sent_back > 0
                && self.state(task).stage == Stage::Open
                && self.graph.is_free(task, &standings)
        };
        !self.left_out.is_empty() || (0..self.tasks.len()).any(was_taken_out)
    }
}
