//! What must be true, however the steps were timed. Nothing here changes anything.

use std::{collections::BTreeMap, fs};

use goalpost_model::{
    ApiError,
    copy::Review,
    event::{Event, EventBody},
    run::{Diff, Run, Status},
};

use super::{
    journal::{self, Entry},
    scene::{DRAFT_PREFIX, Scene, git_state},
    task::{Stretch, Task},
    user,
};
use crate::harness::{Outcome, Response, changed_paths, wait_until};

/// A run that has just ended, as Goalpost tells it and as the stand-in does.
pub struct Ending<'a> {
    pub task: &'a Task,
    pub stretch: &'a Stretch,
    pub run: &'a Run,
    pub events: &'a [Event],
    pub diff: &'a Diff,
    /// The journal's entries since the stretch began.
    pub entries: &'a [Entry],
}

impl Ending<'_> {
    fn adds(&self, text: &str) -> bool {
        self.diff.files.iter().any(|diff| diff.patch.contains(text))
    }

    fn has_conflict_markers(&self) -> bool {
        self.adds("+<<<<<<<")
    }
}

pub fn ending_is_true(ending: &Ending) {
    let Ending {
        task,
        stretch,
        run,
        entries,
        ..
    } = *ending;
    let last = entries.last();
    let has_passed = last == Some(&Entry::CheckPassed);
    let has_claimed = !task.has_check && matches!(last, Some(Entry::Claimed | Entry::Lied));
    let has_markers = ending.has_conflict_markers();
    let is_true = match (run.status, run.reason_code.as_deref().unwrap_or_default()) {
        (Status::Verified, "check-passed") => has_passed && !has_markers,
        (Status::Done, "goal-met") => has_claimed && !has_markers,
        (Status::Stopped, "conflict") => (has_passed || has_claimed) && has_markers,
        (Status::Stopped, "blocked") => last == Some(&Entry::Blocked),
        (Status::Stopped, "no-progress") => journal::idle_rounds(entries) >= 3,
        (Status::Stopped, "round-limit") => run.rounds == run.limits.max_rounds && !has_passed,
        (Status::Failed, "agent-crashed") => last == Some(&Entry::Crashed),
        (Status::Cancelled, "cancelled") => stretch.was_cancelled,
        (Status::Interrupted, "interrupted") => stretch.owner_was_killed,
        _ => false,
    };
    assert!(is_true, "a false ending after {entries:?}: {run:#?}");
}

fn is_merge_refused(task: &Task, run: &Run) -> bool {
    !task.waits_for_keep() && run.review == Some(Review::Pending)
}

pub fn exit_code_is_true(outcome: &Outcome, task: &Task, run: &Run) {
    let has_failed = !run.status.is_success() || is_merge_refused(task, run);
    outcome.assert_code(i32::from(has_failed));
}

/// That the work of a merged run is in the project is for `agents_work_stands` to say.
pub fn merge_is_refused_only_for_a_cause(ending: &Ending) {
    let Ending { task, run, .. } = *ending;
    if is_merge_refused(task, run) {
        let may_be_stopped = ending.stretch.was_cancelled || ending.stretch.owner_was_killed;
        let was_check_stopped = run.status == Status::Verified && may_be_stopped;
        assert!(
            task.may_conflict || was_check_stopped,
            "not merged: {run:#?}"
        );
    } else if !task.waits_for_keep() {
        assert_eq!((run.review, run.copy_bytes), (None, None), "{run:#?}");
    }
}

pub fn events_are_whole(ending: &Ending) {
    let name = &ending.task.name;
    let mut last_status = None;
    for (number, event) in (1_u64..).zip(ending.events) {
        assert_eq!(event.seq, number, "a gap in the events of {name}");
        if let EventBody::Status { status, .. } = &event.body {
            last_status = Some(*status);
        }
    }
    assert_eq!(last_status, Some(ending.run.status), "the events of {name}");
}

pub fn agent_worked_alone(ending: &Ending) {
    assert!(
        !ending.entries.contains(&Entry::Overlapped),
        "another agent was at work beside that of {}",
        ending.task.name
    );
}

pub fn follow_ups_are_sent_unless_withdrawn(ending: &Ending) {
    let name = &ending.task.name;
    for follow_up in &ending.task.withdrawn {
        assert!(
            !journal::was_sent(ending.entries, follow_up),
            "{name} was sent {follow_up}, which was cancelled in the queue"
        );
    }
    if let Some(follow_up) = &ending.stretch.follow_up
        && ending.run.status.is_success()
    {
        assert!(
            journal::was_sent(ending.entries, follow_up),
            "{name} succeeded without being sent {follow_up}"
        );
    }
}

pub fn changes_are_the_agents(ending: &Ending) {
    let Ending { task, run, .. } = *ending;
    let changed = changed_paths(run);
    let file = task.file();
    assert!(
        changed.iter().all(|path| *path == file),
        "somebody else's change counts as the run's: {run:#?}"
    );

    let files = &ending.diff.files;

    // Only a conflict that was handed to the agent mixes the user's line with the run's.
    if !ending.has_conflict_markers() {
        assert!(
            !ending.adds("+user-"),
            "the user's line is the run's: {files:#?}"
        );
    }

    let written = journal::lines_written(ending.entries);
    let is_pending = run.review == Some(Review::Pending);
    if run.undone {
        let is_unmerged = written.is_empty() || is_pending;
        assert!(task.is_undone && is_unmerged, "not undone: {run:#?}");
        return;
    }
    let mut expected = written;
    if !task.is_undone {
        expected.extend_from_slice(&task.work);
    }
    for line in &expected {
        assert!(changed.contains(&file), "{run:#?}");
        assert!(
            ending.adds(&format!("+{line}\n")),
            "the diff lacks {line:?}: {files:#?}"
        );
        if task.waits_for_keep() {
            assert!(is_pending && !run.can_undo, "{run:#?}");
        } else {
            assert!(is_pending || run.can_undo, "{run:#?}");
        }
    }
}

/// Nothing is released meanwhile, so an agent that holds would stay for ever.
pub fn nothing_outlives(scene: &Scene, mark: &str) {
    wait_until(&format!("no process is left with {mark}"), || {
        let residents = scene.world.running_in_projects();
        !residents.iter().any(|resident| {
            let path = format!("/proc/{}/environ", resident.pid.as_raw_nonzero());
            let environment = fs::read(path).unwrap_or_default();
            let mut variables = environment.split(|byte| *byte == 0);
            variables.any(|variable| variable == mark.as_bytes())
        })
    });
}

pub fn no_agent_is_left(scene: &Scene) {
    scene.world.wait_until_projects_are_quiet();
}

pub fn agents_work_stands(scene: &Scene) {
    for task in scene.tasks.iter().filter(|task| !task.is_unfinished()) {
        let found = task.lines_in_project();
        if task.is_undone {
            assert!(found.is_empty(), "undone: {found:?}");
        } else {
            assert_eq!(found, task.landed, "the work of {}", task.name);
        }
    }
}

/// A file that a run may be merging is judged once that run has ended.
pub fn users_work_is_kept(scene: &Scene) {
    let unfinished = scene.tasks.iter().filter(|task| task.is_unfinished());
    let in_flux: Vec<_> = unfinished
        .map(|task| task.project.at(task.file()))
        .collect();
    let lines = scene.user_lines.iter();
    let settled = lines.filter(|line| !in_flux.contains(&line.file));
    user::assert_none_is_lost(&scene.world, settled);
}

pub fn no_draft_is_left(scene: &Scene) {
    for project in &scene.projects {
        for name in project.listing().keys() {
            assert!(!name.starts_with(DRAFT_PREFIX), "{name} was left behind");
        }
    }
}

pub fn gits_state_is_untouched(scene: &Scene) {
    let states: Vec<_> = scene.projects.iter().map(git_state).collect();
    assert_eq!(states, scene.first_git_states);
}

/// For a keep, an undo or a redo. That the task's own file has the right lines is for
/// `agents_work_stands` to say.
pub fn no_other_file_is_touched(
    scene: &Scene,
    task: &Task,
    mut before: BTreeMap<String, String>,
    is_carried_out: bool,
) {
    let mut after = scene.settled_files(&task.project);
    if is_carried_out {
        before.remove(&task.file());
        after.remove(&task.file());
    }
    assert_eq!(after, before, "the files beside {}", task.name);
}

pub fn undo_is_refused_only_for_a_cause(
    scene: &Scene,
    task: &Task,
    is_forced: bool,
    response: &Response,
) {
    if response.status == 200 {
        return;
    }
    let error: ApiError = response.assert_status(409).json();
    let has_cause = match error.code.as_str() {
        "nothing-to-undo" => task.landed.is_empty(),
        "review-pending" => task.is_pending,
        "folder-busy" => !scene.unfinished_in(&task.project).is_empty(),
        "undo-conflict" => task.may_conflict && !is_forced,
        _ => false,
    };
    assert!(has_cause, "undo of {} was refused: {error:?}", task.name);
}
