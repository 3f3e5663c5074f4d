//! What becomes known after a run's end shows in its state and its evidence.

use goalpost_model::{evidence::Level, run::Status};

use super::support::{Shop, level, look_passed};
use crate::harness::assert_ending;

fn proven_run() -> (Shop, String) {
    let shop = Shop::new();
    let check = "test -e new.txt -a ! -e broken.txt";
    let run = shop.run("touch new.txt", &["--done-when", check]);
    assert_eq!(level(&run), Level::Proven);
    (shop, run.run.id)
}

#[test]
fn a_change_by_hand_is_not_proven_even_once_it_passes() {
    let (shop, id) = proven_run();
    shop.inside(&id, "cat new.txt");
    assert_eq!(level(&shop.show(&id)), Level::Proven);

    shop.inside(&id, "echo mine > new.txt");

    let changed = shop.show(&id);
    assert_ending(&changed, Status::Done, "changed-by-hand");
    assert_eq!(level(&changed), Level::None);
    let kept = shop.keep(&id, &[]);
    assert_eq!((kept.status, level(&kept)), (Status::Verified, Level::None));
    assert_eq!(look_passed(&kept, "kept"), Some(true));
}

#[test]
fn a_run_stays_proven_if_nothing_has_changed_or_the_check_passes_again() {
    for (script, flags, look) in [
        (":", vec!["--unchecked"], None),
        ("touch mine.txt", vec![], Some(true)),
    ] {
        let (shop, id) = proven_run();
        shop.project.shell(script);

        let kept = shop.keep(&id, &flags);

        assert_eq!(
            (kept.status, level(&kept)),
            (Status::Verified, Level::Proven)
        );
        assert_eq!(look_passed(&kept, "kept"), look);
    }
}

#[test]
fn a_run_that_is_kept_unchecked_on_a_project_that_moved_on_is_only_done() {
    let (shop, id) = proven_run();
    shop.project.write("mine.txt", "mine\n");

    let kept = shop.keep(&id, &["--unchecked"]);

    assert_ending(&kept, Status::Done, "kept-unchecked");
    assert_eq!(level(&kept), Level::None);
}

#[test]
fn a_run_that_is_kept_although_its_check_failed_is_stopped() {
    let (shop, id) = proven_run();
    shop.project.write("broken.txt", "");
    shop.keep_refusal(&id, &[], "keep-check-failed");

    shop.keep(&id, &["--unchecked"]);

    let kept = shop.show(&id);
    assert_ending(&kept, Status::Stopped, "kept-failing");
    assert_eq!(level(&kept), Level::None);
    assert_eq!(look_passed(&kept, "kept"), Some(false));
    assert!(shop.project.has("new.txt"));
}
