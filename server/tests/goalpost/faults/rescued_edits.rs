//! The user's edits that a forced undo overwrites stay recoverable, whatever becomes of the run.

use std::{fs, path::Path};

use goalpost_model::run::{Run, Status};
use serde_json::Value;
use walkdir::WalkDir;

use super::support::{README, editing_agent, undo};
use crate::harness::{World, assert_contains, assert_ending, cli};

const USERS_VERSION: &str = "A day's work by the user.\n";

/// A run that was undone by force, over the user's version of `README.md`.
fn force_undo_over_an_edit(world: &World) -> Run {
    let shop = world.repository("shop");
    let id = cli::goal(world, &editing_agent(world).name, &shop, &[])
        .run
        .id;
    shop.write("README.md", USERS_VERSION);

    let run: Run = undo(world, &id, &["--force"]).assert_code(0).json();

    assert_eq!(shop.read("README.md"), README);
    assert_holds_the_users_version(&run.rescued_edits);
    run
}

#[track_caller]
fn assert_holds_the_users_version(folders: &[String]) {
    let mut copies = Vec::new();
    for folder in folders {
        assert!(Path::new(folder).is_absolute(), "{folder}");
        for entry in WalkDir::new(folder) {
            let entry = entry.unwrap();
            if entry.file_name() == "README.md" {
                copies.push(fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    assert_eq!(copies, [USERS_VERSION], "in {folders:?}");
}

#[test]
fn rescued_edits_outlive_continue() {
    let world = World::new();
    let undone = force_undo_over_an_edit(&world);

    let continued = cli::run(&world, &["runs", "continue", &undone.id, "Try again"]);

    assert_ending(&continued, Status::Done, "goal-met");
    assert_eq!(continued.rescued_edits, undone.rescued_edits);
    assert_holds_the_users_version(&continued.rescued_edits);
}

#[test]
fn rescued_edits_outlive_delete_which_says_where_they_are() {
    let world = World::new();
    let run = force_undo_over_an_edit(&world);

    let outcome = cli::exec_json(&world, &["runs", "delete", &run.id]);

    let deleted: Value = outcome.assert_code(0).json();
    for folder in &run.rescued_edits {
        assert_contains(&outcome.stderr, folder);
        assert_contains(&deleted["warnings"].to_string(), folder);
    }
    assert!(cli::runs(&world).is_empty());
    assert_holds_the_users_version(&run.rescued_edits);
}

#[test]
fn a_forced_undo_that_overwrites_no_edit_rescues_nothing() {
    let world = World::new();
    let shop = world.repository("shop");
    let id = cli::goal(&world, &editing_agent(&world).name, &shop, &[])
        .run
        .id;
    shop.write("notes.txt", USERS_VERSION);

    let run: Run = undo(&world, &id, &["--force"]).assert_code(0).json();

    assert!(run.rescued_edits.is_empty(), "{run:#?}");
    assert_eq!(shop.read("notes.txt"), USERS_VERSION);
}
