//! A set that is cancelled, killed or decided before its attempts have ended.

use goalpost_model::{
    copy::Review,
    run::{Run, Status},
};

use super::{CAREFUL, attempts_of, reviews_of, rivals};
use crate::{
    harness::{PlainAgent, Signal, TestApp, assert_ending, cli, wait_until},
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

#[test]
fn a_message_to_the_set_reaches_the_attempts_that_have_ended_too() {
    let (site, slow, set) = half_way();

    site.exec(&["runs", "say", &set.id, "Mind the tax"])
        .assert_code(0);
    slow.release();

    site.act(&["wait", &set.id]);
    assert!(
        attempts_of(&site, &set)
            .iter()
            .all(|attempt| attempt.rounds == 2)
    );
}

#[test]
fn ctrl_c_ends_all_attempts_and_a_second_opinion_that_is_cut_short_leaves_the_first_result() {
    let (site, hasty, _) = rivals();
    site.world.configure("max_parallel_runs = 1");
    let interrupted = |slow: &PlainAgent, args: &[&str]| {
        let mut command = cli::spawn(
            &site.world,
            &[
                args,
                &["--agent", &slow.name, "--project", site.project.path_text()],
            ]
            .concat(),
        );
        slow.wait_until_holding();
        command.end_with(Signal::INT);
        site.act(&["show", "last"])
    };

    let set = interrupted(
        &site.worker("hold"),
        &["goal", "Lower it", "--attempts", "2"],
    );
    assert!(
        attempts_of(&site, &set)
            .iter()
            .chain([&set])
            .all(|run| run.status == Status::Interrupted)
    );

    let first: Run = site.goal(&[&hasty], &[]).json();
    let set = interrupted(&site.worker("hold"), &["runs", "second-opinion", &first.id]);
    assert_eq!((set.winner, set.status), (Some(first.id), Status::Verified));
}
