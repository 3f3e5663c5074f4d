//! Keeps and discards the runs that work in copies.

use std::{fs, thread, time::Duration};

use fastrand::Rng;
use goalpost_model::{ApiError, copy::Review};

use super::{
    actions::any_task,
    diary::Diary,
    journal::Entry,
    oracles,
    scene::{Scene, mark_next_process},
    task::Task,
};
use crate::harness::{Signal, cli, wait_until};

fn is_open_to_decide(task: &Task) -> bool {
    task.is_in_copy() && !task.is_unfinished() && !task.is_discarded
}

pub fn keep(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let Some(index) = any_task(scene, random, is_open_to_decide) else {
        return;
    };
    let task = &scene.tasks[index];
    let listing = task.project.listing();
    if random.u8(0..3) == 0 {
        let mark = mark_next_process(&scene.world, &diary.fresh_name("keep"));
        let mut command = cli::spawn(&scene.world, &["runs", "keep", &task.id]);
        thread::sleep(Duration::from_millis(random.u64(0..150)));
        let outcome = command.end_with(Signal::KILL);
        let moment = if outcome.code.is_some() {
            "after"
        } else {
            "before"
        };
        diary.note(&format!("kill a keep {moment} its end"), &task.name);
        oracles::nothing_outlives(scene, &mark);
    } else {
        let response = scene.app.act_on(&task.id, "keep");
        let refusal = (response.status != 200).then(|| response.json::<ApiError>());
        let result = refusal.as_ref().map_or("carried out", |error| &error.code);
        diary.note(&format!("keep, {result}"), &task.name);
        if let Some(error) = &refusal {
            assert!(
                has_cause(scene, task, &error.code),
                "keep of {} was refused: {error:?}",
                task.name
            );
        }
    }

    // The command waits for a keep that is being completed. `agents_work_stands` then judges the file.
    let run = cli::run(&scene.world, &["runs", "show", &task.id]);
    let is_kept = run.review == Some(Review::Kept);
    let now = task.project.listing();
    for file in listing.keys().chain(now.keys()) {
        if *file != task.file() || !is_kept {
            assert_eq!(now.get(file), listing.get(file), "keep changed {file}");
        }
    }
    scene.tasks[index].is_kept = is_kept;
    scene.tasks[index].is_undone = run.undone;
}

fn has_cause(scene: &Scene, task: &Task, code: &str) -> bool {
    match code {
        "nothing-to-keep" => task.work.is_empty(),
        "keep-conflict" => task.may_conflict,
        "keep-check-failed" => {
            scene.stand_in.journal(&task.name).last() == Some(&Entry::CheckFailed)
        }
        _ => false,
    }
}

pub fn discard(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    if let Some(index) = any_task(scene, random, |task| {
        is_open_to_decide(task) && !task.is_kept
    }) {
        discard_task(scene, diary, index);
    }
}

fn discard_task(scene: &mut Scene, diary: &mut Diary, index: usize) {
    let task = &mut scene.tasks[index];
    diary.note("discard", &task.name);
    scene.app.act_on(&task.id, "discard").assert_status(200);
    task.is_discarded = true;
    let diff = scene.app.get(&format!("/api/runs/{}/diff", task.id)).json();
    assert_eq!(Task::lines_in(&diff), task.work, "discard changed the diff");
}

pub fn discard_the_rest_and_find_no_copy(scene: &mut Scene, diary: &mut Diary) {
    for index in 0..scene.tasks.len() {
        if is_open_to_decide(&scene.tasks[index]) && !scene.tasks[index].is_kept {
            discard_task(scene, diary, index);
        }
    }
    wait_until("no copy is left", || {
        fs::read_dir(scene.world.goalpost_home.at("copies"))
            .unwrap()
            .count()
            == 0
    });
}
