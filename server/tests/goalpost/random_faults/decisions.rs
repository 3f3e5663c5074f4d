//! Keeps and discards the runs that wait for it, and the in-place ones whose merge was refused.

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
    (task.waits_for_keep() || task.is_pending) && !task.is_unfinished() && !task.is_discarded
}

fn can_be_discarded(task: &Task) -> bool {
    is_open_to_decide(task) && (task.is_pending || task.landed.is_empty())
}

pub fn keep(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    let Some(index) = any_task(scene, random, is_open_to_decide) else {
        return;
    };
    let task = &scene.tasks[index];
    let files = scene.settled_files(&task.project);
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
    let is_merged = !task.waits_for_keep() && run.review.is_none();
    let is_kept = is_merged || run.review == Some(Review::Kept);
    oracles::no_other_file_is_touched(scene, task, files, is_kept);

    let task = &mut scene.tasks[index];
    task.is_undone = run.undone;
    task.is_kept = run.review == Some(Review::Kept);
    if is_kept {
        task.is_pending = false;
        task.landed.clone_from(&task.work);
    }
}

fn has_cause(scene: &Scene, task: &Task, code: &str) -> bool {
    match code {
        "nothing-to-keep" => task.work.is_empty(),
        "keep-conflict" => task.may_conflict,
        "folder-busy" => !task.waits_for_keep() && !scene.unfinished_in(&task.project).is_empty(),
        "keep-check-failed" => {
            scene.stand_in.journal(&task.name).last() == Some(&Entry::CheckFailed)
        }
        _ => false,
    }
}

pub fn discard(scene: &mut Scene, diary: &mut Diary, random: &mut Rng) {
    if let Some(index) = any_task(scene, random, can_be_discarded) {
        discard_task(scene, diary, index);
    }
}

fn discard_task(scene: &mut Scene, diary: &mut Diary, index: usize) {
    let task = &mut scene.tasks[index];
    diary.note("discard", &task.name);
    scene.app.act_on(&task.id, "discard").assert_status(200);
    task.is_pending = false;
    if task.landed.is_empty() {
        task.is_discarded = true;
    } else {
        // Only the stretch that was not merged is dropped.
        task.work.clone_from(&task.landed);
    }
    // An in-place run may fall back to a stretch that was undone, which the test has forgotten.
    if task.waits_for_keep() || !task.is_discarded {
        let diff = scene.app.get(&format!("/api/runs/{}/diff", task.id)).json();
        assert_eq!(Task::lines_in(&diff), task.work, "the diff after a discard");
    }
}

pub fn discard_the_rest_and_find_no_copy(scene: &mut Scene, diary: &mut Diary) {
    for index in 0..scene.tasks.len() {
        if can_be_discarded(&scene.tasks[index]) {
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
