//! A task that fails starts over with another agent.

use goalpost_model::run::Run;

use super::support::{CHECK, Site, assert_proven, prompts_of, standings, task};

const PLAN: &str = "1. Add a\n2. Add b\n";

#[test]
fn only_a_task_that_fails_goes_to_the_next_agent_and_its_work_can_still_be_read() {
    let site = Site::new(PLAN);
    let first = site.agent("T1) feature a;; T2) code half true; block;;");
    let second = site.agent("T2) [ -e src/a.sh ] && [ ! -e src/half.sh ] && feature b;;");

    let plan = site.run(&first, &["--agent", &second.name]);

    assert_proven(&plan);
    assert_eq!(
        (prompts_of(&second, "T1").len(), &task(&plan, "T2").agent),
        (0, &second.name)
    );
    let [earlier] = &task(&plan, "T2").attempts[..] else {
        panic!("{plan:#?}")
    };
    assert!(
        site.exec(&["runs", "diff", earlier])
            .stdout
            .contains("half.sh")
    );
    site.act(&["keep", &plan.id]);
    assert!(site.project.has("src/b.sh") && !site.project.has("src/half.sh"));
    site.exec(&["runs", "delete", &plan.id]).assert_code(0);
    site.exec(&["runs", "show", earlier]).assert_code(2);
}

#[test]
fn the_user_can_give_a_failed_task_a_further_attempt() {
    let site = Site::new(PLAN);
    let (first, second) = (
        site.agent("T1) block;; T2) feature b;;"),
        site.agent("T1) feature a;;"),
    );
    let plan: Run = site.start(&first.name, &CHECK).json();
    assert_eq!(standings(&plan), ["blocked", "held-back"]);

    let plan = site.act(&[
        "second-opinion",
        &task(&plan, "T1").id,
        "--agent",
        &second.name,
    ]);

    assert_proven(&plan);
    assert_eq!(plan.agents, [first.name, second.name]);
}
