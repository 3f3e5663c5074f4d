//! What a task is told of its plan when it first starts.

use goalpost_agents::delivery::{PlanBriefing, PlanPaper, PlanTask, TaskReport};
use goalpost_model::plan::Stage;
use goalpost_support::text::{self, path_text};

use super::board::Board;
use crate::run::Outline;

/// With these bounds, a long plan costs each task no more than a short one.
const NEIGHBOURS_LISTED: usize = 20;
const MOST_REPORTS: usize = 10;
const REPORT_BYTES: usize = 1500;
const INLINED_BYTES: usize = 24 * 1024;

/// `merged` are the tasks that the plan holds, the latest last.
pub fn briefing_of(task: usize, board: &Board, outline: &Outline, merged: &[usize]) -> String {
    let listed =
        task.saturating_sub(NEIGHBOURS_LISTED)..board.tasks.len().min(task + NEIGHBOURS_LISTED + 1);
    let tasks = listed.map(|place| PlanTask {
        id: &board.state(place).id,
        title: &board.tasks[place].subject.title,
        standing: match board.state(place).stage {
            _ if place == task => "yours",
            Stage::Merged => "done",
            Stage::Skipped => "skipped",
            _ => "for another agent",
        },
    });

    let needs = board.graph.needs_of(task);
    let mut reporters = merged.to_vec();
    reporters.sort_by_key(|other| needs.contains(other));
    let reports = reporters.iter().filter_map(|other| {
        let mut text = board.tasks[*other].outcome.answer.clone()?;
        text::cut_middle(&mut text, REPORT_BYTES);
        Some(TaskReport {
            id: &board.state(*other).id,
            text,
        })
    });
    let mut reports: Vec<TaskReport> = reports.rev().take(MOST_REPORTS).collect();
    reports.reverse();

    let papers = outline
        .papers
        .iter()
        .enumerate()
        .map(|(place, paper)| PlanPaper {
            name: &paper.name,
            path: path_text(&paper.path),
            // The first is the plan itself, of which the briefing has all that matters.
            text: (place > 0)
                .then(|| text::read(&paper.path).ok())
                .flatten()
                .filter(|text| text.len() <= INLINED_BYTES),
        });
    let mut context = outline.context.clone();
    text::cut_middle(&mut context, INLINED_BYTES);

    let briefing = PlanBriefing {
        id: &board.state(task).id,
        tasks: tasks.collect(),
        context: &context,
        papers: papers.collect(),
        reports,
        guards: &board.tasks[task].terms.guards,
    };
    briefing.text()
}
