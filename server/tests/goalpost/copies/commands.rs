//! `goalpost goal`, `runs wait`, and the ways to name a run.

use goalpost_model::{
    ApiError,
    copy::Workspace,
    run::{Run, RunRequest, Status},
};

use super::support::Shop;
use crate::harness::{
    Outcome, Signal, TestApp, assert_ending, assert_in_order, cli, goal_args, goal_submission,
    wait_until,
};

/// Runs a shell line in a folder. `$0` is Goalpost.
fn typed(shop: &Shop, folder: &str, line: &str) -> Outcome {
    let line = format!("cd {}/{folder}; {line}", shop.world.projects.path_text());
    cli::spawn_wrapped(&shop.world, &["bash", "-c", &line], &[]).wait()
}

#[test]
fn a_goal_ends_with_the_answer_the_diffstat_and_what_to_do_next() {
    let shop = Shop::new();
    let agent = shop
        .world
        .plain_agent("sed -i s/one/--one/ lines.txt; echo '++ more' >> lines.txt; met");

    let outcome = typed(
        &shop,
        "shop",
        &format!("$0 goal 'Add a line' --agent {}", agent.name),
    );

    let run = cli::runs(&shop.world).remove(0);
    assert_eq!(
        (run.workspace, run.answer.as_deref()),
        (Workspace::Copy, Some("Finished."))
    );
    let [keep, diff, discard] =
        ["keep", "diff", "discard"].map(|verb| format!("goalpost runs {verb} {}", run.id));
    assert_in_order(
        &outcome.assert_code(0).stdout,
        &[
            "Finished.",
            "done",
            "lines.txt  +2 -1",
            &keep,
            &diff,
            &discard,
        ],
    );
}

#[test]
fn a_goal_can_come_from_stdin_and_cannot_be_empty() {
    let shop = Shop::new();
    let agent = shop.world.plain_agent("met").name;

    let line = format!(
        r"printf '\xef\xbb\xbf- Fix it\r\nwell\r\n' | $0 goal - --agent {agent} --workspace in-place --json"
    );
    let run: Run = typed(&shop, "shop", &line).assert_code(0).json();
    let empty = typed(&shop, "shop", &format!("$0 goal - --agent {agent} --json"));

    assert_eq!(run.workspace, Workspace::InPlace);
    let request: RunRequest = TestApp::serve(&shop.world)
        .get(&format!("/api/runs/{}/request", run.id))
        .json();
    assert_eq!(request.goal.as_deref(), Some("- Fix it\nwell"));
    assert_eq!(empty.assert_code(2).json::<ApiError>().code, "goal-missing");
}

#[test]
fn a_run_is_named_by_the_start_of_its_id_or_as_the_last_of_its_project() {
    let shop = Shop::new();
    let sibling = shop.world.repository("shop2");
    shop.run(":", &[]);
    let newest = shop.run(":", &[]).run.id;
    shop.run_in(&sibling, ":", &[]);
    let database = rusqlite::Connection::open(shop.world.goalpost_home.at("goalpost.db")).unwrap();
    let twin = format!("{}x", &newest[..6]);
    let insert = "INSERT INTO runs (id, status, preset, agent, search_text, record) VALUES (?, 'failed', '', '', '', '')";
    database.execute(insert, [&twin]).unwrap();
    let code_of = |outcome: Outcome| outcome.assert_code(2).json::<ApiError>().code;

    assert_eq!(shop.show(&newest[..7]).id, newest);
    assert_eq!(code_of(shop.act(&["show", &newest[..6]])), "run-ambiguous");
    assert_eq!(code_of(shop.act(&["show", ""])), "run-unknown");
    assert_eq!(
        typed(&shop, "shop/src", "$0 runs show last --json")
            .json::<Run>()
            .id,
        newest
    );
    assert_eq!(code_of(shop.act(&["show", "last"])), "run-unknown");
}

#[test]
fn wait_ends_as_the_run_does() {
    let shop = Shop::new();
    let agent = shop.world.plain_agent("hold; echo 'GOAL_STATUS: blocked'");
    let app = TestApp::serve(&shop.world);
    let id = app.start(&goal_submission(&agent.name, &shop.project)).id;
    agent.wait_until_holding();
    // Tests that were started in the background would pass on that Ctrl-C is ignored.
    let announce = r#": > "$TMPDIR/heeds-ctrl-c"; exec "$@""#;
    let wrapper = ["env", "--default-signal=INT", "sh", "-c", announce, "-"];
    let mut impatient = cli::spawn_wrapped(&shop.world, &wrapper, &["runs", "wait", &id]);
    let mut waiting = cli::spawn(&shop.world, &["runs", "wait", &id, "--json"]);

    wait_until("Ctrl-C is heeded", || shop.world.tmp.has("heeds-ctrl-c"));
    impatient.end_with(Signal::INT);
    agent.release();

    assert_ending(
        &waiting.wait().assert_code(1).json(),
        Status::Stopped,
        "blocked",
    );
    assert_ending(&app.act_on(&id, "wait").json(), Status::Stopped, "blocked");
}

#[test]
fn wait_notices_that_the_runs_owner_has_died() {
    let shop = Shop::new();
    let agent = shop.world.plain_agent("touch new.txt; hold");
    let mut owner = cli::spawn(
        &shop.world,
        &goal_args(&agent.name, &shop.project, &["--workspace=copy"]),
    );
    agent.wait_until_holding();
    let id = cli::runs(&shop.world).remove(0).id;
    let mut waiting = cli::spawn(&shop.world, &["runs", "wait", &id, "--json"]);

    owner.end_with(Signal::KILL);

    assert_ending(
        &waiting.wait().assert_code(1).json(),
        Status::Interrupted,
        "interrupted",
    );
    shop.keep(&id, &[]);
    assert!(shop.project.has("new.txt"));
}
