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
fn discarding_the_revised_predecessor_lets_the_run_be_kept() {
    let (shop, first, second) = chain();
    shop.continued(&first, &[]);

    shop.succeed(&["discard", &first]);
    shop.keep(&second, &[]);

    assert_eq!(shop.project.read("first.txt"), "1\n");
    assert_eq!(shop.show(&first).review, Some(Review::Discarded));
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
