//! Starts `init` inside the back end.

use std::{
    collections::BTreeMap,
    env, fs,
    io::{self, Read},
    net::{Ipv4Addr, Ipv6Addr, TcpListener},
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{fs::symlink, net::UnixStream},
    },
    path::{Path, PathBuf},
    process::{Child, Command},
};

use goalpost_support::{random_word, text::path_text};
use rustix::io::{FdFlags, fcntl_setfd};

use super::{
    bubblewrap,
    channel::{Bridge, Channel, FromInit, ToInit},
    helper_words,
    layer::Layer,
    seatbelt,
};
use crate::{
    boundary::{Backend, Rules, orders::Orders},
    contents::PROXY_VARIABLES,
};

/// An `init` that is ready to start the program.
pub struct Started {
    pub child: Child,
    pub channel: Channel,
    /// What it has handed over so far.
    pub messages: Vec<(FromInit, Option<OwnedFd>)>,
}

/// It is removed when it is dropped.
pub struct ShortPath(PathBuf);

impl Drop for ShortPath {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Gives each host that is reached directly an address in the run's own network, and a name for it.
pub fn bridges(orders: &mut Orders) -> Vec<Bridge> {
    let (mut bridges, mut names) = (Vec::new(), Vec::new());
    for (host, port) in orders.policy.network.direct() {
        let bridge = |address| Bridge {
            address,
            host: host.to_owned(),
        };
        if host == "localhost" {
            bridges.extend(
                [
                    (Ipv4Addr::LOCALHOST, port).into(),
                    (Ipv6Addr::LOCALHOST, port).into(),
                ]
                .map(bridge),
            );
        } else if let Ok(number) = u8::try_from(names.len() + 1) {
            let address = Ipv4Addr::new(127, 77, 0, number);
            bridges.push(bridge((address, port).into()));
            names.push(format!("{address} {host}\n"));
        }
    }
    if !names.is_empty() {
        let hosts = Path::new("/etc/hosts");
        let own = fs::read_to_string(hosts).unwrap_or_default();
        orders.policy.rules.stand_in(hosts, names.concat() + &own);
    }
    bridges
}

pub struct Starter<'a> {
    pub orders: &'a Orders,
    pub layer: &'a Layer,
    pub to_init: ToInit,
    pub words: &'a [String],
}

impl Starter<'_> {
    pub fn under_bubblewrap(&self) -> io::Result<Started> {
        let mut outcome = Err(io::ErrorKind::Unsupported.into());
        for mounter in bubblewrap::mounters_for(&self.orders.policy.rules) {
            let mut words = bubblewrap::prefix(self.orders, self.layer, *mounter)?;
            words.push(bubblewrap::HELPER_INSIDE.to_owned());
            words.extend(helper_words("init").split_off(1));
            outcome = self.start(&words, &BTreeMap::new());
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// The proxy then listens among the user's own ports.
    pub fn without_mounts(&mut self, backend: Backend) -> io::Result<(Started, ShortPath)> {
        let policy = &self.orders.policy;
        self.layer.link_instead_of_mounting(&policy.rules)?;
        for database in &policy.agent.databases {
            self.layer.link_database(database, database)?;
        }
        let mut words = Vec::new();
        if backend == Backend::Seatbelt {
            words = seatbelt::prefix(policy, self.layer, &seatbelt::users_ports());
        }
        #[cfg(target_os = "linux")]
        {
            self.to_init.grants = super::landlock::grants(policy, self.layer);
        }
        words.extend(helper_words("init"));
        let proxy = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        self.to_init.proxy_port = Some(proxy.local_addr()?.port());

        let mut variables = self.layer.moved_variables(&policy.rules);
        let temporary = self.temporary_folder(&mut variables);
        let mut started = self.start(&words, &variables)?;
        started.messages.push((FromInit::Proxy, Some(proxy.into())));
        Ok((started, temporary))
    }

    pub fn unconfined(&self) -> io::Result<Started> {
        self.start(&helper_words("init"), &BTreeMap::new())
    }

    /// The path of a socket in it may have only about a hundred bytes.
    fn temporary_folder(&self, variables: &mut BTreeMap<String, String>) -> ShortPath {
        let rules = &self.orders.policy.rules;
        let link = ShortPath(Path::new("/tmp").join(format!("goalpost-{}", &random_word()[..8])));
        let folder = self.layer.seen_at(rules, &Rules::real(&env::temp_dir()));
        let is_own = folder != Rules::real(&env::temp_dir());
        let short = is_own && symlink(&folder, &link.0).is_ok();
        let folder = path_text(if short { &link.0 } else { &folder });
        let home = variables.get("HOME").cloned().unwrap_or_default();
        // Java asks no variable for either.
        let java = env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
        let java = format!("{java} '-Djava.io.tmpdir={folder}' '-Duser.home={home}'");
        variables.insert("JAVA_TOOL_OPTIONS".into(), java);
        for name in ["TMPDIR", "CLAUDE_CODE_TMPDIR"] {
            variables.insert(name.into(), folder.clone());
        }
        link
    }

    /// Fails with what the back end has printed.
    fn start(&self, words: &[String], variables: &BTreeMap<String, String>) -> io::Result<Started> {
        let (own, other) = UnixStream::pair()?;
        fcntl_setfd(&other, FdFlags::empty())?;
        let (mut complaints, stderr) = io::pipe()?;
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .arg(other.as_raw_fd().to_string())
            .args(self.words);
        if self.orders.backend.is_some() {
            // They may hold a password. The run gets Goalpost's proxy instead.
            for name in PROXY_VARIABLES {
                command.env_remove(name).env_remove(name.to_uppercase());
            }
        }
        let spawned = command.envs(variables).stderr(stderr).spawn();
        drop((command, other));
        let mut child =
            spawned.map_err(|error| io::Error::other(format!("{}: {error}", words[0])))?;

        let channel = Channel(own);
        let _ = channel.send(&self.to_init, Some(io::stderr().as_fd()));
        let mut messages = Vec::new();
        while let Ok(message) = channel.receive() {
            if matches!(message, (FromInit::Started, _)) {
                return Ok(Started {
                    child,
                    channel,
                    messages,
                });
            }
            messages.push(message);
        }
        let mut error = String::new();
        complaints.read_to_string(&mut error)?;
        child.wait()?;
        Err(io::Error::other(error.trim()))
    }
}
