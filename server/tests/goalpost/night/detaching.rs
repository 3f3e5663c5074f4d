//! Runs without a terminal: detached ones, crashes, and a machine that must stay awake.

use goalpost_model::run::{Run, Status};
use rustix::process::{Pid, kill_process};
use serde_json::json;

use super::support::{HOUR, Night};
use crate::harness::{
    PlainAgent, Signal, TestApp, assert_contains, assert_ending, cli, reason, residents_of,
    wait_until,
};

/// It holds in each round that finds no release, after writing to its copy.
const HOLDING: &str = "echo $round >> rounds.txt; hold; met";

fn in_background(night: &Night) -> Vec<Pid> {
    let start = format!("{} background", cli::binary());
    let mut residents = residents_of(night.world.goalpost_home.path());
    residents.retain(|resident| resident.command.starts_with(&start));
    residents.iter().map(|resident| resident.pid).collect()
}

fn wait_for_prompt(night: &Night, agent: &PlainAgent, count: usize) {
    wait_until("the agent is at work", || {
        agent.prompts().len() == count
            && night
                .world
                .running_in_projects()
                .iter()
                .any(|one| one.command.starts_with("sleep"))
    });
}

#[test]
fn detached_runs_share_one_process_which_leaves_when_they_are_done() {
    let night = Night::new();
    let agent = night.world.plain_agent(HOLDING);
    let runs = [
        night.detach(&agent.name, &[]),
        night.detach(&agent.name, &[]),
    ];
    agent.wait_until_holding();
    // A child has its parent's command line until it loads its own program.
    wait_until("one process has both", || in_background(&night).len() == 1);

    agent.release();

    wait_until("nothing is left in the background", || {
        residents_of(night.world.goalpost_home.path()).is_empty()
    });
    for run in runs {
        assert_ending(&night.act(&["show", &run.id]), Status::Done, "goal-met");
    }
}

#[test]
fn a_detached_run_goes_on_by_itself_after_a_kill() {
    let night = Night::new();
    let agent = night
        .world
        .plain_agent(&format!("[ \"$KEY\" ] || exit 1; {HOLDING}"));
    // It lacks the key, so it must leave the run alone.
    let _server = TestApp::serve(&night.world);
    night.world.set_variable("KEY", "secret");
    night.world.configure("variables = ['KEY']");
    let id = night.detach(&agent.name, &[]).id;
    wait_for_prompt(&night, &agent, 1);

    kill_process(in_background(&night)[0], Signal::KILL).unwrap();
    wait_for_prompt(&night, &agent, 2);
    agent.release();

    let run = night.act(&["wait", &id]);
    assert_ending(&run, Status::Done, "goal-met");
    assert_eq!(run.rounds, 1);
    night.act(&["keep", &id]);
    assert_eq!(night.project.read("rounds.txt"), "1\n2\n");
}

#[test]
fn a_run_that_keeps_crashing_goalpost_is_given_up() {
    let night = Night::new();
    let agent = night.world.plain_agent(HOLDING);
    let id = night.detach(&agent.name, &[]).id;

    for attempt in 1..=4 {
        wait_for_prompt(&night, &agent, attempt);
        kill_process(in_background(&night)[0], Signal::KILL).unwrap();
    }

    let run = night.act(&["wait", &id]);
    assert_ending(&run, Status::Interrupted, "interrupted");
    assert_contains(reason(&run), "crashed 4 times");
    assert_eq!(run.changed_count, 1);
}

#[test]
fn after_a_reboot_or_a_crash_a_server_goes_on_with_copies_only() {
    for signal in [Signal::TERM, Signal::KILL] {
        let night = Night::new();
        let [in_copy, in_place] = [HOLDING; 2].map(|script| night.world.plain_agent(script));
        let app = TestApp::serve(&night.world);
        let mut submission = night.submission(&in_copy.name);
        submission["workspace"] = json!("copy");
        let copied = app.start(&submission);
        in_copy.wait_until_holding();
        let placed = app.start(&night.submission(&in_place.name));
        in_place.wait_until_holding();

        app.end_with(signal);
        assert_eq!(night.act(&["show", &copied.id]).status, Status::Queued);
        in_copy.release();
        let app = TestApp::serve(&night.world);

        assert_eq!(app.reaches(&copied.id, Status::Done).rounds, 1);
        assert_eq!(app.run(&placed.id).status, Status::Interrupted);
    }
}

#[test]
fn a_crash_during_the_checks_does_not_ask_for_the_work_again() {
    let night = Night::new();
    let agent = night.world.plain_agent("echo hello > hello.txt; met");
    let tmp = &night.world.tmp;
    let check = format!(
        "cd {}; touch checking; until [ -e go ]; do sleep 0.05; done",
        tmp.path_text()
    );
    let id = night
        .detach(
            &agent.name,
            &[
                "--proof",
                "basic",
                "--max-rounds",
                "1",
                "--done-when",
                &check,
            ],
        )
        .id;
    wait_until("the check runs", || tmp.has("checking"));

    tmp.remove("checking");
    kill_process(in_background(&night)[0], Signal::KILL).unwrap();
    wait_until("the check runs again", || tmp.has("checking"));
    tmp.write("go", "");

    assert_ending(&night.act(&["wait", &id]), Status::Verified, "check-passed");
    assert_eq!(agent.prompts().len(), 1);
}

#[test]
fn the_machine_stays_awake_only_while_a_run_works_or_is_near() {
    let night = Night::new();
    let tmp = &night.world.tmp;
    let inhibitor = format!("cd {}; touch awake; cat; rm awake", tmp.path_text());
    for program in ["systemd-inhibit", "caffeinate"] {
        night.world.install(program, &inhibitor);
    }
    let agent = night.world.plain_agent("hold; met");
    let run: Run = night.detach(&agent.name, &["--at", "in 30h"]);
    let start = run.start_at.unwrap();
    assert!(!tmp.has("awake"));

    night.skip_to(start - HOUR);
    wait_until("it keeps awake", || tmp.has("awake"));
    night.skip_to(start);
    agent.wait_until_holding();
    assert!(tmp.has("awake"));

    agent.release();
    wait_until("it may sleep", || !tmp.has("awake"));
}

#[test]
fn a_reboot_that_ends_the_agent_first_is_no_failure_and_a_successor_revives_the_run() {
    let night = Night::new();
    let agent = night.world.plain_agent(HOLDING);
    let id = night.detach(&agent.name, &[]).id;
    wait_for_prompt(&night, &agent, 1);

    let keeper = in_background(&night)[0];
    for resident in night.world.running_in_projects() {
        kill_process(resident.pid, Signal::TERM).ok();
    }
    night.world.wait_until_projects_are_quiet();
    kill_process(keeper, Signal::TERM).unwrap();
    wait_until("Goalpost has left", || in_background(&night).is_empty());
    agent.release();

    assert_ending(
        &night.goal(&agent.name, &["--after", &id]).json(),
        Status::Done,
        "goal-met",
    );
}

#[test]
fn what_a_stopped_server_has_queued_is_not_started_in_the_background() {
    let night = Night::new();
    let slow = night.world.plain_agent("hold; met");
    let quick = night.world.plain_agent("met");
    let app = TestApp::serve(&night.world);
    let [_, queued] = [(); 2].map(|()| app.start(&night.submission(&slow.name)));
    slow.wait_until_holding();
    app.end_with(Signal::INT);

    night.act(&["wait", &night.detach(&quick.name, &[]).id]);

    wait_until("Goalpost has left", || in_background(&night).is_empty());
    assert_eq!(night.act(&["show", &queued.id]).status, Status::Queued);
    slow.release();
    assert_eq!(night.act(&["wait", &queued.id]).status, Status::Done);
}

#[test]
fn a_refused_lock_against_sleep_is_told_of() {
    let night = Night::new();
    for program in ["systemd-inhibit", "caffeinate"] {
        night
            .world
            .install(program, "echo 'Access denied' >&2; exit 1");
    }
    let agent = night.world.plain_agent("hold; met");

    let run: Run = night.detach(&agent.name, &[]);

    wait_until("it warns", || {
        cli::transcript(&night.world, &run.id).contains("sleep would pause this run: Access denied")
    });
}
