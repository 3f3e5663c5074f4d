//! An in-place run goes on after the user has worked on what it merged.

use goalpost_model::evidence::Level;

use super::support::{Shop, level};
use crate::harness::cli;

fn changed_lines(shop: &Shop, id: &str) -> Vec<String> {
    let patch = cli::exec(&shop.world, &["runs", "diff", id]).stdout;
    let is_change = |line: &&str| {
        line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---")
    };
    patch.lines().filter(is_change).map(str::to_owned).collect()
}

fn keep_on(shop: &Shop, id: &str, branch: &str) {
    shop.succeed(&["keep", id, "--as", "branch", "--branch", branch]);
}

fn proved_in_place(shop: &Shop, script: &str, check: &str) -> cli::PrintedRun {
    let flags = ["--workspace", "in-place", "--done-when", check];
    cli::goal(&shop.world, &shop.agent(script).name, &shop.project, &flags)
}

#[test]
fn its_diff_has_its_own_lines_and_none_of_the_users_beside_them() {
    for forced in [&[][..], &["undo", "redo"], &["redo"]] {
        let shop = Shop::new();
        let run = shop.run_in_place("echo run $round | tee -a lines.txt new.txt");
        shop.project.shell("echo mine | tee -a lines.txt new.txt");
        for verb in forced {
            shop.succeed(&[verb, &run.id, "--force"]);
        }

        shop.continued(&run.id, &[]);

        let expected = ["+run 1", "+run 2", "+run 1", "+run 2"];
        assert_eq!(changed_lines(&shop, &run.id), expected, "{forced:?}");
    }
}

#[test]
fn lines_of_the_users_that_need_the_runs_are_no_failure_before_the_work() {
    let shop = Shop::new();
    shop.project.write("lib.sh", "x=0\n");
    let script = r"[ $round != 1 ] || printf 'if true; then\nx=1\nfi\n' >> lib.sh; touch $round.md";
    let run = proved_in_place(&shop, script, "bash lib.sh");
    assert_eq!(level(&run), Level::StillPassing);
    shop.project.shell(r"sed -i 's/^fi/else\nx=2\nfi/' lib.sh");

    for _ in 0..2 {
        assert_eq!(level(&shop.continued(&run.id, &[])), Level::StillPassing);
    }
    let other = shop.agent("touch other.md");
    let opinion = shop.succeed(&["second-opinion", &run.id, "--agent", &other.name]);
    assert_eq!(level(&opinion), Level::StillPassing);
}

#[test]
fn a_line_that_the_user_adds_to_the_runs_new_test_is_no_original_test() {
    let shop = Shop::new();
    shop.project
        .write("add.sh", "add() { echo 0; }\n")
        .write("tests/test_old.sh", ". ./add.sh; test $(add 1 1) = 2\n");
    let script = r"touch $round.md; [ $round != 1 ] || {
        echo 'add() { echo $(($1 + $2)); }' > add.sh
        echo '. ./add.sh; is() { test $(add $1 $2) = $3; }' > tests/test_new.sh; }";
    let check = "for test in tests/*.sh; do bash -e $test || exit 1; done";
    let run = proved_in_place(&shop, script, check);
    assert_eq!(level(&run), Level::Proven);
    shop.project.shell("echo is 2 3 5 >> tests/test_new.sh");

    assert_eq!(level(&shop.continued(&run.id, &[])), Level::Proven);
}

#[test]
fn a_branch_of_its_earlier_work_does_not_pass_for_one_of_all() {
    let shop = Shop::new();
    let run = shop.run_in_place("touch $round.txt");
    keep_on(&shop, &run.id, "work");
    shop.continued(&run.id, &[]);

    for name in ["work", "all"] {
        keep_on(&shop, &run.id, name);
        let on_branch = shop.project.git(&["diff", "--name-only", "HEAD", name]);
        assert_eq!(on_branch, "1.txt\n2.txt");
    }
}

#[test]
fn its_later_work_becomes_a_branch_on_the_commit_of_its_earlier_work() {
    let shop = Shop::new();
    let run = shop.run_in_place("sed -i \"1s/.*/round $round/\" lines.txt");
    shop.project.shell("git commit -am Earlier");
    shop.continued(&run.id, &[]);

    keep_on(&shop, &run.id, "work");

    let on_branch = shop.project.git(&["show", "work:lines.txt"]);
    assert_eq!(on_branch.lines().next(), Some("round 2"));
}

#[test]
fn a_branch_removes_what_it_took_back_after_the_user_had_committed_that() {
    let shop = Shop::new();
    let script = "touch $round.txt; case $round in
        1) echo key > key.txt; echo debug >> lines.txt ;;
        2) rm key.txt; sed -i /debug/d lines.txt ;; esac";
    let run = shop.run_in_place(script);
    shop.project.shell("git add key.txt; git commit -am Part");
    shop.continued(&run.id, &[]);
    shop.continued(&run.id, &[]);

    keep_on(&shop, &run.id, "work");

    shop.project.shell("git add .");
    assert_eq!(shop.project.git(&["diff", "--cached", "work"]), "");
}

#[test]
fn no_branch_is_made_of_a_file_that_it_and_the_user_changed_and_committed_in_turns() {
    let shop = Shop::new();
    let script =
        "case $round in 1) echo debug >> lines.txt ;; 2) sed -i /debug/d lines.txt ;; esac";
    let run = shop.run_in_place(&format!("touch $round.txt; {script}"));
    shop.project
        .shell("git commit -am Part; sed -i s/one/secret/ lines.txt");
    shop.continued(&run.id, &[]);

    let refusal = shop.refusal(&["keep", &run.id, "--as", "branch"]);

    assert_eq!(refusal.code, "branch-impossible");
}

#[test]
fn its_merged_work_can_still_be_undone_after_pending_work_became_a_branch() {
    let shop = Shop::new();
    let id = shop.run_with_refused_follow_up();

    keep_on(&shop, &id, "work");
    shop.succeed(&["discard", &id]);
    shop.succeed(&["undo", &id]);

    assert_eq!(shop.project.git(&["show", "work:2.txt"]), "run");
    assert_eq!(shop.project.git(&["status", "--short"]), "?? 2.txt");
}

#[test]
fn its_work_in_a_repository_that_the_user_has_added_since_is_kept() {
    let shop = Shop::new();
    let run = shop.run_in_place("touch $round.txt; [ ! -d api ] || echo run >> api/a.txt");
    shop.project
        .shell("git init api; cd api; echo mine > a.txt; git add .; git commit -m First");

    shop.continued(&run.id, &[]);

    assert_eq!(shop.project.read("api/a.txt"), "mine\nrun\n");
    shop.succeed(&["undo", &run.id]);
    assert_eq!(shop.project.read("api/a.txt"), "mine\n");
}

#[test]
fn an_undo_takes_its_lines_out_after_a_forced_redo_has_replaced_the_users() {
    let shop = Shop::new();
    let run = shop.run_in_place("echo run > new.txt");
    shop.project.shell("echo mine >> new.txt");
    shop.succeed(&["redo", &run.id, "--force"]);

    let undone = shop.succeed(&["undo", &run.id]);

    assert!(!shop.project.has("new.txt"));
    assert_eq!(shop.rescued_edits(&undone), "run\nmine\n");
}
