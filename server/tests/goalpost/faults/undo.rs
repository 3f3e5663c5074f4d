//! Undo takes back only the run's work, alone in its folder, and once.

use std::thread;

use goalpost_model::{
    ApiError,
    run::{Run, Status},
};
use serde_json::json;

use super::support::{EDITED_README, Hold, README, editing_agent, undo};
use crate::harness::{
    Client, Folder, Signal, TestApp, World, assert_contains, cli, goal_submission,
};

#[test]
fn undo_keeps_the_users_files_in_a_nested_repository_that_lost_its_git_folder() {
    for is_mounted in [true, false] {
        let world = World::new();
        if !is_mounted {
            world.uninstall("bwrap");
        }
        let shop = world.repository("shop");
        let committed = [("own.txt", "committed\n"), (".gitignore", ".env\n")];
        let nested = shop.repository("vendor/library", &committed);
        nested
            .write("draft.txt", "untracked\n")
            .write(".env", "ignored\n");
        let before = shop.listing();
        let agent = world
            .plain_agent("rm -rf vendor/library/.git; touch new.txt vendor/library/new.txt; met");
        let run = cli::goal(&world, &agent.name, &shop, &[]);
        assert!(shop.has("new.txt") && nested.has(".git"), "{run:#?}");

        undo(&world, &run.id, &[]).assert_code(0);

        assert_eq!(shop.listing(), before, "{is_mounted}");
    }
}

/// The user edits a file of the run's, so its undo has to merge lines.
fn run_with_held_undo(world: &World, shop: &Folder) -> (String, Hold) {
    shop.shell("seq 9 > list.txt");
    let agent = world.plain_agent(r#"echo "The agent's line." | tee -a README.md list.txt; met"#);
    let id = cli::goal(world, &agent.name, shop, &[]).run.id;
    shop.shell("sed -i 1d list.txt");
    (id, Hold::in_merge(world))
}

/// Submits a run while an undo stands at `hold`, and lets that undo go on.
fn assert_a_run_waits_for_the_undo(world: &World, app: &TestApp, shop: &Folder, hold: &Hold) {
    hold.wait_until_reached();
    let reader = world.plain_agent("cp README.md seen.txt; met");
    let bystander = world.plain_agent("met");
    let behind = app.start(&goal_submission(&reader.name, shop));

    // Once a later run elsewhere has ended, the first has had its chance to start.
    let elsewhere = app.start(&goal_submission(&bystander.name, &world.repository("till")));
    app.reaches(&elsewhere.id, Status::Done);
    assert_eq!(app.run(&behind.id).status, Status::Queued);
    assert!(reader.prompts().is_empty());

    hold.release();
    app.reaches(&behind.id, Status::Done);
    assert_eq!(shop.read("seen.txt"), README);
}

#[test]
fn a_new_run_waits_for_an_undo_by_another_process() {
    let world = World::new();
    let shop = world.repository("shop");
    let (id, hold) = run_with_held_undo(&world, &shop);
    let app = TestApp::serve(&world);

    let mut undoing = cli::spawn(&world, &["runs", "undo", &id]);

    assert_a_run_waits_for_the_undo(&world, &app, &shop, &hold);
    undoing.wait().assert_code(0);
}

#[test]
fn a_new_run_waits_for_an_undo_by_the_same_server() {
    let world = World::new();
    let shop = world.repository("shop");
    let (id, hold) = run_with_held_undo(&world, &shop);
    let app = TestApp::serve(&world);

    let client = Client::clone(&app);
    let undoing = thread::spawn(move || client.act_on(&id, "undo"));

    assert_a_run_waits_for_the_undo(&world, &app, &shop, &hold);
    undoing.join().unwrap().assert_status(200);
}

#[test]
fn undo_is_refused_while_a_run_works_in_the_folder() {
    let world = World::new();
    let shop = world.repository("shop");
    let run = cli::goal(&world, &editing_agent(&world).name, &shop, &[]);
    let holder = world.plain_agent("hold; met");
    let app = TestApp::serve(&world);
    let working = app.start(&goal_submission(&holder.name, &shop));
    holder.wait_until_holding();

    let by_command: ApiError = undo(&world, &run.id, &["--force"]).assert_code(1).json();
    let by_server: ApiError = app.act_on(&run.id, "undo").assert_status(409).json();

    assert_eq!(by_command.code, "folder-busy");
    assert_eq!(by_server.code, "folder-busy");
    assert_eq!(shop.read("README.md"), EDITED_README);

    holder.release();
    app.reaches(&working.id, Status::Done);
    undo(&world, &run.id, &[]).assert_code(0);
    assert_eq!(shop.read("README.md"), README);
}

#[track_caller]
fn assert_undone(run: &Run, shop: &Folder, undone: bool) {
    assert_eq!(run.undone, undone);
    let expected = if undone { README } else { EDITED_README };
    assert_eq!(shop.read("README.md"), expected);
}

#[test]
fn the_requests_act_once_and_undo_never_redoes() {
    let world = World::new();
    let shop = world.repository("shop");
    let id = cli::goal(&world, &editing_agent(&world).name, &shop, &[])
        .run
        .id;
    let app = TestApp::serve(&world);
    let post = |action: &str, body: &str| -> Run {
        let response = app.send("POST", &format!("/api/runs/{id}/{action}"), body.as_bytes());
        response.assert_status(200).json()
    };

    for body in ["", r#"{"undone": true}"#] {
        assert_undone(&post("undo", body), &shop, true);
        assert_undone(&post("undo", body), &shop, true);
        assert_undone(&post("redo", ""), &shop, false);
        assert_undone(&post("redo", ""), &shop, false);
    }

    post("undo", "");
    let response = app.post(&format!("/api/runs/{id}/undo"), &json!({ "undone": false }));
    let refusal: ApiError = response.assert_status(400).json();
    assert_contains(&refusal.hint.unwrap(), "redo");
    assert_undone(&app.run(&id), &shop, true);
}

#[test]
fn the_commands_act_once() {
    let world = World::new();
    let shop = world.repository("shop");
    let id = cli::goal(&world, &editing_agent(&world).name, &shop, &[])
        .run
        .id;

    undo(&world, &id, &["--once"]).assert_code(2);
    assert_eq!(shop.read("README.md"), EDITED_README);

    for _ in 0..2 {
        let run: Run = undo(&world, &id, &[]).assert_code(0).json();
        assert_undone(&run, &shop, true);
    }
    for _ in 0..2 {
        let run: Run = cli::exec_json(&world, &["runs", "redo", &id])
            .assert_code(0)
            .json();
        assert_undone(&run, &shop, false);
    }
}

#[test]
fn an_undo_that_is_killed_must_be_completed_before_the_run_goes_on() {
    let world = World::new();
    let shop = world.repository("shop");
    let (id, hold) = run_with_held_undo(&world, &shop);
    let mut undoing = cli::spawn(&world, &["runs", "undo", &id]);
    hold.wait_until_reached();
    undoing.signal(Signal::KILL);
    hold.release();
    undoing.wait();

    let refusal: ApiError = cli::exec_json(&world, &["runs", "continue", &id]).json();

    assert_eq!(refusal.code, "undo-unfinished");
    let undone: Run = undo(&world, &id, &[]).assert_code(0).json();
    assert_undone(&undone, &shop, true);
    assert!(undone.warnings.is_empty(), "{undone:#?}");
    cli::exec(&world, &["runs", "continue", &id]).assert_code(0);
}
