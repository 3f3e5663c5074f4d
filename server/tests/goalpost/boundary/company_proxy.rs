//! The web, through a company's proxy that is the test's own and answers for every host itself.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc,
    thread,
};

use goalpost_model::run::Status;

use super::support::{ALL, Linux, denied, on_each, run_once, world_on};
use crate::harness::{World, assert_contains};

/// Prints the proxy's answer for a host.
const VISIT: &str = r#"exec 3<> /dev/tcp/127.0.0.1/${HTTPS_PROXY##*:}; printf 'CONNECT %s:443 HTTP/1.1\r\n\r\n' $1 >&3; echo "$1 $(head -n 1 <&3)""#;

/// Returns the heads of the requests that it gets. No name under `.invalid` can be resolved.
fn behind_proxy(world: &World) -> mpsc::Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    world.set_variable(
        "HTTPS_PROXY",
        &format!("http://me:p%40ss@{}", listener.local_addr().unwrap()),
    );
    world.install("visit", VISIT);
    let (sender, heads) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let _ = sender.send(lines.take_while(|line| !line.is_empty()).collect());
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        }
    });
    heads
}

#[test]
fn a_run_reaches_the_web_through_it_and_never_sees_its_password() {
    on_each(&ALL, |world| {
        let heads = behind_proxy(world);

        let run = run_once(
            world,
            &world.repository("shop"),
            "visit docs.invalid; env",
            &[],
        );

        assert_eq!(run.reached, ["docs.invalid"]);
        assert_contains(&heads.recv().unwrap(), "Basic bWU6cEBzcw==");
        assert!(!run.answer.unwrap().contains("p%40ss"));
    });
}

#[test]
fn with_secrets_it_reaches_only_what_its_tools_its_project_and_its_check_name() {
    let world = world_on(Linux::Bubblewrap);
    let _heads = behind_proxy(&world);
    world
        .home
        .write(".npmrc", "registry=https://mirror.invalid/\n");
    world.install("npm", "echo https://default.invalid/");
    let lockfile = ("yarn.lock", "  resolved \"https://locked.invalid/a.tgz\"\n");
    let shop = world
        .projects
        .repository("shop", &[(".gitignore", ".env\n"), lockfile]);
    shop.git(&["remote", "add", "origin", "https://forge.invalid/shop"]);
    shop.write(".env", "API_KEY=sesame\n");
    world.configure("reachable = ['*.allowed.invalid']");
    let open = [
        "checked",
        "mirror",
        "default",
        "locked",
        "forge",
        "docs.allowed",
    ]
    .map(|name| format!("{name}.invalid"));
    let agent = format!(
        "touch work; for host in {} other.invalid; do visit $host; done",
        open.join(" ")
    );

    let run = run_once(
        &world,
        &shop,
        &agent,
        &["--done-when", "visit checked.invalid; test -e work"],
    );

    assert_eq!(run.status, Status::Verified, "{run:#?}");
    assert_eq!(
        (denied(&run), &run.reached[..]),
        (vec!["reach other.invalid".to_owned()], &open[..])
    );
    assert_contains(
        &run.answer.unwrap(),
        "other.invalid HTTP/1.1 403 Goalpost's boundary",
    );
}

#[test]
fn a_variable_that_is_let_in_closes_the_web_unless_that_is_allowed_too() {
    let world = world_on(Linux::Bubblewrap);
    let _heads = behind_proxy(&world);
    world.set_variable("NPM_TOKEN", "sesame");
    world.configure("variables = ['NPM_TOKEN']");
    let (shop, agent) = (
        world.repository("shop"),
        "visit docs.invalid; echo $NPM_TOKEN",
    );

    let closed = run_once(&world, &shop, agent, &[]);
    let open = run_once(&world, &shop, agent, &["--reach", "*"]);

    assert_eq!(denied(&closed), ["reach docs.invalid"]);
    assert_eq!(open.reached, ["docs.invalid"]);
    assert_contains(&open.answer.unwrap(), "sesame");
}
