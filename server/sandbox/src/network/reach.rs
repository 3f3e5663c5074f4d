//! One entry of `reachable`.

use std::{
    fmt,
    net::IpAddr,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};
use url::Url;

const WEB_PORTS: [u16; 2] = [80, 443];
const EXPECTED: &str = "expected a host such as docs.example.com or *.example.org, a port such as localhost:5432, a socket's full path, or * for the whole web";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Reach {
    /// Every public host, on the web's ports.
    Web,
    /// In lower case. It may begin with `*.`. Without a port it means the web's.
    Host { name: String, port: Option<u16> },
    /// On the user's own machine.
    Port(u16),
    /// A full path, or one from `~`.
    Socket(PathBuf),
}

impl Reach {
    /// The entry for exactly this. An IPv6 address may be in brackets.
    pub fn of(host: &str, port: u16) -> Self {
        let name = host.trim_matches(['[', ']']).trim_end_matches('.');
        let name = name.to_lowercase();
        let address = name.parse().ok().map(|ip: IpAddr| ip.to_canonical());
        if name == "localhost" || address.is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
        {
            return Self::Port(port);
        }
        let port = (!WEB_PORTS.contains(&port)).then_some(port);
        Self::Host { name, port }
    }

    /// `wanted` comes from [`Self::of`].
    pub fn covers(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Web, Self::Host { port, .. }) => port.is_none(),
            (Self::Host { name: own, port }, Self::Host { name, port: other }) => {
                let is_below = own.strip_prefix('*').is_some_and(|end| name.ends_with(end));
                port == other && (own == name || is_below)
            }
            _ => self == wanted,
        }
    }

    /// Docker's socket, or its like.
    pub fn starts_containers(&self) -> bool {
        let path = self.socket().map(Path::to_string_lossy).unwrap_or_default();
        ["docker", "podman", "containerd"]
            .iter()
            .any(|name| path.contains(name))
    }

    pub fn socket(&self) -> Option<&Path> {
        match self {
            Self::Socket(path) => Some(path),
            _ => None,
        }
    }
}

impl FromStr for Reach {
    type Err = &'static str;

    /// A whole address is taken too, since that is what people copy.
    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let typed = typed.trim();
        let typed = typed.strip_prefix("unix://").unwrap_or(typed);
        if typed == "*" {
            return Ok(Self::Web);
        }
        if typed.starts_with('/') || typed.starts_with("~/") {
            return Ok(Self::Socket(typed.into()));
        }
        if typed.bytes().all(|byte| byte.is_ascii_digit()) {
            let port = typed.parse().ok().filter(|port| *port > 0);
            return port.map(Self::Port).ok_or(EXPECTED);
        }
        let (scheme, rest) = typed.split_once("://").unwrap_or(("", typed));
        let (stars, rest) = rest
            .strip_prefix("*.")
            .map_or(("", rest), |rest| ("*.", rest));
        let web_port = match scheme.to_lowercase().as_str() {
            "http" | "ws" => Some(80),
            "https" | "wss" => Some(443),
            _ => None,
        };
        // Under this scheme a name is put in its usual form, and no port is taken for the default.
        let port = Url::parse(&format!("any://{rest}"))
            .map_err(|_| EXPECTED)?
            .port();
        let url = Url::parse(&format!("http://{rest}")).map_err(|_| EXPECTED)?;
        let host = url.host_str().unwrap_or_default();
        let is_name = |label: &str| {
            !label.is_empty()
                && label
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let is_host = url
            .domain()
            .is_none_or(|name| name.trim_end_matches('.').split('.').all(is_name));
        let has_more = scheme.is_empty() && (url.path() != "/" || rest.contains(['@', '?', '#']));
        let port = port.or(web_port);
        if !is_host || has_more || port == Some(0) || (port.is_none() && !scheme.is_empty()) {
            return Err(EXPECTED);
        }
        match Self::of(&format!("{stars}{host}"), port.unwrap_or(443)) {
            Self::Port(_) if port.is_none() => Err("expected a port too, such as localhost:5432"),
            reach => Ok(reach),
        }
    }
}

impl TryFrom<String> for Reach {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        typed.parse()
    }
}

impl From<Reach> for String {
    fn from(reach: Reach) -> Self {
        reach.to_string()
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Web => write!(formatter, "*"),
            Self::Port(port) => write!(formatter, "localhost:{port}"),
            Self::Socket(path) => write!(formatter, "{}", path.display()),
            Self::Host { name, port } => {
                if name.contains(':') {
                    write!(formatter, "[{name}]")?;
                } else {
                    write!(formatter, "{name}")?;
                }
                port.map_or(Ok(()), |port| write!(formatter, ":{port}"))
            }
        }
    }
}

/// The hosts of the web addresses in a text, each once.
pub fn addresses_in(text: &str) -> Vec<Reach> {
    let mut starts: Vec<&str> = Vec::new();
    for (start, scheme) in text
        .match_indices("http://")
        .chain(text.match_indices("https://"))
    {
        let rest = &text[start + scheme.len()..];
        let is_end = |c: char| c.is_whitespace() || "/\"'<>,;()\\`#?*|".contains(c);
        let address = &text[start..start + scheme.len() + rest.find(is_end).unwrap_or(rest.len())];
        if !starts.contains(&address) {
            starts.push(address);
        }
    }
    let mut found: Vec<Reach> = starts
        .iter()
        .filter_map(|start| start.parse().ok())
        .collect();
    found.sort();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_taken_as_people_type_it() {
        for (typed, usual) in [
            (" Docs.Example.COM. ", "docs.example.com"),
            ("https://user:pw@docs.example.com/a?b", "docs.example.com"),
            ("docs.example.com:443", "docs.example.com"),
            ("*.example.org:8443", "*.example.org:8443"),
            ("127.0.0.1:5432", "localhost:5432"),
            ("[::1]:80", "localhost:80"),
            ("5432", "localhost:5432"),
            ("postgres://localhost:5432/shop", "localhost:5432"),
            ("http://localhost", "localhost:80"),
            ("[2001:DB8::1]:22", "[2001:db8::1]:22"),
            ("bücher.example", "xn--bcher-kva.example"),
            ("unix:///run/docker.sock", "/run/docker.sock"),
            ("*", "*"),
        ] {
            let reach: Reach = typed.parse().unwrap();
            assert_eq!(reach.to_string(), usual);
            assert_eq!(usual.parse(), Ok(reach));
        }
    }

    #[test]
    fn what_is_no_host_port_or_path_is_refused() {
        for typed in [
            "",
            "not a host",
            "localhost",
            "localhost:0",
            "localhost:70000",
            "a.*.example",
            "*.",
            "**",
            "a..b",
            "docker/socket",
            "example.com:http",
            "10.0.0.0/8",
            "me@example.com",
            "ftp://example.com",
            "a.example,b.example",
            "0",
        ] {
            assert!(typed.parse::<Reach>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_wildcard_covers_only_names_below_it_on_its_ports() {
        let entry: Reach = "*.example.org".parse().unwrap();
        let covers = |host, port| entry.covers(&Reach::of(host, port));
        assert!(covers("A.b.example.org.", 443));
        assert!(!covers("badexample.org", 443) && !covers("example.org", 443));
        assert!(!covers("a.example.org", 22));
        assert!(!Reach::Web.covers(&Reach::of("::ffff:127.0.0.1", 80)));
    }

    #[test]
    fn addresses_are_found_in_any_text() {
        let text = r#"index = "sparse+https://a.example/x", "http://u:p@b.example:81"; https://a.example https://${HOST}"#;
        let found: Vec<String> = addresses_in(text).into_iter().map(String::from).collect();
        assert_eq!(found, ["a.example", "b.example:81"]);
    }
}
