//! Runs that start later, or on another's result.

use goalpost_model::{
    copy::Review,
    inbox::Shelf,
    run::{Run, Status},
};
use serde_json::json;

use super::support::{HOUR, Night, assert_refused};
use crate::harness::{Signal, TestApp, assert_contains, assert_ending, changed_paths};

/// Three runs, of which each changes the line that the one before has written, and adds a file.
fn chain(night: &Night) -> Vec<String> {
    let mut ids: Vec<String> = Vec::new();
    for word in ["one", "two", "three"] {
        let agent = night.world.plain_agent(&format!(
            "echo $(cat line) {word} > line; touch {word}; met"
        ));
        let check = format!("grep {word} line");
        let mut flags = vec!["--done-when", &check];
        flags.extend(ids.last().into_iter().flat_map(|id| ["--after", id]));
        let run = night.detach(&agent.name, &flags);
        ids.push(run.id);
    }
    let last = night.act(&["wait", &ids[2]]);
    assert!(last.is_proven_and_pending(), "{last:#?}");
    assert_eq!(changed_paths(&last), ["line", "three"]);
    ids
}

#[test]
fn keeping_a_later_run_brings_the_earlier_ones_in_any_order() {
    for order in [&[2][..], &[0, 1, 2], &[0, 2], &[1, 2, 0], &[2, 1, 0]] {
        let night = Night::new();
        let ids = chain(&night);
        night.project.write("mine.txt", "mine\n");

        for place in order {
            night.exec(&["runs", "keep", &ids[*place]]).assert_code(0);
        }

        assert_eq!(night.project.read("line"), "one two three\n", "{order:?}");
        assert!(
            ["one", "two", "three", "mine.txt"]
                .iter()
                .all(|file| night.project.has(file))
        );
        for id in &ids {
            assert_eq!(
                night.act(&["show", id]).review,
                Some(Review::Kept),
                "{order:?}"
            );
        }
    }
}

#[test]
fn a_branch_has_the_whole_chain_and_an_undo_frees_the_earlier_runs_again() {
    let night = Night::new();
    let ids = chain(&night);

    night.act(&["keep", &ids[2], "--as", "branch", "--branch", "all"]);
    assert_eq!(
        night.project.git(&["show", "all:line"]).trim(),
        "one two three"
    );
    assert_eq!(
        night
            .project
            .git(&["ls-tree", "--name-only", "all"])
            .lines()
            .count(),
        5
    );

    night.act(&["keep", &ids[2]]);
    night.act(&["undo", &ids[2]]);
    assert!(!night.project.has("one"));
    night.act(&["keep", &ids[0]]);
    assert_eq!(night.project.read("line"), "one\n");
}

#[test]
fn what_the_earlier_run_achieved_does_not_prove_the_later_one() {
    let night = Night::new();
    night.project.write(".gitignore", "node_modules/\n");
    let diligent = night
        .world
        .plain_agent("mkdir node_modules; touch hello.txt node_modules/pad.js; met");
    let idle = night.world.plain_agent("met");
    let check = "test -e hello.txt && test -e node_modules/pad.js";
    let first: Run = night.goal(&diligent.name, &[]).json();

    let second: Run = night
        .goal(&idle.name, &["--done-when", check, "--after", &first.id])
        .json();

    assert_ending(&second, Status::Done, "nothing-changed");
}

#[test]
fn a_failure_cancels_all_that_come_after_it_until_it_is_mended() {
    let night = Night::new();
    let flaky = night
        .world
        .plain_agent("hold; [ $round = 1 ] && exit 1; touch one; met");
    let later = night.world.plain_agent("cp one two; met");
    let first = night.detach(&flaky.name, &[]);
    let second = night.detach(&later.name, &["--after", &first.id, "--at", "in 9h"]);
    let third = night.detach(&later.name, &["--after", &second.id]);
    assert_ending(&third, Status::Queued, "scheduled");

    flaky.release();
    for id in [&second.id, &third.id] {
        let run = night.act(&["wait", id]);
        assert_ending(&run, Status::Cancelled, "predecessor-failed");
        assert_eq!(run.shelf, Shelf::NeedsYou);
    }
    let too_late: Run = night
        .goal(&later.name, &["--after", &first.id])
        .assert_code(1)
        .json();
    assert_ending(&too_late, Status::Cancelled, "predecessor-failed");
    assert!(later.prompts().is_empty());

    night.act(&["continue", &first.id]);
    assert_eq!(
        changed_paths(&night.act(&["continue", &second.id])),
        ["two"]
    );
}

#[test]
fn a_run_that_cannot_follow_is_refused() {
    let night = Night::new();
    let agent = night.world.plain_agent("touch one; met");
    let first: Run = night.goal(&agent.name, &[]).json();

    let in_place = night.goal(
        &agent.name,
        &["--after", &first.id, "--workspace", "in-place"],
    );
    assert_refused(&in_place, "after-impossible", "awaits your review");
    night.act(&["discard", &first.id]);
    assert_refused(
        &night.goal(&agent.name, &["--after", &first.id]),
        "run-discarded",
        &first.id,
    );

    let app = TestApp::serve(&night.world);
    let mut submission = night.submission(&agent.name);
    submission["after"] = json!("f00");
    app.post("/api/runs", &submission).assert_refusal("f00");
    assert_eq!(app.runs().len(), 1);
}

#[test]
fn a_run_for_later_holds_no_folder_and_sees_the_project_as_it_is_then() {
    let night = Night::new();
    let agent = night.world.plain_agent("echo $round >> order.txt; met");
    let app = TestApp::serve(&night.world);
    let start_at = |time| {
        let mut submission = night.submission(&agent.name);
        submission["startAt"] = time;
        app.start(&submission)
    };
    let later = start_at(json!("in 2h"));
    let much_later = start_at(json!(night.now() + 50 * HOUR));
    assert_ending(&later, Status::Queued, "scheduled");
    assert_eq!(
        (later.shelf, later.waiting_until),
        (Shelf::Scheduled, later.start_at)
    );

    app.reaches(&app.start(&night.submission(&agent.name)).id, Status::Done);
    let app = app.restart(&night.world, Signal::KILL);
    night.skip_to(later.start_at.unwrap());
    app.reaches(&later.id, Status::Done);
    assert_eq!(app.run(&much_later.id).status, Status::Queued);

    app.act_on(&much_later.id, "retry").assert_status(200);
    app.reaches(&much_later.id, Status::Done);
    assert_eq!(night.project.read("order.txt"), "1\n2\n3\n");
}

#[test]
fn a_later_run_without_changes_still_brings_the_earlier_one_and_names_a_discarded_one() {
    let night = Night::new();
    let first: Run = night
        .goal(&night.world.plain_agent("touch one; met").name, &[])
        .json();
    let second: Run = night
        .goal(
            &night.world.plain_agent("met").name,
            &["--after", &first.id],
        )
        .json();
    night.act(&["discard", &first.id]);

    let kept = night.act(&["keep", &second.id]);

    assert!(night.project.has("one"));
    assert_contains(&kept.warnings.join(" "), &first.id);
}
