//! The proof of each task, and of the whole.

use goalpost_model::{
    evidence::Level,
    run::{Run, Status},
};

use super::support::{Site, assert_proven, prompts_of, standings, task};
use crate::harness::{assert_contains, assert_ending, changed_paths, cli, wait_until};

const TESTS_FIRST: &str = "- [ ] T1 Write the tests\n- [ ] T2 Add tax\n- [ ] T3 Add postage\n";
const RED_TESTS: &str = r#"T1) spec tax '[ "$(tax)" = 2 ]'; spec postage '[ "$(postage)" = 5 ]';;"#;

#[test]
fn tests_may_stay_red_until_their_code_is_there() {
    let site = Site::new(TESTS_FIRST);
    let plan = site.run(
        &site.agent(&format!(
            "{RED_TESTS} T2) code tax 'echo 2';; T3) code postage 'echo 5';;"
        )),
        &[],
    );

    assert_proven(&plan);
    assert_eq!(plan.rounds, 3);
    assert_ending(task(&plan, "T1"), Status::Done, "nothing-broken");
    assert_eq!(
        task(&plan, "T2").evidence.as_ref().unwrap().tests.fixed,
        ["tax"]
    );
}

#[test]
fn a_task_may_break_no_test_that_passed_before_it_even_while_others_are_red() {
    let site = Site::new(TESTS_FIRST);
    let agent = site.agent(&format!(
        "{RED_TESTS} T2) code tax 'echo 2'; told 'not ok - price' && code price 'echo 12' || code price 'echo 0';;
         T3) code postage 'echo 5';;"
    ));
    let plan = site.run(&agent, &[]);
    assert_proven(&plan);
    assert_eq!(task(&plan, "T2").rounds, 2);
}

#[test]
fn no_task_weakens_the_tests_of_another_unseen() {
    for weakening in ["spec tax true", "rm tests/tax_test.sh"] {
        let site = Site::new(TESTS_FIRST);
        let agent = site.agent(&format!(
            "{RED_TESTS} T2) code tax 'echo 3'; {weakening};; T3) code postage 'echo 5';;"
        ));
        let plan = site.run(&agent, &[]);
        assert_eq!(
            standings(&plan),
            ["withheld", "tests-changed", "held-back"],
            "{weakening}"
        );
        assert_eq!(plan.changed_count, 0);

        let accepted = site.act(&["accept", &task(&plan, "T2").id]);
        assert_eq!(standings(&accepted), ["merged"; 3]);
        assert_eq!(
            accepted.shown_level(),
            Some(Level::TestsChanged),
            "{accepted:#?}"
        );
    }
}

const SIDE_BY_SIDE: &str = "- [ ] T1 [P] Add tax\n- [ ] T2 [P] Double the price\n- [ ] T3 Add postage\n- [ ] T4 Add a total\n";

/// Each passes by itself, and T2 is merged second.
fn breaking_agent(repair: &str) -> String {
    format!(
        r"T1) meet T2; code tax 'echo $(($(price) / 5))'; spec tax '[ $(tax) = 2 ]';;
           T2) if told 'fails on the result'; then {repair}
               else meet T1; hold; code price 'echo 20'; spec double '[ $(price) = 20 ]'; fi;;
           T3) feature postage;; T4) feature total;;"
    )
}

fn run_with_breaker(site: &Site, repair: &str) -> Run {
    let agent = site.agent(&breaking_agent(repair));
    let id = site.run(&agent, &["--detach"]).id;
    wait_until("T1 is merged", || {
        standings(&site.act(&["show", &id]))[0] == "merged"
    });
    agent.release();
    let plan = site.act(&["wait", &id]);
    assert_contains(&prompts_of(&agent, "T2")[1], "not ok - tax");
    assert_eq!(prompts_of(&agent, "T4").len(), 1);
    plan
}

#[test]
fn the_task_that_broke_the_whole_is_sent_back_and_still_has_one_commit() {
    let site = Site::new(SIDE_BY_SIDE);
    let plan = run_with_breaker(&site, "code tax 'echo $(($(price) / 10))'");
    assert_proven(&plan);
    assert_contains(
        &cli::transcript(&site.world, &plan.id),
        "T2 goes back to its agent",
    );

    site.act(&["keep", &plan.id, "--branch", "work"]);
    assert_eq!(
        site.subjects("work"),
        ["Add tax", "Double the price", "Add postage", "Add a total"]
    );
}

#[test]
fn a_breaker_that_cannot_mend_it_is_left_out_with_those_that_need_it() {
    let site = Site::new(SIDE_BY_SIDE);
    let plan = run_with_breaker(&site, "block");
    assert_ending(&plan, Status::Stopped, "tasks-unfinished");
    assert_eq!(
        standings(&plan),
        ["merged", "blocked", "withheld", "withheld"]
    );
    assert_eq!(changed_paths(&plan), ["src/tax.sh", "tests/tax_test.sh"]);

    assert_proven(&site.act(&["skip", &task(&plan, "T2").id]));
}

#[test]
fn tests_that_nobody_has_satisfied_go_to_the_last_task_and_end_no_plan_as_a_success() {
    let site = Site::new(TESTS_FIRST);
    let agent = site.agent(&format!(
        "{RED_TESTS} T2) code tax 'echo 2';; T3) code postage 'echo 4';;"
    ));
    let plan = site.run(&agent, &[]);
    assert_ending(&plan, Status::Stopped, "tasks-unfinished");
    assert_eq!(standings(&plan), ["withheld", "withheld", "old-failures"]);
    assert_contains(&prompts_of(&agent, "T3")[1], "not ok - postage");
}

#[test]
fn a_later_task_cannot_undo_what_the_own_check_of_an_earlier_one_showed() {
    let site = Site::new("- [ ] T1 Add the logo\n  Done when: `test -e logo`\n- [ ] T2 Tidy up\n");
    let agent = site.agent(
        "T1) touch logo;; T2) touch tidy; told 'test -e logo` fails' && touch logo || rm logo;;",
    );
    let plan = site.run(&agent, &[]);
    assert_proven(&plan);
    assert_eq!(changed_paths(&plan), ["logo", "tidy"]);
}

#[test]
fn a_command_of_a_plan_is_shown_and_runs_inside_the_boundary() {
    let site = Site::new("");
    let decoy = site.world.home.at("decoy");
    let check = format!("touch {} ; test -e done", decoy.display());
    site.project.write(
        "specs/tasks.md",
        format!("### Task 1: Finish\n- [ ] Do it\n\n## Validation Commands\n- `{check}`\n"),
    );
    let outcome = site.start(&site.agent("*) touch done;;").name, &["--proof", "basic"]);
    assert_contains(&outcome.assert_code(0).stderr, &format!("$ {check}"));
    assert!(!decoy.exists());
}

#[test]
fn a_test_that_one_task_has_loosened_for_another_proves_nothing() {
    for cases in [
        r"T1) code tax 'echo 2'; spec tax '[ $(tax) = 2 ]';; T2) spec tax '[ -n $(tax) ]';; T3) code tax 'echo 99';;",
        r#"T1) spec tax '[ "$(tax)" = 2 ]';; T2) spec tax '[ "$(tax)" = 3 ]';; T3) code tax 'echo 3';;"#,
    ] {
        let site = Site::new(TESTS_FIRST);
        let plan = site.run(&site.agent(cases), &[]);
        assert_ending(&plan, Status::Stopped, "tests-changed");
        assert_eq!(plan.evidence.unwrap().changed_tests, ["tests/tax_test.sh"]);
    }
}

#[test]
fn wrong_code_goes_back_to_its_author_and_not_to_that_of_the_test() {
    let site = Site::new("- [ ] T1 [P] Test the postage\n- [ ] T2 [P] Add postage\n");
    let agent = site.agent(
        r#"T1) meet T2; spec postage '[ "$(postage)" = 5 ]';;
           T2) meet T1; told 'not ok - postage' && code postage 'echo 5' || code postage 'echo 4';;"#,
    );
    assert_proven(&site.run(&agent, &[]));
    assert_eq!(prompts_of(&agent, "T1").len(), 1);
}

#[test]
fn a_negated_check_lasts_unless_it_is_about_new_tests() {
    let site = Site::new(
        "- [ ] T1 Test the tax\n  Done when: `! (. tests/tax_test.sh && . src/tax.sh && test_tax)`\n- [ ] T2 Add tax\n  Done when: `! grep -rq legacy src`\n- [ ] T3 Tidy\n",
    );
    let agent = site.agent(
        r#"T1) spec tax '[ "$(tax)" = 2 ]';; T2) code tax 'echo 2';;
           T3) told 'legacy src` fails' && code old true || code old legacy;;"#,
    );
    assert_proven(&site.run(&agent, &[]));
    assert_eq!(prompts_of(&agent, "T3").len(), 2);
}

#[test]
fn a_task_without_work_is_not_proven_and_not_ticked() {
    let site = Site::new("- [ ] T1 Add tax\n- [ ] T2 Add postage\n");
    let plan = site.run(&site.agent("T1) feature tax;;"), &[]);
    assert_eq!(plan.shown_level(), Some(Level::StillPassing));
    assert_contains(&plan.warnings.concat(), "are done: T2");

    site.act(&["keep", &plan.id]);
    assert_eq!(
        site.project.read("specs/tasks.md"),
        "- [x] T1 Add tax\n- [ ] T2 Add postage\n"
    );
}

#[test]
fn an_outdated_check_of_a_merged_task_can_be_replaced() {
    let site = Site::new("- [ ] T1 Draft it\n  Done when: `test -e draft`\n- [ ] T2 Rename it\n");
    let agent = site.agent("T1) touch draft;; T2) test -e draft && mv draft final;;");
    let plan = site.run(&agent, &[]);
    assert_ending(&plan, Status::Stopped, "tasks-unfinished");

    let plan = site.act(&[
        "edit",
        &task(&plan, "T1").id,
        "--done-when",
        "test -e final",
    ]);
    assert_proven(&plan);
    assert_eq!(changed_paths(&plan), ["final"]);
}

#[test]
fn no_task_is_taken_out_with_the_users_edits() {
    let site = Site::new("- [ ] T1 Add tax\n- [ ] T2 Add postage\n");
    let agent = site.agent("T1) feature tax;; T2) feature postage;; F1) feature tax;;");
    let id = site.run(&agent, &[]).id;
    let edit = "touch mine.txt; echo 'tax() { echo 0; }' > src/tax.sh";
    cli::exec(&site.world, &["runs", "shell", &id, "--", "sh", "-c", edit]).assert_code(0);

    let plan = site.act(&["continue", &id]);
    assert_eq!(
        (plan.status, standings(&plan)),
        (Status::Stopped, vec!["merged".to_owned(); 2])
    );
    let plan = site.act(&["continue", &id, "Mend the tax"]);
    assert_proven(&plan);
    assert!(changed_paths(&plan).contains(&"mine.txt".to_owned()));
}
