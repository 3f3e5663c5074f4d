//! What must be true, however the steps were timed. Nothing here changes anything.

use std::{collections::BTreeMap, fs};

use goalpost_model::{
    ApiError,
    event::{Event, EventBody},
    run::{Diff, Run, Status},
};
use walkdir::WalkDir;

use super::{
    journal::{self, Entry},
    scene::{Scene, has_commits},
    task::{Stretch, Task},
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

pub fn ending_is_true(ending: &Ending) {
    let Ending {
        task,
        stretch,
        run,
        entries,
        ..
    } = *ending;
    let last = entries.last();
    let is_true = match (run.status, run.reason_code.as_deref().unwrap_or_default()) {
        (Status::Verified, "check-passed") => last == Some(&Entry::CheckPassed),
        (Status::Done, "goal-met") => {
            !task.has_check && matches!(last, Some(Entry::Claimed | Entry::Lied))
        }
        (Status::Stopped, "blocked") => last == Some(&Entry::Blocked),
        (Status::Stopped, "no-progress") => journal::idle_rounds(entries) >= 3,
        (Status::Stopped, "round-limit") => {
            run.rounds == run.limits.max_rounds && last != Some(&Entry::CheckPassed)
        }
        (Status::Failed, "agent-crashed") => last == Some(&Entry::Crashed),
        (Status::Cancelled, "cancelled") => stretch.was_cancelled,
        (Status::Interrupted, "interrupted") => stretch.owner_was_killed,
        _ => false,
    };
    assert!(is_true, "a false ending after {entries:?}: {run:#?}");
}

pub fn exit_code_is_true(outcome: &Outcome, run: &Run) {
    outcome.assert_code(i32::from(!run.status.is_success()));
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

    let written = journal::lines_written(ending.entries);
    if run.undone {
        assert!(task.is_undone && written.is_empty(), "not undone: {run:#?}");
        return;
    }
    let mut expected = written;
    if !task.is_undone {
        expected.extend_from_slice(&task.work);
    }
    let found = task.lines_in_project();
    let files = &ending.diff.files;
    for line in &expected {
        let is_in_place = !task.is_in_copy();
        assert_eq!(found.contains(line), is_in_place, "{line:?} in {file}");
        assert_eq!(run.can_undo, is_in_place, "{run:#?}");
        assert!(changed.contains(&file), "{run:#?}");
        let added = format!("+{line}\n");
        assert!(
            files.iter().any(|diff| diff.patch.contains(&added)),
            "the diff lacks {line:?}: {files:#?}"
        );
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
        if task.is_in_project() {
            assert_eq!(found, task.work, "the work of {}", task.name);
        } else {
            assert!(found.is_empty(), "undone, or never kept: {found:?}");
        }
    }
}

pub fn users_work_is_kept(scene: &Scene) {
    let mut rescued = String::new();
    for folder in &scene.rescue_folders {
        for entry in WalkDir::new(folder).into_iter().flatten() {
            rescued.push_str(&fs::read_to_string(entry.path()).unwrap_or_default());
        }
    }
    for line in &scene.user_lines {
        let present = fs::read_to_string(&line.file).unwrap_or_default();
        assert!(
            present.contains(&line.text) || rescued.contains(&line.text),
            "{:?} is neither in {} nor rescued",
            line.text,
            line.file.display()
        );
    }
}

/// An undo or redo that has just been asked for.
pub struct Undo<'a> {
    pub task: &'a Task,
    pub is_forced: bool,
    pub response: &'a Response,
    /// The project's files before it.
    pub listing: BTreeMap<String, String>,
}

/// That the task's own file has the right lines is for `agents_work_stands` to say.
pub fn undo_touches_only_its_file(scene: &Scene, undo: &Undo) {
    let project = &undo.task.project;
    let unfinished = scene.unfinished_in(project);
    let mut may_differ: Vec<String> = unfinished.iter().map(|task| task.file()).collect();
    if undo.response.status == 200 {
        may_differ.push(undo.task.file());
    }
    let now = project.listing();
    for file in undo.listing.keys().chain(now.keys()) {
        if !may_differ.contains(file) {
            assert_eq!(now.get(file), undo.listing.get(file), "undo changed {file}");
        }
    }
}

pub fn undo_is_refused_only_for_a_cause(scene: &Scene, undo: &Undo) {
    if undo.response.status == 200 {
        return;
    }
    let task = undo.task;
    let error: ApiError = undo.response.assert_status(409).json();
    let has_cause = match error.code.as_str() {
        "nothing-to-undo" => task.work.is_empty() || (task.is_in_copy() && !task.is_kept),
        "folder-busy" => !scene.unfinished_in(&task.project).is_empty(),
        "undo-conflict" => has_commits(&task.project) || (task.may_conflict && !undo.is_forced),
        _ => false,
    };
    assert!(has_cause, "undo of {} was refused: {error:?}", task.name);
}
