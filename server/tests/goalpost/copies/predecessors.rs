//! When one run builds on another, the state of each stays true.

use goalpost_model::copy::Review;

use super::support::{AS_BRANCH, Shop};
use crate::harness::assert_contains;

/// Two pending runs. The first writes its round to `first.txt`.
fn chain() -> (Shop, String, String) {
    let shop = Shop::new();
    let first = shop.run("echo $round > first.txt", &[]).run.id;
    let second = shop.run("touch second.txt", &["--after", &first]).run.id;
    (shop, first, second)
}

#[test]
fn the_old_work_of_a_revised_predecessor_never_lands() {
    for is_by_hand in [false, true] {
        let (shop, first, second) = chain();
        if is_by_hand {
            shop.inside(&first, "echo 2 > first.txt");
        } else {
            shop.continued(&first, &[]);
        }

        shop.keep_refusal(&second, &[], "predecessor-changed");
        shop.keep_refusal(&second, &AS_BRANCH, "predecessor-changed");
        let sync = shop.refusal(&["continue", &second, "--sync"]);
        assert_eq!(sync.code, "predecessor-changed");

        shop.keep(&first, &[]);
        shop.keep(&second, &[]);
        assert_eq!(shop.project.read("first.txt"), "2\n");
        assert!(shop.project.has("second.txt"));
    }
}

#[test]
fn a_branch_needs_a_sync_after_the_revised_predecessor_is_kept() {
    let (shop, first, second) = chain();
    shop.continued(&first, &[]);
    shop.keep(&first, &[]);
    shop.project.shell("git add .; git commit -qm First");
    shop.keep_refusal(&second, &AS_BRANCH, "predecessor-changed");

    shop.continued(&second, &["--sync"]);
    shop.keep(&second, &AS_BRANCH);

    assert_eq!(
        shop.project
            .git(&["show", "work:first.txt", "work:second.txt"]),
        "2"
    );
}

#[test]
fn the_old_work_stays_out_once_the_revised_predecessor_is_decided_without_files() {
    for ending in [&["discard"][..], &["delete"], &["keep", "--as", "branch"]] {
        let (shop, first, second) = chain();
        shop.continued(&first, &[]);
        shop.act(&[ending, &[&first]].concat()).assert_code(0);

        shop.keep(&second, &AS_BRANCH);
        let kept = shop.keep(&second, &[]);

        let on_branch = shop.project.git(&["diff", "--name-only", "HEAD", "work"]);
        assert_eq!(on_branch, "second.txt", "{ending:?}");
        assert_eq!(shop.project.git(&["status", "--short"]), "?? second.txt");
        assert_contains(&kept.warnings.join(" "), &first);
    }
}

#[test]
fn a_run_that_needs_the_old_work_is_refused_until_it_is_synced() {
    let shop = Shop::new();
    let first = shop.run("echo $round > first.txt", &[]).run.id;
    let flags = ["--after", &first, "--done-when", "cat first.txt second.txt"];
    let script = "touch second.txt; [ $round = 1 ] || echo own > first.txt";
    let second = shop.run(script, &flags).run.id;
    shop.continued(&first, &[]);
    shop.act(&["delete", &first]).assert_code(0);

    shop.keep_refusal(&second, &[], "keep-check-failed");
    shop.keep_refusal(&second, &AS_BRANCH, "keep-check-failed");

    let synced = shop.continued(&second, &["--sync"]);
    assert_contains(&synced.warnings.join(" "), &first);
    shop.keep(&second, &[]);
    assert_eq!(shop.project.read("first.txt"), "own\n");
}

#[test]
fn a_run_before_one_that_is_left_out_stays_pending() {
    for flags in [&[][..], &AS_BRANCH] {
        let (shop, first, second) = chain();
        let third = shop.run("touch third.txt", &["--after", &second]).run.id;
        shop.inside(&second, "echo revised > second.txt");
        shop.act(&["delete", &second]).assert_code(0);

        shop.keep(&third, flags);

        assert_eq!(shop.show(&first).review, Some(Review::Pending));
        assert!(!shop.project.has("first.txt") && !shop.project.has("second.txt"));
    }
}

#[test]
fn deleting_a_kept_predecessor_changes_nothing_for_the_later_run() {
    let (shop, first, second) = chain();
    shop.keep(&first, &[]);
    shop.act(&["delete", &first]).assert_code(0);

    shop.keep(&second, &AS_BRANCH);
    shop.project.remove("first.txt");
    let kept = shop.keep(&second, &[]);

    let on_branch = shop.project.git(&["diff", "--name-only", "HEAD", "work"]);
    assert_eq!(on_branch, "first.txt\nsecond.txt");
    assert_eq!(shop.project.git(&["status", "--short"]), "?? second.txt");
    assert_eq!(kept.warnings, [""; 0]);
}

#[test]
fn a_deleted_predecessor_that_was_kept_along_comes_again_after_an_undo() {
    let (shop, first, second) = chain();
    shop.keep(&second, &[]);
    shop.act(&["delete", &first]).assert_code(0);
    shop.succeed(&["undo", &second]);

    shop.keep(&second, &[]);

    assert_eq!(shop.project.read("first.txt"), "1\n");
}

#[test]
fn what_a_sync_made_part_of_a_predecessor_comes_with_it() {
    let (shop, first, second) = chain();
    let third = shop.run("touch third.txt", &["--after", &second]).run.id;
    shop.continued(&second, &["--sync"]);
    shop.continued(&first, &[]);
    shop.succeed(&["discard", &first]);

    shop.keep(&third, &[]);

    assert_eq!(shop.show(&second).review, Some(Review::Kept));
    assert_eq!(shop.project.read("first.txt"), "1\n");
}

#[test]
fn a_predecessor_that_was_kept_along_follows_undo_and_redo() {
    let (shop, first, second) = chain();
    shop.keep(&second, &[]);
    let state = || (shop.show(&first).review, shop.project.has("first.txt"));
    assert_eq!(state(), (Some(Review::Kept), true));
    let error = shop.refusal(&["undo", &first]);
    assert_eq!(error.code, "nothing-to-undo");
    assert_contains(&format!("{error:?}"), &second);

    shop.succeed(&["undo", &second]);
    assert_eq!(state(), (Some(Review::Pending), false));

    shop.succeed(&["redo", &second]);
    assert_eq!(state(), (Some(Review::Kept), true));

    shop.succeed(&["undo", &second]);
    shop.keep(&first, &[]);
    assert_eq!(shop.project.git(&["status", "--short"]), "?? first.txt");
}

#[test]
fn a_redo_does_not_bring_back_the_old_work_of_a_revised_predecessor() {
    let (shop, first, second) = chain();
    shop.keep(&second, &[]);
    shop.succeed(&["undo", &second]);
    shop.inside(&first, "mv first.txt revised.txt");
    shop.keep(&first, &[]);

    assert_eq!(shop.refusal(&["redo", &second]).code, "predecessor-changed");

    shop.keep(&second, &[]);
    let status = shop.project.git(&["status", "--short"]);
    assert_eq!(status, "?? revised.txt\n?? second.txt");
}

#[test]
fn a_second_opinion_knows_how_a_deleted_predecessor_stood() {
    let (shop, first, second) = chain();
    shop.inside(&first, "mv first.txt revised.txt");
    shop.act(&["delete", &first]).assert_code(0);
    let other = shop.agent("touch other.txt");
    let opinion = shop.succeed(&["second-opinion", &second, "--agent", &other.name]);

    shop.keep(&opinion.id, &[]);

    assert_eq!(shop.project.git(&["status", "--short"]), "?? other.txt");
}

#[test]
fn a_run_that_was_kept_along_stays_kept_when_the_later_one_is_deleted() {
    let (shop, first, second) = chain();
    let third = shop.run("touch third.txt", &["--after", &first]).run.id;
    shop.keep(&second, &[]);
    shop.act(&["delete", &second]).assert_code(0);
    shop.project.remove("first.txt");

    shop.keep(&third, &[]);

    assert!(!shop.project.has("first.txt"));
    assert_eq!(shop.show(&first).review, Some(Review::Kept));
}

#[test]
fn a_branch_does_not_bring_back_what_the_user_took_out_of_a_kept_predecessor() {
    let (shop, first, second) = chain();
    shop.keep(&first, &[]);
    shop.project.remove("first.txt");

    shop.keep_refusal(&second, &AS_BRANCH, "predecessor-changed");

    shop.continued(&second, &["--sync"]);
    shop.keep(&second, &AS_BRANCH);
    let on_branch = shop.project.git(&["diff", "--name-only", "HEAD", "work"]);
    assert_eq!(on_branch, "second.txt");
}
