//! Time in which Goalpost and its agent stand still, as in a suspend, counts against no limit.

use std::{thread, time::Duration};

use goalpost_model::run::{Run, Status};
use rustix::process::kill_process;

use super::support::Hold;
use crate::harness::{Process, Signal, World, assert_ending, cli, goal_args};

/// Long enough for a round on a busy machine.
const LIMIT: &str = "6s";
const SUSPENDED: Duration = Duration::from_secs(7);
/// Goalpost wakes first, so that it looks at its limits before it hears anything.
const HEAD_START: Duration = Duration::from_millis(300);

fn signal_projects(world: &World, signal: Signal) {
    for resident in world.running_in_projects() {
        // It may just have ended.
        kill_process(resident.pid, signal).ok();
    }
}

/// Suspends everything at the hold, then lets the run go on to its end.
fn suspend_at(hold: &Hold, world: &World, goalpost: &mut Process) -> Run {
    hold.wait_until_reached();
    goalpost.signal(Signal::STOP);
    signal_projects(world, Signal::STOP);
    thread::sleep(SUSPENDED);

    goalpost.signal(Signal::CONT);
    thread::sleep(HEAD_START);
    signal_projects(world, Signal::CONT);
    hold.release();
    goalpost.wait().json()
}

#[test]
fn a_suspend_during_a_round_is_neither_silence_nor_working_time() {
    let world = World::new();
    let hold = Hold::new(&world);
    let agent = world.plain_agent(&format!("{}; met", hold.source()));
    let shop = world.repository("shop");
    let flags = ["--silence", LIMIT, "--timeout", LIMIT, "--json"];
    let mut goalpost = cli::spawn(&world, &goal_args(&agent.name, &shop, &flags));

    let run = suspend_at(&hold, &world, &mut goalpost);

    assert_ending(&run, Status::Done, "goal-met");
    assert_eq!(run.rounds, 1);
}

#[test]
fn a_suspend_during_a_check_does_not_use_up_its_time() {
    let world = World::new();
    let hold = Hold::new(&world);
    let agent = world.plain_agent("touch work.txt; met");
    let shop = world.repository("shop");
    let check = format!("test -e work.txt || exit 1; {}", hold.source());
    let flags = [
        "--done-when",
        check.as_str(),
        "--check-timeout",
        LIMIT,
        "--json",
    ];
    let mut goalpost = cli::spawn(&world, &goal_args(&agent.name, &shop, &flags));

    let run = suspend_at(&hold, &world, &mut goalpost);

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(run.rounds, 1);
}
