//! A branch never starts on history that the user has dropped.

use goalpost_model::ApiError;

use super::support::{AS_PR, Shop};
use crate::harness::cli;

const AMEND: &str = "git rm -q key; git commit -q --amend -m Fine";
const COMMIT: &str = "git commit -q --allow-empty -m Later";

#[test]
fn a_branch_starts_on_the_runs_commit_only_while_its_branch_has_that() {
    // What the user does after the run, and where the branch then starts.
    let cases = [
        (AMEND.to_owned(), "main"),
        (format!("git branch backup; git tag old; {AMEND}"), "main"),
        (format!("{AMEND}; git branch -m trunk"), "trunk"),
        (
            format!("git branch -m trunk; {AMEND}; git switch -qc side; {COMMIT}"),
            "trunk",
        ),
        ("git reset -q --hard HEAD^".to_owned(), "main"),
        (
            "git switch -qc fresh HEAD^; git branch -qD main".to_owned(),
            "fresh",
        ),
        (format!("git branch -m trunk; {COMMIT}"), "trunk^"),
    ];
    for (script, start) in cases {
        let shop = Shop::new();
        let remote = shop.add_remote("git@github.com:acme/shop.git");
        shop.project
            .shell("echo decoy > key; touch other; git add .; git commit -qm Oops");
        let run = shop.run("touch new.txt", &[]);
        shop.project.shell(&script);

        shop.keep(&run.id, &AS_PR);

        assert_eq!(
            remote.git(&["rev-parse", "work^"]),
            shop.project.git(&["rev-parse", start]),
            "{script}"
        );
        assert_eq!(
            remote.git(&["diff", "--name-only", "work^", "work"]),
            "new.txt",
            "{script}"
        );
    }
}

#[test]
fn a_commit_that_was_amended_on_another_branch_is_not_pushed() {
    let shop = Shop::new();
    let remote = shop.add_remote("git@github.com:acme/shop.git");
    shop.project
        .shell("echo decoy > key; touch other; git add .; git commit -qm Oops");
    let run = shop.run("touch new.txt", &[]);
    shop.project.shell(format!("git switch -qc clean; {AMEND}"));

    let command = [&["runs", "keep", &run.id][..], &AS_PR].concat();
    let refusal: ApiError = cli::exec_json(&shop.world, &command).json();

    assert_eq!(refusal.code, "branch-impossible");
    assert_eq!(remote.git(&["branch", "--list", "work"]), "");
}
