//! Checks that are missing, hide a failure, or do more than judge.

use goalpost_model::{
    evidence::{Level, TriedCheck},
    run::{Run, Status},
};
use serde_json::json;

use super::support::{CHECK, FIX, Quiz, changed, level};
use crate::harness::{TestApp, assert_contains, assert_ending, cli, wait_until};

#[test]
fn a_program_that_is_not_installed_ends_the_run_before_the_agent_starts() {
    for check in [
        "pytest -q",
        "cd tests && CI=1 pytest | tee log",
        "env pytest",
    ] {
        let quiz = Quiz::new();
        let (run, agent) = quiz.run(FIX, &["--done-when", "true", "--done-when", check]);
        assert_ending(&run, Status::Failed, "check-broken");
        assert_eq!(agent.prompts(), [""; 0]);
    }
}

#[test]
fn a_file_that_the_agent_is_yet_to_write_is_ordinary() {
    let write = "echo 'grep 42 answer.txt' > verify.sh; chmod +x verify.sh";
    for check in ["./verify.sh", "sh verify.sh"] {
        let (run, _) = Quiz::new().run(&format!("{FIX}; {write}"), &["--done-when", check]);
        assert_eq!(level(&run), Level::Proven);
        assert_contains(&run.warnings.join("\n"), "verify.sh");
    }
    let (hollow, _) = Quiz::new().run(
        "echo 'exit 0' > verify.sh",
        &["--done-when", "sh verify.sh"],
    );
    assert_eq!(level(&hollow), Level::StillPassing);
}

#[test]
fn no_pipe_and_no_later_command_hides_a_failure_and_each_check_has_its_result() {
    let checks = ["sh tests/run.sh | tee log", "false; true", "echo fine"];
    let mut flags = checks.map(|check| ["--done-when", check]).concat();
    flags.extend(["--max-rounds", "2"]);
    let (run, agent) = Quiz::new().run("true", &flags);

    assert_ending(&run, Status::Stopped, "round-limit");
    let after = &run.evidence.as_ref().unwrap().looks[1];
    let results = after
        .checks
        .iter()
        .map(|check| (check.passed, check.output.as_str()));
    assert_eq!(
        results.collect::<Vec<_>>(),
        [(false, "wanted 42"), (false, ""), (true, "fine")]
    );
    assert_contains(&agent.prompts()[1], "false; true");
}

#[test]
fn what_a_check_writes_or_starts_is_not_the_agents_work() {
    let check =
        "cat; sleep 600 & date > report.txt; echo x >> .gitignore; touch a.tmp; sh tests/run.sh";
    let quiz = Quiz::new();
    let work = format!("test ! -e report.txt && {FIX}");
    let (run, _) = quiz.run(&work, &["--done-when", check, "--workspace=in-place"]);

    assert_eq!((level(&run), run.rounds), (Level::Proven, 1));
    assert_eq!(changed(&run), ["answer.txt"]);
    assert_eq!(run.warnings, [""; 0]);
    assert_eq!(quiz.project.read("answer.txt"), "42\n");
    assert!(!quiz.project.has("report.txt") && !quiz.project.has("a.tmp"));
    quiz.world.wait_until_projects_are_quiet();
}

#[test]
fn a_check_that_hangs_or_floods_before_the_work_has_failed() {
    for misbehaviour in ["sleep 600", "yes"] {
        let check = format!("grep 42 answer.txt || {misbehaviour}");
        let (run, agent) = Quiz::new().run(FIX, &["--done-when", &check, "--check-timeout", "2s"]);
        assert_eq!(level(&run), Level::Proven);
        assert_contains(&agent.prompts()[0], "did not end");
    }
}

#[test]
fn without_mounts_the_proof_holds_and_a_failed_setup_shows_its_output() {
    let quiz = Quiz::new();
    quiz.world.uninstall("bwrap");
    let (run, _) = quiz.run(super::support::CHEAT, &CHECK);
    assert_ending(&run, Status::Stopped, "tests-changed");

    quiz.project
        .write("goalpost.toml", "setup = 'echo offline; false'");
    let (run, agent) = quiz.run(FIX, &CHECK);
    assert_ending(&run, Status::Failed, "setup-failed");
    assert_eq!(
        (run.detail.as_deref(), agent.prompts().len()),
        (Some("offline"), 0)
    );
}

#[test]
fn a_check_that_is_tried_leaves_nothing_behind() {
    let quiz = Quiz::new();
    let app = TestApp::serve(&quiz.world);
    let tried = |command: &str| -> TriedCheck {
        let trial = json!({ "project": quiz.project.path_text(), "command": command });
        app.post("/api/project/check", &trial).json()
    };
    let failing = tried("rm answer.txt; sh tests/run.sh");
    assert!(failing.is_installed && !failing.run.passed);
    assert_contains(&failing.run.output, "wanted 42");
    assert!(!tried("pytest").is_installed);
    assert!(quiz.project.has("answer.txt"));
    let copies = quiz.world.goalpost_home.at("copies");
    assert_eq!(copies.read_dir().unwrap().count(), 0);
}

#[test]
fn a_cancel_while_a_look_is_prepared_ends_the_run_as_cancelled() {
    let quiz = Quiz::new();
    quiz.world.uninstall("bwrap");
    let setup = "setup = 'mkdir $TMPDIR/first || { touch $TMPDIR/second; sleep 600; }'";
    quiz.project.write("goalpost.toml", setup);
    let agent = quiz.world.plain_agent(&format!("{FIX}; met"));
    let _owner = cli::spawn(&quiz.world, &quiz.args(&agent.name, &CHECK));
    wait_until("the second copy's setup", || quiz.world.tmp.has("second"));
    let id = cli::runs(&quiz.world).remove(0).id;

    cli::exec(&quiz.world, &["runs", "cancel", &id]);

    let run: Run = cli::exec_json(&quiz.world, &["runs", "wait", &id]).json();
    assert_ending(&run, Status::Cancelled, "cancelled");
}
