//! The check, which Goalpost runs itself.

use goalpost_model::run::Status;
use serde_json::json;

use crate::harness::{World, assert_contains, assert_ending, cli, reason};

const FIXES_IT_IN_ROUND_TWO: &str = "[ $round = 2 ] && touch hello.txt; met";

#[test]
fn a_failing_check_sends_the_end_of_its_output_back_and_a_passing_one_verifies() {
    let world = World::new();
    let agent = world.plain_agent(FIXES_IT_IN_ROUND_TWO);
    let shop = world.repository("shop");
    let check = "test -f hello.txt || { seq 200000; echo $((6 * 7)) tests failed >&2; exit 1; }";

    let run = cli::goal(&world, &agent.name, &shop, &["--done-when", check]);

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(run.exit_code, Some(0));
    assert_eq!(run.rounds, 2);
    assert_contains(&agent.prompts()[1], "42 tests failed");
    assert!(!agent.prompts()[1].contains("\n1000\n"));
}

#[test]
fn a_checks_stdout_and_stderr_stay_in_the_order_it_wrote_them() {
    let world = World::new();
    let agent = world.plain_agent(FIXES_IT_IN_ROUND_TWO);
    let shop = world.repository("shop");
    let check = "for n in $(seq 200); do echo out $n; echo err $n >&2; done; test -f hello.txt";

    cli::goal(&world, &agent.name, &shop, &["--done-when", check]);

    let pairs: Vec<String> = (1..=200).map(|n| format!("out {n}\nerr {n}")).collect();
    assert_contains(&agent.prompts()[1], &pairs.join("\n"));
}

#[test]
fn a_check_that_never_passes_is_never_done() {
    let world = World::new();
    let agent = world.plain_agent("touch try-$round; met");
    let flags = ["--done-when", "false", "--max-rounds", "2"];

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &flags);

    assert_ending(&run, Status::Stopped, "round-limit");
    assert_eq!(run.exit_code, Some(1));
}

#[test]
fn any_preset_is_checked_before_its_first_step_and_after_its_last() {
    let world = World::new();
    let commands = json!([
        { "id": "one", "prompt": "{topic}" },
        { "id": "two", "prompt": "{topic}" },
    ]);
    let preset = world.preset("steps", &commands);
    let agent = world.plain_agent("echo step | tee -a work.txt $TMPDIR/log");
    let shop = world.repository("shop");
    let mut args = vec!["run", preset.path_text(), "--agent", &agent.name];
    args.extend(["--project", shop.path_text(), "--set", "topic=birds"]);
    args.extend(["--command", "one", "--command", "two"]);
    args.extend(["--done-when", "echo check >> $TMPDIR/log"]);

    let run = cli::run(&world, &args);

    assert_eq!(run.status, Status::Verified, "{run:#?}");
    assert_eq!(world.tmp.read("log"), "check\nstep\nstep\ncheck\n");
}

#[test]
fn the_check_runs_inside_the_boundary() {
    let world = World::new();
    let agent = world.plain_agent("touch work.txt; met");
    let shop = world.repository("shop");
    let outside = world.repository("outside");
    let check = format!("touch {}/leak.txt || true", outside.path_text());

    let run = cli::goal(&world, &agent.name, &shop, &["--done-when", &check]);

    assert_eq!(run.status, Status::Verified, "{run:#?}");
    assert!(!outside.has("leak.txt"));
}

#[test]
fn with_a_basic_proof_a_missing_check_ends_the_run_after_one_round_and_the_work_is_kept() {
    let world = World::new();
    let agent = world.plain_agent("touch work.txt; met");
    let shop = world.repository("shop");

    let run = cli::goal(
        &world,
        &agent.name,
        &shop,
        &["--proof", "basic", "--done-when", "no-such-program"],
    );

    assert_eq!(run.reason_code.as_deref(), Some("check-broken"), "{run:#?}");
    assert_eq!(run.exit_code, Some(1));
    assert_eq!(run.rounds, 1);
    assert_contains(reason(&run), "no-such-program");
    assert!(shop.has("work.txt"));
}

fn the_check_is_ended_at_its_time_limit(check: &str) {
    let world = World::new();
    let agent = world.plain_agent("touch work.txt; met");
    let shop = world.repository("shop");
    let mut flags = vec!["--done-when", check];
    flags.extend(["--check-timeout", "1s", "--max-rounds", "2"]);

    let run = cli::goal(&world, &agent.name, &shop, &flags);

    assert_eq!(run.exit_code, Some(1));
    let code = run.reason_code.as_deref();
    assert!(
        matches!(code, Some("check-broken" | "round-limit")),
        "{run:#?}"
    );
    let told = format!("{}\n{}", reason(&run), cli::transcript(&world, &run.id)).to_lowercase();
    let wordings = ["time limit", "timed out", "did not finish", "did not end"];
    assert!(
        wordings.iter().any(|words| told.contains(*words)),
        "{told:.2000}"
    );
    assert!(shop.has("work.txt"));
    world.wait_until_projects_are_quiet();
}

#[test]
fn a_check_that_hangs_is_ended_at_its_time_limit() {
    the_check_is_ended_at_its_time_limit("sleep 600");
}

#[test]
fn a_check_that_prints_without_end_is_ended_at_its_time_limit() {
    the_check_is_ended_at_its_time_limit("yes");
}

#[test]
fn a_check_that_fails_for_a_missing_script_goes_back_to_the_agent() {
    let world = World::new();
    let agent = world.plain_agent("[ $round = 2 ] && echo true > test.sh && chmod +x test.sh; met");
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &["--done-when", "./test.sh"]);

    assert_eq!(run.status, Status::Verified, "{run:#?}");
    assert_eq!(run.rounds, 2);
}
