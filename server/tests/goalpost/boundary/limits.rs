//! One run cannot take the night down.

use goalpost_model::run::Status;

use super::support::{ALL, Linux, on_each, run_once, world_on};
use crate::harness::{assert_contains, assert_ending, cli};

#[test]
fn a_run_that_forks_and_forks_is_stopped_and_its_neighbour_is_not() {
    on_each(&ALL, |world| {
        world.configure("max_processes = 60");
        let (shop, neighbour) = (
            world.repository("shop"),
            world.plain_agent("hold; touch work; met"),
        );
        let mut beside = cli::spawn(
            world,
            &cli::goal_args(&neighbour.name, &shop, &["--workspace", "copy"]),
        );
        neighbour.wait_until_holding();

        // It has an end all the same, in case the limit fails.
        let run = run_once(
            world,
            &shop,
            "for _ in {1..400}; do setsid env -i sleep 30 & done; wait",
            &[],
        );
        neighbour.release();

        assert_ending(&run, Status::Stopped, "process-limit");
        beside.wait().assert_code(0);
        world.wait_until_projects_are_quiet();
    });
}

#[test]
fn a_command_that_takes_too_much_memory_is_ended_and_the_agent_goes_on() {
    on_each(&ALL, |world| {
        world.configure("max_memory_mb = 60");
        let agent = "perl -e '$a = \"a\" x (shift); sleep 30' 100000000 || touch work";

        let run = run_once(world, &world.repository("shop"), agent, &[]);

        assert_eq!((run.status, run.changed_count), (Status::Done, 1));
        assert_contains(&run.warnings.join(" "), "more than 60 MB of memory");
    });
}

#[test]
fn no_folder_that_a_run_can_write_lies_in_memory() {
    let world = world_on(Linux::Bubblewrap);
    world.home.write(".cache/pip/a", "");
    let agent = "for folder in / /dev /dev/shm /run /tmp /var /var/tmp ~ ~/.cache/pip; do \
        touch $folder/new 2> /dev/null && stat -f -c %T $folder; done";

    let answer = run_once(&world, &world.repository("shop"), agent, &[])
        .answer
        .unwrap();

    assert!(
        answer.lines().count() >= 6 && !answer.contains("tmpfs"),
        "{answer}"
    );
}
