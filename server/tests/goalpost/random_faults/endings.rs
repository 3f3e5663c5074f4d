//! Notices the runs that have ended, and has each ending judged once.

use goalpost_model::{
    copy::Review,
    event::{Event, EventBody},
    run::{Diff, Run, Status},
};

use super::{
    diary::Diary,
    oracles::{self, Ending},
    scene::Scene,
    task::Task,
};
use crate::harness::{Folder, wait_until};

pub fn collect(scene: &mut Scene, diary: &mut Diary) {
    for index in 0..scene.tasks.len() {
        let task = &scene.tasks[index];
        if !task.is_unfinished() {
            continue;
        }
        let run = scene.app.run(&task.id);
        if run.status.is_final() {
            let code = run.reason_code.as_deref().unwrap_or_default();
            diary.note(&format!("ended {}, {code}", run.status.name()), &task.name);
            judge(scene, diary, index, &run);
        }
    }
}

/// Lets all agents go on, since any may hold a place, and waits for the runs in one project.
pub fn wait_for_all_in(scene: &mut Scene, diary: &mut Diary, project: &Folder) {
    if scene.unfinished_in(project).is_empty() {
        return;
    }
    diary.note("wait", project.path_text());
    for task in scene.tasks.iter().filter(|task| task.is_unfinished()) {
        scene.stand_in.release(&task.name);
    }
    wait_until("every run in the project has ended", || {
        collect(scene, diary);
        scene.unfinished_in(project).is_empty()
    });
}

fn judge(scene: &mut Scene, diary: &mut Diary, index: usize, run: &Run) {
    let task = &mut scene.tasks[index];
    let mut stretch = task.stretch.take().unwrap();
    let events = scene.app.events(&run.id);
    let diff = scene.app.get(&format!("/api/runs/{}/diff", run.id));
    let diff: Diff = diff.assert_status(200).json();
    let journal = scene.stand_in.journal(&task.name);

    if let Some(follow_up) = &stretch.follow_up
        && run.status == Status::Cancelled
        && !events[stretch.earlier_events..].iter().any(is_start)
    {
        diary.note("follow-up cancelled in the queue", follow_up);
        task.withdrawn.push(follow_up.clone());
    }

    let ending = Ending {
        task,
        stretch: &stretch,
        run,
        events: &events,
        diff: &diff,
        entries: &journal[stretch.earlier_entries..],
    };
    oracles::agent_worked_alone(&ending);
    oracles::ending_is_true(&ending);
    oracles::events_are_whole(&ending);
    oracles::follow_ups_are_sent_unless_withdrawn(&ending);
    oracles::changes_are_the_agents(&ending);
    oracles::merge_is_refused_only_for_a_cause(&ending);
    if let Some(command) = &mut stretch.command {
        oracles::exit_code_is_true(&command.process.wait(), task, run);
    }

    // A kill can come between a line and its entry in the journal, so the diff knows best.
    task.work = Task::lines_in(&diff);
    task.is_pending = run.review == Some(Review::Pending);
    if task.is_undone && !run.undone {
        // The run went on without the work that was undone.
        task.landed.clear();
    }
    task.is_undone = run.undone;
    if task.waits_for_keep() {
        return;
    }
    if task.is_pending {
        diary.note("merge refused", &task.name);
    } else if !run.undone {
        task.landed.clone_from(&task.work);
    }
}

fn is_start(event: &Event) -> bool {
    matches!(
        event.body,
        EventBody::Status {
            status: Status::Running,
            ..
        }
    )
}
