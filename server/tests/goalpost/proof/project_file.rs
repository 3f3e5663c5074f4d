//! `goalpost.toml` and `goalpost init`.

use goalpost_model::{copy::Workspace, run::Status};

use super::support::{FIX, Quiz};
use crate::harness::{assert_contains, assert_ending, cli};

const FILE: &str =
    "done_when = ['sh tests/run.sh', 'true']\nworkspace = 'in-place'\n[limits]\nmax_rounds = 2\n";

#[test]
fn it_gives_defaults_that_flags_override_and_the_agent_cannot() {
    let quiz = Quiz::new();
    quiz.project.write("goalpost.toml", FILE);

    let (run, _) = quiz.run("echo 'done_when = \"true\"' > goalpost.toml", &[]);
    assert_ending(&run, Status::Stopped, "round-limit");
    assert_eq!((run.workspace, run.rounds), (Workspace::InPlace, 2));
    let continued = cli::run(&quiz.world, &["runs", "continue", &run.id]);
    assert_eq!(
        continued.all_checks().collect::<Vec<_>>(),
        ["sh tests/run.sh", "true"]
    );

    quiz.project.write("goalpost.toml", FILE);
    let (run, _) = quiz.run(FIX, &["--done-when", "", "--workspace", "copy"]);
    assert_eq!((run.status, run.workspace), (Status::Done, Workspace::Copy));
}

#[test]
fn init_writes_checks_that_run_and_overwrites_nothing() {
    let quiz = Quiz::new();
    quiz.project
        .write("test_answer.py", "def test_answer(): pass");
    quiz.project.write(".gitignore", ".venv\n");
    quiz.project.script(".venv/bin/pytest", "sh tests/run.sh");
    let init = ["init", "--project", quiz.project.path_text()];
    assert_contains(
        &cli::exec(&quiz.world, &init).assert_code(0).stdout,
        ".venv/bin/pytest",
    );

    assert_ending(&quiz.run(FIX, &[]).0, Status::Verified, "check-passed");

    quiz.project.write("goalpost.toml", "# Mine.\n");
    assert_contains(
        &cli::exec(&quiz.world, &init).assert_code(1).stderr,
        "exists already",
    );
    assert_eq!(quiz.project.read("goalpost.toml"), "# Mine.\n");
}

#[test]
fn an_unknown_agent_is_traced_to_the_file() {
    let quiz = Quiz::new();
    quiz.project.write("goalpost.toml", "agent = 'clod'\n");
    let goal = ["goal", "Fix it", "--project", quiz.project.path_text()];
    let refusal = cli::exec(&quiz.world, &goal).stderr;
    assert_contains(&refusal, "In goalpost.toml");
    assert_contains(&refusal, "clod");
}
