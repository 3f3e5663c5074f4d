//! Continue takes up neither the user's edits nor a message that was withdrawn.

use goalpost_model::run::Status;
use serde_json::json;

use super::support::{README, undo};
use crate::harness::{
    Signal, TestApp, World, assert_contains, assert_ending, changed_paths, cli, goal_args,
    goal_submission,
};

#[test]
fn what_the_user_does_between_a_stop_and_continue_is_not_the_runs() {
    let world = World::new();
    let shop = world
        .projects
        .repository("shop", &[("README.md", README), ("cart.txt", "cart\n")]);
    let agent = world.plain_agent("echo $round >> README.md; [ $round = 1 ] && hold; met");
    let mut goalpost = cli::spawn(&world, &goal_args(&agent.name, &shop, &[]));
    agent.wait_until_holding();
    goalpost.end_with(Signal::INT);
    let id = cli::runs(&world).remove(0).id;
    shop.write("cart.txt", "the user's cart\n")
        .write("notes.txt", "the user's notes\n");

    let run = cli::run(&world, &["runs", "continue", &id]);

    assert_ending(&run, Status::Done, "goal-met");
    assert_eq!(changed_paths(&run), ["README.md"]);
    undo(&world, &id, &[]).assert_code(0);
    assert_eq!(shop.read("README.md"), README);
    assert_eq!(shop.read("cart.txt"), "the user's cart\n");
    assert_eq!(shop.read("notes.txt"), "the user's notes\n");
}

#[test]
fn the_users_edit_of_a_file_that_the_run_also_changed_is_not_the_runs() {
    let world = World::new();
    let shop = world.repository("shop");
    shop.shell("seq 30 > list.txt");
    let original = shop.read("list.txt");
    let agent =
        world.plain_agent("sed -i '1s/$/ agent/' list.txt; [ $round = 1 ] && echo More. || met");
    let stopped = cli::goal(&world, &agent.name, &shop, &["--max-rounds", "1"]);
    assert_ending(&stopped, Status::Stopped, "round-limit");
    shop.shell("echo user >> list.txt");

    let run = cli::run(&world, &["runs", "continue", &stopped.id]);

    assert_ending(&run, Status::Done, "goal-met");
    let patch = cli::exec(&world, &["runs", "diff", &run.id]).stdout;
    assert_contains(&patch, "+1 agent agent\n");
    assert!(!patch.contains("+user"), "{patch}");
    undo(&world, &run.id, &[]).assert_code(0);
    assert_eq!(shop.read("list.txt"), format!("{original}user\n"));
}

#[test]
fn a_follow_up_that_was_cancelled_in_the_queue_is_never_sent() {
    for next_message in [Some("Paint it green"), None] {
        let world = World::new();
        let agent = world.plain_agent("met");
        let holder = world.plain_agent("hold; met");
        let shop = world.repository("shop");
        let id = cli::goal(&world, &agent.name, &shop, &[]).run.id;
        let app = TestApp::serve(&world);
        let follow_up = |message: Option<&str>| {
            let path = format!("/api/runs/{id}/continue");
            app.post(&path, &json!({ "message": message }))
                .assert_status(200);
        };
        app.start(&goal_submission(&holder.name, &shop));
        holder.wait_until_holding();
        follow_up(Some("Paint it purple"));
        app.act_on(&id, "cancel").assert_status(200);
        app.reaches(&id, Status::Cancelled);
        holder.release();

        follow_up(next_message);

        app.reaches(&id, Status::Done);
        let prompts = agent.prompts();
        assert_eq!(prompts.len(), 2);
        assert!(!prompts[1].contains("purple"), "{}", prompts[1]);
        if let Some(message) = next_message {
            assert_contains(&prompts[1], message);
        }
    }
}
