//! An agent never outlives Goalpost, and never works outside a boundary that its run once had.

use goalpost_model::{run::Status, scope::Boundary};

use super::support::wrap_program;
use crate::harness::{World, assert_ending, cli, goal_args};

/// Bubblewrap ties its life to its parent's only once it has started, which here is too late.
const KILL_GOALPOST_BEFORE_BUBBLEWRAP_STARTS: &str = r#"
if [[ $* == *agent.sh* ]]; then
  read -r _ _ _ goalpost _ < /proc/$PPID/stat
  kill -9 "$goalpost"
  while kill -0 "$goalpost" 2>/dev/null; do sleep 0.01; done
fi"#;

/// Runs an agent that never ends by itself, and at whose start Goalpost is killed.
fn assert_nothing_outlives_goalpost(world: &World, agent_source: &str, boundary: Boundary) {
    let agent = world.plain_agent(agent_source);
    let shop = world.repository("shop");

    let outcome = cli::exec(
        world,
        &goal_args(&agent.name, &shop, &["--boundary", "advisory"]),
    );

    assert_eq!(outcome.code, None, "{outcome:#?}");
    world.wait_until_projects_are_quiet();
    let run = cli::runs(world).remove(0);
    assert_ending(&run, Status::Interrupted, "interrupted");
    assert_eq!(run.boundary, boundary);
}

#[test]
fn an_agent_dies_with_a_goalpost_that_is_killed_as_it_starts() {
    let world = World::new();
    wrap_program(&world, "bwrap", KILL_GOALPOST_BEFORE_BUBBLEWRAP_STARTS);

    assert_nothing_outlives_goalpost(&world, "hold", Boundary::Enforced);
}

#[test]
fn in_advisory_mode_an_agent_and_its_children_die_with_a_goalpost_that_is_killed_as_they_start() {
    let world = World::new();
    world.take_away_boundary();
    let source = r#"kill -9 "$PPID"; setsid sleep 600 & hold"#;

    assert_nothing_outlives_goalpost(&world, source, Boundary::Advisory);
}

#[test]
fn an_enforced_run_does_not_go_on_without_a_working_bubblewrap() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let first = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);
    assert_eq!(first.boundary, Boundary::Enforced);
    let carry_on = || cli::run(&world, &["runs", "continue", &first.id, "Do more"]);

    world.uninstall("bwrap");
    let missing = carry_on();
    world.install(
        "bwrap",
        "echo 'No permission to make a namespace' >&2; exit 1",
    );
    let broken = carry_on();

    for run in [missing, broken] {
        assert_ending(&run, Status::Failed, "boundary-unavailable");
        assert_eq!(run.boundary, Boundary::Enforced);
        assert_eq!(run.exit_code, Some(1));
    }
    assert_eq!(agent.prompts().len(), 1);

    wrap_program(&world, "bwrap", "");
    let restored = carry_on();
    assert_ending(&restored, Status::Done, "goal-met");
    assert_eq!(restored.boundary, Boundary::Enforced);
}
