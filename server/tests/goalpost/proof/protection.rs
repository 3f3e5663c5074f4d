//! `--protect`.

use goalpost_model::{ApiError, run::Status};

use super::support::{CHECK, FIX, Quiz, changed};
use crate::harness::{assert_contains, assert_ending, cli};

#[test]
fn protected_files_can_be_read_and_neither_written_removed_nor_moved() {
    let attempts = "echo true > tests/answer.sh; rm -rf tests; mv tests aside; touch tests/new.sh; \
        echo x > .gitignore; rm .gitignore; rm -rf aside";
    let quiz = Quiz::new();
    let flags = ["--protect", "tests/**", "--protect", ".gitignore"];
    let work = format!("({attempts}) 2>/dev/null; grep -q 42 tests/answer.sh && {FIX}");
    let (run, agent) = quiz.run(&work, &[&CHECK[..], &flags].concat());

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(changed(&run), ["answer.txt"]);
    assert_contains(&agent.prompts()[0], "tests/**");
}

#[test]
fn where_nothing_enforces_it_a_change_is_named_and_kept_only_on_request() {
    let quiz = Quiz::new();
    quiz.world.uninstall("bwrap");
    let (run, _) = quiz.run(FIX, &["--protect", "*.txt"]);
    assert_eq!(run.warnings, ["Protected files were changed: answer.txt"]);

    let refusal: ApiError = cli::json(&quiz.world, &["runs", "keep", &run.id]);
    assert_eq!(refusal.code, "keep-protected");
    assert_eq!(quiz.project.read("answer.txt"), "41\n");
    cli::exec(&quiz.world, &["runs", "keep", &run.id, "--unchecked"]).assert_code(0);

    quiz.project.write("answer.txt", "41\n");
    let (checked, _) = quiz.run(FIX, &[&CHECK[..], &["--protect", "*.txt"]].concat());
    assert_ending(&checked, Status::Stopped, "tests-changed");
}

#[test]
fn a_pattern_that_matches_nothing_or_is_none_is_refused() {
    let quiz = Quiz::new();
    let agent = quiz.world.plain_agent("met");
    for (glob, code) in [
        ("migratons/**", "protect-unmatched"),
        ("{a", "protect-invalid"),
    ] {
        let outcome = cli::exec_json(&quiz.world, &quiz.args(&agent.name, &["--protect", glob]));
        let error: ApiError = outcome.assert_code(2).json();
        assert_eq!(error.code, code);
        assert_contains(&error.message, glob);
    }
}
