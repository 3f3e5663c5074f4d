use super::*;

fn backlog(text: &str) -> Backlog {
    backlog_of(&read_unless_one_goal(text, Split::Runs, Locale::English).unwrap())
}

fn plan(text: &str) -> TaskList {
    read(text, Some(Split::Plan), Locale::English).unwrap()
}

/// Each task as `ID<NEEDS`.
fn graph(text: &str) -> String {
    let task = |task: &ListedTask| match &task.after[..] {
        [] => task.id.clone(),
        after => format!("{}<{}", task.id, after.join(",")),
    };
    plan(text)
        .tasks
        .iter()
        .map(task)
        .collect::<Vec<_>>()
        .join(" ")
}

fn titles(text: &str) -> Vec<String> {
    let list = read_unless_one_goal(text, Split::Runs, Locale::English).unwrap();
    list.tasks.into_iter().map(|task| task.title).collect()
}

fn goals(text: &str) -> Vec<String> {
    backlog(text).goals
}

#[test]
fn every_way_to_write_two_goals() {
    for text in [
        "- Tea\n- Cake",
        "* Tea\n\n+ Cake\n",
        "1. Tea\n10) Cake",
        "1.Tea\n2、Cake",
        "•\tTea\n•\u{a0}Cake",
        "- [ ] Tea\n- [x] Soup\n  with salt\n-[ ]Cake\n- \n",
        "[ ] Tea\n[X] Soup\n☐ Cake",
        "\u{feff}- Tea\r\n- Cake\r\n",
        "-\u{a0}[\u{a0}]\u{a0}Tea\n- [ ] Cake",
        "\x1b[32m- Tea\x1b[0m\n\0- Cake",
        "    - Tea\n     - Cake",
        "# Tonight\n\n## Drinks\n- Tea\n## Food\n- Cake\n",
        "- [-] Tea\n- [ ]* Soup\n- [~] Cake",
        "- Tea\n---\n<!--\n- Soup\n-->\n* * *\n- Cake",
        "---\ntags:\n  - soup\n---\n- Tea\n- Cake",
        "---\n- Tea\n---\n- Cake",
        "- Tea <!-- not now:\n- Soup\n-->\n- Cake",
        "# Tonight\n## Tea\n## [x] Soup\n## Cake",
    ] {
        assert_eq!(goals(text), ["Tea", "Cake"], "{text:?}");
    }
}

#[test]
fn what_is_nested_belongs_to_its_item() {
    for first in [
        "Tea\n  - green\n  - [x] hot",
        "Tea\n\t- green",
        "Tea\nwith milk\n--strong\n1.5 litres",
        "Tea\n\n  With milk.",
        "Tea\n\n```sh\n- boil\n# wait\n\n  pour\n```",
        "Tea\n  ~~~~\n  ~~~\n- boil\n  ~~~~",
        "[x](https://example.com) tea",
    ] {
        assert_eq!(goals(&format!("1. {first}\n2. Cake")), [first, "Cake"]);
    }
    assert_eq!(
        goals("## Tea\nGreen.\n### Why\n## Cake")[0],
        "Tea\nGreen.\n### Why"
    );
}

#[test]
fn a_list_without_work_or_with_too_much_is_refused() {
    let refusal = |text: &str| {
        read(text, Some(Split::Plan), Locale::English)
            .unwrap_err()
            .to_string()
    };
    for text in ["", "\n", "# Title\nWords.", "- \n- [ ]"] {
        assert_eq!(refusal(text), "The list has no items.");
    }
    assert!(refusal("- Tea\n  ```\n- Cake").contains("never closes"));
    assert!(refusal("- [x] Tea\n\n- Tag a release").ends_with("ticked, up to the last on line 1."));
    assert_eq!(goals(&"- Tea\n".repeat(MOST_TASKS)).len(), MOST_TASKS);
    assert!(refusal(&"- Tea\n".repeat(MOST_TASKS + 1)).contains("limit of 200"));
}

const SPEC_KIT: &str = "---\n\ndescription: tasks\n---\n# Tasks: Tea shop\n\n## Format\n- **[P]**: may run side by side\n- [ ] = not begun\n\n\
    ## Phase 1: Setup\n- [x] T001 Start\n- [ ] T002 Make the folders\n- [ ] T003 [P] [US1] Lint\n- [ ] T004 [P] Format\n\n\
    ## Phase 2: Core\n- [ ] T005 [P] Model (depends on T001, T007)\n- [ ] T006 Service (depends on T002-T004)\n- [ ] T007 [P] Prices\n\
    - [ ] TXXX Docs\n- [ ] TXXX Tidy\n\n## Validation Checklist\n- [ ] All contracts have tests\n";

#[test]
fn each_tool_has_its_own_order() {
    for (text, expected) in [
        (
            SPEC_KIT,
            "T002 T003<T002 T004<T002 T005<T003,T004,T007 T006<T002,T003,T004,T005 T007 T8<T007 T9<T8",
        ),
        (
            "## 1. Core\n- [ ] 1.1 Tea\n- [x] 1.2 Soup\n## 2. More\n- [ ] 2.1 Cake",
            "1.1 2.1<1.1",
        ),
        (
            "- [ ] 1. Set up\n  - a detail\n- [ ] 2. Drinks\n  - [-] 2.1 Tea\n  - [ ]* 2.2 Soup\n- [ ] 3. Food\n- [ ] 3.1 Cake\n- [ ] 3.2 Pie",
            "1 2.1<1 3.1<2.1 3.2<3.1",
        ),
        (
            "# P\n## Steps\n### Task 1: Tea\n- [x] boil\n### Task 2: Cake\n- [x] mix\n- [ ] bake\n### Task 2a: Pie\n- [ ] bake\n## Later\n- [ ] deploy",
            "2 2a<2",
        ),
        ("- Tea\n- Cake\n- Pie", "T1 T2<T1 T3<T2"),
        (
            "- [ ] T1 Tea\n- [ ] T2 Cake\n- [ ] T3 Serve\n  After: t1 and T02",
            "T1 T2 T3<T1,T2",
        ),
        (
            "1. Tea\n2. Cake\n- After: none\n3. Serve (After: 1)",
            "T1 T2 T3<T1",
        ),
        (
            "- [ ] 1. Drinks\n  - [ ] 1.1 Tea\n  - [ ] 1.2 Milk\n    After: none\n- [ ] 2. Serve\n- [ ] 3. Wash\n  After: 1",
            "1.1 1.2 2<1.1,1.2 3<1.1,1.2",
        ),
        ("- Tea\n  After: it is hot\n- Cake", "T1 T2<T1"),
        (
            r#"{"userStories": [{"id": "US-2", "title": "Cake", "priority": 2}, {"id": "US-1", "title": "Tea", "priority": 1, "passes": false}, {"id": "US-0", "title": "Soup", "passes": true}]}"#,
            "US-1 US-2<US-1",
        ),
        (
            r#"{"old": {"tasks": [{"id": 1, "title": "Soup"}]}, "master": {"tasks": [{"id": 1, "title": "Tea", "status": "done"}, {"id": 2, "title": "Cake", "dependencies": ["1", "3.1"]}, {"id": 3, "title": "Pie", "dependencies": []}, {"id": 4, "title": "No", "status": "cancelled"}]}}"#,
            "2<3 3",
        ),
    ] {
        assert_eq!(graph(text), expected, "{text}");
    }
}

#[test]
fn only_tasks_are_goals() {
    let five = ["A", "B", "C", "D", "E"];
    for (text, expected) in [
        (
            "- [ ] Tea\n\n- [P] means parallel\n\n## Notes\n- Tag a release",
            &["Tea"][..],
        ),
        (
            "- [x] 1. Drinks\n  - [x] 1.1 Tea\n  - [ ] 1.2 Cocoa",
            &["Cocoa"],
        ),
        ("- [x] Drinks\n  - [ ] Cocoa", &["Cocoa"]),
        (
            "- Drinks\n  - [ ] Tea\n- Food\n  - [ ] Cake",
            &["Tea", "Cake"],
        ),
        (
            "1. A\n- one\n- two\n2. B\n\n- three\n3. C\n4. D\n5. E",
            &five,
        ),
        (
            "# Tonight\n## A\n- one\n- two\n## B\n## C\nWords.\n- three\n## D\n## E",
            &five,
        ),
        (
            "- Tea\n- Cake\n\nFor all of them:\n- no sugar",
            &["Tea", "Cake"],
        ),
        (
            "Please do these:\n- Tea\n- Cake\n## Notes\n- no sugar",
            &["Tea", "Cake"],
        ),
        (
            "- S3 uploads fail\n- Tea\n- Cake",
            &["S3 uploads fail", "Tea", "Cake"],
        ),
        (
            "# Fix checkout\n\nThe total is wrong.\n\n1. Add tea\n2. Pay",
            &["Fix checkout"],
        ),
        (
            "# Fix checkout\n## Steps to reproduce\n1. Add tea\n2. Pay\n## Expected\nA total.",
            &["Fix checkout"],
        ),
        ("Legend:\n* [x] done\n* [ ] open\n\n* [ ] Tea", &["Tea"]),
        (
            "1. Drinks\n   - [ ] 1.1 Tea\n2. Food\n   - [x] 2.1 Bread",
            &["Tea"],
        ),
        ("**1. A**\n- one\n\n**2. B**", &five[..2]),
        ("Please do the following.\n\n1. A\n2. B", &five[..2]),
        ("1. A\n\nIt crashes.\n\n- one\n\n2. B", &five[..2]),
        ("1. A\nExpected: no crash\n2. B", &five[..2]),
        ("- A\n- B\n- For all of them: no sugar", &five[..2]),
        (
            "## A\n## Notes page crashes\n## Environment is ignored\n## Notes for you\nNo sugar.",
            &["A", "Notes page crashes", "Environment is ignored"],
        ),
        ("# A\nIt crashes with these steps:\n1. Open\n2. Pay", &["A"]),
        ("# A\n## What happened?\nA crash.\n## Version\n1.2", &["A"]),
        (
            "# A\n**Steps to reproduce**\n1. Open\n\n- [x] I searched the issues",
            &["A"],
        ),
        (
            "# A\n## To reproduce\n1. Open\n## Acceptance criteria\n- [ ] No crash\n- [ ] A test",
            &["A"],
        ),
        (
            "# Fix the Pro plan\nIt crashes.\n1. Open\n2. Pay",
            &["Fix the Pro plan"],
        ),
        (
            "// Mine\n[{\"title\": \"A\"}, {\"title\": \"B\", \"done\": true}]",
            &["A"],
        ),
        (
            "1. A\n   - [ ] one\n2. B\n\n## Constraints\n- no sugar",
            &five[..2],
        ),
        ("Add a menu\n- with tea\n- with cake", &["Add a menu"]),
    ] {
        assert_eq!(titles(text), expected, "{text}");
    }
}

#[test]
fn what_is_no_task_reaches_every_goal_or_is_named() {
    for list in [
        "- Tea\n- Cake\n\n",
        "1. Tea\n2. Cake\n",
        "## Tea\n## Cake\n\n",
        "- [ ] Tea\n- [ ] Cake\n",
    ] {
        let goals = goals(&format!("{list}For all of them: never touch migrations/"));
        assert_eq!(goals.len(), 2, "{list}");
        assert!(
            goals
                .iter()
                .all(|goal| goal.ends_with("never touch migrations/")),
            "{goals:?}"
        );
    }
    assert!(goals("## Tea\n## Cake\n\n---\n\nImportant: no sugar")[0].ends_with("no sugar"));
    let left_out = backlog("# Tonight\n<!-- later -->\n## Drinks\n- [ ] Tea\n- [ ]* Soup").left_out;
    assert_eq!(
        left_out,
        [
            "Line 5, which is optional: Soup",
            "The comments and front matter on these lines: 2",
            "The headings: Tonight · Drinks"
        ]
    );
    let list = plan(SPEC_KIT);
    assert_eq!(list.title.unwrap(), "Tea shop");
    assert!(
        list.context
            .contains("## Validation Checklist\n\n- [ ] All contracts")
    );
    assert_eq!(
        [&list.tasks[1].title, &list.tasks[3].title],
        ["Lint", "Model"]
    );
}

#[test]
fn a_check_is_code_and_nothing_else() {
    for (details, checks) in [
        ("\n  Done when: `make a`", &["make a"][..]),
        (
            "\n- **Done when:** `make a` and ``echo `b` c`` pass.",
            &["make a", "echo `b` c"],
        ),
        (" (done when: `make a`)", &["make a"]),
        ("\n  Done when: `total()` returns 3", &[]),
        ("\n  ```\n  Done when: `make a`\n  ```", &[]),
    ] {
        let task = plan(&format!("- [ ] Tea{details}\n- [ ] Cake"))
            .tasks
            .remove(0);
        assert_eq!(
            (task.title.as_str(), task.checks),
            ("Tea", checks.iter().map(|one| (*one).to_owned()).collect())
        );
    }
    let text = "## Validation Commands\n- `make a` for the tests\n```sh\n# lint\nmake \\\n b\n```\n### Task 1: Tea\n- [ ] boil";
    assert_eq!(plan(text).checks, ["make a", "make \\\nb"]);
}

#[test]
fn a_fault_names_its_line() {
    for (text, fault) in [
        (
            "- T1 Tea\n  After: T2\n- T2 Cake\n\n  After: T1",
            "Line 5: These tasks wait for each other: T2 → T1 → T2",
        ),
        (
            "### Task 1: Tea\n**Depends on:** Task 9\n### Task 2: Cake",
            "Line 2: No task has the id 9.",
        ),
        (
            "\"tasks\": [{\"title\": \"Tea\"}]}",
            "Line 1: This is not valid JSON",
        ),
        (
            "- T1 Tea\n  After: T1",
            "Line 2: These tasks wait for each other: T1 → T1",
        ),
        (
            "- [ ] T1 Tea\n- [ ] T2 Cake (depends on T9)",
            "Line 2: No task has the id T9.",
        ),
        (
            "- [ ] T1 Tea\n- [ ] T01 Cake",
            "Line 2: The id T01 is already that of the task on line 1.",
        ),
        (
            "{\"tasks\": [\n{\"title\": \"Tea\"\n\"id\": 1}]}",
            "Line 2: This is not valid JSON",
        ),
        ("{\"tasks\": [\n{\"id\": 1}]}", "Line 2: A task must be"),
        (
            "```json\n{}\n```\n",
            "Line 1: This JSON stands in a code fence.",
        ),
        ("{\"name\": \"shop\"}", "Line 1: This JSON has neither"),
        ("- Tea\n\n```\n- Cake", "Line 3: The list opens a block"),
        (&"- Tea\n".repeat(203), "Line 201: The list has 203 goals"),
    ] {
        let found = read(text, Some(Split::Plan), Locale::English)
            .unwrap_err()
            .to_string();
        assert!(found.starts_with(fault), "{found}");
    }
}

#[test]
fn the_text_suggests_what_it_is() {
    for (text, split) in [
        ("- Tea\n- Cake", Split::Runs),
        ("- Tea\n- Cake\n  After: 1", Split::Plan),
        (SPEC_KIT, Split::Plan),
        ("Add a menu\n- with tea\n- with cake", Split::One),
        ("Add a menu.\nKeep it short.", Split::One),
        ("- /code-care:debt tidy", Split::Plan),
    ] {
        assert_eq!(
            read(text, None, Locale::English).unwrap().split,
            split,
            "{text}"
        );
    }
}

#[test]
fn a_tick_changes_nothing_else_and_can_be_taken_back() {
    for (before, finished, after) in [
        (
            "\u{feff}- [ ] Tea\r\n- [x] Tea\r\n- [-] Tea\r\n",
            &[1][..],
            "\u{feff}- [ ] Tea\r\n- [x] Tea\r\n- [x] Tea\r\n",
        ),
        (
            "1. Tea\n- hot\n2. Cake",
            &[0],
            "1. [x] Tea\n- hot\n2. [ ] Cake",
        ),
        ("## Tea\n## Cake\n", &[1], "## Tea\n## [x] Cake\n"),
        (
            "### Task 1: Tea\n- [ ] boil\n- [ ] pour\n### Task 2: Cake\n- [ ] bake",
            &[0],
            "### Task 1: Tea\n- [x] boil\n- [x] pour\n### Task 2: Cake\n- [ ] bake",
        ),
        (
            "- [ ] 1. A\n  - [ ] 1.1 B\n  - [ ]* 1.2 C\n- [ ] 2. D\n  - [ ] 2.1 E\n  - [ ] 2.2 F",
            &[0, 1],
            "- [x] 1. A\n  - [x] 1.1 B\n  - [ ]* 1.2 C\n- [ ] 2. D\n  - [x] 2.1 E\n  - [ ] 2.2 F",
        ),
        (
            "{\"userStories\": [\r\n{\"title\": \"茶\", \"passes\": false},\r\n{\"title\": \"B\", \"passes\": false}]}",
            &[1],
            "{\"userStories\": [\r\n{\"title\": \"茶\", \"passes\": false},\r\n{\"title\": \"B\", \"passes\": true}]}",
        ),
        (
            r#"{"tasks": [{"title": "A", "status": "pending", "subtasks": [{"title": "B", "status": "pending"}]}]}"#,
            &[0],
            r#"{"tasks": [{"title": "A", "status": "done", "subtasks": [{"title": "B", "status": "done"}]}]}"#,
        ),
    ] {
        let planned = tidy(before);
        assert_eq!(with_ticks(before, &planned, finished), after);
        assert_eq!(with_ticks(after, &planned, finished), after);
        assert_eq!(without_ticks(after, &planned, finished), before);
    }
    let edited = "- [ ] Soup\n- [ ] Tea\n- [ ] Cake, but small";
    assert_eq!(
        with_ticks(edited, "- [ ] Tea\n- [ ] Cake", &[0, 1]),
        edited.replace("[ ] Tea", "[x] Tea")
    );
}
