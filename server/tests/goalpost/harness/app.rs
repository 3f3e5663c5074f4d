//! A running `goalpost serve`.

use std::ops::Deref;

use rustix::process::Signal;

use super::{cli, client::Client, process::Process, wait::wait_until, world::World};

/// It dereferences to a `Client` that has the token, and is killed when it is dropped.
#[must_use]
pub struct TestApp {
    pub process: Process,
    /// As `http://127.0.0.1:PORT`.
    pub url: String,
    pub token: String,
    client: Client,
}

impl TestApp {
    #[track_caller]
    pub fn serve(world: &World) -> Self {
        Self::serve_with(world, &[])
    }

    #[track_caller]
    pub fn serve_with(world: &World, flags: &[&str]) -> Self {
        let mut args = vec!["serve", "--port", "0", "--no-open"];
        args.extend_from_slice(flags);
        Self::when_listening(cli::spawn(world, &args))
    }

    /// For a server that the test has started in its own way.
    #[track_caller]
    pub fn when_listening(mut process: Process) -> Self {
        wait_until("the server prints its link", || {
            process.has_ended() || printed_link(&process.stdout()).is_some()
        });
        let stdout = process.stdout();
        let Some(link) = printed_link(&stdout) else {
            panic!("the server ended without a link: {}", process.stderr());
        };
        let (url, token) = link.split_once("/?token=").unwrap();
        Self {
            process,
            url: url.to_owned(),
            token: token.to_owned(),
            client: Client::new(url).with_header("authorization", &format!("Bearer {token}")),
        }
    }

    /// A client without the token.
    pub fn anonymous(&self) -> Client {
        Client::new(&self.url)
    }

    /// Sends a signal, and waits for the end.
    #[track_caller]
    pub fn end_with(mut self, signal: Signal) {
        self.process.end_with(signal);
    }

    /// The new server has another port.
    #[track_caller]
    pub fn restart(self, world: &World, signal: Signal) -> Self {
        self.end_with(signal);
        Self::serve(world)
    }
}

impl Deref for TestApp {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// `None` until all of it has been printed.
fn printed_link(stdout: &str) -> Option<&str> {
    let start = stdout.find("http://127.0.0.1:")?;
    let (link, _rest) = stdout[start..].split_once(char::is_whitespace)?;
    Some(link)
}
