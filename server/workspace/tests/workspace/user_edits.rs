//! What the user does after a run, or between a stop and Continue, stays the user's.

use goalpost_workspace::{Direction, Overlap};

use crate::harness::{Run, shop};

#[test]
fn edits_between_a_stop_and_continue_are_not_in_the_diff_and_outlast_an_undo() {
    let shop = shop();
    shop.write("gone.txt", "gone\n");
    let mut run = Run::kept(&shop, "echo agent > a.txt");
    shop.write("b.txt", "user\n").write("own.txt", "user\n");
    shop.remove("gone.txt");

    run.work_and_keep(&shop, "echo more >> a.txt");
    assert_eq!(run.changed_paths(), ["a.txt"]);
    assert!(!run.patch().contains("user"));

    run.undo();
    assert_eq!(shop.read("a.txt"), "a\n");
    assert_eq!(shop.read("b.txt"), "user\n");
    assert_eq!(shop.read("own.txt"), "user\n");
    assert!(!shop.has("gone.txt"));
}

#[test]
fn an_edit_that_the_run_overwrote_after_continue_comes_back_with_the_undo() {
    let shop = shop();
    let mut run = Run::kept(&shop, "echo agent > a.txt");
    shop.write("b.txt", "user\n");
    run.work_and_keep(&shop, "echo agent > b.txt");

    run.undo();

    assert_eq!(shop.read("b.txt"), "user\n");
}

#[test]
fn an_edit_to_other_lines_of_the_runs_file_is_told_apart_from_the_runs() {
    let shop = shop();
    shop.write("a.txt", "1\n2\n3\n4\n5\n");
    let mut run = Run::kept(&shop, "echo agent >> a.txt");
    shop.write("a.txt", "user\n1\n2\n3\n4\n5\nagent\n");

    run.work_and_keep(&shop, "echo more >> a.txt");
    let patch = run.patch();
    assert!(patch.contains("+agent\n+more\n"), "{patch}");
    assert!(!patch.contains("+user"), "{patch}");

    run.undo();
    assert_eq!(shop.read("a.txt"), "user\n1\n2\n3\n4\n5\n");
}

#[test]
fn after_a_follow_up_undo_keeps_the_users_other_work_and_asks_about_a_file_that_both_edited() {
    let shop = shop();
    shop.write("a.txt", "precious\n");
    let mut run = Run::kept(&shop, "echo clobbered > a.txt");
    shop.write("a.txt", "tweaked\n").write("own.txt", "own\n");
    shop.git(&["add", "own.txt"]);
    run.work_and_keep(&shop, "echo more >> b.txt");

    run.assert_conflict(Direction::Undo, "a.txt");
    assert_eq!(shop.read("b.txt"), "b\nmore\n");

    run.force_undo();
    assert_eq!(shop.read("a.txt"), "precious\n");
    assert_eq!(shop.read("b.txt"), "b\n");
    assert_eq!(shop.git(&["diff", "--cached", "--name-only"]), "own.txt");

    run.redo();
    assert_eq!(shop.read("a.txt"), "tweaked\n");
}

#[test]
fn a_forced_undo_keeps_the_edits_that_it_takes_away_for_the_redo() {
    let shop = shop();
    let mut run = Run::kept(&shop, "echo agent > a.txt");
    shop.write("a.txt", "user\n");

    run.force_undo();
    assert_eq!(shop.read("a.txt"), "a\n");
    run.redo();
    assert_eq!(shop.read("a.txt"), "user\n");
    run.assert_conflict(Direction::Undo, "a.txt");
}

#[test]
fn the_edits_that_a_forced_undo_took_away_outlast_continue_and_the_run_itself() {
    let shop = shop();
    let mut run = Run::kept(&shop, "mkdir new; echo agent | tee a.txt b.txt new/c.txt");
    shop.write("a.txt", "first\n")
        .write("new/c.txt", "second\n");

    run.force_undo();
    run.work_and_keep(&shop, "echo again > a.txt");
    run.snapshots.release().unwrap();

    let rescued: Vec<String> = run.rescued.listing().into_keys().collect();
    assert_eq!(rescued, ["a.txt", "new/c.txt"]);
    assert_eq!(run.rescued.read("a.txt"), "first\n");
    assert_eq!(run.rescued.read("new/c.txt"), "second\n");
}

#[test]
fn a_second_rescue_does_not_overwrite_the_first() {
    let shop = shop();
    let mut run = Run::kept(&shop, "echo agent > a.txt");
    shop.write("a.txt", "first\n");
    run.force_undo();
    run.redo();
    shop.write("a.txt", "second\n");

    run.force_undo();

    assert_eq!(run.rescued.read("a.txt"), "first\n");
    assert_eq!(run.rescued.read("a.txt.2"), "second\n");
}

#[test]
fn the_users_version_of_a_file_that_both_edited_is_rescued_though_the_run_overwrote_it() {
    let shop = shop();
    let mut run = Run::kept(&shop, "echo agent > a.txt");
    shop.write("a.txt", "user\n");
    run.work_and_keep(&shop, "echo again > a.txt");

    run.force_undo();

    let rescued = run.rescued.listing();
    assert!(
        rescued.values().any(|file| file.ends_with(r" user\n")),
        "{rescued:?}"
    );
}

#[test]
fn a_redo_asks_about_what_the_user_wrote_after_the_undo() {
    let shop = shop();
    let mut run = Run::kept(&shop, "echo agent > new.txt");
    run.undo();
    shop.write("new.txt", "user\n");

    run.assert_conflict(Direction::Redo, "new.txt");

    run.restore(Direction::Redo, Overlap::Overwrite).unwrap();
    assert_eq!(shop.read("new.txt"), "agent\n");
    assert_eq!(run.rescued.read("new.txt"), "user\n");
}

#[test]
fn work_that_a_crash_left_unread_is_still_the_runs_after_continue() {
    let shop = shop();
    let before = shop.listing();
    let mut run = Run::in_folders(&[&shop]);
    run.begin(&shop).write("a.txt", "agent\n");

    run.work_and_keep(&shop, "echo agent > b.txt");
    assert_eq!(run.changed_paths(), ["a.txt", "b.txt"]);
    run.undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn a_forced_undo_takes_only_the_overlapping_lines() {
    let shop = shop();
    shop.write("a.txt", "1\n2\n3\n4\n5\n6\n");
    let mut run = Run::kept(&shop, "printf '%s\\n' agent 2 3 4 5 6 > a.txt");
    let edited = "user\n2\n3\n4\n5\n6\nmore\n";
    shop.write("a.txt", edited);

    run.force_undo();

    assert_eq!(shop.read("a.txt"), "1\n2\n3\n4\n5\n6\nmore\n");
    assert_eq!(run.rescued.read("a.txt"), edited);
}

#[test]
fn a_repeated_redo_brings_back_what_is_missing_and_leaves_what_was_rewritten() {
    let shop = shop();
    let mut run = Run::kept(&shop, "echo agent | tee a.txt new.txt");
    shop.write("a.txt", "user\n").remove("new.txt");

    let restored = run.restore(Direction::Redo, Overlap::Leave).unwrap();

    assert_eq!(restored.left, ["a.txt"]);
    assert_eq!(shop.read("a.txt"), "user\n");
    assert_eq!(shop.read("new.txt"), "agent\n");
}
