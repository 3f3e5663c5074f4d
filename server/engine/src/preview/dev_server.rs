//! One start of a project's dev server, and which of its ports has its pages.

use std::{collections::BTreeSet, io, time::Duration};

use goalpost_sandbox::{
    AwakeInstant, Exit, Process, ProcessEvent, Tail,
    network::{Door, free_port, ports_of_descendants},
};
use goalpost_support::text;

use crate::{boundary::Sandbox, checks::check::Shell};

/// A server that listens on a port which it has not named may be about to name another.
const TIME_TO_NAME_PORT: Duration = Duration::from_millis(400);
const LOCAL_HOSTS: [&str; 5] = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"];
/// It waits until the ports of the services, which start first, have been noted.
const SCRIPT: &str = r#"echo; read -r _; exec "$@""#;

/// Dropping it ends the server.
pub struct DevServer {
    process: Process,
    pub door: Door,
    pub exit: Option<Exit>,
    output: Tail,
    /// What `PORT` says.
    offered_port: u16,
    /// None until the command itself has started.
    ports_of_services: Option<BTreeSet<u16>>,
    listening_since: Option<AwakeInstant>,
}

impl DevServer {
    pub fn start(command: &str, sandbox: &Sandbox) -> io::Result<Self> {
        let (launcher, door) = sandbox.launcher.clone().with_door()?;
        let mut words = ["/bin/sh", "-c", SCRIPT, "preview"]
            .map(str::to_owned)
            .to_vec();
        words.extend(Shell::find().words());
        words.extend(["-c", command].map(str::to_owned));
        let offered_port = free_port()?;
        // Its input stays open, since some servers end with that.
        let process = launcher
            .program(&words)?
            .envs([
                ("PORT", offered_port.to_string().as_str()),
                ("BROWSER", "none"),
            ])
            .with_one_output()
            .start()?;
        Ok(Self {
            process,
            door,
            exit: None,
            output: Tail::default(),
            offered_port,
            ports_of_services: None,
            listening_since: None,
        })
    }

    /// Takes what it has printed. It waits a moment at most.
    pub fn take_output(&mut self) {
        match self.process.next_event() {
            Some(ProcessEvent::Stdout(bytes) | ProcessEvent::Stderr(bytes)) => {
                self.output.push(&bytes);
                if self.ports_of_services.is_none() {
                    self.ports_of_services = Some(ports_of_descendants().unwrap_or_default());
                    self.process.write(b"\n".to_vec());
                }
            }
            Some(ProcessEvent::Exited(exit)) => self.exit = Some(exit),
            None => {}
        }
    }

    pub fn output(&self) -> String {
        text::printable(&self.output.text())
    }

    /// The port of its pages by all that is known now, once it listens on one.
    pub fn port(&mut self) -> Option<u16> {
        let of_services = self.ports_of_services.as_ref()?;
        let mut named = ports_named_in(&self.output());
        named.push(self.offered_port);
        let Some(listening) = ports_of_descendants() else {
            return named
                .into_iter()
                .find(|port| self.door.connect(*port).is_ok());
        };
        let listening = &listening - of_services;
        let lowest = *listening.first()?;
        let since = *self.listening_since.get_or_insert_with(AwakeInstant::now);
        let known = named.into_iter().find(|port| listening.contains(port));
        known.or((since.elapsed() >= TIME_TO_NAME_PORT).then_some(lowest))
    }
}

/// The likeliest first. A script may start an API too, and the pages' server says `Local`.
fn ports_named_in(output: &str) -> Vec<u16> {
    let mut lines: Vec<&str> = output.lines().collect();
    lines.sort_by_key(|line| !line.contains("Local"));
    let port_in = |rest: &str| {
        let digits = LOCAL_HOSTS
            .iter()
            .find_map(|host| rest.strip_prefix(host)?.strip_prefix(':'))?;
        digits
            .split(|one: char| !one.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    lines
        .iter()
        .flat_map(|line| line.split("http://").skip(1))
        .filter_map(port_in)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_port_comes_before_an_apis() {
        let output = "Debugger listening on ws://127.0.0.1:9229/a\n[api] on http://0.0.0.0:3001\n\
            Port 5173 is in use\n  ➜  Local:   http://localhost:5174/\nSee http://example.org:80";
        assert_eq!(ports_named_in(output), [5174, 3001]);
    }
}
