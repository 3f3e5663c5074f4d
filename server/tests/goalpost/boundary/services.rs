//! `services` in `goalpost.toml`.

use goalpost_model::run::Status;

use super::support::{
    ALL, Decoy, Linux, SERVE, WITH_OWN_PORTS, is_proven, on_each, run_once, world_on,
};
use crate::harness::{Folder, World, assert_contains, assert_ending, cli};

fn shop_with(world: &World, service: &str) -> Folder {
    let settings = format!("services = [{}]\n", toml_edit::Value::from(service));
    world
        .projects
        .repository("shop", &[("goalpost.toml", &settings)])
}

#[track_caller]
fn assert_serves_anew(world: &World, port: u16) {
    // It is slow to start, and cannot start on its earlier data.
    let service = format!(
        "mkdir $TMPDIR/data && cd $TMPDIR/data && echo own > answer && sleep 0.2 && {SERVE} {port}"
    );
    let ask = format!("grep own < /dev/tcp/127.0.0.1/{port}");
    let agent = world.plain_agent(&format!("{ask} && ((round > 1)) && touch work; met"));
    let flags = [
        "--max-rounds",
        "2",
        "--done-when",
        &format!("{ask}; test -e work"),
    ];

    let run = cli::goal(world, &agent.name, &shop_with(world, &service), &flags);

    assert!(is_proven(&run), "{}", cli::transcript(world, &run.id));
    world.wait_until_projects_are_quiet();
}

#[test]
fn a_service_is_up_for_the_agent_and_each_look_on_the_port_of_the_users_own() {
    on_each(&WITH_OWN_PORTS, |world| {
        let users = Decoy::start();
        assert_serves_anew(world, users.port);
        assert_eq!(users.visits(), 0);
    });
}

#[test]
fn under_landlock_it_has_a_port_that_is_free() {
    on_each(&[Linux::Landlock], |world| {
        let free = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        assert_serves_anew(world, free);
    });
}

#[test]
fn one_that_fails_ends_the_run_with_its_output() {
    on_each(&ALL, |world| {
        let run = run_once(
            world,
            &shop_with(world, "echo 'no data' folder; exit 3"),
            "touch work",
            &[],
        );

        assert_ending(&run, Status::Failed, "service-failed");
        assert_contains(run.detail.as_deref().unwrap(), "no data folder");
        assert_eq!(run.changed_count, 0);
    });
}

#[test]
fn one_that_never_listens_ends_the_run_and_a_corrected_one_lets_it_go_on() {
    let world = world_on(Linux::Bubblewrap);
    let shop = shop_with(&world, "echo waiting; sleep 600");

    let run = run_once(
        &world,
        &shop,
        "touch work",
        &["--done-when", "test -e work", "--check-timeout", "4s"],
    );
    assert_ending(&run, Status::Failed, "service-failed");
    assert_eq!(run.rounds, 0);
    assert_contains(
        run.detail.as_deref().unwrap(),
        "waiting\n[It neither listened",
    );

    shop.write("goalpost.toml", "services = 'true'");
    assert!(is_proven(&cli::run(&world, &["runs", "continue", &run.id])));
}

#[test]
fn one_that_hides_its_files_as_a_database_does_is_seen_to_listen() {
    on_each(&ALL, |world| {
        let service = "/usr/bin/python3 -c 'import ctypes, socket, time; ctypes.CDLL(None).prctl(4, 0); \
                       server = socket.create_server((\"127.0.0.1\", 0)); time.sleep(600)'";
        let run = run_once(world, &shop_with(world, service), "touch work", &[]);
        assert_eq!(run.status, Status::Done, "{run:#?}");
    });
}
