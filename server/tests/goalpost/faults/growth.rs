//! A long queue, a growing file and a slow copy cost no more than they must.

use std::fs;

use goalpost_model::run::Status;
use walkdir::WalkDir;

use super::support::{Hold, editing_agent, open_database, undo};
use crate::harness::{Folder, TestApp, World, assert_ending, cli, goal_submission};

const WITH_FEW_OPEN_FILES: [&str; 4] = ["bash", "-c", r#"ulimit -n 256; exec "$@""#, "bash"];
const QUEUED_RUNS: usize = 300;
/// Requests come and go with threads and files of their own.
const SLACK: usize = 25;
const MOST_EVENTS_PER_QUEUED_RUN: i64 = 6;

/// `kind` is `task` for the server's threads, or `fd` for its open files.
fn count_of(app: &TestApp, kind: &str) -> usize {
    let pid = app.process.pid().as_raw_nonzero();
    fs::read_dir(format!("/proc/{pid}/{kind}")).unwrap().count()
}

fn most_events_of_a_queued_run(world: &World) -> i64 {
    let query = "SELECT coalesce(max(seq), 0) FROM events \
        WHERE run IN (SELECT id FROM runs WHERE status = 'queued')";
    open_database(world)
        .query_row(query, [], |row| row.get(0))
        .unwrap()
}

fn bytes_in(folder: &Folder) -> u64 {
    let mut bytes = 0;
    for entry in WalkDir::new(folder.path()) {
        let metadata = entry.unwrap().metadata().unwrap();
        if metadata.is_file() {
            bytes += metadata.len();
        }
    }
    bytes
}

#[test]
fn a_queued_run_costs_no_thread_no_open_file_and_few_events() {
    let world = World::new();
    let holder = world.plain_agent("hold; met");
    let follower = world.plain_agent("[ $round = 1 ] || hold; met");
    let shop = world.repository("shop");
    let serve = ["serve", "--port", "0", "--no-open"];
    let app = TestApp::when_listening(cli::spawn_wrapped(&world, &WITH_FEW_OPEN_FILES, &serve));
    app.start(&goal_submission(&holder.name, &shop));
    holder.wait_until_holding();
    let threads_before = count_of(&app, "task");
    let files_before = count_of(&app, "fd");

    let submission = goal_submission(&follower.name, &shop);
    let ids: Vec<String> = (0..QUEUED_RUNS)
        .map(|_| app.start(&submission).id)
        .collect();

    let threads = count_of(&app, "task");
    assert!(
        threads <= threads_before + SLACK,
        "from {threads_before} threads to {threads}"
    );
    let files = count_of(&app, "fd");
    assert!(
        files <= files_before + SLACK,
        "from {files_before} open files to {files}"
    );

    // Those further back are not told of each step that the queue takes.
    let (cancelled, kept) = ids.split_at(20);
    for id in cancelled {
        app.act_on(id, "cancel").assert_status(200);
        app.reaches(id, Status::Cancelled);
    }
    holder.release();
    app.reaches(&kept[0], Status::Done);
    follower.wait_until_holding();

    assert_eq!(app.run(&kept[1]).status, Status::Running);
    assert_eq!(app.run(&ids[QUEUED_RUNS - 1]).status, Status::Queued);
    let events = most_events_of_a_queued_run(&world);
    assert!(
        events <= MOST_EVENTS_PER_QUEUED_RUN,
        "a queued run has {events} events"
    );
}

#[test]
fn a_file_that_grows_each_round_is_stored_once() {
    let world = World::new();
    let agent = world.plain_agent(
        "head -c 500000 /dev/urandom >> data.bin; [ $round -lt 6 ] && echo More. || met",
    );
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &[]);

    assert_ending(&run, Status::Done, "goal-met");
    let content = fs::read(shop.at("data.bin")).unwrap();
    assert_eq!(content.len(), 3_000_000);
    let stored = bytes_in(&world.goalpost_home.folder("snapshots"));
    assert!(stored < 3_400_000, "the snapshots take {stored} bytes");

    undo(&world, &run.id, &[]).assert_code(0);
    assert!(!shop.has("data.bin"));
    cli::exec(&world, &["runs", "redo", &run.id]).assert_code(0);
    let is_back = fs::read(shop.at("data.bin")).unwrap() == content;
    assert!(is_back, "the file came back with other content");
}

#[test]
fn cancel_is_heard_while_the_copy_is_made() {
    let world = World::new();
    let agent = editing_agent(&world);
    let shop = world.repository("shop");
    let before = shop.listing();
    let hold = Hold::in_git(&world, &shop);
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    hold.wait_until_reached();

    app.act_on(&id, "cancel").assert_status(200);

    app.reaches(&id, Status::Cancelled);
    world.wait_until_projects_are_quiet();
    assert!(agent.prompts().is_empty());

    // The copy that was broken off is no obstacle to the next.
    hold.release();
    app.act_on(&id, "continue").assert_status(200);
    app.reaches(&id, Status::Done);
    app.act_on(&id, "undo").assert_status(200);
    assert_eq!(shop.listing(), before);
}
