//! A kept run goes on, and its next keep adds to what the first has made.

use goalpost_model::{copy::Review, evidence::Level, run::Status};

use super::support::{AS_BRANCH, AS_PR, LINES, Shop, level};
use crate::harness::{Folder, assert_contains, cli};

const REWRITE: &str = "sed -i \"1s/.*/round $round/\" lines.txt";

fn subjects(repository: &Folder, range: &str) -> String {
    repository.git(&["log", "--format=%s", range])
}

fn first_line(repository: &Folder, revision: &str) -> String {
    let text = repository.git(&["show", &format!("{revision}:lines.txt")]);
    text.lines().next().unwrap().to_owned()
}

/// Somebody else works on the pushed branch.
fn colleague(shop: &Shop, script: &str) {
    shop.world.root.shell(format!(
        "rm -rf other; git clone -q -b work remote.git other; cd other; {script}; git push -qf"
    ));
}

#[test]
fn it_goes_on_from_the_pushed_branch_and_not_from_the_users_files() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@code.example:acme/shop.git");
    let run = shop.run(REWRITE, &["--done-when", "grep -q round lines.txt"]);
    shop.keep(&run.id, &AS_PR);
    colleague(
        &shop,
        "echo theirs > theirs.txt; git add .; git commit -qm Theirs",
    );
    shop.project.write("mine.txt", "uncommitted\n");

    let continued = shop.continued(&run.id, &["Say it better\nwith more words"]);

    assert_eq!(
        (continued.review, level(&continued)),
        (Some(Review::Pending), Level::Proven)
    );
    assert_eq!(
        shop.inside(&run.id, "ls; git log -1 --format=%s; git status -s"),
        "lines.txt\nsrc\ntheirs.txt\nTheirs\n M lines.txt"
    );
    colleague(&shop, "echo more >> theirs.txt; git commit -qam More");
    let kept = shop.keep(&run.id, &[]);
    assert_eq!(
        subjects(&remote, "main..work"),
        "Say it better\nMore\nTheirs\nWrite the greeting"
    );
    assert_eq!(
        (first_line(&remote, "work"), kept.status),
        ("round 2".to_owned(), Status::Verified)
    );
    assert_eq!(
        shop.project.git(&["rev-parse", "work"]),
        remote.git(&["rev-parse", "work"])
    );
    assert_eq!(shop.project.read("lines.txt"), LINES);
    shop.assert_no_copy_is_left();
}

#[test]
fn a_rebased_branch_is_gone_on_from_and_never_overwritten() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@code.example:acme/shop.git");
    let run = shop.run(REWRITE, &[]);
    shop.keep(&run.id, &AS_PR);
    shop.continued(&run.id, &["Again"]);
    colleague(
        &shop,
        "sed -i '1s/.*/theirs/' lines.txt; git commit -qa --amend -m Rebased",
    );

    shop.assert_keep_is_refused(&run.id, &AS_PR, "branch-conflict", "lines.txt");
    let resolving = shop.agent("git checkout HEAD lines.txt; sed -i '1s/.*/both/' lines.txt");
    shop.continued(&run.id, &["Resolve", "--agent", &resolving.name]);
    let kept = shop.keep(&run.id, &[]);

    assert_eq!(subjects(&remote, "main..work"), "Resolve\nRebased");
    assert_eq!(first_line(&remote, "work"), "both");
    assert_contains(&kept.warnings.concat(), "was left as it is");
}

#[test]
fn later_work_that_breaks_on_the_moved_branch_is_not_added() {
    let shop = Shop::new();
    shop.add_remote("git@code.example:acme/shop.git");
    let run = shop.run(
        "touch $round.txt",
        &["--done-when", "test -e 1.txt && ! ls 2.txt theirs.txt"],
    );
    shop.keep(&run.id, &AS_PR);
    shop.continued(&run.id, &["Again"]);
    colleague(&shop, "touch theirs.txt; git add .; git commit -qm Theirs");

    shop.keep_refusal(&run.id, &AS_PR, "keep-check-failed");
}

#[test]
fn without_later_work_it_stays_kept_and_a_discard_takes_only_that() {
    let shop = Shop::new();
    let run = shop.run("[ $round = 2 ] || touch $round.txt", &[]);
    shop.keep(&run.id, &AS_BRANCH);

    assert_eq!(
        shop.continued(&run.id, &["Why?"]).review,
        Some(Review::Kept)
    );
    assert_eq!(shop.continued(&run.id, &["More"]).changed_count, 2);
    let discarded = shop.succeed(&["discard", &run.id]);
    assert_eq!(
        (discarded.review, discarded.changed_count),
        (Some(Review::Kept), 1)
    );

    shop.continued(&run.id, &["Other"]);
    shop.project.git(&["checkout", "-q", "work"]);
    shop.keep(&run.id, &[]);
    assert_eq!(
        shop.project.git(&["show", "--format=%s", "--name-only"]),
        "Other\n\n4.txt"
    );
    assert_eq!(shop.project.git(&["status", "--short"]), "");
}

#[test]
fn after_its_branch_is_merged_and_gone_it_goes_on_from_the_project() {
    let shop = Shop::new();
    let run = shop.run(REWRITE, &[]);
    shop.keep(&run.id, &AS_BRANCH);
    shop.project
        .shell("git merge -q --squash work; git commit -qm Squashed; git branch -qD work");

    assert_eq!(
        shop.refusal(&["continue", &run.id, "Again"]).code,
        "branch-gone"
    );
    shop.continued(&run.id, &["Again", "--sync"]);
    shop.keep(&run.id, &["--branch", "later"]);

    assert_eq!(subjects(&shop.project, "main..later"), "Again");
    assert_eq!(first_line(&shop.project, "later"), "round 2");
}

#[test]
fn each_way_of_keeping_takes_later_work_on_the_same_lines() {
    for (flags, revision) in [
        (&["--as", "commit"][..], "HEAD"),
        (&["--as", "commit", "--branch", "night"], "night"),
        (&[], ""),
    ] {
        let shop = Shop::new();
        let run = shop.run(REWRITE, &[]);
        shop.keep(&run.id, flags);

        for round in ["round 2", "round 3"] {
            assert_eq!(
                shop.continued(&run.id, &[round]).review,
                Some(Review::Pending)
            );
            shop.keep(&run.id, &[]);
        }

        if revision.is_empty() {
            assert_contains(&shop.project.read("lines.txt"), "round 3");
            shop.succeed(&["undo", &run.id]);
        } else {
            assert_eq!(first_line(&shop.project, revision), "round 3");
            assert_contains(
                &subjects(&shop.project, revision),
                "round 3\nround 2\nWrite the greeting",
            );
        }
        assert_eq!(shop.project.git(&["status", "--short"]), "");
    }
}

#[test]
fn a_run_in_place_adds_its_later_work_to_its_branch() {
    let shop = Shop::new();
    let run = shop.run_in_place(REWRITE);
    shop.succeed(&["keep", &run.id, "--branch", "work"]);
    shop.continued(&run.id, &["Again"]);

    shop.succeed(&["keep", &run.id, "--as", "branch"]);

    assert_eq!(
        subjects(&shop.project, "main..work"),
        "Again\nWrite the greeting"
    );
    assert_eq!(first_line(&shop.project, "work"), "round 2");
}

#[test]
fn a_plan_gets_a_further_task_on_its_branch() {
    let shop = Shop::new();
    shop.project
        .write("tasks.md", "- [ ] One\n- [ ] Two\n  After: T1\n");
    shop.project.shell("git add .; git commit -qm Plan");
    let (agent, file) = (shop.agent(REWRITE), shop.project.at("tasks.md"));
    let words = [
        "plan",
        file.to_str().unwrap(),
        "--yes",
        "--agent",
        &agent.name,
        "--project",
        shop.project.path_text(),
        "--done-when",
        "grep -q round lines.txt",
    ];
    let id = cli::run(&shop.world, &words).run.id;
    shop.keep(&id, &AS_BRANCH);

    let continued = shop.continued(&id, &["Three"]);
    shop.keep(&id, &[]);

    assert_eq!(level(&continued), Level::Proven);
    assert_eq!(subjects(&shop.project, "main..work"), "Three\nTwo\nOne");
    assert_eq!(first_line(&shop.project, "work"), "round 3");
    assert!(!shop.project.git(&["show", "work:tasks.md"]).contains("[ ]"));
}

#[test]
fn conflict_markers_are_no_success_though_the_checks_pass() {
    let shop = Shop::new();
    let run = shop.run(
        "[ $round = 2 ] || sed -i '1s/.*/run/' lines.txt",
        &["--done-when", "grep -q run lines.txt"],
    );
    shop.project.shell("sed -i '1s/.*/mine/' lines.txt");

    shop.act(&["continue", &run.id, "--sync"]).assert_code(1);

    let run = shop.show(&run.id);
    assert_eq!(
        (run.word_in_list(), run.reason_code.as_deref()),
        ("stopped", Some("conflict"))
    );
}

#[test]
fn the_pass_of_discarded_work_says_nothing_of_the_work_that_was_kept() {
    let shop = Shop::new();
    let agent = shop.agent("touch $round.txt");
    let flags = [
        "--workspace=copy",
        "--max-rounds",
        "1",
        "--done-when",
        "test -e 2.txt",
    ];
    let id = cli::goal(&shop.world, &agent.name, &shop.project, &flags)
        .run
        .id;
    shop.keep(&id, &AS_BRANCH);
    assert_eq!(shop.continued(&id, &[]).status, Status::Verified);

    assert_eq!(shop.succeed(&["discard", &id]).status, Status::Done);

    assert_eq!(
        shop.refusal(&["keep", &id, "--as", "files"]).code,
        "keep-check-failed"
    );
}

#[test]
fn commits_of_the_users_on_the_branch_are_checked_before_they_are_pushed() {
    let shop = Shop::new();
    shop.add_remote("git@code.example:acme/shop.git");
    let run = shop.run(REWRITE, &["--done-when", "grep -q round lines.txt"]);
    shop.keep(&run.id, &AS_BRANCH);
    shop.continued(&run.id, &["Again"]);
    shop.keep(&run.id, &[]);
    shop.project.shell("git checkout -q work; echo broken > lines.txt; git commit -qam Break; git checkout -q main");

    assert_eq!(
        shop.refusal(&["keep", &run.id, "--as", "pr"]).code,
        "keep-check-failed"
    );
}

#[test]
fn an_unpushed_commit_of_the_users_is_neither_taken_for_pushed_nor_left_out() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@code.example:acme/shop.git");
    let run = shop.run("touch new.txt", &[]);
    shop.keep(&run.id, &AS_PR);
    let commit = |name: &str| {
        shop.project.shell(format!("git checkout -q work; touch {name}; git add .; git commit -qm {name}; git checkout -q main"))
    };
    commit("Mine");

    assert_eq!(
        shop.continued(&run.id, &["Look"]).review,
        Some(Review::Pending)
    );
    assert_contains(&shop.keep(&run.id, &[]).warnings.concat(), "pushed");
    assert_eq!(subjects(&remote, "main..work"), "Mine\nWrite the greeting");

    commit("Later");
    colleague(&shop, "git commit -q --allow-empty -m Theirs");
    assert_eq!(shop.refusal(&["continue", &run.id]).code, "branch-diverged");
}

#[test]
fn the_users_commits_are_told_from_the_runs_whenever_they_are_first_pushed() {
    for (first_keep, own) in [(AS_BRANCH, 1), (AS_PR, 1), (AS_BRANCH, 0)] {
        let shop = Shop::new();
        shop.add_remote("git@code.example:acme/shop.git");
        let run = shop.run(REWRITE, &[]);
        shop.keep(&run.id, &first_keep);
        shop.continued(&run.id, &["Again"]);
        shop.keep(&run.id, &AS_BRANCH);
        if own > 0 {
            shop.project.shell(
                "git checkout -q work; git commit -q --allow-empty -m Mine; git checkout -q main",
            );
        }
        shop.continued(&run.id, &["Once more"]);

        let warnings = shop.keep(&run.id, &AS_PR).warnings.concat();

        let count = warnings
            .split_once("went with the branch: ")
            .map_or("0", |(_, rest)| &rest[..1]);
        assert_eq!(count, own.to_string(), "{first_keep:?}: {warnings}");
    }
}
