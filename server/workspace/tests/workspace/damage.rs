//! Snapshots as a power cut leaves them.

use goalpost_workspace::{Direction, Overlap, RestoreError};

use crate::harness::{Run, scope_of, shop};

const EDIT: &str = "echo agent | tee a.txt b.txt new.txt";

fn overwrite_object(run: &Run, content: &str, bytes: &[u8]) {
    run.store.write(run.object_with(content).unwrap(), bytes);
}

#[test]
fn undo_refuses_and_changes_nothing_if_one_object_is_damaged() {
    let damages: [&[u8]; 3] = [b"", &[0; 20], b"\x78\x01"];
    for damage in damages {
        let shop = shop();
        let mut run = Run::kept(&shop, EDIT);
        let after = shop.listing();
        overwrite_object(&run, "b\n", damage);

        run.assert_undo_fails("snapshot-damaged", "b.txt");
        let forced = run.restore(Direction::Undo, Overlap::Overwrite);
        let diff = run.changes.diff(&run.snapshots);

        assert!(
            matches!(forced, Err(RestoreError::Failed(problem)) if problem.code == "snapshot-damaged")
        );
        assert_eq!(diff.unwrap_err().code, "snapshot-damaged");
        assert_eq!(shop.listing(), after);
    }
}

#[test]
fn undo_refuses_if_the_snapshots_are_gone() {
    let shop = shop();
    let mut run = Run::kept(&shop, EDIT);
    let after = shop.listing();
    run.snapshots.release().unwrap();

    run.assert_undo_fails("snapshot-damaged", shop.path_text());

    assert_eq!(shop.listing(), after);
}

#[test]
fn undo_mends_what_the_redo_will_need() {
    let shop = shop();
    let mut run = Run::kept(&shop, EDIT);
    let after = shop.listing();
    overwrite_object(&run, "agent\n", b"");

    run.undo();
    run.redo();

    assert_eq!(shop.listing(), after);
}

#[test]
fn a_new_run_works_when_every_file_of_the_store_is_empty_or_zeroed() {
    let damages: [&[u8]; 2] = [b"", &[0; 64]];
    for damage in damages {
        let shop = shop();
        let mut damaged = Run::kept(&shop, "echo earlier > a.txt");
        let store = damaged.store.clone();
        store.shell("cd ./*/; touch index hashes");
        for name in store.listing().keys() {
            store.write(name, damage);
        }
        let before = shop.listing();
        damaged.assert_undo_fails("snapshot-damaged", shop.path_text());

        let mut run = Run::new(&store, scope_of(&[&shop]));
        run.work_and_keep(&shop, EDIT);
        assert!(run.patch().contains("-earlier\n+agent\n"));
        run.undo();

        assert_eq!(shop.listing(), before);
    }
}

#[test]
fn a_run_is_kept_and_undone_though_the_index_of_its_copy_was_zeroed() {
    let shop = shop();
    let before = shop.listing();
    let mut run = Run::kept(
        &shop,
        &format!("{EDIT}; head -c 200 /dev/zero > .git/index"),
    );
    assert_eq!(run.changed_paths(), ["a.txt", "b.txt", "new.txt"]);

    run.undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn undo_needs_no_index_of_the_users() {
    let shop = shop();
    let before = shop.listing();
    let mut run = Run::kept(&shop, EDIT);
    shop.write(".git/index", [0_u8; 200]);

    run.undo();

    assert_eq!(shop.listing(), before);
}
