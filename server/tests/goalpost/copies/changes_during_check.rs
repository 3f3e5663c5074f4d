//! If the project changes while Keep checks it, the result is merged and checked again.

use goalpost_model::{ApiError, copy::Review};

use super::support::{AS_BRANCH, LINES, Shop, basic_check};
use crate::harness::{Outcome, cli, wait_until};

/// Once the file `checks` exists, each check counts itself there and waits while `hold-N` exists.
const CHECK: &str = "[ -e $TMPDIR/checks ] || exit 0; echo >> $TMPDIR/checks
    while [ -e $TMPDIR/hold-$(wc -l < $TMPDIR/checks) ]; do sleep 0.05; done; test ! -e broken.txt";

/// A verified run that Keep has to check, both as files and as a branch.
fn run_on_a_project_that_moves_on() -> (Shop, String) {
    let shop = Shop::new();
    shop.project.shell(
        "git switch -qc other; touch broken.txt; git add .; git commit -qm Break; git switch -q main
        touch draft.txt",
    );
    let run = shop.run("sed -i s/one/ONE/ lines.txt", &basic_check(CHECK));
    shop.project.write("mine.txt", "mine\n");
    (shop, run.run.id)
}

/// The user runs the first script during the first check, and so on.
fn keep_during(shop: &Shop, id: &str, flags: &[&str], scripts: &[&str]) -> Outcome {
    let tmp = &shop.world.tmp;
    tmp.write("checks", "");
    for number in 1..=scripts.len() {
        tmp.write(format!("hold-{number}"), "");
    }
    let args = [&["runs", "keep", id, "--json"], flags].concat();
    let mut keeping = cli::spawn(&shop.world, &args);
    for (script, number) in scripts.iter().zip(1..) {
        wait_until("the check runs", || {
            tmp.read("checks").len() == number || keeping.has_ended()
        });
        shop.project.shell(script);
        tmp.remove(format!("hold-{number}"));
    }
    keeping.wait()
}

#[track_caller]
fn assert_nothing_is_kept(shop: &Shop, id: &str, outcome: &Outcome, code: &str) {
    assert_eq!(outcome.assert_code(1).json::<ApiError>().code, code);
    assert_eq!(shop.project.read("lines.txt"), LINES);
    assert_eq!(shop.project.git(&["branch", "--list", "work"]), "");
    assert_eq!(shop.show(id).review, Some(Review::Pending));
}

#[test]
fn a_save_is_merged_and_checked_again() {
    let (shop, id) = run_on_a_project_that_moves_on();

    keep_during(&shop, &id, &[], &["sed -i s/seven/SEVEN/ lines.txt"]).assert_code(0);

    assert_eq!(shop.world.tmp.read("checks").len(), 2);
    assert_eq!(
        shop.project.read("lines.txt"),
        LINES.replace("one", "ONE").replace("seven", "SEVEN")
    );
}

#[test]
fn a_change_that_breaks_the_check_is_caught() {
    let amend = "touch broken.txt; git add broken.txt; git commit -q --amend -m Amended";
    let cases: [(&[&str], &str); 3] = [
        (&[], "git checkout -q other"),
        (&[], "touch broken.txt"),
        (&AS_BRANCH, amend),
    ];
    for (flags, script) in cases {
        let (shop, id) = run_on_a_project_that_moves_on();

        let outcome = keep_during(&shop, &id, flags, &[script]);

        assert_nothing_is_kept(&shop, &id, &outcome, "keep-check-failed");
    }
}

#[test]
fn a_project_that_changes_during_three_checks_is_refused() {
    let (shop, id) = run_on_a_project_that_moves_on();

    let outcome = keep_during(&shop, &id, &[], &["echo more >> mine.txt"; 3]);

    assert_nothing_is_kept(&shop, &id, &outcome, "project-busy");
    assert_eq!(shop.world.tmp.read("checks").len(), 3);
    shop.keep(&id, &[]);
}
