//! On a full disk a run ends truly, and deleting it makes room.

use goalpost_model::run::{Run, RunPage, Status};
use serde::de::DeserializeOwned;

use crate::harness::{World, assert_ending, cli, goal_args};

const SCRIPT: &str = include_str!("full_disk.sh");
const DISK_BYTES: &str = "33554432";
const PROJECT_BYTES: u64 = 2_000_000;
const TALKATIVE_AGENT: &str = r#"
touch "$TMPDIR/working"
until [ -e "$TMPDIR/full" ]; do sleep 0.05; done
head -c 3000000 /dev/urandom | base64
met"#;

#[track_caller]
fn result<Content: DeserializeOwned>(world: &World, name: &str) -> Content {
    let text = world.tmp.read(name);
    match serde_json::from_str(&text) {
        Ok(content) => content,
        Err(error) => panic!("unexpected {name} ({error}): {text}"),
    }
}

#[test]
fn a_run_on_a_full_disk_fails_and_can_be_deleted_to_make_room() {
    let world = World::new();
    let agent = world.plain_agent(TALKATIVE_AGENT);
    let shop = world.repository("shop");
    shop.shell(format!("head -c {PROJECT_BYTES} /dev/urandom > data.bin"));
    // The small disk covers Goalpost's folder, so the script brings the settings along.
    world
        .tmp
        .write("config.toml", world.goalpost_home.read("config.toml"));
    let mut wrapper = vec!["bwrap", "--dev-bind", "/", "/", "--size", DISK_BYTES];
    wrapper.extend(["--tmpfs", world.goalpost_home.path_text()]);
    wrapper.extend(["bash", "-c", SCRIPT, "bash"]);

    let args = goal_args(&agent.name, &shop, &["--json"]);
    let outcome = cli::spawn_wrapped(&world, &wrapper, &args).wait();

    let run: Run = result(&world, "run.json");
    assert_ending(&run, Status::Failed, "storage-failed");
    let listed: RunPage = result(&world, "list.json");
    assert_ending(&listed.runs[0], Status::Failed, "storage-failed");

    assert_eq!(outcome.code, Some(0), "the run could not be deleted");
    assert_eq!(result::<u64>(&world, "free-before"), 0);
    let freed: u64 = result(&world, "free-after");
    assert!(freed > PROJECT_BYTES / 4, "only {freed} bytes are free");
    let listed_after: RunPage = result(&world, "list-after.json");
    assert!(listed_after.runs.is_empty());
}
