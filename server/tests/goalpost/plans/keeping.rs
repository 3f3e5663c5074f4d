//! A plan's one result, and its own file.

use goalpost_model::{copy::Review, run::Run};

use super::support::{Site, assert_proven, prompts_of, standings};
use crate::harness::{assert_contains, cli};

const PLAN: &str = "# Basket\r\n\r\n- [x] T1 Plan it\r\n- [ ] T2 Add tax\r\n- [ ] T3 Add postage\r\n- [ ] T4 Add a total\r\n";
const FEATURES: &str = "T2) feature tax;; T3) feature postage;; T4) feature total;;";
const SUBJECTS: [&str; 3] = ["Add tax", "Add postage", "Add a total"];

#[test]
fn each_commit_has_one_task_and_its_tick() {
    for (flags, branch) in [
        (&["--branch", "work"][..], "work"),
        (&["--as", "commit"], "main"),
    ] {
        let site = Site::new(PLAN);
        let plan = site.run(&site.agent(FEATURES), &[]);
        assert_eq!(
            site.act(&[&["keep", &plan.id], flags].concat()).review,
            Some(Review::Kept)
        );

        assert_eq!(site.subjects(branch), SUBJECTS);
        let second = site
            .project
            .git(&["show", "--format=", &format!("{branch}~1")]);
        assert_contains(&second, "+- [x] T3 Add postage\r\n - [ ] T4");
        assert_eq!(second.matches("diff --git").count(), 3);
        assert_eq!(site.project.git(&["status", "--short"]), "");
        assert_eq!(site.world.goalpost_home.folder("copies").listing().len(), 0);
    }
}

#[test]
fn a_file_that_the_user_has_edited_is_ticked_where_it_lies_and_undo_takes_that_back() {
    let site = Site::new(PLAN);
    let plan = site.run(&site.agent(FEATURES), &[]);
    let edited = format!("{PLAN}- [ ] T5 Add gift wrap\r\n");
    site.project.write("specs/tasks.md", &edited);

    site.act(&["keep", &plan.id]);
    assert_eq!(
        site.project.read("specs/tasks.md"),
        edited.replacen("[ ]", "[x]", 3)
    );
    site.act(&["undo", &plan.id]);
    assert_eq!(site.project.read("specs/tasks.md"), edited);

    site.act(&["keep", &plan.id, "--as", "commit"]);
    assert_eq!(site.subjects("main"), SUBJECTS);
    assert_eq!(
        site.project.git(&["status", "--short"]).trim(),
        "M specs/tasks.md"
    );
}

#[test]
fn a_partly_finished_plan_is_kept_as_far_as_it_is_proven_and_its_file_starts_the_rest() {
    let site = Site::new(PLAN);
    let plan = site.run(
        &site.agent("T2) feature tax;; T3) spec postage false;; T4) block;;"),
        &[],
    );
    assert_eq!(standings(&plan), ["merged", "withheld", "blocked"]);

    site.act(&["keep", &plan.id, "--as", "commit"]);
    assert_eq!(site.subjects("main"), ["Add tax"]);
    let rest = site.run(&site.agent(FEATURES), &[]);
    assert_eq!(
        rest.tasks
            .iter()
            .map(|task| &task.title)
            .collect::<Vec<_>>(),
        SUBJECTS[1..]
    );
}

#[test]
fn after_a_sync_the_conflict_is_with_the_task_that_has_it() {
    let site = Site::new(PLAN);
    let agent = site.agent(&FEATURES.replace(
        "feature postage",
        "feature postage; told '<conflicts>' && echo both > NEWS || echo run > NEWS",
    ));
    let plan = site.run(&agent, &[]);
    site.project
        .shell("echo mine > NEWS; git add NEWS; git commit -qm Mine");
    assert_contains(
        &site
            .exec(&["runs", "keep", &plan.id, "--as", "commit"])
            .assert_code(1)
            .stdout,
        "keep-conflict",
    );

    assert_proven(&site.act(&["continue", &plan.id, "--sync"]));
    assert_eq!(
        ["T2", "T3", "T4"].map(|id| prompts_of(&agent, id).len()),
        [1, 2, 1]
    );
    site.act(&["keep", &plan.id, "--as", "commit"]);
    assert_eq!(site.subjects("main")[1..], SUBJECTS);
    assert_eq!(site.project.read("NEWS"), "both\n");
}

#[test]
fn an_edit_by_hand_outlasts_a_further_task() {
    let site = Site::new(PLAN);
    let plan = site.run(&site.agent(&format!("{FEATURES} F1) feature gift;;")), &[]);
    cli::exec(
        &site.world,
        &["runs", "shell", &plan.id, "--", "touch", "by-hand"],
    )
    .assert_code(0);
    assert_proven(&site.act(&["continue", &plan.id, "Add gift wrap", "--sync"]));
    site.act(&["keep", &plan.id]);
    assert!(site.project.has("by-hand") && site.project.has("src/gift.sh"));
}

#[test]
fn a_plan_keeps_itself_only_when_all_of_it_has_succeeded() {
    let site = Site::new(PLAN);
    let agent =
        site.agent(&FEATURES.replace("feature total", "told Onward && feature total || block"));
    let plan = site.run(&agent, &["--keep", "commit"]);
    assert_eq!(
        (plan.review, site.subjects("main").len()),
        (Some(Review::Pending), 0)
    );

    let kept: Run = site
        .exec(&["runs", "continue", &plan.id, "Onward"])
        .assert_code(0)
        .json();
    assert_eq!(kept.review, Some(Review::Kept));
    assert_eq!(site.subjects("main"), SUBJECTS);
}
