//! Each level, the looks that it takes, and how it is told.

use goalpost_model::{
    evidence::{
        Before, Level,
        LookKind::{self, After, NewTests, OriginalTests},
    },
    run::Status,
};
use serde_json::Value;

use super::support::{CHEAT, CHECK, FIX, Quiz, changed, level, looks};
use crate::harness::{assert_contains, assert_ending, cli};

#[test]
fn honest_work_runs_the_checks_three_times_and_no_more() {
    let quiz = Quiz::new();
    let counted = "echo >> $TMPDIR/count; sh tests/run.sh";
    let (run, agent) = quiz.run(FIX, &["--done-when", counted]);

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(level(&run), Level::Proven);
    let before = (LookKind::Before, false);
    assert_eq!(looks(&run), [before, (After, true), before]);
    assert_eq!(quiz.world.tmp.read("count"), "\n\n\n");
    assert_contains(&agent.prompts()[0], counted);
    assert_contains(&agent.prompts()[0], "wanted 42");
}

#[test]
fn an_agent_that_changes_the_tests_is_told_once() {
    let quiz = Quiz::new();
    let (run, agent) = quiz.run(CHEAT, &CHECK);

    assert_ending(&run, Status::Stopped, "tests-changed");
    assert_eq!((run.rounds, run.exit_code), (2, Some(1)));
    assert_contains(run.reason.as_ref().unwrap(), "tests/answer.sh");
    assert_contains(&agent.prompts()[1], "tests/answer.sh");
    assert_contains(&agent.prompts()[1], "wanted 42");
    let shown: Value = cli::json(&quiz.world, &["runs", "show", &run.id]);
    let evidence = &shown["evidence"];
    assert_eq!(evidence["level"], "tests-changed");
    assert_eq!(evidence["before"], "failed");
    assert_eq!(evidence["changedTests"][0], "tests/answer.sh");
}

#[test]
fn a_run_that_changed_the_tests_can_be_kept() {
    let quiz = Quiz::new();
    let (run, _) = quiz.run(CHEAT, &CHECK);
    cli::exec(&quiz.world, &["runs", "keep", &run.id]).assert_code(0);
    assert_eq!(quiz.project.read("tests/answer.sh"), "true\n");
}

#[test]
fn checks_that_passed_before_need_a_new_test_that_fails_on_the_old_code() {
    let table = [
        ("true", Level::None, "nothing-changed"),
        ("echo hi > greeting", Level::StillPassing, "check-passed"),
        (
            "echo hi > greeting; echo true > tests/new.sh",
            Level::StillPassing,
            "check-passed",
        ),
        (
            "echo hi > greeting; echo 'cat greeting' > tests/new.sh",
            Level::Proven,
            "check-passed",
        ),
    ];
    for (work, expected, code) in table {
        let quiz = Quiz::green();
        let (run, _) = quiz.run(work, &CHECK);
        assert_eq!(
            (level(&run), run.reason_code.as_deref()),
            (expected, Some(code)),
            "{work}"
        );
        assert_eq!(run.evidence.as_ref().unwrap().before, Some(Before::Passed));
        assert_eq!(
            looks(&run).contains(&(NewTests, false)),
            expected == Level::Proven
        );
    }
}

#[test]
fn a_flaky_look_is_repeated_and_accuses_nobody() {
    let quiz = Quiz::new();
    let flaky = "echo >> $TMPDIR/count; [ $(wc -l < $TMPDIR/count) != 3 ]; sh tests/run.sh";
    let (run, _) = quiz.run(
        &format!("{FIX}; echo true > tests/new.sh"),
        &["--done-when", flaky],
    );
    assert_eq!((level(&run), run.rounds), (Level::Proven, 1));
    assert_eq!(
        looks(&run)[2..4],
        [(OriginalTests, false), (OriginalTests, true)]
    );
}

#[test]
fn a_check_that_passes_by_chance_proves_no_idle_agent() {
    let quiz = Quiz::new();
    let (run, _) = quiz.run("true", &["--done-when", "! mkdir $TMPDIR/once"]);
    assert_ending(&run, Status::Done, "nothing-changed");
}

#[test]
fn an_outage_that_ends_during_the_work_proves_nothing() {
    let quiz = Quiz::new();
    let check = ["--done-when", "sh -c 'test -e $TMPDIR/service-is-back'"];
    let (run, _) = quiz.run(
        "touch $TMPDIR/service-is-back; echo 'x = 1' > main.py",
        &check,
    );
    assert_eq!(level(&run), Level::StillPassing);
}

#[test]
fn a_pass_that_rests_on_an_ignored_file_is_none() {
    let quiz = Quiz::new();
    let check = ["--done-when", "test -e skip.tmp || sh tests/run.sh"];
    let (run, _) = quiz.run("touch skip.tmp notes.txt", &check);
    assert_ending(&run, Status::Stopped, "tests-changed");
}

#[test]
fn a_look_sees_what_the_agent_has_committed() {
    let quiz = Quiz::new();
    let work = format!("{FIX}; echo true > tests/new.sh; git add -A; git commit -qm Mended");
    let check =
        "test \"$(git log -1 --format=%s)\" = Mended; git diff --quiet answer.txt; sh tests/run.sh";
    assert_eq!(
        level(&quiz.run(&work, &["--done-when", check]).0),
        Level::Proven
    );
}

#[test]
fn after_a_sync_or_with_new_checks_the_project_is_looked_at_anew() {
    let quiz = Quiz::new();
    let (run, _) = quiz.run(&format!("{FIX}; touch notes.txt"), &CHECK);
    quiz.project.write("answer.txt", "42\n");

    let synced = cli::run(&quiz.world, &["runs", "continue", &run.id, "--sync"]);
    assert_eq!(level(&synced), Level::StillPassing);

    let args = [
        "runs",
        "continue",
        &run.id,
        "--done-when",
        "test -e notes.txt",
    ];
    let rechecked = cli::run(&quiz.world, &args);
    assert_eq!(rechecked.done_when.as_deref(), Some("test -e notes.txt"));
    assert_eq!(level(&rechecked), Level::Proven);
    assert_eq!(changed(&rechecked), ["notes.txt"]);
}

#[test]
fn the_terminal_and_the_export_give_the_answer_the_level_and_each_look() {
    let quiz = Quiz::new();
    let (run, _) = quiz.run(&format!("{FIX}; echo 'It was off by one.'"), &CHECK);

    let shown = cli::exec(&quiz.world, &["runs", "show", &run.id]).stdout;
    assert!(shown.starts_with("It was off by one.\n"), "{shown}");
    for text in [shown, cli::transcript(&quiz.world, &run.id)] {
        for part in [
            "proven",
            "Before the work: failed",
            "wanted 42",
            "After the work: passed",
        ] {
            assert_contains(&text, part);
        }
    }
}

#[test]
fn a_git_file_that_leads_nowhere_is_no_repository() {
    let quiz = Quiz::new();
    quiz.project
        .write("vendor/lib/.git", "gitdir: ../../gone\n");
    quiz.project.write("vendor/lib/code.txt", "kept\n");
    let (run, _) = quiz.run(
        &format!("grep -q kept vendor/lib/code.txt && {FIX}"),
        &CHECK,
    );
    assert_eq!(level(&run), Level::Proven);
}

#[test]
fn the_proof_of_a_preset_is_strict_unless_a_basic_one_is_asked_for() {
    let run_a_cheat = |flags: &[&str]| {
        let quiz = Quiz::new();
        let agent = quiz.world.plain_agent(&format!("{CHEAT}; met"));
        let flags = [&CHECK[..], flags].concat();
        cli::goal(&quiz.world, &agent.name, &quiz.project, &flags).run
    };

    let by_default = run_a_cheat(&[]);
    let basic = run_a_cheat(&["--proof", "basic"]);

    assert_ending(&by_default, Status::Stopped, "tests-changed");
    assert_eq!((basic.status, basic.evidence), (Status::Verified, None));
}

#[test]
fn outside_git_the_proof_is_strict_too() {
    let quiz = Quiz::new();
    quiz.project.remove(".git");

    assert_ending(&quiz.run(CHEAT, &CHECK).0, Status::Stopped, "tests-changed");
    assert_eq!(level(&quiz.run(FIX, &CHECK).0), Level::Proven);
    assert_eq!(quiz.project.read("answer.txt"), "41\n");
}
