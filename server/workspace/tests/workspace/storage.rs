//! Only what diff and undo need is stored, and a stop is heeded.

use goalpost_sandbox::Stop;
use goalpost_workspace::{Direction, Overlap};

use crate::harness::{Run, scope_of, shop};

#[test]
fn a_file_that_grows_each_round_is_stored_once() {
    let shop = shop();
    let mut run = Run::in_folders(&[&shop]);
    let copy = run.begin(&shop);
    for content in ["1\n", "1\n2\n", "1\n2\n3\n"] {
        copy.write("log.txt", content);
        assert_eq!(run.survey().files.changed[0].path, "log.txt");
        assert_eq!(run.object_with(content), None);
    }

    run.close();

    assert!(run.object_with("1\n2\n3\n").is_some());
}

#[test]
fn what_an_earlier_stretch_of_unkept_work_left_is_dropped() {
    let shop = shop();
    let mut run = Run::pending(&shop, "echo 1 > log.txt");
    assert!(run.object_with("1\n").is_some());

    run.work_and_keep(&shop, "echo 2 >> log.txt");

    assert_eq!(run.object_with("1\n"), None);
    run.undo();
    run.redo();
    assert_eq!(shop.read("log.txt"), "1\n2\n");
}

#[test]
fn a_released_run_frees_only_what_no_other_run_needs() {
    let shop = shop();
    let first = Run::kept(&shop, "echo first > a.txt");
    let mut second = Run::new(&first.store, scope_of(&[&shop]));
    second.work_and_keep(&shop, "echo second > a.txt");

    first.snapshots.release().unwrap();
    assert_eq!(first.object_with("a\n"), None);
    second.undo();
    assert_eq!(shop.read("a.txt"), "first\n");

    second.snapshots.release().unwrap();
    assert!(second.store.listing().is_empty());
}

#[test]
fn a_stop_ends_the_making_of_a_copy_and_nothing_is_stored() {
    let shop = shop();
    let mut run = Run::in_folders(&[&shop]);
    let stop = Stop::default();
    run.snapshots = run.snapshots.clone().stopped_by(&stop);
    stop.request();

    assert!(run.open().is_err());

    assert!(!run.changes.has_begun());
    assert!(run.store.listing().is_empty());
}

#[test]
fn a_stop_ends_a_survey_but_not_the_last_snapshot_or_an_undo() {
    let shop = shop();
    let mut run = Run::in_folders(&[&shop]);
    run.begin(&shop).write("a.txt", "agent\n");
    let stop = Stop::default();
    let stopped = run.snapshots.clone().stopped_by(&stop);
    stop.request();

    assert!(run.changes.survey(&stopped, &run.scope).is_err());

    run.changes.close(&stopped).unwrap();
    assert_eq!(run.changed_paths(), ["a.txt"]);
    run.keep();
    run.snapshots = stopped;
    run.restore(Direction::Undo, Overlap::Refuse).unwrap();
    assert_eq!(shop.read("a.txt"), "a\n");
}
