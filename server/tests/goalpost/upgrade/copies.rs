//! Old private copies can be kept, discarded and undone.

use goalpost_model::{
    copy::Review,
    evidence::Level,
    run::{Run, Status},
};
use serde_json::json;

use super::{
    fixture::{Fixture, NOTES_WITH_WORK, SECRET},
    requests::{act, follow_up, project_name, redo, undo},
};
use crate::harness::{Client, assert_contains, assert_ending};

/// Each of a chain's two runs wrote one line.
const NOTES_OF_A_CHAIN: &str = "First note\nWritten by the agent\nWritten by the agent\n";

#[track_caller]
fn keep(client: &Client, id: &str) -> Run {
    let run = act(client, id, "keep");
    assert_eq!(run.review, Some(Review::Kept), "{run:#?}");
    run
}

fn notes_in(fixture: &Fixture, project: &str) -> String {
    fixture.project(project).read("notes.txt")
}

#[test]
fn a_pending_copy_can_be_kept_and_undone() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    for name in [
        "pending",
        "defaults",
        "packages",
        "unmounted",
        "second-opinion",
    ] {
        let before = app.run(fixture.id(name));
        let run = keep(&app, &before.id);
        let project = project_name(&run);
        assert_eq!(run.status, before.status, "{run:#?}");
        assert_eq!(notes_in(&fixture, project), NOTES_WITH_WORK, "{name}");
        assert_eq!(fixture.rescued_from(name), "", "{name}");

        undo(&app, &run.id);
        fixture.assert_as_before(project);
    }
}

#[test]
fn a_pending_copy_can_be_continued_and_keeps_the_work_of_both_releases() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    for name in ["pending", "packages", "unmounted"] {
        let before = app.run(fixture.id(name));
        let run = follow_up(&app, &before.id, "Add a file");
        assert_eq!(run.status, before.status, "{run:#?}");
        fixture.assert_as_before(name);

        keep(&app, &run.id);
        assert_eq!(notes_in(&fixture, name), NOTES_WITH_WORK, "{name}");
        assert!(fixture.project(name).has("later.txt"), "{name}");
    }
}

#[test]
fn a_pending_copy_can_become_a_branch_without_the_users_uncommitted_work() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    let route = format!("/api/runs/{}/keep", fixture.id("pending"));
    app.post(&route, &json!({ "as": "branch", "branch": "note" }))
        .assert_status(200);

    let project = fixture.project("pending");
    let changed = project.git(&["diff", "--name-only", "main", "note"]);
    assert_eq!(changed, "notes.txt");
    fixture.assert_as_before("pending");
}

#[test]
fn a_pending_copy_can_be_discarded_and_its_second_opinion_stays() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();
    let has_copy = |name: &str| {
        let copy = format!("copies/{}/own", fixture.id(name));
        fixture.world.goalpost_home.has(copy)
    };

    let run = act(&app, fixture.id("opinion"), "discard");

    assert_eq!(run.review, Some(Review::Discarded));
    assert!(!has_copy("opinion"));
    assert!(has_copy("second-opinion"));
    fixture.assert_as_before("opinion");
}

#[test]
fn keeping_rescues_the_ignored_file_that_the_agent_wrote_and_no_other() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    let run = keep(&app, fixture.id("ignored-file"));

    let rescued = fixture.rescued_from("ignored-file");
    assert_eq!(rescued, "A plan that git ignores\n");
    assert_contains(&run.warnings.join("\n"), &format!("rescued/{}", run.id));
    assert_contains(&fixture.project("ignored-file").read(".env"), SECRET);
}

#[test]
fn a_copy_that_was_changed_by_hand_is_verified_by_keeps_check() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    let run = keep(&app, fixture.id("by-hand"));

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(run.evidence.unwrap().level, Level::None);
    let notes = notes_in(&fixture, "by-hand");
    assert_eq!(notes, format!("{NOTES_WITH_WORK}Written by hand\n"));
}

#[test]
fn keeping_the_end_of_a_chain_brings_both_runs() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    keep(&app, fixture.id("chain-end"));

    assert_eq!(notes_in(&fixture, "chain"), NOTES_OF_A_CHAIN);
    assert_eq!(app.run(fixture.id("chain")).review, Some(Review::Kept));
}

#[test]
fn a_chain_that_was_kept_is_undone_and_redone_through_its_end() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();
    let (first, end) = (fixture.id("kept-chain"), fixture.id("kept-chain-end"));
    app.act_on(first, "undo").assert_refusal(end);

    undo(&app, end);
    fixture.assert_as_before("kept-chain");
    assert_eq!(app.run(first).review, Some(Review::Pending));

    redo(&app, end);
    assert_eq!(notes_in(&fixture, "kept-chain"), NOTES_OF_A_CHAIN);
    assert_eq!(app.run(first).review, Some(Review::Kept));
}

#[test]
fn a_run_that_was_kept_as_files_can_be_undone_and_redone() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    undo(&app, fixture.id("kept"));

    for name in ["kept", "kept-undone"] {
        fixture.assert_as_before(name);
        redo(&app, fixture.id(name));
        assert_eq!(notes_in(&fixture, name), NOTES_WITH_WORK, "{name}");
    }
}

#[test]
fn a_run_that_was_kept_as_a_branch_can_be_kept_as_files_too() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    let run = keep(&app, fixture.id("branch"));

    assert_eq!(run.branch.as_deref(), Some("note"));
    assert_eq!(notes_in(&fixture, "branch"), NOTES_WITH_WORK);
}

#[test]
fn a_run_that_was_discarded_cannot_be_kept() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    app.act_on(fixture.id("discarded"), "keep")
        .assert_refusal("run-discarded");

    fixture.assert_as_before("discarded");
}
