//! A second agent that must approve.

use goalpost_model::{ApiError, run::Status};

use super::support::{CHECK, FIX, Quiz, changed};
use crate::harness::{assert_contains, assert_ending, cli};

const REFUSE: &str = "printf -- '- Add a note\\nGOAL_STATUS: continue\\n'";

#[test]
fn the_worker_gets_the_list_and_goes_on_until_the_reviewer_approves() {
    let quiz = Quiz::new();
    let reviewer = quiz.world.plain_agent(&format!(
        "if test -e note; then echo Good.; met; else {REFUSE}; fi"
    ));
    let work = format!("{FIX}; grep -q 'Add a note' $prompt && touch note; echo Done.");
    let (run, _) = quiz.run(
        &work,
        &[&CHECK[..], &["--reviewer", &reviewer.name]].concat(),
    );

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(
        (run.rounds, run.answer.as_deref()),
        (2, Some("Done.\nFinished."))
    );
    assert_eq!(
        run.reviewer_verdict.as_ref().unwrap().text,
        "Good.\nFinished."
    );
    for part in ["Find the answer", "+42", "proven", "wanted 42"] {
        assert_contains(&reviewer.prompts()[0], part);
    }
    assert!(!reviewer.prompts()[1].contains("Add a note"));
}

#[test]
fn it_judges_a_goal_without_a_check_and_writes_nothing() {
    for is_enforced in [true, false] {
        let quiz = Quiz::new();
        if !is_enforced {
            quiz.world.uninstall("bwrap");
        }
        let reviewer = quiz
            .world
            .plain_agent("touch mine 2>/dev/null; grep -q 42 answer.txt && met");
        let (run, _) = quiz.run(FIX, &["--reviewer", &reviewer.name]);

        assert_ending(&run, Status::Verified, "check-passed");
        assert_eq!((changed(&run), &run.evidence), (vec!["answer.txt"], &None));
    }
}

#[test]
fn one_that_refuses_fails_or_gives_no_verdict_has_not_approved() {
    for script in [
        REFUSE,
        "exit 3",
        "echo 'Looks fine to me.'",
        "cat $prompt",
        "true",
    ] {
        let quiz = Quiz::new();
        let reviewer = quiz.world.plain_agent(script);
        let flags = ["--reviewer", &reviewer.name, "--max-rounds", "2"];
        let (run, _) = quiz.run(FIX, &[&CHECK[..], &flags].concat());

        assert_ending(&run, Status::Stopped, "review-refused");
        assert_eq!(run.word_in_list(), "stopped");
        assert_eq!(reviewer.prompts().len(), 2, "{script}");
    }
}

#[test]
fn an_unknown_reviewer_is_refused_at_once() {
    let quiz = Quiz::new();
    let agent = quiz.world.plain_agent("met");
    let outcome = cli::exec_json(
        &quiz.world,
        &quiz.args(&agent.name, &["--reviewer", "codx"]),
    );
    let error: ApiError = outcome.assert_code(2).json();
    assert_contains(&error.fields["reviewer"], "codx");
    assert_eq!(cli::runs(&quiz.world), []);
}
