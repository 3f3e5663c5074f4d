//! Keep and undo never cost the user a file, whatever the agent did in its copy.

use std::fs;

use goalpost_testing::Folder;
use goalpost_workspace::{Direction, Overlap, RestoreError};

use crate::harness::{IGNORED, Run, shop};

#[test]
fn an_ignored_file_that_the_agent_moved_stays_where_it_is() {
    let shop = shop();
    shop.write(".env", "secret\n").write("data/db", "rows\n");
    let before = shop.listing();

    Run::kept(&shop, "mv .env env.local; mkdir srv; mv data srv/data");

    assert_eq!(shop.listing(), before);
    assert!(!shop.has("srv"));
}

#[test]
fn a_file_that_the_agent_only_stopped_ignoring_is_kept() {
    let shop = shop();
    shop.write(".env", "secret\n");

    Run::kept(&shop, "rm .gitignore").undo();

    assert_eq!(shop.read(".env"), "secret\n");
    assert_eq!(shop.read(".gitignore"), IGNORED);
}

#[test]
fn a_file_that_the_agent_began_to_ignore_is_still_restored() {
    let shop = shop();
    shop.write("draft.txt", "draft\n");
    let before = shop.listing();

    Run::kept(&shop, "echo draft.txt | tee -a .gitignore draft.txt").undo();

    assert_eq!(shop.listing(), before);
}

#[test]
fn the_files_come_back_after_the_agent_has_wiped_the_repository() {
    let shop = shop();
    shop.write("draft.txt", "draft\n");
    let before = shop.listing();
    let mut run = Run::kept(&shop, "rm -r a.txt b.txt draft.txt .gitignore; rm -rf .git");

    run.undo();

    assert_eq!(shop.git(&["status", "--short"]), "?? draft.txt");
    assert_eq!(shop.listing(), before);
}

#[test]
fn a_private_file_that_was_only_made_executable_is_undone_and_redone() {
    let shop = shop();
    shop.shell("chmod 600 a.txt");
    let before = shop.listing();
    let mut run = Run::kept(&shop, "chmod 700 a.txt");
    let after = shop.listing();
    assert_eq!(after["a.txt"], r"700 a\n");

    run.undo();
    assert_eq!(shop.listing(), before);
    run.redo();
    assert_eq!(shop.listing(), after);
}

#[test]
fn a_run_that_changed_only_ignored_files_has_nothing_to_undo() {
    let run = Run::kept(&shop(), "echo secret > .env");

    assert!(run.changes.kept.is_empty());
    assert_eq!(run.patch(), "");
}

#[test]
fn an_ignored_file_in_the_way_stops_even_a_forced_undo() {
    let shop = shop();
    let mut run = Run::kept(&shop, "rm a.txt; mkdir a.txt; touch a.txt/new");
    shop.write("a.txt/.env", "secret\n");
    let edited = shop.listing();

    let error = run
        .restore(Direction::Undo, Overlap::Overwrite)
        .unwrap_err();

    assert!(
        matches!(
            error,
            RestoreError::Conflict {
                can_force: false,
                ..
            }
        ),
        "{error:?}"
    );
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

    Run::kept(&shop, &script).undo();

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
    let mut run = Run::kept(&shop, "rm -r docs; ln -s docs docs");
    let after = shop.listing();

    run.undo();
    assert_eq!(shop.listing(), before);
    run.redo();
    assert_eq!(shop.listing(), after);
}

#[test]
fn a_private_mode_and_a_read_only_folder_are_no_obstacle() {
    let shop = shop();
    shop.write("key.txt", "key\n").shell("chmod 600 key.txt");
    let before = shop.listing();
    let mut run = Run::kept(&shop, "rm key.txt; mkdir d; touch d/x; chmod 555 d");
    assert!(shop.has("d/x"));

    run.undo();

    assert_eq!(shop.listing(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_text() {
    let shop = shop();
    shop.shell(r"echo old > $'old\xff'");
    let before = shop.listing();

    Run::kept(&shop, r"rm $'old\xff'; echo new > $'new\xff'").undo();

    assert_eq!(shop.listing(), before);
    assert_eq!(shop.shell(r"cat $'old\xff'"), "old");
}

#[test]
fn a_run_whose_project_was_moved_away_can_be_kept_once_that_is_back() {
    let shop = shop();
    let away = shop.path().with_file_name("away");
    let mut run = Run::pending(&shop, "echo agent > a.txt");
    fs::rename(shop.path(), &away).unwrap();

    assert_eq!(run.merge().err().unwrap().code, "folder-gone");

    fs::rename(&away, shop.path()).unwrap();
    run.keep();
    assert_eq!(shop.read("a.txt"), "agent\n");
}

#[test]
fn a_project_that_was_replaced_by_a_link_is_left_alone() {
    let shop = shop();
    let mut run = Run::kept(&shop, "rm a.txt");
    shop.write("a.txt", "user\n");
    shop.shell("cd ..; mv shop moved; ln -s moved shop");

    run.assert_undo_fails("folder-gone", shop.path_text());

    assert_eq!(shop.read("a.txt"), "user\n");
}

#[test]
fn a_folder_outside_git_is_kept_and_undone_without_its_tools_folders() {
    let notes = Folder::temporary().folder("notes");
    notes.write("a.txt", "a\n");
    let before = notes.listing();
    let script = "mkdir node_modules; echo agent | tee a.txt new.txt node_modules/x";

    let mut run = Run::kept(&notes, script);
    assert_eq!(run.changed_paths(), ["a.txt", "new.txt"]);
    assert_eq!(notes.read("a.txt"), "agent\n");

    run.undo();
    assert_eq!(notes.listing(), before);
}
