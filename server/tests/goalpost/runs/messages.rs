//! Messages to a run that has not ended, and attachments.

use goalpost_model::{
    message::Attachment,
    run::{RunRequest, Status},
};
use rustix::process::Signal;
use serde_json::json;

use crate::harness::{
    TestApp, World, assert_contains, assert_in_order, cli, goal_submission, wait_until,
};

fn say(app: &TestApp, id: &str, message: &str) {
    let receipt = app.post(
        &format!("/api/runs/{id}/say"),
        &json!({ "message": message }),
    );
    assert_eq!(
        receipt.json::<serde_json::Value>(),
        json!({ "arrival": "next-round" })
    );
}

#[test]
fn a_claim_that_was_made_before_a_message_does_not_end_the_run() {
    let world = World::new();
    let agent = world.plain_agent("hold; touch part-$round; met");
    let app = TestApp::serve(&world);
    let id = app
        .start(&goal_submission(&agent.name, &world.repository("shop")))
        .id;
    agent.wait_until_holding();

    say(&app, &id, "First the header");
    say(&app, &id, "Then the footer");
    agent.release();

    assert_eq!(app.reaches(&id, Status::Done).rounds, 2);
    assert_in_order(
        &agent.prompts()[1],
        &["First the header", "Then the footer"],
    );
    assert_contains(&cli::transcript(&world, &id), "Then the footer");
    let late = app.post(
        &format!("/api/runs/{id}/say"),
        &json!({ "message": "More" }),
    );
    late.assert_status(409).assert_refusal("has ended");
}

#[test]
fn a_message_during_the_check_is_not_verified_away() {
    let world = World::new();
    let agent = world.plain_agent("touch part-$round; met");
    let shop = world.repository("shop");
    let mut submission = goal_submission(&agent.name, &shop);
    submission["doneWhen"] = json!(
        "test -e part-1 || exit 1; cd $TMPDIR; touch checking; until [ -e go ]; do sleep 0.05; done"
    );
    let app = TestApp::serve(&world);
    let id = app.start(&submission).id;
    wait_until("the check runs", || world.tmp.has("checking"));

    say(&app, &id, "One more thing");
    world.tmp.write("go", "");

    app.reaches(&id, Status::Verified);
    assert_contains(&agent.prompts()[1], "One more thing");
}

#[test]
fn a_queued_run_gets_its_message_with_the_goal() {
    let world = World::new();
    let holder = world.plain_agent("hold; met");
    let agent = world.plain_agent("met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    app.start(&goal_submission(&holder.name, &shop));
    holder.wait_until_holding();
    let id = app.start(&goal_submission(&agent.name, &shop)).id;

    say(&app, &id, "Mind the tests");
    holder.release();

    assert_eq!(app.reaches(&id, Status::Done).rounds, 1);
    assert_contains(&agent.prompts()[0], "Mind the tests");
}

#[test]
fn a_message_that_a_limit_kept_from_the_agent_goes_with_the_next_follow_up() {
    let world = World::new();
    let agent = world.plain_agent("hold; met");
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    submission["limits"] = json!({ "maxRounds": 1 });
    let app = TestApp::serve(&world);
    let id = app.start(&submission).id;
    agent.wait_until_holding();

    say(&app, &id, "Mind the tests");
    agent.release();

    app.reaches(&id, Status::Stopped);
    assert_contains(
        &cli::transcript(&world, &id),
        "It gets them if you continue",
    );
    cli::run(&world, &["runs", "continue", &id, "And the docs"]);
    assert_in_order(&agent.prompts()[1], &["Mind the tests", "And the docs"]);
}

#[test]
fn a_message_outlasts_a_crash_but_not_a_cancel() {
    let world = World::new();
    let agent = world.plain_agent("[ $round = 3 ] || hold; met");
    let app = TestApp::serve(&world);
    let id = app
        .start(&goal_submission(&agent.name, &world.repository("shop")))
        .id;
    agent.wait_until_holding();
    say(&app, &id, "Mind the tests");

    let app = app.restart(&world, Signal::KILL);
    app.reaches(&id, Status::Interrupted);
    app.act_on(&id, "continue").assert_success();
    wait_until("the agent is told", || {
        agent
            .prompts()
            .get(1)
            .is_some_and(|prompt| prompt.contains("Mind the tests"))
    });

    say(&app, &id, "Never mind");
    app.act_on(&id, "cancel").assert_success();
    app.reaches(&id, Status::Cancelled);
    app.act_on(&id, "continue").assert_success();
    app.reaches(&id, Status::Done);
    assert!(!agent.prompts()[2].contains("Never mind"));
}

#[test]
fn an_attachment_is_the_runs_own_copy_which_the_agent_can_read_but_not_change() {
    let world = World::new();
    let agent = world.plain_agent(
        r#"file=$(grep -o '/[^ `]*notes.html' "$prompt" | head -1); (echo x >"$file") 2>/dev/null; cat "$file"; met"#,
    );
    let app = TestApp::serve(&world);
    let upload = app.send(
        "POST",
        "/api/attachments?name=../notes.html",
        b"<b>Nine herons</b>\n",
    );
    let upload: Attachment = upload.json();
    assert_eq!(upload.name, ".._notes.html");
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    submission["attachments"] = json!([upload.path]);

    let id = app.start(&submission).id;

    assert_contains(
        &app.reaches(&id, Status::Done).answer.unwrap(),
        "Nine herons",
    );
    let request: RunRequest = app.get(&format!("/api/runs/{id}/request")).json();
    let stored = &request.attachments[0];
    let served = app.get(&format!("/api/runs/{id}/attachments/{}", stored.id));
    assert_eq!(
        served.header("content-type"),
        Some("application/octet-stream")
    );
    app.get(&format!("/api/runs/{id}/attachments/..%2F.."))
        .assert_status(404);
    app.delete(&format!("/api/runs/{id}")).assert_success();
    assert!(!std::path::Path::new(&stored.path).exists());
}

#[test]
fn what_an_agent_cannot_take_is_refused_before_the_start() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let shop = world.repository("shop");
    shop.write("shot.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    shop.write("film.mov", vec![0; 4 * 1024 * 1024 + 1]);
    let app = TestApp::serve(&world);
    let cases = [
        (
            "attachments",
            json!([shop.at("shot.png")]),
            "takes no pictures",
        ),
        (
            "attachments",
            json!([shop.at("film.mov")]),
            "limit of 4 MiB",
        ),
        ("attachments", json!([shop.at("gone.txt")]), "no file"),
        ("model", json!("careful"), "no choice of model"),
        ("effort", json!("high"), "no choice of effort"),
    ];
    for (field, value, cause) in cases {
        let mut submission = goal_submission(&agent.name, &shop);
        submission[field] = value;
        app.post("/api/runs", &submission).assert_refusal(cause);
    }
    assert!(app.runs().is_empty());
}

#[test]
fn a_message_that_is_sent_again_under_its_key_arrives_once() {
    let world = World::new();
    let agent = world.plain_agent("hold; met");
    let app = TestApp::serve(&world);
    let id = app
        .start(&goal_submission(&agent.name, &world.repository("shop")))
        .id;
    agent.wait_until_holding();
    let send = |action: &str| {
        let (path, message) = (
            format!("/api/runs/{id}/{action}"),
            json!({ "message": "Use tabs" }),
        );
        assert_eq!(
            app.with_header("Idempotency-Key", "one")
                .post(&path, &message)
                .status,
            200
        );
    };

    send("say");
    send("say");
    agent.release();
    let rounds = app.reaches(&id, Status::Done).rounds;
    send("continue");

    assert_eq!(
        (app.run(&id).status, app.run(&id).rounds),
        (Status::Done, rounds)
    );
    assert_eq!(
        agent.prompts().last().unwrap().matches("Use tabs").count(),
        1
    );
}
