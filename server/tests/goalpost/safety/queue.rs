//! Runs with overlapping writable folders take turns.

use goalpost_model::run::{Run, Status};
use serde_json::json;

use crate::harness::{TestApp, World, cli, goal_args, goal_submission, wait_until};

/// Newest first.
fn statuses(app: &TestApp) -> Vec<Status> {
    app.runs().iter().map(|run| run.status).collect()
}

#[test]
fn overlapping_runs_take_turns_while_another_runs_beside_them() {
    let world = World::new();
    let shop = world.repository("shop");
    let web = world.repository("shop/web");
    let elsewhere = world.repository("shop-two");
    let holder = world.plain_agent("hold; met");
    let follower = world.plain_agent("met");
    let neighbour = world.plain_agent("met");
    let app = TestApp::serve(&world);
    let first = app.start(&goal_submission(&holder.name, &shop));
    holder.wait_until_holding();

    let second = app.start(&goal_submission(&follower.name, &web));
    let beside = app.start(&goal_submission(&neighbour.name, &elsewhere));

    app.reaches(&beside.id, Status::Done);
    let queued = app.run(&second.id);
    assert_eq!(queued.status, Status::Queued);
    assert_eq!(queued.reason_code.as_deref(), Some("queued"));
    assert_eq!(queued.waits_for, [first.id]);
    assert_eq!(follower.prompts().len(), 0);
    holder.release();
    assert_eq!(app.reaches(&second.id, Status::Done).waits_for.len(), 0);
}

#[test]
fn runs_in_one_project_go_side_by_side_when_they_write_to_different_repositories() {
    let world = World::new();
    let shop = world.projects.folder("shop");
    world.repository("shop/api");
    world.repository("shop/web");
    let app = TestApp::serve(&world);

    for path in ["api", "web"] {
        let agent = world.plain_agent("hold; met");
        let mut submission = goal_submission(&agent.name, &shop);
        submission["repositories"] = json!([{ "path": path, "access": "write" }]);
        app.start(&submission);
        agent.wait_until_holding();
    }

    assert_eq!(statuses(&app), [Status::Running, Status::Running]);
}

#[test]
fn no_more_run_at_once_than_the_setting_allows_and_a_queued_run_can_be_cancelled() {
    let world = World::new();
    world.configure("max_parallel_runs = 1");
    let holder = world.plain_agent("hold; met");
    let unwanted = world.plain_agent("met");
    let last = world.plain_agent("met");
    let app = TestApp::serve(&world);
    app.start(&goal_submission(&holder.name, &world.repository("one")));
    holder.wait_until_holding();
    let second = app.start(&goal_submission(&unwanted.name, &world.repository("two")));
    let third = app.start(&goal_submission(&last.name, &world.repository("three")));

    app.act_on(&second.id, "cancel").assert_success();

    app.reaches(&second.id, Status::Cancelled);
    assert_eq!(app.run(&third.id).status, Status::Queued);
    holder.release();
    app.reaches(&third.id, Status::Done);
    assert_eq!(unwanted.prompts().len(), 0);
}

#[test]
fn the_command_line_and_the_server_share_one_queue() {
    let world = World::new();
    let shop = world.repository("shop");
    let logged = |name: &str, work: &str| {
        world.plain_agent(&format!(
            "echo {name} starts >> log.txt; {work}; echo {name} ends >> log.txt; met"
        ))
    };
    let first = logged("a", "hold");
    let second = logged("b", "true");
    let third = logged("c", "true");
    let _first_owner = cli::spawn(&world, &goal_args(&first.name, &shop, &[]));
    first.wait_until_holding();
    let app = TestApp::serve(&world);
    app.start(&goal_submission(&second.name, &shop));
    let mut third_owner = cli::spawn(&world, &goal_args(&third.name, &shop, &["--json"]));
    wait_until("two runs are queued", || {
        statuses(&app) == [Status::Queued, Status::Queued, Status::Running]
    });

    first.release();

    assert_eq!(third_owner.wait().json::<Run>().status, Status::Done);
    let in_turn = "a starts\na ends\nb starts\nb ends\nc starts\nc ends\n";
    assert_eq!(shop.read("log.txt"), in_turn);
}
