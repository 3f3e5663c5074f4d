//! Keeping merges onto what the user has now, or changes nothing.

use std::thread;

use goalpost_model::{
    ApiError,
    copy::Review,
    run::{Diff, Run},
};
use serde_json::{Value, json};

use super::support::{LINES, Shop, assert_unchanged, basic_check, every_byte};
use crate::harness::{TestApp, assert_contains, assert_in_order, cli, goal_args, wait_until};

const COUNTING_CHECK: &str = "echo >> $TMPDIR/checks";

#[test]
fn the_changes_are_merged_and_git_is_left_alone_and_undo_takes_them_out() {
    let shop = Shop::new();
    let run = shop.run(
        "sed -i s/seven/SEVEN/ lines.txt; rm src/main.js; echo new > new.sh; chmod +x new.sh",
        &[],
    );
    shop.project.shell(
        "echo stashed > src/main.js; git stash -q; sed -i s/one/ONE/ lines.txt; git mv lines.txt moved.txt
        chmod 640 moved.txt; echo mine > mine.txt",
    );
    let files = shop.project.listing();
    let git = every_byte(&shop.project.folder(".git"));

    let kept = shop.keep(&run.id, &[]);

    let merged = LINES.replace("one", "ONE").replace("seven", "SEVEN");
    assert_eq!(shop.project.read("moved.txt"), merged);
    assert_eq!(
        shop.project
            .shell("ls; stat -c %a moved.txt; test -x new.sh"),
        "mine.txt\nmoved.txt\nnew.sh\n640"
    );
    assert_unchanged(&shop.project.folder(".git"), &git);
    assert!(kept.can_undo && kept.copy_bytes.is_none());
    shop.assert_no_copy_is_left();

    shop.act(&["undo", &run.id]).assert_code(0);
    assert_eq!(shop.project.listing(), files);
    assert!(!shop.keep(&run.id, &[]).undone);
    assert_eq!(shop.project.read("moved.txt"), merged);
}

#[test]
fn the_check_runs_again_only_if_the_project_has_moved_on() {
    let shop = Shop::new();
    let first = shop.run("echo a > a.txt", &basic_check(COUNTING_CHECK));
    let check = format!("{COUNTING_CHECK}; ls > $TMPDIR/seen; touch by-the-check.txt");
    let second = shop.run(
        "echo b > b.txt",
        &basic_check(&format!("{check}; rm by-the-check.txt")),
    );

    shop.keep(&first.id, &[]);
    assert_eq!(shop.world.tmp.read("checks").len(), 2);
    shop.keep(&second.id, &[]);

    assert_eq!(shop.world.tmp.read("checks").len(), 3);
    assert_contains(&shop.world.tmp.read("seen"), "a.txt\nb.txt\n");
    shop.assert_no_copy_is_left();
}

#[test]
fn two_runs_that_pass_alone_and_fail_together_are_caught_and_the_rest_is_kept() {
    let shop = Shop::new();
    let check = [
        "--done-when",
        "if [ -e a.txt -a -e b.txt ]; then echo both; exit 1; fi",
    ];
    let [a, b] = ["a", "b"].map(|name| shop.run(&format!("touch {name}.txt"), &check).run.id);
    let c = shop.run("touch c.txt", &[]).run.id;

    let outcome = shop.act(&["keep", &a, &b, "nonsense", &c]);

    let result: Value = outcome.assert_code(1).json();
    let column = |list: &str, field: &str| {
        json!(
            result[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| &row[field])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(column("runs", "review"), json!(["kept", "pending", "kept"]));
    assert_eq!(
        column("refusals", "code"),
        json!(["keep-check-failed", "run-unknown"])
    );
    assert_eq!(
        shop.project.git(&["status", "--short"]),
        "?? a.txt\n?? c.txt"
    );
    let error = shop.assert_keep_is_refused(&b, &[], "keep-check-failed", "merged result");
    assert_eq!(error.fields["doneWhen"], "both");
    shop.keep(&b, &["--unchecked"]);
}

#[test]
fn the_merged_result_is_checked_with_the_packages_that_the_run_installed() {
    let shop = Shop::new().with_packages();
    let check = "test -e node_modules/new.js -a -e node_modules/left-pad/2.js -a ! -e node_modules/left-pad/1.js";
    let run = shop.run(
        "touch package-lock.json node_modules/new.js; rm node_modules/left-pad/1.js",
        &basic_check(check),
    );
    shop.project.write("mine.txt", "mine\n");

    shop.keep(&run.id, &[]);

    assert!(!shop.project.has("node_modules/new.js"));
}

#[test]
fn setup_gets_a_chance_before_the_merged_result_counts_as_failing() {
    let shop = Shop::new().with_packages();
    shop.project
        .write("goalpost.toml", "setup = 'touch node_modules/needed.js'\n");
    let run = shop.run(
        "touch new.txt",
        &[
            "--done-when",
            "test ! -e needs.txt -o -e node_modules/needed.js",
        ],
    );
    shop.project.write("needs.txt", "");

    let outcome = shop.act(&["keep", &run.id]);

    assert_in_order(
        &outcome.assert_code(0).stderr,
        &["merged result", "failed", "Preparing", "passed"],
    );
    assert!(!shop.project.has("node_modules/needed.js"));
}

#[test]
fn a_conflict_changes_nothing() {
    let shop = Shop::new();
    let run = shop.run("sed -i s/one/ours/ lines.txt; echo new > new.txt", &[]);
    shop.project.shell("sed -i s/one/theirs/ lines.txt");

    shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", "lines.txt");
}

#[test]
fn an_ignored_file_of_the_users_is_never_overwritten() {
    let shop = Shop::new();
    let run = shop.run("echo run > local.json; echo run > cache", &[]);
    shop.project
        .write(".git/info/exclude", "local.json\ncache\n")
        .write("local.json", "mine\n");
    shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", "local.json");

    shop.project.remove("local.json");
    shop.project.write("cache/mine", "mine\n");
    shop.assert_keep_is_refused(&run.id, &[], "keep-conflict", "cache");
}

#[test]
fn an_edit_during_the_check_is_not_overwritten() {
    let shop = Shop::new();
    let check = "[ -e mine.txt ] || exit 0; touch $TMPDIR/checking; until [ -e $TMPDIR/go ]; do sleep 0.05; done";
    let run = shop.run(
        "echo run >> lines.txt; touch new.txt",
        &["--done-when", check],
    );
    shop.project.write("mine.txt", "mine\n");
    let mut keeping = cli::spawn(&shop.world, &["runs", "keep", &run.id, "--json"]);
    wait_until("the check runs", || shop.world.tmp.has("checking"));

    shop.project.write("lines.txt", "just saved\n");
    shop.world.tmp.write("go", "");

    assert_eq!(
        keeping.wait().assert_code(1).json::<ApiError>().code,
        "keep-conflict"
    );
    assert_eq!(shop.project.read("lines.txt"), "just saved\n");
    assert!(!shop.project.has("new.txt"));
    assert_eq!(shop.show(&run.id).review, Some(Review::Pending));
}

#[test]
fn a_merge_or_rebase_under_way_is_refused_until_it_is_over() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &[]);
    shop.project.shell(
        "git switch -qc side; echo side > lines.txt; git commit -qam Side
        git switch -q main; echo main > lines.txt; git commit -qam Main",
    );
    for command in ["merge", "rebase", "cherry-pick"] {
        shop.project.shell(format!("git {command} side || true"));
        shop.assert_keep_is_refused(&run.id, &[], "git-busy", command);
        shop.project.git(&[command, "--abort"]);
    }
    shop.keep(&run.id, &[]);
}

#[test]
fn a_project_that_was_moved_is_named_and_can_be_kept_once_it_is_back() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &[]);

    shop.world.projects.shell("mv shop moved");
    for way in ["files", "branch"] {
        shop.assert_keep_is_refused(
            &run.id,
            &["--as", way],
            "folder-gone",
            shop.project.path_text(),
        );
    }
    shop.world.projects.shell("mkdir shop");
    shop.assert_keep_is_refused(&run.id, &[], "folder-gone", shop.project.path_text());

    shop.world.projects.shell("rmdir shop; mv moved shop");
    shop.keep(&run.id, &[]);
}

#[test]
fn only_an_ended_run_with_changes_can_be_kept() {
    let shop = Shop::new();
    let code_of = |args: &[&str]| shop.act(args).assert_code(1).json::<ApiError>().code;
    let agent = shop.world.plain_agent("touch new.txt; hold; met");
    let mut working = cli::spawn(
        &shop.world,
        &goal_args(&agent.name, &shop.project, &["--workspace=copy"]),
    );
    agent.wait_until_holding();
    let id = cli::runs(&shop.world).remove(0).id;
    for action in ["keep", "discard", "shell"] {
        assert_eq!(code_of(&[action, &id]), "run-not-ended");
    }
    agent.release();
    working.wait().assert_code(0);
    assert_eq!(code_of(&["undo", &id]), "nothing-to-undo");

    assert_eq!(
        code_of(&["keep", &shop.run(":", &[]).id]),
        "nothing-to-keep"
    );
    shop.project.write("new.txt", "");

    assert!(
        !shop.keep(&id, &[]).can_undo,
        "the user already has that file"
    );
    assert_eq!(code_of(&["discard", &id]), "run-kept");
}

#[test]
fn sent_twice_at_once_keep_acts_once() {
    let shop = Shop::new();
    let run = shop.run("echo eight >> lines.txt", &basic_check(COUNTING_CHECK));
    shop.project.write("mine.txt", "mine\n");
    let app = TestApp::serve(&shop.world);
    let route = format!("/api/runs/{}/keep", run.id);
    let keep = || {
        app.post(&route, &json!({ "as": "files" }))
            .assert_status(200)
            .json::<Run>()
            .review
    };

    let reviews = thread::scope(|scope| {
        [scope.spawn(keep), scope.spawn(keep)].map(|thread| thread.join().unwrap())
    });

    assert_eq!(reviews, [Some(Review::Kept); 2]);
    assert_eq!(shop.project.read("lines.txt"), format!("{LINES}eight\n"));
    assert_eq!(shop.world.tmp.read("checks").len(), 2);
    shop.project.write("lines.txt", "rewritten\n");
    keep();
    assert_eq!(shop.project.read("lines.txt"), "rewritten\n");
}

#[test]
fn discard_frees_the_copy_and_leaves_the_diff() {
    let shop = Shop::new().with_packages();
    let before = every_byte(&shop.project);
    let run = shop.run(
        "echo made > made.txt; mkdir -p node_modules/closed/inner; chmod 0 node_modules/closed",
        &[],
    );
    let doctor: Value = cli::json(&shop.world, &["doctor"]);
    assert_eq!(doctor["copies"]["count"], 1);
    assert!(
        run.copy_bytes.is_some_and(|bytes| bytes < 1_000_000),
        "{run:#?}"
    );

    for _ in 0..2 {
        let discarded: Run = shop.act(&["discard", &run.id]).assert_code(0).json();
        assert_eq!(
            (discarded.review, discarded.copy_bytes),
            (Some(Review::Discarded), None)
        );
    }

    shop.assert_no_copy_is_left();
    assert_unchanged(&shop.project, &before);
    assert_contains(
        &shop.act(&["diff", &run.id]).json::<Diff>().files[0].patch,
        "+made",
    );
    for action in ["keep", "continue", "shell"] {
        assert_eq!(
            shop.act(&[action, &run.id])
                .assert_code(1)
                .json::<ApiError>()
                .code,
            "run-discarded"
        );
    }
}

#[test]
fn deleting_a_pending_run_frees_its_copy_and_says_what_is_lost() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &[]);

    assert_contains(
        &shop.act(&["delete", &run.id]).assert_code(0).stderr,
        "never kept",
    );

    shop.assert_no_copy_is_left();
    assert!(
        shop.world
            .goalpost_home
            .folder("snapshots")
            .listing()
            .is_empty()
    );
}
