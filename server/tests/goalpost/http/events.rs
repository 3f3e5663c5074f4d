//! Server-sent events.

use goalpost_model::{
    event::{Event, EventBody},
    run::Status,
};

use crate::harness::{TestApp, World, assert_contains, cli, goal_args, goal_submission, text_of};

#[test]
fn events_arrive_while_the_run_goes_on_count_up_and_resume_from_last_event_id() {
    let world = World::new();
    let agent = world.plain_agent(
        "if [ $round = 1 ]; then echo 'First half'; else hold; echo 'Second half'; met; fi",
    );
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;

    let mut early = Vec::new();
    for message in app.stream(&format!("/api/runs/{id}/events")) {
        let event: Event = serde_json::from_str(&message.data).unwrap();
        assert_eq!(message.id, Some(event.seq.to_string()));
        early.push(event);
        if text_of(&early, "message").contains("First half") {
            break;
        }
    }
    assert_eq!(app.run(&id).status, Status::Running);
    agent.release();
    let last_seen = early.last().unwrap().seq.to_string();
    let late = app.with_header("last-event-id", &last_seen).events(&id);

    let all = app.events(&id);
    assert_contains(&text_of(&late, "message"), "Second half");
    assert_eq!([early, late].concat(), all);
    for pair in all.windows(2) {
        assert_eq!(pair[1].seq, pair[0].seq + 1);
    }
    let last = all.last().unwrap();
    assert!(matches!(last.body, EventBody::Status { .. }), "{last:?}");
}

#[test]
fn the_server_streams_the_events_and_changes_of_a_command_line_run() {
    let world = World::new();
    let agent = world.plain_agent("hold; echo 'From the terminal'; met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let mut changes = app.stream("/api/events");
    let mut owner = cli::spawn(&world, &goal_args(&agent.name, &shop, &[]));
    agent.wait_until_holding();
    let id = app.runs().remove(0).id;
    let stream = app.stream(&format!("/api/runs/{id}/events"));

    agent.release();

    let events: Vec<Event> = stream
        .map(|message| serde_json::from_str(&message.data).unwrap())
        .collect();
    assert_contains(&text_of(&events, "message"), "From the terminal");
    let ending = changes.find(|change| change.data.contains("\"done\""));
    assert_contains(&ending.unwrap().data, &id);
    owner.wait().assert_code(0);
}
