//! What a user or a failing machine does. An action that finds nothing to act on does nothing.

use std::{thread, time::Duration};

use fastrand::Rng;
use goalpost_model::run::RunPage;
use serde_json::{Value, json};

use super::{
    decisions,
    diary::Diary,
    endings, oracles,
    scene::{Scene, is_repository, mark_next_process},
    stand_in::AGENT,
    task::{Owner, Stretch, Task, uses_copies},
    user::UserLine,
};
use crate::harness::{Folder, Signal, TestApp, cli, goal_submission, wait_until};

pub type Action = fn(&mut Scene, &mut Diary, &mut Rng);

/// Each action, and how often it is taken.
pub const ACTIONS: &[(Action, usize)] = &[
    (submit, 12),
    (pause, 8),
    (follow_up, 6),
    (undo_or_redo, 7),
    (decisions::keep, 6),
    (decisions::discard, 1),
    (cancel, 3),
    (edit, 6),
    (kill_server, 2),
    (kill_command, 2),
    (delete, 1),
];

/// The kind of step that counts as one run.
pub const SUBMIT: &str = "submit";

const MOST_UNFINISHED_IN_A_PROJECT: usize = 3;
/// Actions choose among this many of the newest runs, so that several meet on one run.
const RECENT_TASKS: usize = 8;

fn any_project(scene: &Scene, random: &mut Rng) -> Folder {
    scene.projects[random.usize(0..scene.projects.len())].clone()
}

/// The index of a recent task that suits an action.
pub fn any_task(scene: &Scene, random: &mut Rng, suits: impl Fn(&Task) -> bool) -> Option<usize> {
    let newest_first = (0..scene.tasks.len()).rev();
    let suitable = newest_first.filter(|index| suits(&scene.tasks[*index]));
    let recent: Vec<usize> = suitable.take(RECENT_TASKS).collect();
    random.choice(recent)
}

fn any_signal(random: &mut Rng) -> Signal {
    if random.u8(0..3) == 0 {
        Signal::TERM
    } else {
        Signal::KILL
    }
}

/// Moves the next action to another moment in the runs' lives.
fn pause(_: &mut Scene, _: &mut Diary, random: &mut Rng) {
    thread::sleep(Duration::from_millis(random.u64(0..150)));
}

fn submit(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let project = any_project(scene, random);
    if scene.unfinished_in(&project).len() >= MOST_UNFINISHED_IN_A_PROJECT {
        endings::wait_for_all_in(scene, diary, &project);
    }
    let name = diary.fresh_name("task");
    let script = scene
        .stand_in
        .prepare(&name, is_repository(&project), random);
    let check = random.bool().then(|| scene.stand_in.check_command(&name));
    let most_rounds = random.u32(2..=6);
    let folder = project.path_text();
    diary.note(SUBMIT, &format!("{name} in {folder}, to {script}"));

    let mut stretch = Stretch::default();
    let id = if random.u8(0..5) == 0 {
        diary.note("on the command line", &name);
        let mut command = start_command(scene, &name, &project, check.as_deref(), most_rounds);
        let id = wait_until_listed(scene, &name, &mut command);
        stretch.command = Some(command);
        id
    } else {
        let mut submission = goal_submission(AGENT, &project);
        submission["values"]["goalDescription"] = json!(name);
        submission["doneWhen"] = json!(check);
        submission["workspace"] = json!(workspace_in(&project));
        submission["limits"] = json!({ "maxRounds": most_rounds });
        scene.app.start(&submission).id
    };
    scene.tasks.push(Task {
        name,
        id,
        project,
        has_check: check.is_some(),
        stretch: Some(stretch),
        work: Vec::new(),
        landed: Vec::new(),
        is_undone: false,
        is_pending: false,
        is_discarded: false,
        is_kept: false,
        may_conflict: false,
        withdrawn: Vec::new(),
    });
}

fn workspace_in(project: &Folder) -> &'static str {
    if uses_copies(project) {
        "copy"
    } else {
        "in-place"
    }
}

fn start_command(
    scene: &Scene,
    name: &str,
    project: &Folder,
    check: Option<&str>,
    most_rounds: u32,
) -> Owner {
    let goal = format!("goalDescription={name}");
    let most_rounds = most_rounds.to_string();
    let mut args = vec!["run", "goal", "--agent", AGENT];
    args.extend(["--project", project.path_text()]);
    args.extend(["--workspace", workspace_in(project)]);
    args.extend(["--set", goal.as_str()]);
    args.extend(["--max-rounds", most_rounds.as_str()]);
    if let Some(check) = check {
        args.extend(["--done-when", check]);
    }
    let mark = mark_next_process(&scene.world, name);
    let process = cli::spawn(&scene.world, &args);
    Owner { process, mark }
}

/// Returns the id of the command's run.
fn wait_until_listed(scene: &Scene, name: &str, command: &mut Owner) -> String {
    let search = || {
        let page: RunPage = scene.app.get(&format!("/api/runs?search={name}")).json();
        page.runs
    };
    wait_until("the command has submitted its run", || {
        command.process.has_ended() || !search().is_empty()
    });
    let Some(run) = search().pop() else {
        panic!("{name} was refused: {}", command.process.stderr());
    };
    run.id
}

fn follow_up(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let Some(index) = any_task(scene, random, Task::can_go_on) else {
        return;
    };
    let message = diary.fresh_name("wish");
    let task = &mut scene.tasks[index];
    diary.note("follow up", &format!("{} with {message}", task.name));
    task.stretch = Some(Stretch {
        earlier_entries: scene.stand_in.journal(&task.name).len(),
        earlier_events: scene.app.events(&task.id).len(),
        follow_up: Some(message.clone()),
        ..Stretch::default()
    });
    scene.stand_in.hold_again(&task.name);
    let route = format!("/api/runs/{}/continue", task.id);
    let syncs = random.bool();
    if syncs {
        diary.note("with a sync", &task.name);
    }
    let body = json!({ "message": message, "sync": syncs });
    scene.app.post(&route, &body).assert_status(200);

    if random.u8(0..3) == 0 {
        cancel_task(scene, diary, index);
    }
}

fn cancel(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    if let Some(index) = any_task(scene, random, Task::is_unfinished) {
        cancel_task(scene, diary, index);
    }
}

fn cancel_task(scene: &mut Scene, diary: &mut Diary, index: usize) {
    let task = &mut scene.tasks[index];
    diary.note("cancel", &task.name);
    task.stretch.as_mut().unwrap().was_cancelled = true;
    scene.app.act_on(&task.id, "cancel").assert_status(200);
}

fn kill_server(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let signal = any_signal(random);
    diary.note(&format!("end the server with {signal:?}"), "");
    assert!(!scene.app.process.has_ended(), "the server ended by itself");
    scene.app.process.end_with(signal);
    for task in &mut scene.tasks {
        if let Some(stretch) = &mut task.stretch
            && stretch.command.is_none()
        {
            stretch.owner_was_killed = true;
        }
    }
    oracles::nothing_outlives(scene, &scene.server_mark);

    scene.server_mark = mark_next_process(&scene.world, &diary.fresh_name("server"));
    scene.app = TestApp::serve(&scene.world);
}

fn kill_command(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let has_command = |task: &Task| {
        let stretch = task.stretch.as_ref();
        stretch.is_some_and(|stretch| stretch.command.is_some())
    };
    let Some(index) = any_task(scene, random, has_command) else {
        return;
    };
    let signal = any_signal(random);
    let task = &mut scene.tasks[index];
    diary.note(&format!("end a command with {signal:?}"), &task.name);
    let stretch = task.stretch.as_mut().unwrap();
    stretch.owner_was_killed = true;
    let mut command = stretch.command.take().unwrap();
    command.process.end_with(signal);
    oracles::nothing_outlives(scene, &command.mark);
}

/// Now and then it asks for the state that the run is already in, as a retry does.
fn undo_or_redo(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let suits = |task: &Task| !task.is_unfinished() && !task.is_discarded;
    let Some(index) = any_task(scene, random, suits) else {
        return;
    };
    let project = scene.tasks[index].project.clone();
    if random.bool() {
        endings::wait_for_all_in(scene, diary, &project);
    }

    let task = &scene.tasks[index];
    let is_retry = random.u8(0..6) == 0;
    let undone = if is_retry {
        task.is_undone
    } else {
        !task.is_undone
    };
    let verb = if undone { "undo" } else { "redo" };
    let is_forced = random.bool();
    let route = format!("/api/runs/{}/{verb}?force={is_forced}", task.id);
    let files = scene.settled_files(&project);
    let response = scene.app.send("POST", &route, b"");
    let answer: Value = response.json();

    let result = answer["code"].as_str().unwrap_or("carried out");
    let detail = format!("{}, forced: {is_forced}, retry: {is_retry}", task.name);
    diary.note(&format!("{verb}, {result}"), &detail);
    oracles::undo_is_refused_only_for_a_cause(scene, task, is_forced, &response);
    let is_carried_out = response.status == 200;
    oracles::no_other_file_is_touched(scene, task, files, is_carried_out);

    if is_carried_out {
        assert_eq!(answer["undone"], undone, "{answer:#}");
        scene.tasks[index].is_undone = undone;
    }
}

/// The user adds a line to a run's file, or to one that no run writes, also while that run works.
fn edit(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let is_at_work = random.bool();
    let Some(index) = any_task(scene, random, |task| task.is_unfinished() == is_at_work) else {
        return;
    };
    let task = &mut scene.tasks[index];
    let file = if random.u8(0..3) == 0 {
        task.project.at("README.md")
    } else {
        task.may_conflict = true;
        task.project.at(task.file())
    };
    let text = diary.fresh_name("user");
    diary.note("edit", &format!("{text} in {}", file.display()));
    let line = UserLine { file, text };
    line.save_by_appending();
    scene.user_lines.push(line);
}

fn delete(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let Some(index) = any_task(scene, random, |task| !task.is_unfinished()) else {
        return;
    };
    let task = scene.tasks.remove(index);
    diary.note("delete", &task.name);
    let lines = task.lines_in_project();
    let route = format!("/api/runs/{}", task.id);
    scene.app.delete(&route).assert_success();
    scene.app.get(&route).assert_status(404);
    assert_eq!(task.lines_in_project(), lines, "delete changed a file");
}
