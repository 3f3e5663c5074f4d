//! A list of goals.

use goalpost_model::{
    backlog::BacklogRuns,
    run::{Run, Status},
};
use serde_json::json;

use super::support::{Night, assert_refused};
use crate::harness::{Outcome, TestApp, assert_contains, assert_in_order, cli};

const LIST: &str = "\u{feff}# Tonight\r\n\r\n- [ ] Inspection apples\r\n  - ripe ones\r\n- [x] Inspection figs\r\n2. [ ] Inspection pears\r\n";
const GROCER: &str =
    r#"grep -q pears "$prompt" && { echo "GOAL_STATUS: blocked"; exit; }; touch stock; met"#;

fn backlog(night: &Night, list: &str, flags: &[&str]) -> Outcome {
    night.world.root.write("list.md", list);
    let file = night.world.root.at("list.md");
    night.exec(&[&["backlog", file.to_str().unwrap()], flags].concat())
}

#[test]
fn each_open_item_becomes_a_run_in_a_copy() {
    let night = Night::new();
    night.world.configure("max_parallel_runs = 1");
    let agent = night.world.plain_agent(GROCER);

    let outcome = backlog(
        &night,
        LIST,
        &["--agent", &agent.name, "--done-when", "test -e stock"],
    );

    let BacklogRuns { runs } = outcome.assert_code(1).json();
    assert_eq!(
        runs.iter().map(|run| &run.title).collect::<Vec<_>>(),
        ["Inspection apples", "Inspection pears"]
    );
    assert!(runs[0].is_proven_and_pending());
    assert_eq!(runs[1].status, Status::Stopped);
    assert_contains(&agent.prompts()[0], "Inspection apples\n  - ripe ones");
    assert_in_order(
        &outcome.stderr,
        &[
            "T1  Inspection apples",
            "Inspection pears",
            "ticked: 1",
            "verified (proven)",
        ],
    );
    assert!(!night.project.has("stock"));
}

#[test]
fn a_list_that_cannot_be_queued_whole_starts_nothing() {
    let night = Night::new();
    let agent = night.world.plain_agent("met");
    let huge = format!("- Tea\n- {}", "a".repeat(1_100_000));
    for (list, flags, code, cause) in [
        ("# Nothing\n", &[][..], "backlog-empty", "no items"),
        (&"- Tea\n".repeat(201), &[], "too-large", "limit of 200"),
        (&huge, &[], "invalid-answers", "1 MiB"),
        (
            LIST,
            &["--at", "2020-01-01 10:00"],
            "time-past",
            "in the past",
        ),
        (LIST, &["--after", "f00"], "run-unknown", "f00"),
        (LIST, &["--fallback", "nobody"], "agent-unknown", "nobody"),
    ] {
        let outcome = backlog(&night, list, &[flags, &["--agent", &agent.name]].concat());
        assert_refused(outcome.assert_code(2), code, cause);
    }
    assert!(cli::runs(&night.world).is_empty());
}

#[test]
fn an_order_that_is_sent_twice_starts_its_runs_once() {
    let night = Night::new();
    let agent = night.world.plain_agent("met");
    let app = TestApp::serve(&night.world);
    let preview: serde_json::Value = app
        .post("/api/backlog/preview", &json!({ "text": LIST }))
        .json();
    let order = json!({ "goals": preview["goals"], "submission": night.submission(&agent.name) });
    let client = app.with_header("idempotency-key", "tonight");

    let ids = [(); 2].map(|()| {
        let BacklogRuns { runs } = client
            .post("/api/backlog", &order)
            .assert_status(201)
            .json();
        runs.into_iter().map(|run: Run| run.id).collect::<Vec<_>>()
    });

    assert_eq!(ids[0], ids[1]);
    assert_eq!(app.runs().len(), 2);
}
