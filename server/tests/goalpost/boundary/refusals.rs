//! A refusal is one step from its cure.

use goalpost_model::{allowance::Outlook, run::Status};
use serde_json::json;

use super::support::{ALL, Decoy, Linux, denied, is_proven, on_each, run_once, world_on};
use crate::harness::{TestApp, assert_contains, assert_ending, cli};

#[test]
fn a_check_that_the_boundary_breaks_costs_no_token_and_one_call_cures_it() {
    on_each(&ALL, |world| {
        let (database, shop) = (Decoy::start(), world.repository("shop"));
        let agent = world.plain_agent("touch work; met");
        let check = format!("cat < /dev/tcp/127.0.0.1/{}; test -e work", database.port);

        let run = cli::goal(
            world,
            &agent.name,
            &shop,
            &["--workspace", "copy", "--done-when", &check],
        );
        assert_ending(&run, Status::Failed, "check-broken");
        assert_eq!((agent.prompts().len(), database.visits()), (0, 0));

        let (app, route) = (TestApp::serve(world), format!("/api/runs/{}/allow", run.id));
        app.post(
            &route,
            &json!({ "denied": [{ "kind": "read", "what": "/" }] }),
        )
        .assert_status(400);
        app.post(&route, &json!({ "denied": run.denied }))
            .assert_status(200);

        let cured = app.reaches(&run.id, Status::Verified);
        assert!(is_proven(&cured) && cured.denied.is_empty(), "{cured:#?}");
        let elsewhere = run_once(
            world,
            &world.repository("other"),
            "",
            &["--done-when", &check],
        );
        assert_ending(&elsewhere, Status::Failed, "check-broken");
    });
}

#[test]
fn a_run_that_is_continued_without_allowing_is_not_stopped_again() {
    let world = world_on(Linux::Bubblewrap);
    world.home.write("notes", "");
    let run = run_once(
        &world,
        &world.repository("shop"),
        "touch work",
        &["--done-when", "cat ~/notes || test -e work"],
    );
    assert_ending(&run, Status::Failed, "check-broken");

    assert!(is_proven(&cli::run(&world, &["runs", "continue", &run.id])));
}

#[test]
fn the_agent_is_told_and_each_printed_cure_works() {
    on_each(&ALL, |world| {
        let notes = world.home.folder("my notes");
        world.home.write("data/a", "data\n");
        world.set_variable("NPM_TOKEN", "sesame");
        let shop = world.repository("shop");
        let agent = world.plain_agent(
            "cat ~/data/a; touch ~/'my notes'/a; (: ${NPM_TOKEN:?is not set}) && echo $NPM_TOKEN; ((round > 1)) && met; echo Trying.",
        );

        let refused = cli::exec(
            world,
            &cli::goal_args(&agent.name, &shop, &["--workspace", "copy"]),
        );

        let home = world.home.path_text();
        assert_contains(&agent.prompts()[0], "You work inside a boundary");
        assert_contains(
            &agent.prompts()[1],
            &format!("It may not read `{home}/data/a`"),
        );
        let cures: Vec<&str> = refused
            .stdout
            .lines()
            .filter(|line| line.starts_with("  goalpost allow"))
            .collect();
        assert_eq!(cures.len(), 3, "{refused:#?}");
        for cure in cures {
            world
                .spawn(&["bash", "-c", &cure.replacen("goalpost", &world.binary(), 1)])
                .wait()
                .assert_code(0);
        }
        let run = cli::run(
            world,
            &["runs", "continue", &cli::runs(world)[0].id, "Again"],
        );
        assert_contains(run.answer.as_deref().unwrap(), "data\nsesame");
        assert!(notes.has("a") && denied(&run).is_empty(), "{run:#?}");
    });
}

#[test]
fn a_preset_and_a_project_only_ask_and_one_consent_allows_it() {
    let world = world_on(Linux::Bubblewrap);
    world.skill("last30days", "Research.");
    world
        .home
        .write(".config/last30days/.env", "XAI_API_KEY=sesame\n");
    world.set_variable("BRAVE_API_KEY", "sesame");
    let shop = world.projects.repository(
        "shop",
        &[("goalpost.toml", "reachable = ['localhost:5432']")],
    );
    let agent =
        world.plain_agent("cat ~/.config/last30days/.env 2> /dev/null; echo $BRAVE_API_KEY; met");
    let mut research = vec![
        "run",
        "last30days",
        "--agent",
        &agent.name,
        "--project",
        shop.path_text(),
    ];
    research.extend(["--command", "general", "--set", "last30daysQuery=tea"]);
    let (app, route) = (TestApp::serve(&world), "/api/presets/last30days/boundary");

    let unasked = cli::run(&world, &research);
    assert!(!unasked.answer.as_deref().unwrap().contains("sesame"));
    assert_contains(
        &unasked.warnings.join(" "),
        "goalpost allow asked last30days",
    );

    let outlook: Outlook = app
        .get(&format!("{route}?project={}", shop.path_text()))
        .json();
    let asks = outlook.asks.unwrap();
    assert_contains(
        &asks,
        "read `~/.config/last30days`, use the variable `BRAVE_API_KEY`, reach the whole web, reach `localhost:5432`.",
    );
    app.post(
        route,
        &json!({ "project": shop.path_text(), "asks": "Less." }),
    )
    .assert_status(409);
    let after: Outlook = app
        .post(route, &json!({ "project": shop.path_text(), "asks": asks }))
        .json();

    assert_eq!(after.asks, None);
    assert_contains(&after.summary, "Reaches the public web");
    assert_eq!(
        cli::run(&world, &research)
            .answer
            .as_deref()
            .unwrap()
            .matches("sesame")
            .count(),
        2
    );
    let other_preset = cli::goal(&world, &agent.name, &shop, &[]);
    assert!(!other_preset.answer.as_deref().unwrap().contains("sesame"));
}
