//! A remote repository's address on the web.

use std::{fmt, net::IpAddr};

use goalpost_sandbox::Program;

/// It has none of the passwords or tokens that a remote's address may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WebAddress {
    scheme: &'static str,
    pub host: String,
    /// Such as `acme/shop`.
    pub path: String,
}

impl WebAddress {
    /// None for a remote that is a folder.
    pub fn of(remote: &str) -> Option<Self> {
        Self::parse(remote, host_behind_alias)
    }

    fn parse(remote: &str, ssh_host: fn(&str) -> Option<String>) -> Option<Self> {
        let (scheme, (authority, path)) = match remote.split_once("://") {
            Some((scheme, rest)) => (scheme, rest.split_once('/')?),
            None => ("ssh", remote.split_once(':')?),
        };
        let mut host = authority.rsplit('@').next()?.to_owned();
        if host.is_empty() || host.contains('/') {
            return None;
        }
        if !scheme.starts_with("http") {
            // The port is ssh's.
            let alias = host.split(':').next()?;
            host = ssh_host(alias).unwrap_or_else(|| alias.to_owned());
        }
        Some(Self {
            scheme: if scheme == "http" { "http" } else { "https" },
            host,
            path: path.trim_matches('/').trim_end_matches(".git").to_owned(),
        })
    }

    /// Another repository on the same host, such as `acme/shop`.
    pub fn with_path(&self, path: &str) -> Self {
        let path = path.to_owned();
        Self {
            path,
            ..self.clone()
        }
    }

    pub fn is_on(&self, forge: &str) -> bool {
        self.host.split('.').any(|label| label == forge)
    }

    pub fn owner(&self) -> &str {
        self.path.split('/').next().unwrap_or_default()
    }
}

impl fmt::Display for WebAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}/{}", self.scheme, self.host, self.path)
    }
}

/// People with two accounts give one host two names in their ssh settings. This only reads those.
fn host_behind_alias(alias: &str) -> Option<String> {
    let settings = Program::new(["ssh", "-G", "--", alias])
        .probe()
        .ok()?
        .text();
    let host = settings
        .lines()
        .find_map(|line| line.strip_prefix("hostname "))?;
    // GitHub and GitLab offer ssh on the port of https under these names.
    let host = host
        .trim_start_matches("ssh.")
        .trim_start_matches("altssh.");
    host.parse::<IpAddr>().is_err().then(|| host.to_owned())
}

/// Git shows the name before the `@` of an address, which may be a token.
pub fn without_credentials(text: &str) -> String {
    let mut parts = text.split("://");
    let mut cleaned = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let authority = part
            .split(|character: char| character == '/' || character.is_whitespace())
            .next();
        let start_of_host = authority
            .and_then(|authority| authority.rfind('@'))
            .map_or(0, |at| at + 1);
        cleaned.push_str("://");
        cleaned.push_str(&part[start_of_host..]);
    }
    cleaned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_a_remote_gives_its_page() {
        let ssh_host = |alias: &str| (alias == "work").then(|| "github.com".to_owned());
        for (remote, page) in [
            (
                "git@github.com:acme/shop.git",
                Some("https://github.com/acme/shop"),
            ),
            ("work:acme/shop", Some("https://github.com/acme/shop")),
            (
                "ssh://git@git.example:2222/a/b/shop.git",
                Some("https://git.example/a/b/shop"),
            ),
            (
                "https://me:secret@gitlab.com/acme/shop/",
                Some("https://gitlab.com/acme/shop"),
            ),
            (
                "http://127.0.0.1:3000/acme/shop.git",
                Some("http://127.0.0.1:3000/acme/shop"),
            ),
            ("/srv/git/shop.git", None),
            ("../a:b/shop", None),
            ("file:///srv/shop.git", None),
        ] {
            let address = WebAddress::parse(remote, ssh_host).map(|address| address.to_string());
            assert_eq!(address.as_deref(), page, "{remote}");
        }
    }

    #[test]
    fn an_error_loses_the_token_and_nothing_else() {
        assert_eq!(
            without_credentials("Password for 'https://TOKEN@host': see https://host/@me or a@b"),
            "Password for 'https://host': see https://host/@me or a@b"
        );
    }
}
