//! What a plan's record says of its tasks.

use goalpost_model::{
    evidence::Level,
    plan::{Stage, TaskCounts},
    run::Usage,
};
use goalpost_workspace::some_of;

use super::board::Board;
use crate::run::{Ending, Reason, Record, Warning};

const MOST_WARNINGS_OF_TASKS: usize = 10;

pub fn count(tasks: &[Record]) -> TaskCounts {
    let at = |stage| {
        tasks
            .iter()
            .filter(|task| task.stage() == Some(stage))
            .count()
    };
    TaskCounts {
        total: tasks.len(),
        merged: at(Stage::Merged),
        skipped: at(Stage::Skipped),
        failed: tasks.iter().filter(|task| task.is_failed_task()).count(),
    }
}

/// Returns whether anything has changed.
pub fn add_up(plan: &mut Record, tasks: &[Record]) -> bool {
    let counts = count(tasks);
    let outcomes = || tasks.iter().map(|task| &task.outcome);
    let rounds = outcomes().map(|outcome| outcome.rounds).sum();
    let usage = outcomes().fold(Usage::default(), |sum, outcome| sum.plus(outcome.usage));
    plan.outcome
        .agents_with_cost
        .extend(outcomes().flat_map(|outcome| outcome.agents_with_cost.clone()));
    for agent in tasks.iter().flat_map(|task| &task.agents.all) {
        if !plan.agents.all.contains(agent) {
            plan.agents.all.push(agent.clone());
        }
    }
    let state = plan.plan.get_or_insert_default();
    let usage = usage.plus(state.own_usage);
    let is_new = (counts, rounds, usage) != (state.counts, plan.outcome.rounds, plan.outcome.usage);
    (state.counts, plan.outcome.rounds, plan.outcome.usage) = (counts, rounds, usage);
    is_new
}

/// What the user would otherwise see only on the page of a task.
pub fn take_over_warnings(plan: &mut Record, board: &Board) {
    let ids_where = |fits: &dyn Fn(usize) -> bool| {
        let ids: Vec<String> = (0..board.tasks.len())
            .filter(|task| fits(*task))
            .map(|task| board.id(task))
            .collect();
        (!ids.is_empty()).then(|| some_of(&ids))
    };
    let skipped = ids_where(&|task| board.state(task).stage == Stage::Skipped);
    let without_work = ids_where(&|task| board.tasks[task].is_task_without_work());

    let outcome = &mut plan.outcome;
    outcome.warnings.retain(|warning| {
        !matches!(
            warning,
            Warning::TasksSkipped { .. }
                | Warning::TasksWithoutWork { .. }
                | Warning::OfTask { .. }
        )
    });
    outcome
        .warnings
        .extend(skipped.map(|ids| Warning::TasksSkipped { ids }));
    outcome
        .warnings
        .extend(without_work.map(|ids| Warning::TasksWithoutWork { ids }));

    let mut told: Vec<&Warning> = Vec::new();
    for (place, task) in board.tasks.iter().enumerate() {
        let is_merged = task.stage() == Some(Stage::Merged);
        for warning in task.outcome.warnings.iter().filter(|_| is_merged) {
            if told.len() < MOST_WARNINGS_OF_TASKS
                && !told.contains(&warning)
                && !outcome.warnings.contains(warning)
            {
                told.push(warning);
                let (id, warning) = (board.id(place), Box::new(warning.clone()));
                outcome.warnings.push(Warning::OfTask { id, warning });
            }
        }
        for denied in &task.outcome.denied {
            if outcome
                .denied
                .iter()
                .all(|known| known.subject != denied.subject)
            {
                outcome.denied.push(denied.clone());
            }
        }
    }
}

/// A task that the user has accepted keeps its level in the plan. Nothing proves one without work.
pub fn cap_level(plan: &mut Record, board: &Board, ending: Ending) -> Ending {
    let Some(evidence) = &mut plan.outcome.evidence else {
        return ending;
    };
    if !ending.reason.status().is_success()
        || !matches!(evidence.level, Level::Proven | Level::StillPassing)
    {
        return ending;
    }
    for level in [Level::TestsChanged, Level::Doubtful] {
        for task in board
            .tasks
            .iter()
            .filter(|task| task.stage() == Some(Stage::Merged))
        {
            if let Some(its) = task
                .outcome
                .evidence
                .as_ref()
                .filter(|its| its.level == level)
                && let Some(reason) = task.state.reason()
            {
                evidence.level = level;
                evidence.doubts.clone_from(&its.doubts);
                evidence.changed_tests.clone_from(&its.changed_tests);
                evidence.test_changes.clone_from(&its.test_changes);
                return reason.clone().into();
            }
        }
    }
    if board.tasks.iter().any(Record::is_task_without_work) {
        evidence.level = Level::StillPassing;
    }
    ending
}

/// For a plan that can go no further.
pub fn why_unfinished(board: &Board) -> Ending {
    let places = || 0..board.tasks.len();
    if let Some(failed) = places().find(|task| board.tasks[*task].is_failed_task())
        && let Some(reason) = board.tasks[failed].reason()
    {
        let (id, why) = (board.id(failed), reason.text());
        let detail = board.tasks[failed]
            .state
            .detail()
            .map_or("", String::as_str);
        return Ending::with_detail(Reason::TaskFailed { id, why }, detail);
    }
    let ids: Vec<String> = places()
        .filter(|task| !board.state(*task).is_settled())
        .map(|task| board.id(task))
        .collect();
    Reason::TasksUnfinished { ids: some_of(&ids) }.into()
}
