//! One try to reach one target.

use std::time::Duration;

use goalpost_library::web_client;
use goalpost_model::{Locale, share::segment};
use goalpost_sandbox::Program;
use goalpost_support::{Environment, text::path_text};
use ureq::http::Uri;

use super::message::{Message, Request};
use crate::{
    run::{Record, describe, last_line, quote},
    settings::{
        config::Config,
        home::{DEFAULT_PORT, Home},
        notify_target::Target,
    },
};

const REQUEST_TIME: Duration = Duration::from_secs(10);
const COMMAND_TIME: Duration = Duration::from_secs(30);
/// A shorter token could be a part of any word.
const SHORTEST_HIDDEN_TOKEN: usize = 8;

pub struct Sender<'a> {
    pub home: &'a Home,
    pub config: &'a Config,
    pub environment: &'a Environment,
}

impl Sender<'_> {
    /// Fails with the cause, in words that hold no secret.
    pub fn send(&self, target: &Target, record: &Record) -> Result<(), String> {
        let message = self.message_about(record)?;
        match target {
            Target::Address { url, format } => post(url, &message.request(*format)),
            Target::Command(words) => self.run(words, &message.json()),
        }
    }

    fn message_about(&self, record: &Record) -> Result<Message, String> {
        let site = match self.config.allowed_hosts.first() {
            Some(host) => format!("https://{}", host.0),
            None => format!(
                "http://127.0.0.1:{}",
                self.home.port().unwrap_or(DEFAULT_PORT)
            ),
        };
        let mut run = describe(record.clone(), Locale::English);
        // A goal or an answer may quote the token.
        let token = self.home.token().map_err(|problem| problem.to_string())?;
        let json = serde_json::to_string(&run).map_err(|error| error.to_string())?;
        if token.len() >= SHORTEST_HIDDEN_TOKEN && json.contains(&token) {
            run = serde_json::from_str(&json.replace(&token, "…"))
                .map_err(|error| error.to_string())?;
        }
        let link = format!("{site}/runs/{}", segment(&run.id));
        Ok(Message { run, link })
    }

    fn run(&self, words: &[String], input: &str) -> Result<(), String> {
        let program = path_text(&self.environment.expand_home(&words[0]));
        let output = Program::new([program])
            .args(&words[1..])
            .folder(&self.environment.home)
            .output(input.as_bytes(), COMMAND_TIME, 0)
            .map_err(|error| format!("it cannot be started: {error}"))?;
        match output.exit {
            _ if output.success => Ok(()),
            Some(exit) => Err(format!("{exit} {}", last_line(&output.stderr))
                .trim()
                .to_owned()),
            None => Err(format!(
                "it did not end within {} seconds",
                COMMAND_TIME.as_secs()
            )),
        }
    }
}

fn post(url: &Uri, request: &Request) -> Result<(), String> {
    let settings = web_client()
        .post(url)
        .config()
        .timeout_global(Some(REQUEST_TIME));
    // A redirect would turn it into a GET, which succeeds and delivers nothing.
    let mut call = settings
        .max_redirects(0)
        .http_status_as_error(false)
        .build();
    for (name, value) in &request.headers {
        call = call.header(*name, value);
    }
    match call.send(&request.body) {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("it answered {}", response.status())),
        Err(ureq::Error::Timeout(_)) => Err(format!(
            "no answer within {} seconds",
            REQUEST_TIME.as_secs()
        )),
        Err(error) => Err(quote(
            &error.to_string().replace(&url.to_string(), "the address"),
        )),
    }
}
