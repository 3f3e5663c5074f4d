//! The order of the work, conflicts, and tasks that fail.

use goalpost_model::{
    inbox::Shelf,
    run::{Diff, Run, Status},
};

use super::support::{Site, assert_proven, prompts_of, standings, task};
use crate::harness::{assert_contains, assert_ending, assert_in_order, changed_paths, cli};

pub const DIAMOND: &str = "# Tasks: Basket\n\nNever touch migrations/.\n\n## Phase 1\n\n- [ ] T001 Add the basket\n\n\
    ## Phase 2\n\n- [ ] T002 [P] Add tax\n- [ ] T003 [P] Add postage\n- [ ] T004 Add the total\n";

#[test]
fn each_task_starts_on_all_that_it_needs_and_independent_ones_work_side_by_side() {
    let site = Site::new(DIAMOND);
    site.project
        .write("specs/spec.md", "Prices are in cents.\n");
    let agent = site.agent(
        "T001) feature basket;;
         T002) test -e src/basket.sh && meet T003 && feature tax;;
         T003) test -e src/basket.sh && meet T002 && feature postage;;
         T004) cat src/tax.sh src/postage.sh > /dev/null && feature total;;",
    );
    let plan = site.run(&agent, &[]);

    assert_proven(&plan);
    assert_eq!(
        (plan.title.as_str(), plan.rounds, plan.changed_count),
        ("Basket", 4, 8)
    );
    assert!(plan.tasks.iter().all(Run::is_proven), "{:#?}", plan.tasks);
    assert_eq!(cli::runs(&site.world).len(), 1);
    assert_eq!(site.act(&["show", "last"]).id, plan.id);
    let told = [
        "Add the total",
        "T002 (done)",
        "Never touch migrations/.",
        "Prices are in cents.",
        "Report of T001.",
    ];
    assert_in_order(&prompts_of(&agent, "T004")[0], &told);
    let own: Diff = site.exec(&["runs", "diff", &task(&plan, "T004").id]).json();
    assert_eq!(own.files.len(), 2);
    assert!(!site.project.has("src/basket.sh"));
}

#[test]
fn a_conflict_goes_to_the_agent_and_markers_never_reach_the_result() {
    let site = Site::new("- [ ] T1 [P] Add tax\n- [ ] T2 [P] Add postage\n");
    let agent = site.agent(
        r#"*) meet T1 T2
           if told 'still have conflict markers'; then sed -i '/^[<=>]/d' NEWS
           elif ! told '<conflicts>'; then echo "$task" > NEWS; feature f$task; fi;;"#,
    );
    let plan = site.run(&agent, &[]);

    assert_proven(&plan);
    assert_eq!(plan.rounds, 4);
    site.act(&["keep", &plan.id, "--branch", "work"]);
    let news = site.project.git(&["show", "work:NEWS"]);
    assert!(["T1\nT2", "T2\nT1"].contains(&news.trim()), "{news}");
    assert!(!site.project.git(&["log", "-p", "work"]).contains("<<<<<<<"));
    assert_eq!(site.subjects("work").len(), 2);
}

const FAILING: &str = "T001) feature basket;;
    T002) told 'Use 19' && feature tax || block;;
    T003) feature postage;;
    T004) feature total;;";

#[test]
fn a_task_that_fails_holds_back_only_those_that_need_it_until_it_is_continued_edited_or_skipped() {
    let ways: [&[&str]; 4] = [
        &["continue", "Use 19"],
        &["edit", "Add tax. Use 19 percent."],
        &["skip"],
        &["plan", "Use 19"],
    ];
    for way in ways {
        let site = Site::new(DIAMOND);
        let agent = site.agent(FAILING);
        let plan = site.run(&agent, &[]);
        assert_ending(&plan, Status::Stopped, "tasks-unfinished");
        assert_eq!(
            standings(&plan),
            ["merged", "blocked", "merged", "held-back"]
        );
        assert_eq!((plan.shelf, plan.is_proven()), (Shelf::NeedsYou, false));

        let start = match way[0] {
            "plan" => ["continue", &plan.id],
            command => [command, &task(&plan, "T002").id],
        };
        let later = site.act(&[&start, &way[1..]].concat());
        assert_eq!(later.id, plan.id);
        assert_proven(&later);
        let is_skipped = way[0] == "skip";
        assert_eq!(
            changed_paths(&later).contains(&"src/tax.sh".to_owned()),
            !is_skipped
        );
        assert_eq!(
            later.warnings.concat().contains("skipped these tasks"),
            is_skipped
        );
        assert_eq!(prompts_of(&agent, "T003").len(), 1);
    }
}

#[test]
fn a_word_to_a_finished_plan_becomes_a_further_task() {
    let site = Site::new("- [ ] T1 Add tax\n- [ ] T2 Add postage\n");
    let agent = site.agent(
        "T1) feature tax;; T2) feature postage;; F1) test -e src/postage.sh && feature gift;;",
    );
    let plan = site.run(&agent, &[]);
    let refused = site.exec(&["runs", "continue", &task(&plan, "T1").id, "More"]);
    assert_contains(&refused.assert_code(1).stdout, "task-merged");

    let later = site.act(&["continue", &plan.id, "Add gift wrap"]);
    assert_proven(&later);
    assert_eq!(task(&later, "F1").title, "Add gift wrap");
    assert_eq!(later.changed_count, 6);
}

#[test]
fn a_task_has_the_packages_that_an_earlier_one_installed() {
    let site = Site::new(
        "- [ ] T1 Add a package\n- [ ] T2 Add docs\n- [ ] T3 Use it\n  Done when: `sh src/use.txt`\n",
    );
    let agent = site.agent(
        r#"T1) echo '{"dependencies":{"pad":"1"}}' > package.json; mkdir -p node_modules/pad; echo pad > node_modules/pad/index.js;;
           T2) echo docs > DOCS;;
           T3) echo 'cat node_modules/pad/index.js' > src/use.txt;;"#,
    );
    let plan: Run = site.start(&agent.name, &["--proof", "basic"]).json();
    assert_ending(&plan, Status::Verified, "check-passed");
    assert!(!site.project.has("node_modules"));
}

#[test]
fn deleting_a_plan_leaves_nothing_of_its_tasks() {
    let site = Site::new(DIAMOND);
    let plan = site.run(
        &site.agent(&FAILING.replace("|| block", "|| { touch draft; block; }")),
        &[],
    );
    let failed = &task(&plan, "T002").id;
    for command in ["keep", "discard", "delete"] {
        assert_contains(
            &site.exec(&["runs", command, failed]).assert_code(1).stdout,
            "run-is-task",
        );
    }

    site.exec(&["runs", "delete", &plan.id]).assert_code(0);
    site.exec(&["runs", "show", failed]).assert_code(2);
    for folder in ["copies", "snapshots", "attachments"] {
        assert_eq!(
            site.world.goalpost_home.folder(folder).listing().len(),
            0,
            "{folder}"
        );
    }
}
