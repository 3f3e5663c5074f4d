//! Every server here is the test's own, on loopback.

use std::{io::Read, net::TcpListener, sync::mpsc};

use goalpost_testing::Folder;

use super::*;
use crate::network::relay::accept_all;

fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    accept_all(listener, serve);
    port
}

fn head_of(stream: &TcpStream) -> String {
    String::from_utf8(read_head(stream).unwrap()).unwrap()
}

/// It answers with the head that it was sent.
fn echo_server() -> u16 {
    listen(|mut client| {
        let head = head_of(&client);
        write!(client, "HTTP/1.1 200 OK\r\n\r\n{head}").unwrap();
    })
}

struct Rig {
    port: u16,
    folder: Folder,
}

impl Rig {
    fn new(allowed: &[&str], upstream: &str) -> Self {
        let folder = Folder::temporary();
        folder.write("reports", "");
        let network = Network {
            allowed: allowed.iter().map(|entry| entry.parse().unwrap()).collect(),
            registry_questions: vec![vec!["echo".into(), "https://registry.example/".into()]],
            ..Network::default()
        };
        let reporter = Arc::new(Reporter::to(&folder.at("reports")).unwrap());
        let proxy = Proxy {
            upstreams: Matcher::builder().all(upstream).no("direct.test").build(),
            // Any other name is known only to the user's proxy.
            resolve: |host, port| match host.rsplit('.').next() {
                Some("test") => vec![(Ipv4Addr::LOCALHOST, port).into()],
                _ => Vec::new(),
            },
            ..Proxy::new(network, &reporter)
        };
        let port = listen(move |client| proxy.serve(client));
        Self { port, folder }
    }

    fn send(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn tunnel(&self, target: &str) -> String {
        self.send(&format!("CONNECT {target} HTTP/1.1\r\n\r\nhello\n\n"))
    }

    fn reports(&self) -> Vec<Report> {
        let text = self.folder.read("reports");
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

#[test]
fn an_allowed_host_gets_a_plain_request_or_a_tunnel_and_is_recorded_once() {
    let host = format!("shop.test:{}", echo_server());
    let rig = Rig::new(&[&host], "");

    let plain = rig.send(&format!(
        "GET http://{host}/a?b HTTP/1.1\r\nHost: other\r\nProxy-Authorization: x\r\nAccept: tea\r\n\r\n"
    ));
    let tunnelled = rig.tunnel(&host);

    let sent =
        format!("GET /a?b HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nAccept: tea\r\n\r\n");
    assert!(plain.ends_with(&sent), "{plain}");
    assert!(tunnelled.starts_with("HTTP/1.1 200") && tunnelled.ends_with("hello\n\n"));
    assert_eq!(rig.reports(), [Report::Reached(host)]);
}

#[test]
fn the_open_web_has_no_name_or_number_that_leads_to_this_machine() {
    let port = echo_server();
    let rig = Rig::new(&["*", &format!("*.wild.test:{port}")], "");

    for target in [
        format!("localhost:{port}"),
        format!("[::ffff:127.0.0.1]:{port}"),
        format!("a.wild.test:{port}"),
        "rebound.test:80".to_owned(),
        "0.0.0.0:443".to_owned(),
        "public.example:22".to_owned(),
    ] {
        let answer = rig.tunnel(&target);
        assert!(
            answer.starts_with("HTTP/1.1 403 Goalpost's boundary"),
            "{target}: {answer}"
        );
    }
    assert!(
        rig.reports()
            .contains(&Report::Refused("rebound.test".into()))
    );
}

#[test]
fn what_is_no_request_for_a_proxy_is_refused() {
    let rig = Rig::new(&["*"], "");
    for request in [
        "GET / HTTP/1.1\r\n\r\n",
        "\u{16}\u{3}\n\n",
        "CONNECT a.test HTTP/1.1\r\n\r\n",
    ] {
        assert!(rig.send(request).starts_with("HTTP/1.1 400"), "{request}");
    }
}

#[test]
fn the_users_proxy_gets_its_password_decoded_and_only_what_is_allowed() {
    let (heads, seen) = mpsc::channel();
    let upstream = listen(move |mut client| {
        let head = head_of(&client);
        heads.send(head.clone()).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        if head.starts_with("CONNECT") {
            head_of(&client);
        }
    });
    let direct = format!("direct.test:{}", echo_server());
    let rig = Rig::new(
        &["docs.example", &direct],
        &format!("http://me:p%40ss@127.0.0.1:{upstream}"),
    );

    rig.tunnel("other.example:443");
    rig.tunnel(&direct);
    rig.tunnel("registry.example:443");
    rig.send("GET http://docs.example/a HTTP/1.1\r\n\r\n");

    let heads: Vec<String> = seen.try_iter().collect();
    assert_eq!(heads.len(), 2, "{heads:?}");
    assert!(heads[0].starts_with("CONNECT registry.example:443 "));
    assert!(heads[1].starts_with("GET http://docs.example/a "));
    // This is `me:p@ss`.
    assert!(heads.iter().all(|head| head.contains("Basic bWU6cEBzcw==")));
}

#[test]
fn a_socks_proxy_is_given_the_name() {
    let upstream = listen(|mut client| {
        let mut expect = |bytes: &[u8], answer: &[u8]| {
            let mut read = vec![0; bytes.len()];
            client.read_exact(&mut read).unwrap();
            assert_eq!(read, bytes);
            client.write_all(answer).unwrap();
        };
        expect(&[5, 2, 0, 2], &[5, 2]);
        expect(b"\x01\x02me\x02pw", &[1, 0]);
        expect(
            b"\x05\x01\x00\x03\x09a.example\x01\xbb",
            &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        );
        expect(b"hello\n\n", b"from afar");
    });
    let rig = Rig::new(&["*"], &format!("socks5://me:pw@127.0.0.1:{upstream}"));

    assert!(rig.tunnel("a.example:443").ends_with("\r\n\r\nfrom afar"));
}

#[test]
fn a_proxy_that_is_dead_or_unwilling_is_an_outage() {
    let unwilling = listen(|mut client| {
        head_of(&client);
        client.write_all(b"HTTP/1.1 407 No\r\n\r\n").unwrap();
    });
    for port in [unwilling, listen(drop)] {
        let rig = Rig::new(&["*"], &format!("http://127.0.0.1:{port}"));
        let answer = rig.tunnel("a.example:443");
        assert!(
            answer.starts_with("HTTP/1.1 502") && answer.contains("your proxy"),
            "{answer}"
        );
        assert_eq!(rig.reports(), []);
    }
}
