//! The inbox, and a run's changes file by file.

use goalpost_model::{
    inbox::Shelf,
    review::{ChangeList, FileView},
    run::{RunPage, ShelvedRuns, Status},
};
use serde_json::json;

use crate::harness::{TestApp, World, cli, goal_submission};

fn shelf_of(app: &TestApp, id: &str) -> Shelf {
    let inbox: Vec<ShelvedRuns> = app.get("/api/inbox").json();
    let holds_it = |shelf: &&ShelvedRuns| shelf.runs.iter().any(|run| run.id == id);
    inbox.iter().find(holds_it).unwrap().shelf
}

#[test]
fn a_dismissed_run_comes_back_with_new_work_and_unkept_work_cannot_be_dismissed() {
    let world = World::new();
    let agent = world.plain_agent("[ $round = 1 ] && exit 1; touch hello.txt; met");
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    submission["workspace"] = json!("copy");
    let app = TestApp::serve(&world);
    let id = app.start(&submission).id;
    app.reaches(&id, Status::Failed);
    assert_eq!(shelf_of(&app, &id), Shelf::NeedsYou);

    app.act_on(&id, "dismiss").assert_success();
    assert_eq!(shelf_of(&app, &id), Shelf::Earlier);
    app.act_on(&id, "continue").assert_success();
    app.reaches(&id, Status::Done);
    app.act_on(&id, "dismiss").assert_status(409);
    assert_eq!(shelf_of(&app, &id), Shelf::Ready);
    app.act_on(&id, "keep").assert_success();
    assert_eq!(shelf_of(&app, &id), Shelf::Earlier);
}

#[test]
fn a_list_is_never_older_than_another_process_write_and_finds_a_long_goal() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let app = TestApp::serve(&world);
    assert!(app.runs().is_empty());
    let goal = format!("goalDescription={}Herons", "Count them. ".repeat(200));

    let id = cli::goal(
        &world,
        &agent.name,
        &world.repository("shop"),
        &["--set", &goal],
    )
    .run
    .id;

    assert_eq!(app.runs().len(), 1);
    assert_eq!(
        app.get("/api/runs?search=herons")
            .json::<RunPage>()
            .runs
            .len(),
        1
    );
    cli::exec(&world, &["runs", "delete", &id]);
    assert!(app.runs().is_empty());
}

#[test]
fn only_a_file_that_the_run_changed_can_be_read() {
    let world = World::new();
    let agent = world.plain_agent("echo '<b>' > 'a b#?.txt'; ln -s /etc/hostname link; met");
    let id = cli::goal(&world, &agent.name, &world.repository("shop"), &[])
        .run
        .id;
    let app = TestApp::serve(&world);
    let file = |name: &str| app.get(&format!("/api/runs/{id}/changes/file?name={name}"));
    let first_line = |name| file(name).json::<FileView>().blocks[0].rows[0].text();

    let list: ChangeList = app.get(&format!("/api/runs/{id}/changes")).json();

    let names: Vec<&str> = list.files.iter().map(|file| file.name.as_str()).collect();
    assert_eq!(names, ["a b#?.txt", "link"]);
    assert_eq!(first_line("a+b%23%3F.txt"), "<b>");
    assert_eq!(first_line("link"), "/etc/hostname");
    for name in ["/etc/hostname", "../shop/link", "nothing"] {
        file(name).assert_status(404);
    }
}
