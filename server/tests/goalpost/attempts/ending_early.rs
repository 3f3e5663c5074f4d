//! A set that is cancelled, killed or decided before its attempts have ended.

use goalpost_model::{
    copy::Review,
    run::{Run, Status},
};

use super::{CAREFUL, attempts_of, reviews_of, rivals};
use crate::{
    harness::{PlainAgent, Signal, TestApp, assert_ending, wait_until},
    plans::support::Site,
};

/// The first attempt has ended, and the second holds.
fn half_way() -> (Site, PlainAgent, Run) {
    let (site, hasty, _) = rivals();
    let slow = site.worker(&format!("hold; {CAREFUL}"));
    let set: Run = site.goal(&[&hasty, &slow], &["--detach"]).json();
    slow.wait_until_holding();
    site.act(&["wait", &set.attempts[0]]);
    (site, slow, set)
}

#[test]
fn a_cancelled_set_shows_what_is_finished_and_goes_on_with_the_rest() {
    let (site, slow, set) = half_way();

    let cancelled = site.act(&["cancel", &set.id]);

    assert_ending(&cancelled, Status::Cancelled, "cancelled");
    assert_eq!(
        (cancelled.winner, cancelled.review),
        (None, Some(Review::Pending))
    );
    slow.release();
    let ended = site.act(&["continue", &set.id]);
    assert_eq!(
        (ended.winner.as_ref(), attempts_of(&site, &set)[0].rounds),
        (set.attempts.last(), 1)
    );
}

#[test]
fn keeping_an_attempt_early_ends_the_others() {
    let (site, _slow, set) = half_way();

    site.act(&["keep", &set.attempts[0]]);

    let ended = site.act(&["wait", &set.id]);
    assert!(
        ended.is_proven() && ended.review == Some(Review::Kept),
        "{ended:#?}"
    );
    assert_eq!(attempts_of(&site, &set)[1].status, Status::Cancelled);
    assert_eq!(reviews_of(&site, &set)[0], "kept");
}

#[test]
fn a_set_goes_on_after_its_server_is_killed() {
    let (site, hasty, _) = rivals();
    let slow = site.worker(&format!("hold; {CAREFUL}"));
    let app = TestApp::serve(&site.world);
    let submission = serde_json::json!({
        "preset": "goal", "project": site.project.path_text(), "values": {"goalDescription": "Lower the price"},
        "agent": hasty.name, "contenders": [{"agent": slow.name}], "doneWhen": "sh tests/run.sh", "workspace": "copy",
    });
    let set: Run = app.post("/api/runs", &submission).json();
    slow.wait_until_holding();

    let _app = app.restart(&site.world, Signal::KILL);
    slow.release();

    wait_until("the set ends", || {
        site.act(&["show", &set.id]).status.is_final()
    });
    assert_eq!(
        site.act(&["show", &set.id]).winner.as_ref(),
        set.attempts.last()
    );
}
