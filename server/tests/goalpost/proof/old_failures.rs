//! A suite that was red before the work, and checking a run again.

use goalpost_model::{ApiError, evidence::Level, run::Status};

use super::support::{CHECK, MEND, Quiz, level};
use crate::harness::{assert_contains, assert_ending, cli};

const RED: &str = "test_ships_abroad() { false; }\n";
const ALLOW: &str = "--allow-old-failures";

#[test]
fn old_failures_are_named_and_can_be_accepted_without_the_agent() {
    for workspace in ["copy", "in-place"] {
        let quiz = Quiz::shop(RED);
        let (run, agent) = quiz.run(MEND, &[&CHECK[..], &["--workspace", workspace]].concat());

        assert_contains(
            &agent.prompts()[0],
            "<failing>\nrounds\nships_abroad\n</failing>",
        );
        assert_contains(&agent.prompts()[0], "contradict the goal or each other");
        assert_ending(&run, Status::Stopped, "old-failures");
        assert_contains(run.reason.as_ref().unwrap(), "`ships_abroad`");
        let tests = &run.evidence.as_ref().unwrap().tests;
        assert_eq!(
            (&tests.fixed[0][..], &tests.still_failing[0][..]),
            ("rounds", "ships_abroad")
        );

        let again = cli::run(&quiz.world, &["runs", "recheck", &run.id]);
        assert_ending(&again, Status::Stopped, "old-failures");
        let accepted = cli::run(&quiz.world, &["runs", "recheck", &run.id, ALLOW]);
        assert_ending(&accepted, Status::Verified, "check-passed");
        assert_eq!((level(&accepted), accepted.rounds), (Level::Proven, 1));
        assert_eq!(agent.prompts().len(), 1);
        cli::exec(&quiz.world, &["runs", "keep", &run.id]);
        assert_contains(&quiz.project.read("src/money.sh"), "+ 5");
    }
}

#[test]
fn accepting_them_does_not_prove_a_command_that_they_keep_from_running() {
    let quiz = Quiz::shop(RED);
    let (run, _) = quiz.run(MEND, &["--done-when", "sh tests/run.sh && sh -c false"]);
    let accepted = cli::run(&quiz.world, &["runs", "recheck", &run.id, ALLOW]);
    assert_ending(&accepted, Status::Done, "doubtful");
}

#[test]
fn an_agent_that_has_mended_nothing_is_sent_back_once() {
    let quiz = Quiz::shop(RED);
    let (run, agent) = quiz.run("echo Notes > notes.md", &CHECK);
    assert_ending(&run, Status::Stopped, "old-failures");
    assert_eq!(run.rounds, 2);
    assert_contains(&agent.prompts()[1], "If the goal is about them");
}

#[test]
fn an_idle_agent_s_run_names_the_failing_test_even_if_old_failures_are_allowed() {
    let quiz = Quiz::shop("");
    let (run, _) = quiz.run("true", &[&CHECK[..], &[ALLOW]].concat());
    assert_ending(&run, Status::Stopped, "no-progress");
    assert_contains(run.reason.as_ref().unwrap(), "`rounds`");
}

#[test]
fn a_test_that_breaks_is_no_old_failure() {
    let quiz = Quiz::shop(RED);
    let flags = [&CHECK[..], &[ALLOW, "--max-rounds", "1"]].concat();
    let (run, _) = quiz.run("echo 'total() { echo 4; }' > src/money.sh", &flags);
    assert_ending(&run, Status::Stopped, "round-limit");
    assert_eq!(run.evidence.as_ref().unwrap().tests.broken, ["adds"]);
}

#[test]
fn the_project_can_allow_them_and_keep_s_check_follows_that() {
    for (users_edit, exit_code) in [("other() { :; }", 0), ("total() { echo 0; }", 1)] {
        let quiz = Quiz::shop(RED);
        quiz.project
            .write("goalpost.toml", "allow_old_failures = true\n");
        let (run, _) = quiz.run(MEND, &CHECK);
        assert_ending(&run, Status::Verified, "check-passed");

        let tests = quiz.project.read("tests/money.sh");
        quiz.project
            .write("tests/money.sh", format!("{tests}{users_edit}\n"));
        cli::exec(&quiz.world, &["runs", "keep", &run.id]).assert_code(exit_code);
    }
}

#[test]
fn a_recheck_serves_a_check_that_failed_by_chance() {
    let quiz = Quiz::shop("");
    let check = "sh tests/run.sh; test -e $TMPDIR/calm";
    let (run, agent) = quiz.run(MEND, &["--done-when", check, "--max-rounds", "1"]);
    assert_ending(&run, Status::Stopped, "round-limit");
    let recheck = || cli::run(&quiz.world, &["runs", "recheck", &run.id]);
    assert_ending(&recheck(), Status::Stopped, "check-failed");

    quiz.world.tmp.write("calm", "");
    assert_eq!(
        (level(&recheck()), agent.prompts().len()),
        (Level::Proven, 1)
    );
}

#[test]
fn what_no_recheck_can_judge_is_refused() {
    let quiz = Quiz::shop("");
    let code_of = |args: &[&str]| cli::exec_json(&quiz.world, args).json::<ApiError>().code;
    let (unchecked, agent) = quiz.run(MEND, &[]);
    assert_eq!(
        code_of(&["runs", "recheck", &unchecked.id]),
        "nothing-to-check"
    );
    assert_eq!(
        code_of(&quiz.args(&agent.name, &["--proof", "basic", ALLOW])),
        "proof-needed"
    );

    let blocked = quiz
        .world
        .plain_agent(&format!("{MEND}; echo GOAL_STATUS: blocked"));
    let run = cli::run(&quiz.world, &quiz.args(&blocked.name, &CHECK));
    assert_eq!(code_of(&["runs", "recheck", &run.id]), "nothing-to-check");
}
