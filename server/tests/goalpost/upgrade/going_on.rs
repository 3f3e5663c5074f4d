//! Unfinished runs finish, and ended ones can be continued.

use goalpost_model::{copy::Review, evidence::Level, run::Status};

use super::{
    fixture::{Fixture, NOTES_WITH_WORK, USERS_EDIT},
    requests::{act, follow_up, project_name, undo, wait_for_end},
};
use crate::harness::{assert_contains, assert_ending, assert_in_order, changed_paths};

#[test]
fn the_run_at_work_in_place_is_interrupted_and_the_queued_and_waiting_ones_finish() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        let run = |name: &str| app.run(fixture.id(name));

        assert_ending(&run("running"), Status::Interrupted, "interrupted");
        assert_eq!(changed_paths(&run("running")), ["notes.txt"]);
        assert_ending(&run("behind"), Status::Verified, "check-passed");
        assert_eq!(changed_paths(&run("behind")), ["check.sh", "later.txt"]);

        for name in ["waiting", "follow-up", "queued-claude", "queued-acp"] {
            assert_ending(&run(name), Status::Done, "goal-met");
            assert_contains(&fixture.heard_in(name), &format!("Write a note for {name}"));
            assert!(fixture.project(name).has("later.txt"), "{name}");
        }
        let from_both_releases = ["check.sh", "later.txt", "notes.txt"];
        assert_eq!(changed_paths(&run("waiting")), from_both_releases);
        let notes = fixture.project("waiting").read("notes.txt");
        assert_eq!(notes, NOTES_WITH_WORK);

        assert_contains(&fixture.heard_in("follow-up"), "Mention the kingfisher");
        assert_contains(&fixture.heard_in("queued-acp"), "GOAL_STATUS: met");
        assert_in_order(
            &fixture.heard_in("queued-claude"),
            &["--model opus", "/goal Achieve this: Write a note"],
        );

        assert_ending(&run("queued-steps"), Status::Done, "finished");
        assert_in_order(
            &fixture.heard_in("queued-steps"),
            &["Survey the marsh", "\"/herons\"", "Sum up the marsh"],
        );
    }
}

#[test]
fn a_strict_proof_that_began_before_the_upgrade_is_completed() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    for (name, review) in [
        ("running-copy", Some(Review::Pending)),
        ("waiting-copy", Some(Review::Pending)),
        ("waiting-strict", None),
    ] {
        let run = app.run(fixture.id(name));
        assert_ending(&run, Status::Verified, "check-passed");
        assert_eq!(run.review, review, "{name}");
        assert_eq!(changed_paths(&run), ["check.sh", "later.txt", "notes.txt"]);
        assert_eq!(run.evidence.unwrap().level, Level::Proven, "{name}");
    }
    fixture.assert_as_before("running-copy");
    fixture.assert_as_before("waiting-copy");
    assert!(fixture.project("waiting-strict").has("later.txt"));
}

#[test]
fn a_queued_run_gets_the_workspace_that_it_was_given() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    for (name, review) in [
        ("queued-defaults", Some(Review::Pending)),
        ("queued-no-git", None),
    ] {
        let run = app.run(fixture.id(name));
        assert_ending(&run, Status::Done, "goal-met");
        assert_eq!(run.review, review, "{name}");
        assert_eq!(changed_paths(&run), ["check.sh", "later.txt"]);
    }
    fixture.assert_as_before("queued-defaults");
    assert!(fixture.project("queued-no-git").has("later.txt"));
}

#[test]
fn a_scheduled_run_starts_on_the_result_of_the_one_before() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();
    assert_ending(&app.run(fixture.id("later")), Status::Queued, "scheduled");
    act(&app, fixture.id("later"), "retry");

    for name in ["after-running", "after-later"] {
        let run = wait_for_end(&app, fixture.id(name));
        assert_ending(&run, Status::Done, "goal-met");
        act(&app, &run.id, "keep");
        let written = fixture.project(project_name(&run)).read("later.txt");
        assert_eq!(written, "Written after the upgrade\n".repeat(2), "{name}");
    }
}

#[test]
fn every_run_that_is_not_decided_can_be_continued() {
    for fixture in Fixture::each() {
        let app = fixture.serve();

        for (name, id) in &fixture.ids {
            let before = app.run(id);
            if before.is_decided() || !before.status.is_final() {
                continue;
            }
            let message = format!("A last word for {name}");
            let run = follow_up(&app, id, &message);
            assert!(run.status.is_success(), "{name}: {run:#?}");
            assert_eq!(run.review, before.review, "{name}: {run:#?}");
            assert_contains(&fixture.heard_in(project_name(&run)), &message);
        }

        assert_contains(
            &fixture.heard_in("native-goal"),
            "--resume session-native-goal",
        );
        assert_contains(&fixture.heard_in("continued"), "Add a second note");
        assert_contains(
            &fixture.heard_in("undone"),
            "has undone your earlier changes",
        );
        assert_contains(&fixture.rescued_from("forced"), USERS_EDIT);

        if fixture.version == 1 {
            assert_contains(&fixture.heard_in("half-way"), "Sum up the marsh");
            let heard = fixture.heard_in("withdrawn");
            assert!(
                !heard.contains("Delete everything"),
                "a follow-up that was cancelled in the queue was sent:\n{heard}"
            );
        }

        // One undo takes back the work from before and after the upgrade.
        for name in ["verified", "committed", "crashed", "undone"] {
            undo(&app, fixture.id(name));
            fixture.assert_as_before(name);
        }
    }
}
