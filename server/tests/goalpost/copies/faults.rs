//! Kills and full disks leave all of a keep, or none of it.

use std::fs;

use goalpost_model::{
    ApiError,
    copy::Review,
    run::{Run, Status},
};

use super::support::{IN_COPY, Shop};
use crate::harness::{Signal, assert_contains, assert_ending, cli, goal_args, wait_until};

const FILES: usize = 400;

/// Kills a keep as soon as the project shows a `sign` of it.
fn kill_keep_at(sign: fn(&str) -> bool) -> (Shop, String) {
    let shop = Shop::new();
    let id = shop
        .run(
            &format!("for n in $(seq {FILES}); do echo $n > $n.new; done"),
            &[],
        )
        .run
        .id;
    let mut keeping = cli::spawn(&shop.world, &["runs", "keep", &id]);
    let has_sign = || {
        let mut entries = fs::read_dir(shop.project.path()).unwrap().flatten();
        entries.any(|entry| sign(&entry.file_name().to_string_lossy()))
    };
    // No pause, since the moment is short.
    while !has_sign() && !keeping.has_ended() {}
    keeping.end_with(Signal::KILL);
    (shop, id)
}

#[test]
fn a_keep_that_is_killed_half_way_is_completed_without_another_command() {
    let signs: [fn(&str) -> bool; 2] =
        [|name| name.starts_with(".goalpost"), |name| name == "1.new"];
    for sign in signs {
        let (shop, id) = kill_keep_at(sign);

        wait_until("all the files are there, and nothing else", || {
            let status = shop.project.git(&["status", "--short"]);
            status.lines().count() == FILES && !status.contains(".goalpost")
        });

        assert_eq!(shop.show(&id).review, Some(Review::Kept));
        wait_until("the copy is freed", || {
            !shop.world.goalpost_home.has(format!("copies/{id}"))
        });
        assert!(shop.show(&id).warnings.is_empty());
        shop.act(&["undo", &id]).assert_code(0);
        assert_eq!(shop.project.git(&["status", "--short"]), "");
    }
}

#[test]
fn a_keep_that_is_killed_in_its_check_changes_nothing() {
    let shop = Shop::new();
    let check =
        "[ ! -e mine.txt -o -e $TMPDIR/checking ] || { touch $TMPDIR/checking; sleep 600; }";
    let run = shop.run("touch new.txt", &["--done-when", check]);
    shop.project.write("mine.txt", "mine\n");
    let mut keeping = cli::spawn(&shop.world, &["runs", "keep", &run.id]);
    wait_until("the check runs", || shop.world.tmp.has("checking"));

    keeping.end_with(Signal::KILL);

    shop.world.wait_until_projects_are_quiet();
    assert_eq!(shop.show(&run.id).review, Some(Review::Pending));
    assert!(!shop.project.has("new.txt"));
    assert!(
        !shop
            .world
            .goalpost_home
            .has(format!("copies/{}/trial", run.id))
    );
    shop.keep(&run.id, &[]);
}

/// Runs Goalpost with a small, empty disk on a folder. The script's `$0` is Goalpost.
fn with_small_disk(shop: &Shop, folder: &str, script: &str, args: &[&str]) {
    let mut wrapper = vec![
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--size",
        "1048576",
        "--tmpfs",
        folder,
    ];
    wrapper.extend(["bash", "-c", script]);
    cli::spawn_wrapped(&shop.world, &wrapper, args).wait();
}

#[test]
fn a_keep_that_fills_the_projects_disk_changes_nothing() {
    let shop = Shop::new();
    let data = shop.project.folder("data");
    let run = shop.run(
        "echo eight >> lines.txt; rm src/main.js; head -c 2000000 /dev/urandom > data/big",
        &[],
    );
    let before = shop.project.listing();

    let script = format!(
        "$0 \"$@\" > $TMPDIR/error.json; ls -A {} > $TMPDIR/left",
        data.path_text()
    );
    with_small_disk(
        &shop,
        data.path_text(),
        &script,
        &["runs", "keep", &run.id, "--json"],
    );

    let error: ApiError = serde_json::from_str(&shop.world.tmp.read("error.json")).unwrap();
    assert_contains(&error.message, "No space left");
    assert_contains(&error.hint.unwrap(), "Make room");
    assert_eq!(
        (shop.project.listing(), shop.world.tmp.read("left")),
        (before, String::new())
    );
    shop.keep(&run.id, &[]);
}

#[test]
fn a_copy_that_fills_the_disk_is_removed_and_the_run_can_go_on_later() {
    let shop = Shop::new();
    shop.project.shell("head -c 2000000 /dev/urandom > big");
    let agent = shop.world.plain_agent("touch new.txt; met");
    let copies = shop.world.goalpost_home.folder("copies");

    let script = format!(
        "$0 \"$@\" --json > $TMPDIR/run.json; ls -A {} > $TMPDIR/left",
        copies.path_text()
    );
    with_small_disk(
        &shop,
        copies.path_text(),
        &script,
        &goal_args(&agent.name, &shop.project, &IN_COPY),
    );

    let run: Run = serde_json::from_str(&shop.world.tmp.read("run.json")).unwrap();
    assert_ending(&run, Status::Failed, "storage-failed");
    assert_eq!(shop.world.tmp.read("left"), "");
    shop.continued(&run.id, &[]);
    shop.keep(&run.id, &[]);
}
