//! The user's own proxy, to which Goalpost's is chained.

use std::{
    io::{self, Read, Write},
    net::{SocketAddr, TcpStream, ToSocketAddrs},
    time::Duration,
};

use hyper_util::client::proxy::matcher::{Intercept, Matcher};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const HEAD_TIME: Duration = Duration::from_mins(1);
const LONGEST_HEAD: usize = 64 * 1024;

/// Tries each in turn.
pub fn connect(addresses: impl IntoIterator<Item = SocketAddr>) -> io::Result<TcpStream> {
    let mut outcome = Err(io::Error::other("the name has no address"));
    for address in addresses {
        outcome = TcpStream::connect_timeout(&address, CONNECT_TIME);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// Reads up to the empty line, and not a byte more.
pub fn read_head(mut stream: &TcpStream) -> io::Result<Vec<u8>> {
    stream.set_read_timeout(Some(HEAD_TIME))?;
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && !head.ends_with(b"\n\n") {
        if head.len() == LONGEST_HEAD {
            return Err(io::Error::other("the headers are too long"));
        }
        let mut byte = [0];
        stream.read_exact(&mut byte)?;
        head.extend(byte);
    }
    stream.set_read_timeout(None)?;
    Ok(head)
}

pub struct Upstream(Intercept);

impl Upstream {
    /// `authority` is a host with its port.
    pub fn find(settings: &Matcher, scheme: &str, authority: &str) -> Option<Self> {
        let target = format!("{scheme}://{authority}").parse().ok()?;
        settings.intercept(&target).map(Self)
    }

    pub fn speaks_http(&self) -> bool {
        self.0.uri().scheme_str() == Some("http")
    }

    pub fn connect(&self) -> io::Result<TcpStream> {
        let uri = self.0.uri();
        if uri.scheme_str() == Some("https") {
            return Err(io::Error::other(
                "only a proxy at http:// or socks5:// can be used",
            ));
        }
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let usual_port = if self.speaks_http() { 80 } else { 1080 };
        connect((host, uri.port_u16().unwrap_or(usual_port)).to_socket_addrs()?)
    }

    /// A whole line, or nothing.
    pub fn sign_in_header(&self) -> String {
        let value = self.0.basic_auth().and_then(|value| value.to_str().ok());
        value.map_or_else(String::new, |value| {
            format!("Proxy-Authorization: {value}\r\n")
        })
    }

    /// A connection through it to this host.
    pub fn tunnel(&self, host: &str, port: u16) -> io::Result<TcpStream> {
        let mut stream = self.connect()?;
        if !self.speaks_http() {
            return self.socks_tunnel(stream, host.trim_matches(['[', ']']), port);
        }
        let sign_in = self.sign_in_header();
        let request =
            format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n{sign_in}\r\n");
        stream.write_all(request.as_bytes())?;
        let head = read_head(&stream)?;
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut response = httparse::Response::new(&mut headers);
        response.parse(&head).map_err(io::Error::other)?;
        match response.code {
            Some(200..300) => Ok(stream),
            // Not by its number, which an agent would take for its provider's.
            Some(407) => Err(io::Error::other("it did not take your name and password")),
            _ => Err(io::Error::other("it did not open a tunnel")),
        }
    }

    /// As in RFC 1928 and RFC 1929.
    fn socks_tunnel(&self, mut stream: TcpStream, host: &str, port: u16) -> io::Result<TcpStream> {
        let counted = |text: &str| -> io::Result<Vec<u8>> {
            let length = u8::try_from(text.len()).map_err(io::Error::other)?;
            Ok([&[length], text.as_bytes()].concat())
        };
        stream.set_read_timeout(Some(HEAD_TIME))?;
        let mut ask = |request: &[u8], length: usize| -> io::Result<Vec<u8>> {
            stream.write_all(request)?;
            let mut answer = vec![0; length];
            stream.read_exact(&mut answer)?;
            Ok(answer)
        };
        let refused = || Err(io::Error::other("it did not open a tunnel"));
        match (ask(&[5, 2, 0, 2], 2)?[1], self.0.raw_auth()) {
            (0, _) => {}
            (2, Some((name, password)))
                if ask(&[vec![1], counted(name)?, counted(password)?].concat(), 2)?[1] == 0 => {}
            _ => return refused(),
        }
        let request = [vec![5, 1, 0, 3], counted(host)?, port.to_be_bytes().into()];
        let rest = match ask(&request.concat(), 5)?[..] {
            [_, 0, _, 1, _] => 5,
            [_, 0, _, 4, _] => 17,
            [_, 0, _, 3, length] => usize::from(length) + 2,
            _ => return refused(),
        };
        ask(&[], rest)?;
        stream.set_read_timeout(None)?;
        Ok(stream)
    }
}
