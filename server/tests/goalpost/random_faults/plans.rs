//! Plans with random graphs, under kills, cancels and follow-ups.

use std::{collections::BTreeSet, fmt::Write, thread, time::Duration};

use fastrand::Rng;
use goalpost_model::{
    plan::Stage,
    run::{Run, Status},
};
use serde_json::json;

use super::diary::Diary;
use crate::{
    harness::{Signal, TestApp, goal_submission, wait_until},
    plans::support::{CHECK, Site, standings},
};

const TASKS: usize = 6;
const FAULTS: usize = 5;

/// Each task notes what it lacks of its needs. Some write to a shared file, and some block once.
fn any_plan(random: &mut Rng) -> (String, String) {
    let (mut plan, mut cases) = (String::new(), String::new());
    for task in 1..=TASKS {
        let needs: Vec<String> = (1..task)
            .filter(|_| random.u8(0..3) == 0)
            .map(|need| format!("T{need}"))
            .collect();
        let after = if needs.is_empty() {
            "none".to_owned()
        } else {
            needs.join(", ")
        };
        writeln!(plan, "- [ ] T{task} Add part {task}\n  After: {after}").unwrap();
        let quirk = match random.u8(0..4) {
            0 => "touch NEWS; sed -i '/^[<=>]/d' NEWS; grep -qx $task NEWS || echo $task >> NEWS",
            1 => r#"[ -e "$state/$task" ] || { touch "$state/$task"; block; }"#,
            _ => "sleep 0.1",
        };
        writeln!(
            cases,
            "T{task}) for need in {}; do [ -e src/f$need.sh ] || echo $need >> lacking; done; {quirk}; feature f$task;;",
            needs.join(" ")
        )
        .unwrap();
    }
    (plan, cases)
}

pub fn see_one_through(diary: &mut Diary, random: &mut Rng) {
    let (plan, cases) = any_plan(random);
    diary.note("plan", &format!("{plan}{cases}"));
    let site = Site::new(&plan);
    let mut app = TestApp::serve(&site.world);
    let mut submission = goal_submission(&site.agent(&cases).name, &site.project);
    submission["values"]["goalDescription"] = json!(plan);
    submission["planFile"] = json!(site.project.at("specs/tasks.md"));
    submission["doneWhen"] = json!(CHECK[1]);
    (submission["split"], submission["workspace"]) = (json!("plan"), json!("copy"));
    let id = app.start(&submission).id;

    for _ in 0..FAULTS {
        thread::sleep(Duration::from_millis(random.u64(0..700)));
        let run = app.run(&id);
        ending_is_true(&run);
        let any_task = &run.tasks[random.usize(0..TASKS)].id;
        let (kind, answer) = match random.u8(0..7) {
            0..=2 => {
                let signal = if random.bool() {
                    Signal::KILL
                } else {
                    Signal::TERM
                };
                app = app.restart(&site.world, signal);
                diary.note(&format!("end a plan's server with {signal:?}"), "");
                continue;
            }
            3 => ("cancel a plan", app.act_on(&id, "cancel")),
            4 => ("cancel a task", app.act_on(any_task, "cancel")),
            5 => ("continue a task", app.act_on(any_task, "continue")),
            _ => ("continue a plan", app.act_on(&id, "continue")),
        };
        diary.note(&format!("{kind}, {}", answer.status), "");
        assert!([200, 409].contains(&answer.status), "{answer:?}");
    }

    // Each task blocks at most once, and so many stretches are enough for all in a row.
    for _ in 0..=TASKS + 1 {
        wait_until("the plan ends", || app.run(&id).status.is_final());
        let run = app.run(&id);
        ending_is_true(&run);
        if run.status == Status::Verified {
            break;
        }
        app.act_on(&id, "continue").assert_status(200);
    }
    let run = app.reaches(&id, Status::Verified);
    assert!(run.is_proven(), "{run:#?}");
    site.world.wait_until_projects_are_quiet();

    app.post(&format!("/api/runs/{id}/keep"), &json!({ "as": "commit" }))
        .assert_status(200);
    let subjects: BTreeSet<String> = site.subjects("main").into_iter().collect();
    assert_eq!(
        (subjects.len(), site.subjects("main").len()),
        (TASKS, TASKS)
    );
    assert!(
        !site.project.has("lacking"),
        "a task started without {}",
        site.project.read("lacking")
    );
    assert_eq!(
        site.project.read("specs/tasks.md"),
        plan.replace("[ ]", "[x]")
    );
    let news = site.project.shell("cat NEWS 2> /dev/null || true");
    assert_eq!(
        news.lines().count(),
        cases.matches("touch NEWS").count(),
        "{news}"
    );
    assert_eq!(site.world.goalpost_home.folder("copies").listing().len(), 0);
}

/// The result has the work of exactly the tasks that are merged.
fn ending_is_true(plan: &Run) {
    if !plan.status.is_final() {
        return;
    }
    for run in &plan.tasks {
        let task = run.task.as_ref().unwrap();
        let is_in_result = plan
            .changed_files
            .iter()
            .any(|file| file.path == format!("src/f{}.sh", task.id));
        assert_eq!(
            is_in_result,
            task.stage == Stage::Merged,
            "{} of {:?}",
            task.id,
            standings(plan)
        );
        assert!(is_in_result || !plan.status.is_success(), "{plan:#?}");
    }
}
