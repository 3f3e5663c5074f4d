//! A run has its own ports, and reaches the user's only when they allow it.

use std::{io::Write, net::TcpListener, os::unix::net::UnixListener, thread};

use goalpost_model::run::Status;

use super::support::{
    ALL, Decoy, Linux, SERVE, WITH_OWN_PORTS, ask, denied, is_proven, on_each, run_once, world_on,
};
use crate::harness::{TestApp, World, assert_contains, cli, goal_submission};

fn check_on(port: u16) -> String {
    format!("{SERVE} {port} & {} | grep ready", ask(port))
}

#[test]
fn the_users_server_never_answers_for_the_runs() {
    on_each(&ALL, |world| {
        let (users, shop) = (Decoy::start(), world.repository("shop"));
        let check = format!("sh server.sh & {} | grep ready", ask(users.port));

        let run = run_once(
            world,
            &shop,
            "echo 'this does ( not parse' > server.sh",
            &["--done-when", &check],
        );

        assert_eq!(run.reason_code.as_deref(), Some("round-limit"), "{run:#?}");
        assert_eq!(users.visits(), 0);
    });
}

#[test]
fn right_work_is_proven_on_the_port_that_the_user_holds() {
    on_each(&WITH_OWN_PORTS, |world| {
        let (users, shop) = (Decoy::start(), world.repository("shop"));

        let run = run_once(
            world,
            &shop,
            "echo ready > answer",
            &["--done-when", &check_on(users.port)],
        );

        assert!(is_proven(&run), "{run:#?}");
        assert_eq!((users.visits(), denied(&run)), (0, vec![]));
    });
}

#[track_caller]
fn assert_all_proven_on_one_port(world: &World, count: usize) {
    world.configure("max_parallel_runs = 10");
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let agent = world.plain_agent("echo ready > answer; met");
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    // It holds the port for long enough that the checks meet.
    submission["doneWhen"] = format!("{}; sleep 0.3; kill $!", check_on(port)).into();
    submission["workspace"] = "copy".into();
    submission["limits"] = serde_json::json!({ "maxRounds": 1 });
    let app = TestApp::serve(world);

    let runs: Vec<_> = (0..count).map(|_| app.start(&submission)).collect();

    for run in runs {
        assert!(is_proven(&app.reaches(&run.id, Status::Verified)));
    }
}

#[test]
fn three_runs_check_on_one_port() {
    on_each(&ALL, |world| assert_all_proven_on_one_port(world, 3));
}

#[test]
fn ten_runs_check_on_one_port() {
    assert_all_proven_on_one_port(&world_on(Linux::Bubblewrap), 10);
}

#[test]
fn the_database_that_a_file_names_stays_untouched_until_it_is_allowed() {
    on_each(&ALL, |world| {
        let database = Decoy::start();
        let shop = world
            .projects
            .repository("shop", &[(".gitignore", ".env\n")]);
        shop.write(".env", format!("PORT={}\nPASSWORD=sesame\n", database.port));
        let migrate = "source .env; cat < /dev/tcp/localhost/$PORT";
        let address = format!("localhost:{}", database.port);

        let refused = run_once(world, &shop, migrate, &[]);
        assert_eq!(
            (database.visits(), denied(&refused)),
            (0, vec![format!("reach {address}")])
        );
        assert_contains(&refused.denied[0].text, "a port of your own machine");

        let allowed = run_once(world, &shop, migrate, &["--reach", &address]);
        assert_eq!(
            (database.visits(), allowed.reached, allowed.denied),
            (1, vec![address], vec![])
        );
    });
}

#[test]
fn with_dockers_socket_the_copy_has_a_real_path_also_when_that_is_allowed_later() {
    let world = world_on(Linux::Bubblewrap);
    let socket = world.root.folder("run").at("docker.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|mut stream| drop(stream.write_all(b"ready")));
    });
    let (shop, socket) = (world.repository("shop"), socket.to_str().unwrap());
    let agent = format!(
        r#"touch work-$round; perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new(shift); print <$s>' {socket}; echo " in $PWD" work*"#
    );

    let refused = run_once(&world, &shop, &agent, &[]);
    assert_eq!(denied(&refused), [format!("reach {socket}")]);
    cli::exec(&world, &["allow", "reach", socket]).assert_code(0);
    let run = cli::run(&world, &["runs", "continue", &refused.id, "Again"]);

    let answer = run.answer.as_deref().unwrap();
    let (folder, files) = answer
        .strip_prefix("ready in ")
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .split_once(' ')
        .unwrap();
    assert!(
        folder != shop.path_text() && std::path::Path::new(folder).join("work-2").exists(),
        "{answer}"
    );
    assert_eq!(
        (files, run.changed_count, denied(&run)),
        ("work-1 work-2", 2, vec![])
    );
}
