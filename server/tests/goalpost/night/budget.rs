//! The day's budget, and what was spent.

use goalpost_model::{run::Status, spending::Spending};

use super::support::{HOUR, MET, Night, charge};
use crate::harness::{AcpAction, TestApp, assert_ending, wait_until};

#[test]
fn the_budget_holds_over_all_runs_until_midnight_or_until_it_is_raised() {
    let night = Night::new();
    night.world.configure("daily_cost_usd = 5");
    // A Tuesday, at noon.
    let week = 7 * 24 * HOUR;
    let noon = (night.now() / week + 1) * week + 5 * 24 * HOUR + 12 * HOUR;
    night.skip_to(noon);
    let three_dollars = charge(3.0);
    let dear = night
        .world
        .acp_agent(&[&[AcpAction::Raw(&three_dollars), MET]]);
    let unpriced = night.world.plain_agent("met");
    let app = TestApp::serve(&night.world);
    let run_to = |agent: &str, status| app.reaches(&app.start(&night.submission(agent)).id, status);

    let first = run_to(&dear.name, Status::Done);
    app.delete(&format!("/api/runs/{}", first.id))
        .assert_success();
    let second = app.start(&night.submission(&dear.name));
    wait_until("it has spent", || {
        app.run(&second.id).usage.cost_usd.is_some()
    });
    app.act_on(&second.id, "cancel");
    wait_until("it has ended", || app.run(&second.id).status.is_final());
    let held = run_to(&unpriced.name, Status::Waiting);
    assert_ending(&held, Status::Waiting, "daily-budget");
    assert_eq!(held.waiting_until, Some(noon + 12 * HOUR));
    assert!(unpriced.prompts().is_empty());

    night.skip_to(noon + 12 * HOUR);
    app.reaches(&held.id, Status::Done);
    run_to(&dear.name, Status::Done);
    let spending: Spending = app.get("/api/spending").json();
    assert_eq!(
        (spending.today.cost_usd, spending.week.cost_usd),
        (Some(3.0), Some(9.0))
    );
    assert_eq!(spending.agents[0].name, dear.name);
    assert_eq!(spending.projects[0].name, night.project.path_text());
    assert_eq!(spending.without_cost, [unpriced.name.as_str()]);

    night.world.configure("daily_cost_usd = 1");
    let held = run_to(&unpriced.name, Status::Waiting);
    night.world.configure("daily_cost_usd = 50");
    night.ring();
    app.reaches(&held.id, Status::Done);
}

#[test]
fn a_run_that_is_at_work_waits_when_another_has_spent_the_budget() {
    let night = Night::new();
    night.world.configure("daily_cost_usd = 5");
    night.skip_to((night.now() / (24 * HOUR) + 1) * 24 * HOUR);
    let nine_dollars = charge(9.0);
    let dear = night
        .world
        .acp_agent(&[&[AcpAction::Raw(&nine_dollars), MET]]);
    let slow = night.world.plain_agent("hold; met");
    let working = night.detach(&slow.name, &[]);
    slow.wait_until_holding();

    night.detach(&dear.name, &[]);

    let held = night.shows(&working.id, |run| run.status == Status::Waiting);
    slow.release();
    night.skip_to(held.waiting_until.unwrap());
    let ended = night.act(&["wait", &working.id]);
    assert_eq!((ended.status, ended.rounds), (Status::Done, 1));
}
