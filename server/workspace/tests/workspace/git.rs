//! What the agent does with git stays in its copy, and keep and undo leave the user's git alone.

use goalpost_testing::Folder;
use goalpost_workspace::put_back_uncommitted_work;

use crate::harness::{Run, shop};

fn git_state(shop: &Folder) -> String {
    shop.shell(
        "git symbolic-ref HEAD; git for-each-ref; git ls-files --stage; git stash list
        git config --local --list",
    )
}

/// Returns the files that were put back, and the run after it was kept.
fn kept_after_tidying(shop: &Folder, script: &str) -> (Vec<String>, Run) {
    let mut run = Run::in_folders(&[shop]);
    let log = run.open().unwrap().git_log();
    let traced = format!("export GIT_TRACE='{}'; {script}", log.display());
    run.begin(shop).shell(traced);
    let put_back = put_back_uncommitted_work(&run.copies, &run.snapshots, &run.changes).unwrap();
    run.close();
    run.keep();
    (put_back, run)
}

#[test]
fn only_the_files_reach_the_user_whatever_the_agent_did_with_git() {
    for script in [
        "git switch --create mine; echo agent > a.txt; git commit -am Mine",
        "git add later.txt; git stash pop; git config core.pager cat; echo agent > a.txt",
        "rm -rf .git; echo agent > a.txt; git init; git add --all; git commit -m Anew",
    ] {
        let shop = shop();
        shop.write("a.txt", "precious\n").git(&["stash"]);
        shop.shell("echo later > later.txt; git add --intent-to-add later.txt");
        let (files, git) = (shop.listing(), git_state(&shop));

        let mut run = Run::kept(&shop, script);
        assert_eq!(shop.read("a.txt"), "agent\n", "{script}");
        assert_eq!(git_state(&shop), git, "{script}");

        run.undo();
        assert_eq!(shop.listing(), files, "{script}");
        assert_eq!(git_state(&shop), git, "{script}");
    }
}

#[test]
fn undo_and_redo_leave_what_the_user_has_committed_and_staged() {
    let shop = shop();
    let before = shop.listing();
    let mut run = Run::kept(&shop, "echo agent | tee a.txt new.txt");
    shop.shell("git commit -am User; git add new.txt");
    let (after, git) = (shop.listing(), git_state(&shop));

    run.undo();
    assert_eq!(shop.listing(), before);
    assert_eq!(git_state(&shop), git);

    run.redo();
    assert_eq!(shop.listing(), after);
    assert_eq!(git_state(&shop), git);
}

#[test]
fn a_commit_in_the_copy_of_a_linked_worktree_does_not_reach_the_repository() {
    let shop = shop();
    shop.shell("git worktree add ../linked");
    let linked = shop.folder(shop.path().with_file_name("linked"));
    let git = git_state(&linked);

    Run::kept(
        &linked,
        "git config core.pager cat; echo agent > a.txt; git commit -am Mine",
    );

    assert_eq!(linked.read("a.txt"), "agent\n");
    assert_eq!(git_state(&linked), git);
}

#[test]
fn uncommitted_work_that_the_agent_tidied_away_is_no_change_of_the_runs() {
    for tidying in ["git reset --hard; git clean -fd", "git stash -u"] {
        let shop = shop();
        shop.write("a.txt", "precious\n")
            .write("draft.txt", "draft\n");

        let script = format!("{tidying}; echo agent > b.txt");
        let (put_back, run) = kept_after_tidying(&shop, &script);

        assert_eq!(put_back, ["a.txt", "draft.txt"], "{tidying}");
        assert_eq!(run.changed_paths(), ["b.txt"], "{tidying}");
        assert_eq!(shop.read("a.txt"), "precious\n");
    }
}

#[test]
fn uncommitted_work_survives_in_all_its_forms() {
    const OWN: &str = "printf 'def mine():\\n  precious()\\n  return None\\n' >> list.txt";
    // What the user has done, what the agent does, and what must then hold.
    for (work, tidying, check) in [
        (
            "mv a.txt moved.txt",
            "git reset --hard; git clean -fd",
            "test -e moved.txt -a ! -e a.txt",
        ),
        (
            "git mv a.txt moved.txt",
            "git stash -u",
            "test -e moved.txt -a ! -e a.txt",
        ),
        (
            OWN,
            "git reset --hard; sed -i '1i return None' list.txt",
            "grep precious list.txt; head -1 list.txt | grep None",
        ),
        (
            OWN,
            "git add -A; git commit -m Mine; git revert --no-edit HEAD",
            "grep precious list.txt",
        ),
        (OWN, "git diff | git apply -R", "grep precious list.txt"),
        (
            OWN,
            "git clean -fd; sed -i s/mine/ours/ list.txt",
            "grep ours list.txt; test $(grep -c '^<<<' list.txt) = 0",
        ),
        (
            "rm -rf .git",
            "git init; git clean -fd",
            "test -e a.txt -a -e list.txt",
        ),
    ] {
        let shop = shop();
        shop.shell(format!(
            "seq 9 > list.txt; git add .; git commit -m List; {work}"
        ));

        kept_after_tidying(&shop, &format!("{tidying}; touch new.txt"));

        shop.shell(check);
    }
}

#[test]
fn a_plain_removal_of_uncommitted_work_is_the_runs_change() {
    let shop = shop();
    shop.write("draft.txt", "draft\n");

    let (put_back, run) = kept_after_tidying(&shop, "git status; rm draft.txt");

    assert!(put_back.is_empty(), "{put_back:?}");
    assert_eq!(run.changed_paths(), ["draft.txt"]);
}
