//! config.toml may change, or be caught in mid-save, while a run waits for its turn.

use goalpost_model::run::Status;

use crate::harness::{
    PlainAgent, Signal, TestApp, World, assert_contains, assert_ending, goal_submission, reason,
};

/// A run that is queued until the test releases the agent of the run before it.
struct Queued {
    app: TestApp,
    holder: PlainAgent,
    id: String,
}

fn queue_run(world: &World, agent: &str) -> Queued {
    let holder = world.plain_agent("hold; met");
    let shop = world.repository("shop");
    let app = TestApp::serve(world);
    app.start(&goal_submission(&holder.name, &shop));
    holder.wait_until_holding();
    let id = app.start(&goal_submission(agent, &shop)).id;
    Queued { app, holder, id }
}

/// `content` is what a reader can find while an editor saves.
fn a_queued_run_keeps_its_profile(content: Option<&str>) {
    let world = World::new();
    let follower = world.plain_agent("met");
    // Under a family's name, so that without its profile the run would start another program.
    world.profile("pi", &follower.profile);
    let Queued { app, holder, id } = queue_run(&world, "pi");

    world.goalpost_home.remove("config.toml");
    if let Some(content) = content {
        world.goalpost_home.write("config.toml", content);
    }
    holder.release();

    assert_eq!(app.reaches(&id, Status::Done).rounds, 1);
    assert_eq!(follower.prompts().len(), 1);
}

#[test]
fn a_queued_run_keeps_its_profile_while_the_config_is_missing() {
    a_queued_run_keeps_its_profile(None);
}

#[test]
fn a_queued_run_keeps_its_profile_while_the_config_is_empty() {
    a_queued_run_keeps_its_profile(Some(""));
}

#[test]
fn a_queued_run_keeps_its_profile_while_the_config_is_cut_in_a_line() {
    a_queued_run_keeps_its_profile(Some("[agents.new"));
}

#[test]
fn a_queued_run_keeps_its_profile_while_the_config_is_cut_before_the_profile() {
    a_queued_run_keeps_its_profile(Some("retry_seconds = 5\n"));
}

#[test]
fn a_queued_run_keeps_its_profile_while_the_config_is_cut_in_the_profile() {
    a_queued_run_keeps_its_profile(Some("[agents.pi]\nprotocol = \"plain\"\n"));
}

#[test]
fn an_edit_to_its_profile_reaches_a_queued_run() {
    let world = World::new();
    let before = world.plain_agent("met");
    let after = world.plain_agent("met");
    let Queued { app, holder, id } = queue_run(&world, &before.name);

    world.profile(&before.name, &after.profile);
    holder.release();

    app.reaches(&id, Status::Done);
    assert_eq!(before.prompts().len(), 0);
    assert_eq!(after.prompts().len(), 1);
}

#[test]
fn a_queued_run_that_is_taken_up_with_a_broken_config_names_it_and_can_go_on() {
    let world = World::new();
    let follower = world.plain_agent("met");
    let Queued { app, id, .. } = queue_run(&world, &follower.name);
    app.end_with(Signal::INT);
    world.goalpost_home.write("config.toml", "[agents.new");

    let app = TestApp::serve(&world);

    let failed = app.reaches(&id, Status::Failed);
    assert_ending(&failed, Status::Failed, "config-invalid");
    assert_contains(reason(&failed), "config.toml");
    world.configure("");
    app.act_on(&id, "continue").assert_success();
    assert_eq!(app.reaches(&id, Status::Done).rounds, 1);
}
