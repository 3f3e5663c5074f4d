//! No agent outlives its run, and every run reaches a final state.

use std::time::Duration;

use goalpost_model::{
    run::{Run, Status},
    scope::Boundary,
};

use crate::harness::{
    AcpAction, Signal, TestApp, World, assert_contains, assert_ending, changed_paths, cli,
    goal_args, goal_submission, reason, text_of, wait_until, wait_until_within,
};

const CANCEL_LIMIT: Duration = Duration::from_secs(10);

/// In its second round it ignores SIGTERM, as do a child, and a grandchild that has left the
/// process group.
const STUBBORN: &str = "
    case $round in
    1) touch work.txt; echo 'The header is in place.' ;;
    2) trap '' TERM INT HUP; sleep 600 & (setsid sleep 601 &); hold ;;
    *) met ;;
    esac";

#[track_caller]
fn wait_until_entrenched(world: &World) {
    wait_until("the agent has started its children", || {
        let running = world.running_in_projects();
        let is_running = |command: &str| running.iter().any(|found| found.command == command);
        is_running("sleep 600") && is_running("sleep 601")
    });
}

#[track_caller]
fn assert_cancelled_in_time(world: &World) {
    wait_until_within(CANCEL_LIMIT, "nothing runs in the project", || {
        world.running_in_projects().is_empty()
    });
}

fn cancel_ends_the_whole_process_tree(world: &World, boundary: Boundary) {
    let agent = world.plain_agent(STUBBORN);
    let shop = world.repository("shop");
    let app = TestApp::serve(world);
    let mut submission = goal_submission(&agent.name, &shop);
    submission["boundary"] = serde_json::json!(boundary);
    let id = app.start(&submission).id;
    wait_until_entrenched(world);

    app.act_on(&id, "cancel").assert_success();

    assert_cancelled_in_time(world);
    let run = app.reaches(&id, Status::Cancelled);
    assert_ending(&run, Status::Cancelled, "cancelled");
    assert_eq!(run.boundary, boundary);
    assert_eq!(changed_paths(&run), ["work.txt"]);
    assert!(shop.has("work.txt"));
}

#[test]
fn cancel_ends_the_whole_process_tree_when_the_boundary_is_enforced() {
    cancel_ends_the_whole_process_tree(&World::new(), Boundary::Enforced);
}

#[test]
fn cancel_ends_the_whole_process_tree_when_the_boundary_is_advisory() {
    let world = World::new();
    world.take_away_boundary();
    cancel_ends_the_whole_process_tree(&world, Boundary::Advisory);
}

#[test]
fn cancel_ends_the_whole_process_tree_under_landlock() {
    let world = World::new();
    world.uninstall("bwrap");
    cancel_ends_the_whole_process_tree(&world, Boundary::Enforced);
}

#[test]
fn one_command_line_cancels_the_run_of_another() {
    let world = World::new();
    let agent = world.plain_agent(STUBBORN);
    let shop = world.repository("shop");
    let mut owner = cli::spawn(&world, &goal_args(&agent.name, &shop, &["--json"]));
    wait_until_entrenched(&world);
    let id = cli::runs(&world).remove(0).id;

    cli::exec(&world, &["runs", "cancel", &id]).assert_code(0);

    let run: Run = owner.wait().assert_code(1).json();
    assert_eq!(run.status, Status::Cancelled);
    assert_cancelled_in_time(&world);
}

#[test]
fn ctrl_c_of_goalpost_run_leaves_no_agent_and_no_unfinished_run() {
    let world = World::new();
    let agent = world.plain_agent(STUBBORN);
    let shop = world.repository("shop");
    let mut owner = cli::spawn(&world, &goal_args(&agent.name, &shop, &[]));
    wait_until_entrenched(&world);

    let outcome = owner.end_with(Signal::INT);

    assert_ne!(outcome.code, Some(0));
    world.wait_until_projects_are_quiet();
    let runs = cli::runs(&world);
    assert_eq!(runs.len(), 1);
    let is_ended = matches!(runs[0].status, Status::Cancelled | Status::Interrupted);
    assert!(is_ended, "{runs:#?}");
}

fn the_run_is_interrupted_and_kept_and_a_queued_one_starts(signal: Signal) {
    let world = World::new();
    let agent = world.plain_agent(STUBBORN);
    let follower = world.plain_agent("touch later.txt; met");
    let shop = world.repository("shop");
    let before = TestApp::serve(&world);
    let id = before.start(&goal_submission(&agent.name, &shop)).id;
    wait_until_entrenched(&world);
    let queued = before.start(&goal_submission(&follower.name, &shop));

    before.end_with(signal);

    world.wait_until_projects_are_quiet();
    let app = TestApp::serve(&world);
    let later = app.reaches(&queued.id, Status::Done);
    assert_eq!(changed_paths(&later), ["later.txt"]);
    let run = app.run(&id);
    assert_ending(&run, Status::Interrupted, "interrupted");
    assert_eq!(changed_paths(&run), ["work.txt"]);
    assert!(shop.has("work.txt"));
    let messages = text_of(&app.events(&id), "message");
    assert_contains(&messages, "The header is in place.");
    let continued = cli::run(&world, &["runs", "continue", &id]);
    assert_eq!(continued.status, Status::Done, "{continued:#?}");
}

#[test]
fn after_sigint_of_the_server_its_run_is_interrupted_and_kept_and_a_queued_one_starts() {
    the_run_is_interrupted_and_kept_and_a_queued_one_starts(Signal::INT);
}

#[test]
fn after_sigkill_of_the_server_its_run_is_interrupted_and_kept_and_a_queued_one_starts() {
    the_run_is_interrupted_and_kept_and_a_queued_one_starts(Signal::KILL);
}

#[test]
fn a_run_that_waits_for_a_killed_one_starts_without_a_restart() {
    let world = World::new();
    let agent = world.plain_agent(STUBBORN);
    let follower = world.plain_agent("met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let mut owner = cli::spawn(&world, &goal_args(&agent.name, &shop, &[]));
    wait_until_entrenched(&world);
    let id = app.start(&goal_submission(&follower.name, &shop)).id;

    owner.end_with(Signal::KILL);

    app.reaches(&id, Status::Done);
    let statuses: Vec<Status> = app.runs().iter().map(|run| run.status).collect();
    assert_eq!(statuses, [Status::Done, Status::Interrupted]);
}

#[test]
fn a_full_disk_fails_the_run_with_that_reason_and_the_users_work_is_kept() {
    let world = World::new();
    let outputs: Vec<String> = (0..60)
        .map(|index| format!("{index} ").repeat(70_000))
        .collect();
    let flood: Vec<AcpAction> = outputs
        .iter()
        .map(|output| AcpAction::ToolOutput(output))
        .collect();
    let agent = world.acp_agent(&[&flood]);
    let shop = world.repository("shop");
    shop.write("draft.txt", "unsaved work\n");
    let home = world.goalpost_home.path_text();
    let config = format!("{home}/config.toml");
    let mut on_small_disk = vec!["bwrap", "--dev-bind", "/", "/"];
    on_small_disk.extend(["--size", "4000000", "--tmpfs", home]);
    on_small_disk.extend(["--ro-bind", config.as_str(), config.as_str()]);
    let args = goal_args(&agent.name, &shop, &["--json"]);

    let outcome = cli::spawn_wrapped(&world, &on_small_disk, &args).wait();

    let run: Run = outcome.assert_code(1).json();
    assert_ending(&run, Status::Failed, "storage-failed");
    let cause = reason(&run).to_lowercase();
    assert!(cause.contains("full") || cause.contains("space"), "{cause}");
    assert_eq!(shop.read("draft.txt"), "unsaved work\n");
    world.wait_until_projects_are_quiet();
}

#[test]
fn a_git_command_that_is_cut_short_leaves_no_lock_and_loses_no_work() {
    let world = World::new();
    let shop = world.repository("shop");
    shop.script(".git/hooks/pre-commit", "sleep 600");
    let agent = world.plain_agent("echo agent > README.md; git commit -am Mine");
    let mut goalpost = cli::spawn(&world, &goal_args(&agent.name, &shop, &[]));
    wait_until("git runs its hook", || {
        let running = world.running_in_projects();
        running.iter().any(|found| found.command == "sleep 600")
    });
    assert_eq!(shop.read("README.md"), "A project.\n");

    goalpost.end_with(Signal::INT);

    assert!(!shop.has(".git/index.lock"));
    assert_eq!(shop.read("README.md"), "agent\n");
}
