//! Who wins, and why.

use goalpost_model::{
    ApiError,
    attempts::{Lead, TrackRecord},
    run::{Run, Status},
};

use super::{HASTY, attempts_of, rivals};
use crate::{
    harness::{TestApp, assert_contains, assert_ending, cli},
    plans::support::Site,
};

#[test]
fn the_careful_attempt_wins_by_the_others_tests_though_it_is_the_largest() {
    let (site, hasty, careful) = rivals();
    let cheat = site.worker("code price 'echo 0'; spec price true");

    let set: Run = site
        .goal(&[&hasty, &cheat, &careful], &["--max-cost", "3"])
        .assert_code(0)
        .json();

    let ranking = set.ranking.as_ref().unwrap();
    let [first, second, third] = &set.attempts[..] else {
        panic!("{set:#?}")
    };
    assert_eq!(
        (set.winner.as_ref(), ranking.lead),
        (Some(third), Some(Lead::Tests))
    );
    assert_eq!(ranking.order, [third.as_str(), first, second]);
    assert!(set.is_proven() && set.agent == careful.name, "{set:#?}");
    let test = |name: &str| ranking.tests.iter().find(|test| test.name == name).unwrap();
    assert_eq!(test("none").failed, [first.as_str()]);
    assert_contains(&test("none").source.as_ref().unwrap().code, "test_none()");
    assert!(test("five").passed.contains(third));
    assert!(
        test("helper").failed.is_empty() && test("helper").passed.len() == 1,
        "{ranking:#?}"
    );
    assert_eq!(attempts_of(&site, &set)[0].limits.max_cost_usd, Some(1.0));
    assert_eq!(cli::runs(&site.world).len(), 1);
    assert_contains(
        &cli::exec(&site.world, &["runs", "show", &set.id]).stdout,
        "none  (written by 3, fails on 1)",
    );
    let records: Vec<TrackRecord> = TestApp::serve(&site.world).get("/api/track-records").json();
    let of_careful = records
        .iter()
        .find(|record| record.agent == careful.name)
        .unwrap();
    assert_eq!(
        (
            records.len(),
            of_careful.runs,
            of_careful.proven,
            of_careful.won,
            of_careful.kept
        ),
        (3, 1, 1, 1, 0)
    );
}

#[test]
fn among_equals_the_smaller_change_wins_unless_the_reviewer_prefers_another() {
    let site = Site::new("");
    let (wordy, brief) = (
        site.worker(&format!("{HASTY}; seq 9 > NOTES.md")),
        site.worker(HASTY),
    );
    let reviewer = site.worker("if told 'no test tells'; then echo 'BEST: 1'; fi");
    for (flags, winner, lead) in [
        (&[][..], 1, Lead::Size),
        (&["--reviewer", &reviewer.name], 0, Lead::Reviewer),
    ] {
        let set: Run = site.goal(&[&wordy, &brief], flags).assert_code(0).json();
        assert_eq!(
            (set.winner.as_ref(), set.ranking.unwrap().lead),
            (set.attempts.get(winner), Some(lead))
        );
    }
}

#[test]
fn attempts_that_all_fail_say_so_and_none_is_merged() {
    let site = Site::new("");
    let agent = site.worker("code price 'echo 5'; block");

    let set: Run = site
        .goal(&[&agent], &["--attempts", "2", "--workspace", "in-place"])
        .assert_code(1)
        .json();

    assert_ending(&set, Status::Stopped, "attempts-failed");
    assert_eq!((set.attempts.len(), set.winner, set.rounds), (2, None, 2));
    assert_eq!(site.project.git(&["status", "--short"]), "");
}

#[test]
fn attempts_that_cannot_be_made_are_refused_before_any_work() {
    let (site, hasty, careful) = rivals();
    for (flags, code) in [
        (["--attempts", "1"], "attempts-invalid"),
        (["--attempts", "11"], "attempts-invalid"),
        (["--model", "large"], "attempts-invalid"),
        (["--agent", "nobody"], "agent-unknown"),
    ] {
        assert_eq!(
            site.goal(&[&hasty, &careful], &flags)
                .assert_code(2)
                .json::<ApiError>()
                .code,
            code
        );
    }
    assert!(cli::runs(&site.world).is_empty());
}

#[test]
fn an_attempt_that_hangs_in_anothers_test_has_failed_it() {
    let (site, _, careful) = rivals();
    let hanging = site
        .worker("code price '[ ${1:-1} = 0 ] && sleep 99; echo 5'; spec five '[ $(price 1) = 5 ]'");

    let set: Run = site
        .goal(&[&hanging, &careful], &["--check-timeout", "3"])
        .json();

    assert_eq!(
        (set.winner.as_ref(), set.ranking.unwrap().lead),
        (set.attempts.last(), Some(Lead::Tests))
    );
}
