//! Undo never costs the user a file, whatever the agent did to the work tree.

use std::fs;

use goalpost_testing::Folder;
use goalpost_workspace::{Direction, Warning};

use crate::harness::{IGNORED, Run, shop};

#[test]
fn an_ignored_file_that_the_agent_moved_is_moved_back() {
    let shop = shop();
    shop.write(".env", "secret\n").write("data/db", "rows\n");
    let before = shop.listing();

    Run::finished(&shop, "mv .env env.local; mkdir srv; mv data srv/data").undo();

    assert_eq!(shop.listing(), before);
    assert!(!shop.has("srv"));
}

#[test]
fn a_file_that_the_agent_only_stopped_ignoring_is_kept() {
    let shop = shop();
    shop.write(".env", "secret\n");

    Run::finished(&shop, "rm .gitignore").undo();

    assert_eq!(shop.read(".env"), "secret\n");
    assert_eq!(shop.read(".gitignore"), IGNORED);
}

#[test]
fn a_file_that_the_agent_began_to_ignore_is_still_restored() {
    let shop = shop();
    shop.write("draft.txt", "draft\n");
    let before = shop.listing();

    Run::finished(&shop, "echo draft.txt | tee -a .gitignore draft.txt").undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn the_files_come_back_after_the_agent_has_wiped_the_repository() {
    let shop = shop();
    shop.write("draft.txt", "draft\n");
    let before = shop.listing();
    let mut run = Run::finished(&shop, "rm -r a.txt b.txt draft.txt .gitignore; rm -rf .git");

    run.undo();

    let folder = shop.path_text().to_owned();
    assert_eq!(run.changes.warnings(), [Warning::GitDestroyed { folder }]);
    assert_eq!(shop.listing(), before);
}

#[test]
fn a_change_of_permissions_alone_is_undone() {
    let shop = shop();
    shop.shell("chmod 600 a.txt");
    let before = shop.listing();
    let mut run = Run::finished(&shop, "chmod 666 a.txt");
    let after = shop.listing();
    assert!(run.changes.can_undo());

    run.undo();
    assert_eq!(shop.listing(), before);
    run.redo();
    assert_eq!(shop.listing(), after);
}

#[test]
fn a_run_that_changed_only_ignored_files_has_nothing_to_undo() {
    let run = Run::finished(&shop(), "echo secret > .env");

    assert!(!run.changes.can_undo());
    assert_eq!(run.patch(), "");
}

#[test]
fn an_ignored_file_in_the_way_stops_even_a_forced_undo() {
    let shop = shop();
    let mut run = Run::finished(&shop, "rm a.txt; mkdir a.txt; touch a.txt/new");
    shop.write("a.txt/.env", "secret\n");
    let edited = shop.listing();

    let problem = run.restore(Direction::Undo, true).unwrap_err();

    assert_eq!(problem.code, "undo-conflict");
    assert_eq!(shop.listing(), edited);
}

#[test]
fn nothing_is_touched_behind_a_link_that_replaced_a_folder() {
    let shop = shop();
    shop.write("docs/old/page.txt", "page\n");
    let before = shop.listing();
    let elsewhere = Folder::temporary();
    elsewhere.write("old/page.txt", "other\n");
    elsewhere.shell("chmod 555 old");
    let script = format!("rm -r docs; ln -s {} docs", elsewhere.path_text());

    Run::finished(&shop, &script).undo();

    assert_eq!(shop.listing(), before);
    assert_eq!(elsewhere.read("old/page.txt"), "other\n");
    assert!(elsewhere.shell("ls -ld old").starts_with("dr-xr-xr-x"));
    elsewhere.shell("chmod 755 old");
}

#[test]
fn a_folder_that_became_a_link_to_itself_is_undone_and_redone() {
    let shop = shop();
    shop.write("docs/page.txt", "page\n");
    let before = shop.listing();
    let mut run = Run::finished(&shop, "rm -r docs; ln -s docs docs");
    let after = shop.listing();

    run.undo();
    assert_eq!(shop.listing(), before);
    run.redo();
    assert_eq!(shop.listing(), after);
}

/// A hard link gives one file both names, as a file system that ignores case does.
#[cfg(target_os = "linux")]
#[test]
fn a_file_is_not_deleted_under_another_spelling_of_its_name() {
    let shop = shop();

    Run::finished(&shop, "ln a.txt A.txt; cp b.txt B.txt").undo();

    assert!(shop.has("A.txt"));
    assert!(!shop.has("B.txt"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_text() {
    let shop = shop();
    shop.shell(r"echo old > $'old\xff'");
    let before = shop.listing();

    Run::finished(&shop, r"rm $'old\xff'; echo new > $'new\xff'").undo();

    assert_eq!(shop.listing(), before);
    assert_eq!(shop.shell(r"cat $'old\xff'"), "old");
}

#[test]
fn a_project_that_was_moved_away_in_mid_run_can_be_undone_once_it_is_back() {
    let shop = shop();
    let away = shop.path().with_file_name("away");
    let mut run = Run::in_folders(&[&shop]);
    run.begin();
    shop.write("a.txt", "agent\n");
    fs::rename(shop.path(), &away).unwrap();

    let problem = run.changes.close(&run.snapshots, None).unwrap_err();
    assert_eq!(problem.code, "folder-gone");
    assert!(run.changes.is_open);

    fs::rename(&away, shop.path()).unwrap();
    run.close();
    run.undo();
    assert_eq!(shop.read("a.txt"), "a\n");
}

#[test]
fn a_project_that_was_replaced_by_a_link_is_left_alone() {
    let shop = shop();
    let mut run = Run::finished(&shop, "rm a.txt");
    shop.write("a.txt", "user\n");
    shop.shell("cd ..; mv shop moved; ln -s moved shop");

    run.assert_undo_is_refused("folder-gone", shop.path_text());

    assert_eq!(shop.read("a.txt"), "user\n");
}
