//! One `[[notify]]` of `config.toml`.

use serde::Deserialize;
use sha2::{Digest, Sha256};
use ureq::http::Uri;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub enum Target {
    Address {
        url: Uri,
        format: Format,
    },
    /// At least the program.
    Command(Vec<String>),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Ntfy,
    Slack,
    Json,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    url: Option<String>,
    format: Option<Format>,
    command: Option<goalpost_model::submission::Value>,
}

impl TryFrom<Written> for Target {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let words = written
            .command
            .map(|command| command.items())
            .unwrap_or_default();
        match (written.url, written.format) {
            (None, None) if !words.is_empty() => Ok(Self::Command(words)),
            (Some(url), format) if words.is_empty() => {
                let url = url.trim().parse::<Uri>().ok();
                let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
                Ok(Self::Address {
                    url: url.ok_or(
                        "`url` must be a whole address, starting with https:// or http://",
                    )?,
                    format: format.unwrap_or(Format::Json),
                })
            }
            _ => Err("each [[notify]] needs either `url` and `format`, or `command`"),
        }
    }
}

impl Target {
    /// It can be shown. The rest of an address is often a secret.
    pub fn name(&self) -> &str {
        match self {
            Self::Address { url, .. } => url.host().unwrap_or_default(),
            Self::Command(words) => &words[0],
        }
    }

    pub fn format_name(&self) -> &'static str {
        match self {
            Self::Address {
                format: Format::Ntfy,
                ..
            } => "ntfy",
            Self::Address {
                format: Format::Slack,
                ..
            } => "slack",
            Self::Address {
                format: Format::Json,
                ..
            } => "json",
            Self::Command(_) => "command",
        }
    }

    /// Tells it from the others, in what is stored.
    pub fn key(&self) -> String {
        let identity = match self {
            Self::Address { url, format } => format!("{url} {}", *format as u8),
            Self::Command(words) => words.join("\0"),
        };
        hex::encode(&Sha256::digest(identity)[..8])
    }
}
