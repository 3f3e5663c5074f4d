//! What a power cut leaves of the snapshots: empty objects and an index of zeros.

use std::fs;

use goalpost_model::{ApiError, run::Status};

use super::support::{editing_agent, undo};
use crate::harness::{Folder, World, assert_ending, cli};

/// The git folder that holds the snapshots of the world's one repository.
fn snapshots(world: &World) -> Folder {
    let all = world.goalpost_home.folder("snapshots");
    let mut paths = fs::read_dir(all.path())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    all.folder(paths.find(|path| path.join("objects").is_dir()).unwrap())
}

/// `revision` names an object as the project's own git does.
fn empty_object(world: &World, project: &Folder, revision: &str) {
    let object = project.git(&["rev-parse", revision]);
    let (folder, file) = object.split_at(2);
    let path = format!("objects/{folder}/{file}");
    let snapshots = snapshots(world);
    // An object is read-only.
    snapshots.remove(&path);
    snapshots.write(&path, "");
}

fn assert_a_new_run_can_be_undone(world: &World, shop: &Folder) {
    let before = shop.listing();

    let run = cli::goal(world, &editing_agent(world).name, shop, &[]);

    assert_ending(&run, Status::Done, "goal-met");
    assert_ne!(shop.listing(), before);
    undo(world, &run.id, &[]).assert_code(0);
    assert_eq!(shop.listing(), before);
}

/// A project in which a run has left `README.md` alone.
fn project_with_snapshots(world: &World) -> Folder {
    let shop = world.repository("shop");
    // git reads a file again if it is as new as the index.
    shop.shell("touch -t 202001010000 README.md");
    let agent = world.plain_agent("echo new > new.txt; met");
    let run = cli::goal(world, &agent.name, &shop, &[]);
    assert_ending(&run, Status::Done, "goal-met");
    shop
}

#[test]
fn undo_from_a_damaged_snapshot_is_refused_before_anything_changes() {
    let world = World::new();
    let shop = world.repository("shop");
    let agent = world.plain_agent("echo more >> README.md; echo new > new.txt; met");
    let run = cli::goal(&world, &agent.name, &shop, &[]);
    let files = shop.listing();
    empty_object(&world, &shop, "HEAD:README.md");

    for flags in [&[][..], &["--force"]] {
        let error: ApiError = undo(&world, &run.id, flags).assert_code(1).json();

        assert_eq!(error.code, "snapshot-damaged", "{error:?}");
        assert_eq!(shop.listing(), files);
    }
    assert!(!cli::run(&world, &["runs", "show", &run.id]).undone);
}

#[test]
fn a_new_run_stores_an_emptied_object_again() {
    let world = World::new();
    let shop = project_with_snapshots(&world);

    empty_object(&world, &shop, "HEAD:README.md");

    assert_a_new_run_can_be_undone(&world, &shop);
}

#[test]
fn a_new_run_stores_an_emptied_tree_again() {
    let world = World::new();
    let shop = project_with_snapshots(&world);
    shop.remove("new.txt");

    empty_object(&world, &shop, "HEAD^{tree}");

    assert_a_new_run_can_be_undone(&world, &shop);
}

#[test]
fn a_new_run_rebuilds_zeroed_caches() {
    let world = World::new();
    let shop = project_with_snapshots(&world);
    for name in ["index", "hashes", "config", "HEAD"] {
        snapshots(&world).write(name, [0; 200]);
    }

    assert_a_new_run_can_be_undone(&world, &shop);
}
