//! Word reaches the user.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::{Command, Stdio},
    thread,
};

use goalpost_model::{
    notification::Delivery,
    run::{Run, Status},
};

use super::{
    listener::Listener,
    support::{MET, Night, OVERLOADED, assert_refused},
};
use crate::harness::{AcpAction, Signal, TestApp, assert_contains, cli, wait_until};

const TOKEN: &str = "a-token-that-must-stay-here";

#[test]
fn every_format_has_the_goal_the_level_and_a_link_and_never_the_token() {
    let night = Night::new();
    night.world.set_variable("GOALPOST_TOKEN", TOKEN);
    let listeners = [(); 3].map(|()| Listener::start());
    let [ntfy, slack, json] = &listeners;
    let file = night.world.tmp.at("word.json");
    let command = format!(
        "[[notify]]\ncommand = ['sh', '-c', 'cat > $0.new; mv $0.new $0', '{}']",
        file.display()
    );
    let hosts = "allowed_hosts = ['https://desk.example/']\n".to_owned();
    night.world.configure(
        &[
            hosts,
            ntfy.table("ntfy"),
            slack.table("slack"),
            json.table("json"),
            command,
        ]
        .concat(),
    );
    let agent = night.world.plain_agent("touch hello.txt; met");

    let goal = format!("Greet {TOKEN}");
    let run: Run = night
        .exec(&[
            "goal",
            &goal,
            "--agent",
            &agent.name,
            "--done-when",
            "test -e hello.txt",
        ])
        .json();

    wait_until("the command has run", || file.exists());
    let mut texts = vec![night.world.tmp.read("word.json")];
    for listener in &listeners {
        let post = listener.wait_for(1).remove(0);
        texts.push(post.head + &post.body);
    }
    for text in &texts {
        for part in [
            "Greet",
            "proven",
            &format!("https://desk.example/runs/{}", run.id),
        ] {
            assert_contains(text, part);
        }
        assert!(!text.contains(TOKEN), "{text}");
    }
    let as_run: Run = serde_json::from_str(&texts[0]).unwrap();
    assert_eq!(as_run.evidence, run.evidence);
}

#[test]
fn a_wait_and_an_ending_are_each_told_once_despite_a_dead_address_and_a_restart() {
    let night = Night::new();
    let listener = Listener::start();
    listener.answer_with(503);
    // It accepts a connection, and never answers.
    let hanging = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = format!(
        "[[notify]]\nurl = 'http://{}/'\n",
        hanging.local_addr().unwrap()
    );
    night
        .world
        .configure(&[silent, listener.table("json")].concat());
    let agent = night.agent_after(&[OVERLOADED, OVERLOADED]);
    let app = TestApp::serve(&night.world);
    let id = app.start(&night.submission(&agent.name)).id;

    for prompts in 1..=2 {
        wait_until("it has tried", || agent.prompts().len() == prompts);
        night.skip_to(app.reaches(&id, Status::Waiting).waiting_until.unwrap());
    }
    app.reaches(&id, Status::Done);
    wait_until("the failure is noted", || {
        cli::transcript(&night.world, &id).contains("it answered 503")
    });
    app.end_with(Signal::KILL);
    listener.answer_with(200);
    let _servers = [(); 2].map(|()| TestApp::serve(&night.world));
    night.skip_to(night.now() + 600_000);

    let status_in = |body: &str| serde_json::from_str::<Run>(body).unwrap().status;
    let told: Vec<Status> = listener
        .wait_for(2)
        .iter()
        .map(|post| status_in(&post.body))
        .collect();
    assert_eq!(told, [Status::Waiting, Status::Done]);
    assert!(!cli::transcript(&night.world, &id).contains("secret-topic"));
}

#[test]
fn a_test_names_the_cause_for_each_target() {
    let night = Night::new();
    let send = || cli::exec_json(&night.world, &["notify", "test"]);
    assert_refused(&send(), "notify-missing", "Nobody");
    night
        .world
        .configure("[[notify]]\nurl = 'ntfy.example/topic'");
    assert_refused(&send(), "config-invalid", "https://");

    let [good, moved] = [(); 2].map(|()| Listener::start());
    moved.answer_with(301);
    let others = "[[notify]]\nurl = 'http://127.0.0.1:1/'\n[[notify]]\ncommand = 'nowhere'\n\
        [[notify]]\ncommand = ['sh', '-c', 'echo no mail >&2; exit 3']";
    night
        .world
        .configure(&[good.table("ntfy"), moved.table("slack"), others.to_owned()].concat());

    let deliveries: Vec<Delivery> = send().assert_code(1).json();

    assert_eq!(deliveries[0].error, None);
    assert_contains(&good.posts(200)[0].head, "title: goalpost: a test");
    for (delivery, cause) in
        deliveries[1..]
            .iter()
            .zip(["301", "refused", "cannot be started", "no mail"])
    {
        assert_contains(delivery.error.as_deref().unwrap(), cause);
    }
}

#[test]
fn word_follows_an_address_that_is_mended() {
    let night = Night::new();
    let listener = Listener::start();
    night
        .world
        .configure("[[notify]]\nurl = 'http://127.0.0.1:1/typo'");
    let run: Run = night.goal(&night.world.plain_agent("met").name, &[]).json();
    wait_until("the failure is noted", || {
        cli::transcript(&night.world, &run.id).contains("could not be sent")
    });

    night.world.configure(&listener.table("json"));
    night.skip_to(night.now() + 600_000);

    assert_contains(&listener.wait_for(1)[0].body, &run.id);
}

#[test]
fn a_provider_that_fails_after_each_call_is_backed_off_from_and_told_of_once() {
    let night = Night::new();
    let listener = Listener::start();
    night.world.configure(&listener.table("json"));
    let flapping = [AcpAction::ToolOutput("ok"), OVERLOADED];
    let agent = night
        .world
        .acp_agent(&[&flapping, &flapping, &flapping, &[MET]]);
    let id = night.detach(&agent.name, &[]).id;

    for (prompts, seconds) in [(1, 60), (2, 120), (3, 240)] {
        wait_until("it has tried", || agent.prompts().len() == prompts);
        let until = night
            .shows(&id, |run| run.status == Status::Waiting)
            .waiting_until
            .unwrap();
        assert!(until - night.now() > seconds * 750);
        night.skip_to(until);
    }

    assert_contains(&listener.wait_for(2)[1].body, "goal-met");
}

#[test]
fn word_goes_to_a_server_with_a_companys_certificate_and_an_escaped_password() {
    let night = Night::new();
    let openssl = |line: &str| {
        let mut command = Command::new("openssl");
        command.args(line.split(' '));
        command.current_dir(night.world.tmp.at(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    let mut making = openssl(
        "req -x509 -newkey ed25519 -nodes -subj /CN=company -keyout key -out certificate \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    assert!(making.wait().unwrap().success());
    let certificate = night.world.tmp.at("certificate");
    night
        .world
        .set_variable("SSL_CERT_FILE", certificate.to_str().unwrap());
    let mut server = openssl("s_server -accept 127.0.0.1:0 -naccept 1 -key key -cert certificate");
    let mut lines = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let address = lines.find_map(|line| Some(line.strip_prefix("ACCEPT ")?.to_owned()));
    night.world.configure(&format!(
        "[[notify]]\nurl = 'https://me:p%40ss@{}/topic'\nformat = 'json'",
        address.unwrap()
    ));
    let mut answer = server.stdin.take().unwrap();
    let heard = thread::spawn(move || {
        let header = lines.find(|line| line.starts_with("authorization"));
        let _ = answer.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");
        (header, lines, answer)
    });

    let deliveries: Vec<Delivery> = cli::exec_json(&night.world, &["notify", "test"]).json();

    let _ = server.kill();
    server.wait().unwrap();
    assert_eq!(deliveries[0].error, None);
    let header = heard.join().unwrap().0;
    assert_eq!(header.unwrap(), "authorization: Basic bWU6cEBzcw==");
}
