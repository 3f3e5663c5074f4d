//! The proxy through which a run reaches the web. It resolves a name once, and connects to the
//! address that it has checked.

use std::{
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream, ToSocketAddrs},
    path::Path,
    sync::{Arc, OnceLock},
    thread,
    time::Duration,
};

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

use super::{
    policy::{Distance, Network},
    reach::{Reach, addresses_in},
    relay::relay,
    upstream::{Upstream, connect, read_head},
};
use crate::{
    boundary::{Report, Reporter},
    program::Program,
};

/// They concern one connection, so they are not passed on.
const OWN_HEADERS: [&str; 5] = [
    "host",
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
];
const QUESTION_TIME: Duration = Duration::from_secs(10);

pub struct Proxy {
    network: Network,
    registries: OnceLock<Vec<Reach>>,
    upstreams: Matcher,
    resolve: fn(&str, u16) -> Vec<SocketAddr>,
    reporter: Arc<Reporter>,
}

enum Failure {
    BadRequest,
    Refused(Reach),
    Unreachable(String),
}

/// A connection on which a request can go on.
enum Way {
    ToHost(TcpStream),
    /// With the header that signs in there.
    ToUpstream(TcpStream, String),
}

fn resolve(host: &str, port: u16) -> Vec<SocketAddr> {
    let found = (host.trim_matches(['[', ']']), port).to_socket_addrs();
    found.into_iter().flatten().collect()
}

impl Proxy {
    /// It is chained to the proxy that this process's variables name.
    pub fn new(network: Network, reporter: &Arc<Reporter>) -> Self {
        Self {
            network,
            registries: OnceLock::new(),
            upstreams: Matcher::from_env(),
            resolve,
            reporter: Arc::clone(reporter),
        }
    }

    pub fn serve(&self, mut client: TcpStream) {
        let Err(failure) = self.pass_on(&mut client) else {
            return;
        };
        // Most clients show only the status line of a tunnel's refusal.
        let (status, text) = match failure {
            Failure::BadRequest => (
                400,
                "This is Goalpost's proxy, and that is no request for one".into(),
            ),
            Failure::Refused(wanted) => {
                self.reporter.send(&Report::Refused(wanted.to_string()));
                (
                    403,
                    format!(
                        "Goalpost's boundary does not let this run reach {wanted}. The user can allow it"
                    ),
                )
            }
            Failure::Unreachable(why) => (502, format!("Bad Gateway. {why}")),
        };
        let length = text.len() + 2;
        let _ = write!(
            client,
            "HTTP/1.1 {status} {text}\r\nContent-Type: text/plain\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{text}.\n"
        );
        // To close with a body unread would reset the connection, and lose the answer.
        let _ = client.shutdown(Shutdown::Write);
        let _ = client.set_read_timeout(Some(Duration::from_secs(1)));
        let _ = io::copy(&mut client, &mut io::sink());
    }

    /// For a client that takes this for the host itself.
    pub fn bridge(&self, client: &TcpStream, host: &str, port: u16) {
        if let Ok(Way::ToHost(server)) = self.open(host, port, None) {
            relay(client, &server);
        }
    }

    fn pass_on(&self, client: &mut TcpStream) -> Result<(), Failure> {
        let head = read_head(client).map_err(|_| Failure::BadRequest)?;
        let mut headers = [httparse::EMPTY_HEADER; 200];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).map_err(|_| Failure::BadRequest)?;
        let target = request.path.and_then(|path| path.parse::<Uri>().ok());
        let target = target.ok_or(Failure::BadRequest)?;
        let host = target.host().ok_or(Failure::BadRequest)?;
        let is_tunnel = request.method == Some("CONNECT");
        let (port, scheme) = match (is_tunnel, target.port_u16(), target.scheme_str()) {
            (true, Some(port), _) => (port, "https"),
            (false, port, Some("http")) => (port.unwrap_or(80), "http"),
            _ => return Err(Failure::BadRequest),
        };
        let (mut server, start, sign_in) = match self.open(host, port, Some(scheme))? {
            Way::ToHost(server) => {
                let path = target.path_and_query().map_or("/", |path| path.as_str());
                (server, path.to_owned(), String::new())
            }
            Way::ToUpstream(server, sign_in) => (server, target.to_string(), sign_in),
        };
        let sent = if is_tunnel {
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")
        } else {
            server.write_all(&head_for_server(&request, &target, &start, &sign_in))
        };
        if sent.is_ok() {
            relay(client, &server);
        }
        Ok(())
    }

    /// Without a `scheme` it is not for the web, and so goes past the user's proxy.
    fn open(&self, host: &str, port: u16, scheme: Option<&str>) -> Result<Way, Failure> {
        let wanted = Reach::of(host, port);
        let mut nearest = self.network.nearest_for(&wanted);
        if nearest.is_none() && self.registries().contains(&wanted) {
            nearest = Some(Distance::LocalNetwork);
        }
        let nearest = nearest.ok_or_else(|| Failure::Refused(wanted.clone()))?;
        let is_local = matches!(wanted, Reach::Port(_));
        let found = if is_local {
            vec![
                (Ipv4Addr::LOCALHOST, port).into(),
                (Ipv6Addr::LOCALHOST, port).into(),
            ]
        } else {
            (self.resolve)(host, port)
        };
        let mut allowed = found.clone();
        allowed.retain(|address| Distance::of(address.ip()) >= nearest);
        if allowed.is_empty() && !found.is_empty() {
            return Err(Failure::Refused(wanted));
        }
        let upstream = scheme
            .filter(|_| !is_local)
            .and_then(|scheme| Upstream::find(&self.upstreams, scheme, &format!("{host}:{port}")));
        let way = match &upstream {
            Some(upstream) if scheme == Some("http") && upstream.speaks_http() => upstream
                .connect()
                .map(|server| Way::ToUpstream(server, upstream.sign_in_header())),
            Some(upstream) => upstream.tunnel(host, port).map(Way::ToHost),
            None => connect(allowed).map(Way::ToHost),
        };
        let way = way.map_err(|error| {
            let who = upstream.map_or_else(|| wanted.to_string(), |_| "your proxy".to_owned());
            Failure::Unreachable(format!("No connection through {who}: {error}"))
        })?;
        self.reporter.send(&Report::Reached(wanted.to_string()));
        Ok(way)
    }

    fn registries(&self) -> &[Reach] {
        let ask = |words: &Vec<String>| {
            // Not in the project, whose files could have the tool run a program.
            let question = Program::new(words).folder(Path::new("/"));
            let answer = question.output(&[], QUESTION_TIME, 4096);
            answer.map_or_else(|_| Vec::new(), |answer| addresses_in(&answer.text()))
        };
        self.registries.get_or_init(|| {
            thread::scope(|scope| {
                let questions = self.network.registry_questions.iter();
                let asked: Vec<_> = questions.map(|words| scope.spawn(|| ask(words))).collect();
                let answers = asked.into_iter().filter_map(|thread| thread.join().ok());
                answers
                    .flatten()
                    .filter(|entry| matches!(entry, Reach::Host { .. }))
                    .collect()
            })
        })
    }
}

/// It asks for one request alone, since the client's next may be for another host.
fn head_for_server(
    request: &httparse::Request,
    target: &Uri,
    start: &str,
    sign_in: &str,
) -> Vec<u8> {
    let is_upgrade = |header: &httparse::Header| header.name.eq_ignore_ascii_case("upgrade");
    let connection = if request.headers.iter().any(is_upgrade) {
        "Upgrade"
    } else {
        "close"
    };
    let host = target.host().unwrap_or_default();
    let port = target
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    let mut head = format!(
        "{} {start} HTTP/1.{}\r\nHost: {host}{port}\r\nConnection: {connection}\r\n{sign_in}",
        request.method.unwrap_or_default(),
        request.version.unwrap_or(1),
    )
    .into_bytes();
    for header in request.headers.iter() {
        if !OWN_HEADERS.contains(&header.name.to_lowercase().as_str()) {
            head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
        }
    }
    head.extend(b"\r\n");
    head
}

#[cfg(test)]
mod tests;
