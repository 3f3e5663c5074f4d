//! Limits, quotas, steering, cancel and a kill, for a plan as a whole.

use goalpost_model::run::{Run, Status};
use serde_json::json;

use super::support::{CHECK, Site, assert_proven, prompts_of, standings};
use crate::{
    harness::{
        AcpAction, Signal, TestApp, assert_contains, assert_ending, cli, goal_submission,
        wait_until,
    },
    night::{
        listener::Listener,
        support::{LIMITED, MET, charge},
    },
};

const THREE_AT_ONCE: &str =
    "- [ ] T1 [P] Add tax\n- [ ] T2 [P] Add postage\n- [ ] T3 [P] Add a total\n- [ ] T4 Finish\n";

#[test]
fn rounds_count_over_all_tasks_and_a_continue_grants_more() {
    let site = Site::new(THREE_AT_ONCE);
    let agent = site.agent("*) feature f$task;;");
    let plan = site.run(&agent, &["--max-rounds", "2"]);
    assert_ending(&plan, Status::Stopped, "round-limit");
    assert_eq!(
        (agent.prompts().len(), plan.task_counts.unwrap().merged),
        (2, 2)
    );

    assert_proven(&site.act(&["continue", &plan.id]));
    assert_eq!(agent.prompts().len(), 4);
}

#[test]
fn the_cost_counts_over_all_tasks() {
    let site = Site::new("- [ ] T1 a\n- [ ] T2 b\n- [ ] T3 c\n- [ ] T4 d\n");
    let agent = site
        .world
        .acp_agent(&[&[AcpAction::Raw(&charge(3.0)), MET]]);
    let plan: Run = site
        .start(&agent.name, &["--max-cost", "5"])
        .assert_code(1)
        .json();
    assert_ending(&plan, Status::Stopped, "cost-limit");
    assert_eq!((plan.usage.cost_usd, agent.prompts().len()), (Some(6.0), 2));
    assert_eq!(
        site.act(&["continue", &plan.id, "--max-cost", "50"]).status,
        Status::Done
    );
}

#[test]
fn the_time_limit_and_a_cancel_end_every_task() {
    for (flags, status, code) in [
        (&["--timeout", "3s"][..], Status::Stopped, "time-limit"),
        (&[], Status::Cancelled, "cancelled"),
    ] {
        let site = Site::new(THREE_AT_ONCE);
        let agent = site.agent("*) hold; feature f$task;;");
        let id = site.run(&agent, &[flags, &["--detach"]].concat()).id;
        if status == Status::Cancelled {
            agent.wait_until_holding();
            site.act(&["cancel", &id]);
        }
        let plan = site.act(&["wait", &id]);
        assert_ending(&plan, status, code);
        assert_eq!(standings(&plan), ["held-back"; 4]);
        site.world.wait_until_projects_are_quiet();

        agent.release();
        assert_proven(&site.act(&["continue", &id, "--timeout", "1h"]));
    }
}

#[test]
fn a_word_to_a_plan_reaches_each_task_that_is_not_done() {
    let site = Site::new("- [ ] T1 Add tax\n- [ ] T2 Add postage\n- [ ] T3 Add a total\n");
    let agent = site.agent("T2) hold; feature postage;; *) feature f$task;;");
    let id = site.run(&agent, &["--detach"]).id;
    agent.wait_until_holding();
    site.exec(&["runs", "say", &id, "Use cents"]).assert_code(0);
    agent.release();

    assert_proven(&site.act(&["wait", &id]));
    let has_heard =
        ["T1", "T2", "T3"].map(|id| prompts_of(&agent, id).concat().contains("Use cents"));
    assert_eq!(has_heard, [false, true, true]);
}

#[test]
fn a_plan_waits_out_a_quota_as_one_and_only_it_is_told_of() {
    let site = Site::new(THREE_AT_ONCE);
    let listener = Listener::start();
    site.world.configure(&format!(
        "max_parallel_runs = 1\n{}",
        listener.table("json")
    ));
    let agent = site.world.acp_agent(&[&[MET], &[LIMITED], &[MET]]);
    let id = site.start(&agent.name, &["--detach"]).json::<Run>().id;
    wait_until("the plan waits", || {
        site.act(&["show", &id]).status == Status::Waiting
    });
    assert_eq!(
        standings(&site.act(&["show", &id])),
        ["merged", "rate-limited", "scheduled", "scheduled"]
    );

    site.act(&["retry", &id]);
    let plan = site.act(&["wait", &id]);
    assert_ending(&plan, Status::Done, "goal-met");
    assert_contains(&plan.warnings.concat(), "changed nothing");
    let told = listener
        .wait_for(2)
        .into_iter()
        .map(|post| serde_json::from_str::<Run>(&post.body).unwrap());
    let told: Vec<_> = told.map(|run| (run.id, run.status)).collect();
    assert_eq!(told, [(id.clone(), Status::Waiting), (id, Status::Done)]);
}

#[test]
fn a_fallback_takes_over_the_tasks_and_the_spent_agent_is_not_asked_again() {
    let site = Site::new("- [ ] T1 Add tax\n- [ ] T2 Add postage\n");
    let (spent, able) = (
        site.world.acp_agent(&[&[LIMITED]]),
        site.agent("*) feature f$task;;"),
    );
    assert_proven(
        &site
            .start(
                &spent.name,
                &[&CHECK[..], &["--fallback", &able.name]].concat(),
            )
            .json(),
    );
    assert_eq!(spent.prompts().len(), 1);
}

#[test]
fn after_a_kill_the_plan_goes_on_and_no_finished_task_is_done_again() {
    let site = Site::new("");
    let agent = site.agent("T3) hold; feature total;; *) feature f$task;;");
    let app = TestApp::serve(&site.world);
    let mut submission = goal_submission(&agent.name, &site.project);
    submission["values"]["goalDescription"] = json!(THREE_AT_ONCE);
    submission["doneWhen"] = json!(CHECK[1]);
    (submission["split"], submission["workspace"]) = (json!("plan"), json!("copy"));
    let id = app.start(&submission).id;
    wait_until("two are merged", || {
        app.run(&id).task_counts.unwrap().merged == 2
    });
    agent.wait_until_holding();

    let app = app.restart(&site.world, Signal::KILL);
    agent.release();
    assert_proven(&app.reaches(&id, Status::Verified));
    assert_eq!(
        ["T1", "T2", "T4"].map(|id| prompts_of(&agent, id).len()),
        [1; 3]
    );
    assert_eq!(cli::runs(&site.world).len(), 1);
}
