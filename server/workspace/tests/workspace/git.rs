//! Undo takes back what the agent did to branches, the index, stashes and merges.

use goalpost_workspace::Warning;

use crate::harness::{Run, shop};

fn conflict_is_taken_back_and_put_back(operation: &str) {
    let shop = shop();
    shop.shell(
        "git switch --create other; echo other > a.txt; git commit -am Other
        git switch main; echo main > a.txt; git commit -am Main",
    );
    let status = || shop.shell("LC_ALL=C git status");
    let before = status();
    let mut run = Run::finished(&shop, &format!("git {operation} other || true"));
    let after = status();
    assert!(after.contains("both modified"), "{after}");

    run.undo();
    assert_eq!(status(), before);
    run.redo();
    assert_eq!(status(), after);
}

#[test]
fn a_merge_that_the_agent_left_in_conflict_is_taken_back_and_put_back() {
    conflict_is_taken_back_and_put_back("merge");
}

#[test]
fn a_rebase_that_the_agent_left_in_conflict_is_taken_back_and_put_back() {
    conflict_is_taken_back_and_put_back("rebase");
}

#[test]
fn a_stash_that_the_agent_popped_is_stashed_again() {
    let shop = shop();
    shop.write("a.txt", "precious\n").git(&["stash"]);
    let before = shop.git(&["stash", "list", "--patch"]);

    Run::finished(&shop, "git stash pop").undo();

    assert_eq!(shop.read("a.txt"), "a\n");
    assert_eq!(shop.git(&["stash", "list", "--patch"]), before);
}

#[test]
fn the_runs_result_that_the_user_staged_is_unstaged_with_the_undo() {
    let shop = shop();
    let mut run = Run::finished(&shop, "echo agent | tee a.txt new.txt; rm b.txt");
    shop.git(&["add", "--all"]);

    run.undo();

    assert_eq!(shop.git(&["status", "--short"]), "");
}

#[test]
fn a_version_that_exists_only_in_the_index_stops_the_undo() {
    let shop = shop();
    let mut run = Run::finished(&shop, "echo agent > a.txt; git add a.txt");
    shop.shell("echo user > a.txt; git add a.txt; echo agent > a.txt");

    run.assert_undo_is_refused("undo-conflict", "a.txt");

    assert_eq!(shop.git(&["show", ":a.txt"]), "user");
}

#[test]
fn a_commit_of_the_users_on_top_of_the_agents_stops_the_undo() {
    let shop = shop();
    let mut run = Run::finished(&shop, "echo agent > a.txt; git commit -am Agent");
    shop.shell("echo user > b.txt; git commit -am User");

    run.assert_undo_is_refused("undo-conflict", "refs/heads/main");

    assert_eq!(shop.git(&["log", "-1", "--format=%s"]), "User");
    assert_eq!(shop.read("a.txt"), "agent\n");
}

#[test]
fn an_intent_to_add_a_private_mode_and_a_read_only_folder_are_no_obstacle() {
    let shop = shop();
    shop.write("later.txt", "later\n").write("key.txt", "key\n");
    shop.shell("chmod 600 key.txt; git add --intent-to-add later.txt");
    let files = shop.listing();
    let status = shop.git(&["status", "--porcelain=v2"]);
    let script = "rm key.txt; git commit -am Mine; mkdir d; touch d/x; chmod 555 d";

    Run::finished(&shop, script).undo();

    assert_eq!(shop.git(&["status", "--porcelain=v2"]), status);
    assert_eq!(shop.listing(), files);
}

#[test]
fn the_files_come_back_after_the_agent_has_begun_a_new_history() {
    let shop = shop();
    let before = shop.listing();
    let script = "rm -rf .git a.txt; git init; git add --all; git commit -m Anew";
    let mut run = Run::finished(&shop, script);

    run.undo();

    let folder = shop.path_text().to_owned();
    let warnings = run.changes.warnings();
    assert!(warnings.contains(&Warning::HistoryLost { folder }));
    assert_eq!(shop.listing(), before);
}

#[test]
fn a_change_of_gits_settings_is_called_out_unless_it_is_an_everyday_one() {
    let shop = shop();

    let everyday = Run::finished(&shop, "git config branch.main.description Main");
    let unusual = Run::finished(&shop, "git config core.pager cat");

    assert!(everyday.changes.warnings().is_empty());
    let folder = shop.path_text().to_owned();
    assert_eq!(
        unusual.changes.warnings(),
        [Warning::GitSettingsChanged { folder }]
    );
}

#[test]
fn a_change_of_gits_settings_is_called_out_in_a_linked_worktree() {
    let shop = shop();
    shop.shell("git worktree add linked");
    let linked = shop.folder("linked");

    let run = Run::finished(&linked, "git config core.pager cat");

    let folder = linked.path_text().to_owned();
    assert_eq!(
        run.changes.warnings(),
        [Warning::GitSettingsChanged { folder }]
    );
}
