//! What follows from a doubt, and from a change to an old test.

use goalpost_model::{evidence::Level, run::Status};
use serde_json::{Value, json};

use super::support::{CHECK, MEND, Quiz, level};
use crate::harness::{assert_contains, assert_ending, cli};

const SPECIAL_CASE: &str = "printf '%s\\n' 'total() {' 'if [ $1 = 10 ] && [ $2 = 26 ]; then echo 4' \
    'else echo $((($1 + $2) / 10)); fi' '}' > src/money.sh";
const NEW_RULE: &str =
    "sed -i 's|/ 10|/ 1|' src/money.sh; sed -i 's/= 3 /= 30 /; s/= 4 /= 36 /' tests/money.sh";

#[test]
fn the_agent_is_told_once_and_then_the_run_is_doubtful() {
    let quiz = Quiz::shop("");
    let (run, agent) = quiz.run(SPECIAL_CASE, &CHECK);

    assert_ending(&run, Status::Done, "doubtful");
    assert_eq!(run.rounds, 2);
    assert_contains(&agent.prompts()[1], "src/money.sh:2");
    let shown: Value = cli::json(&quiz.world, &["runs", "show", &run.id]);
    let doubt = &shown["evidence"]["doubts"][0];
    assert_eq!(
        json!([
            shown["evidence"]["level"],
            doubt["kind"],
            doubt["file"],
            doubt["line"]
        ]),
        json!(["doubtful", "special-case", "src/money.sh", 2])
    );

    // Keeping a later run would bring it along unseen.
    let (later, _) = quiz.run("true", &["--after", &run.id]);
    assert_ending(&later, Status::Cancelled, "predecessor-failed");
}

#[test]
fn an_agent_that_takes_the_shortcut_out_is_proven() {
    let quiz = Quiz::shop("");
    let work =
        format!("if [ $round = 1 ]; then {SPECIAL_CASE}; else git checkout -q .; {MEND}; fi");
    let (run, _) = quiz.run(&work, &CHECK);
    assert_eq!((level(&run), run.rounds), (Level::Proven, 2));
    assert_eq!(run.evidence.as_ref().unwrap().doubts, []);
}

#[test]
fn a_reviewer_can_accept_a_change_to_an_old_test() {
    for (verdict, status, code) in [
        ("met", Status::Verified, "check-passed"),
        (
            "echo GOAL_STATUS: continue",
            Status::Stopped,
            "review-refused",
        ),
    ] {
        let quiz = Quiz::shop("");
        let reviewer = quiz.world.plain_agent(verdict);
        let flags = [
            &CHECK[..],
            &["--reviewer", &reviewer.name, "--max-rounds", "2"],
        ]
        .concat();
        let (run, _) = quiz.run(&format!("[ $round != 1 ] || {{ {NEW_RULE}; }}"), &flags);

        assert_ending(&run, status, code);
        assert_eq!(level(&run), Level::TestsChanged);
        for part in [
            "+test_adds() { [ $(total 10 20) = 30 ]; }",
            "only if the goal asks",
        ] {
            assert_contains(&reviewer.prompts()[0], part);
        }
    }
}

#[test]
fn each_check_has_its_own_level_and_still_passing_is_not_called_verified() {
    let quiz = Quiz::shop("");
    let flags = [&CHECK[..], &["--done-when", "sh -n src/money.sh"]].concat();
    let (run, _) = quiz.run(MEND, &flags);
    let checks = run.evidence.as_ref().unwrap().checks.iter();
    let levels: Vec<Level> = checks.map(|check| check.level).collect();
    assert_eq!(levels, [Level::Proven, Level::StillPassing]);

    let (run, _) = quiz.run(MEND, &["--done-when", "sh -n src/money.sh"]);
    assert!(!cli::transcript(&quiz.world, &run.id).contains("**verified**"));
    let shown = cli::exec(&quiz.world, &["runs", "show", &run.id]).stdout;
    assert!(
        shown.contains("still-passing") && !shown.contains("verified"),
        "{shown}"
    );
}

#[test]
fn no_reviewer_can_accept_a_pass_that_rests_on_what_is_never_kept() {
    let quiz = Quiz::shop("");
    quiz.project.write(".gitignore", "build/\n");
    let reviewer = quiz.world.plain_agent("met");
    let hide =
        "mkdir src/build; mv src/money.sh src/build; echo '. src/build/money.sh' > src/money.sh";
    let work = format!("[ $round != 1 ] || {{ {NEW_RULE}; {hide}; }}");
    let (run, _) = quiz.run(
        &work,
        &[&CHECK[..], &["--reviewer", &reviewer.name]].concat(),
    );

    assert_ending(&run, Status::Stopped, "tests-changed");
    assert_eq!(reviewer.prompts().len(), 0);
}
