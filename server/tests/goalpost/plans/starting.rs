//! From a file, a sentence or a list to what is started.

use goalpost_model::{backlog::BacklogRuns, plan::TaskList};
use serde_json::{Value, json};

use super::support::{Site, assert_proven};
use crate::{
    harness::{assert_contains, assert_in_order, cli},
    night::support::assert_refused,
};

#[test]
fn a_dry_run_gives_the_tasks_and_starts_nothing() {
    let site =
        Site::new("- [ ] T1 Add tax\n  Done when: `make tax`\n- [ ] T2 Add postage\n  After: T1\n");
    let list: Value = site.start("nobody", &["--dry-run"]).assert_code(0).json();
    let tasks = list["tasks"].as_array().unwrap().iter();
    let short: Vec<Value> = tasks
        .map(|task| json!([task["id"], task["title"], task["after"], task["checks"]]))
        .collect();
    assert_eq!(
        short,
        [
            json!(["T1", "Add tax", [], ["make tax"]]),
            json!(["T2", "Add postage", ["T1"], []])
        ]
    );
    assert!(cli::runs(&site.world).is_empty());
}

#[test]
fn a_bad_plan_names_its_line_and_starts_nothing() {
    let site = Site::new("");
    let agent = site.agent("");
    for (plan, code, cause) in [
        (
            "- [ ] T1 a\n  After: T2\n- [ ] T2 b\n  After: T1\n",
            "backlog-invalid",
            "Line 4: These tasks wait for each other",
        ),
        (
            "- [ ] T1 a\n  After: T9\n",
            "backlog-invalid",
            "Line 2: No task has the id T9",
        ),
        (
            "- [ ] T1 a\n- [ ] T1 b\n",
            "backlog-invalid",
            "Line 2: The id T1",
        ),
        ("- [x] T1 a\n- [x] T2 b\n", "backlog-empty", "line 2"),
        ("{\n\"tasks\": [\n{]}", "backlog-invalid", "Line 3"),
        (&"- [ ] a\n".repeat(201), "too-large", "Line 201"),
        (
            "- [ ] T1 a\n- [ ] T2 b\n  Done when: `make &`\n",
            "check-invalid",
            "Line 2",
        ),
    ] {
        site.project.write("specs/tasks.md", plan);
        assert_refused(site.start(&agent.name, &[]).assert_code(2), code, cause);
    }
    assert!(cli::runs(&site.world).is_empty());
}

#[test]
fn an_agent_drafts_a_plan_without_writing_and_that_plan_can_be_started() {
    let site = Site::new("");
    let draft = "# Basket\n\n- [ ] T1 Add tax\n  Done when: `test -e src/fT1.sh`\n- [ ] T2 Add postage\n  After: none";
    let planner = site.world.plain_agent(&format!(
        "touch src/x && exit 1; echo 'I looked.\n<plan>\n{draft}\n</plan>'; met"
    ));
    let args = [
        "plan",
        "--draft",
        "Build a basket",
        "--agent",
        &planner.name,
        "--project",
        site.project.path_text(),
    ];
    let outcome = cli::exec(&site.world, &args);
    assert_eq!(outcome.assert_code(0).stdout.trim(), draft);
    assert_in_order(&planner.prompts()[0], &["Build a basket", "Done when:"]);

    site.project.write("specs/tasks.md", &outcome.stdout);
    assert_proven(&site.run(&site.agent("*) feature f$task;;"), &[]));
}

#[test]
fn a_presets_command_is_a_task_once_its_skill_is_installed() {
    let site = Site::new("- [ ] T1 Add tax\n- [ ] T2 /shine:polish the basket\n");
    let package = site.world.preset(
        "shine",
        &json!([{ "id": "polish", "prompt": "/polish {topic}", "skill": "polish" }]),
    );
    package.write(
        "task-preset.json",
        json!({ "requirements": [{ "type": "skill", "name": "polish" }] }).to_string(),
    );
    cli::exec(
        &site.world,
        &["preset", "add", package.path_text(), "--yes"],
    )
    .assert_code(0);
    let agent = site
        .agent("T1) feature tax;; T2) told 'Rub it twice' && told 'the basket' && feature shine;;");

    let list: TaskList = site.start(&agent.name, &["--dry-run"]).json();
    assert_eq!(
        list.tasks[1].command.as_ref().unwrap().has_skill,
        Some(false)
    );
    assert_refused(
        site.start(&agent.name, &[]).assert_code(3),
        "requirement-unmet",
        "Line 2",
    );

    site.world.skill("polish", "Rub it twice.");
    let plan = site.run(&agent, &[]);
    assert_eq!(
        (plan.tasks[1].preset.as_str(), plan.changed_count),
        ("shine", 4)
    );
}

#[test]
fn an_item_of_a_backlog_has_its_own_check_and_starts_on_what_it_needs() {
    let list = "1. Add tax\n   Done when: `test -e tax`\n2. Add a total\n   After: 1\n\nFor all of them: never touch migrations/\n";
    let site = Site::new(list);
    let agent = site
        .world
        .plain_agent("if [ -e tax ]; then touch total; else touch tax; fi; met");
    let file = site.project.at("specs/tasks.md");
    let outcome = site.exec(&["backlog", file.to_str().unwrap(), "--agent", &agent.name]);
    let BacklogRuns { runs } = outcome.assert_code(0).json();

    assert_eq!(
        runs.iter()
            .map(|run| run.done_when.as_deref())
            .collect::<Vec<_>>(),
        [Some("test -e tax"), None]
    );
    assert_contains(&agent.prompts()[1], "never touch migrations/");
    site.act(&["keep", &runs[1].id, "--as", "commit"]);
    assert_eq!(site.subjects("main"), ["Add tax", "Add a total"]);
}
