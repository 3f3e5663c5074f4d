//! Finds the connections that a program tries to make past the proxy, and so reports the user's ports and
//! sockets that it is refused. Under Landlock it is also what refuses them,
//! and signals to strangers, and changes to the modes of the user's files.

use std::{
    collections::BTreeMap,
    net::{SocketAddr, ToSocketAddrs},
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use goalpost_support::{lock, text::path_text};
use rustix::{
    io::Errno,
    process::{Pid, getpgid, test_kill_process, test_kill_process_group},
};

use super::{
    call_filter::{Call, Calls},
    call_targets::{Target, changed_file, folder_of, target_of},
    channel::Grant,
    processes,
};
use crate::{
    boundary::{Report, Reporter, mirrored},
    network::{
        Network, Reach,
        ports::{listeners, socket_listeners},
    },
};

/// Any program asks these for the names of users and hosts.
const NAME_SERVICES: [&str; 4] = [
    "/nscd/",
    "/systemd/resolve/",
    "/systemd/userdb/",
    "/sss/pipes/",
];
/// Programs try these in passing, and do without.
const DESKTOP: [&str; 9] = [
    "/systemd/",
    "/dbus/",
    "/bus",
    "/.X11-unix/",
    "/wayland-",
    "/pulse/",
    "/pipewire-",
    "/avahi",
    "/cups/",
];
/// How long a port that was found to be the run's own is taken to stay so.
const TRUST_TIME: Duration = Duration::from_secs(1);
/// A test often tries a port while its own server is still starting. That is no refusal.
const STARTING_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
enum PortState {
    Own(Instant),
    Refused { since: Instant, count: u32 },
}

pub struct CallJudge {
    /// What Landlock grants. None in a network of the run's own, where the calls fail by themselves.
    grants: Option<Vec<(PathBuf, Grant)>>,
    proxy_port: Option<u16>,
    network: Network,
    ports: Mutex<BTreeMap<u16, PortState>>,
    reporter: Arc<Reporter>,
}

fn may_kill(call: &Call) -> bool {
    let [target, signal, ..] = call.arguments.map(|value| {
        u32::try_from(value & 0xffff_ffff)
            .unwrap_or(0)
            .cast_signed()
    });
    let Some(pid) = Pid::from_raw(target.saturating_abs()).filter(|_| signal != 0) else {
        return true;
    };
    match target {
        -1 => false,
        1.. => processes::is_descendant(pid) || test_kill_process(pid) == Err(Errno::SRCH),
        _ => {
            processes::descendants().any(|process| getpgid(Some(process.pid)) == Ok(pid))
                || test_kill_process_group(pid) == Err(Errno::SRCH)
        }
    }
}

impl CallJudge {
    pub fn new(
        grants: Option<Vec<(PathBuf, Grant)>>,
        proxy_port: Option<u16>,
        network: &Network,
        reporter: &Arc<Reporter>,
    ) -> Self {
        Self {
            grants,
            proxy_port,
            network: network.clone(),
            ports: Mutex::default(),
            reporter: Arc::clone(reporter),
        }
    }

    pub fn answer_all(&self, calls: &Calls) {
        while let Some(call) = calls.next() {
            let verdict = self.judge(&call);
            calls.answer(
                &call,
                if self.grants.is_some() {
                    verdict
                } else {
                    Ok(())
                },
            );
        }
    }

    /// Reports the ports on which the run has not come to listen itself.
    pub fn report_ports(&self, has_ended: bool) {
        for (port, state) in &mut *lock(&self.ports) {
            if let PortState::Refused { since, count } = state
                && (has_ended || since.elapsed() >= STARTING_TIME)
            {
                for _ in 0..std::mem::take(count).min(1000) {
                    self.reporter
                        .send(&Report::Refused(Reach::Port(*port).to_string()));
                }
            }
        }
    }

    fn judge(&self, call: &Call) -> Result<(), Errno> {
        let is_allowed = match call.number {
            libc::SYS_connect => return self.judge_connection(call),
            libc::SYS_kill => may_kill(call),
            _ => changed_file(call).is_none_or(|file| self.may_write(&file)),
        };
        is_allowed.then_some(()).ok_or(Errno::PERM)
    }

    fn may_write(&self, real: &Path) -> bool {
        let mut grants = self.grants.iter().flatten();
        grants.any(|(granted, grant)| *grant == Grant::Write && real.starts_with(granted))
    }

    fn judge_connection(&self, call: &Call) -> Result<(), Errno> {
        match target_of(call).ok_or(Errno::ACCESS)? {
            Target::Other => Ok(()),
            Target::Tcp(address) => match Reach::of(&address.ip().to_string(), address.port()) {
                Reach::Port(port) => self.judge_port(port, call),
                host => self.judge_address(address, &host),
            },
            Target::Socket(path) => self.judge_socket(&path, call),
            Target::AbstractSocket(_) if self.grants.is_none() => Ok(()),
            Target::AbstractSocket(name) => {
                let own = processes::socket_inodes();
                let is_strangers =
                    |(other, inode): &(String, u64)| *other == name && !own.contains(inode);
                if socket_listeners().iter().any(is_strangers) {
                    Err(Errno::CONNREFUSED)
                } else {
                    Ok(())
                }
            }
        }
    }

    fn judge_port(&self, port: u16, call: &Call) -> Result<(), Errno> {
        let known = lock(&self.ports).get(&port).copied();
        let is_trusted = matches!(known, Some(PortState::Own(at)) if self.grants.is_none() || at.elapsed() < TRUST_TIME);
        if is_trusted || self.proxy_port == Some(port) {
            return Ok(());
        }
        if self.network.allowed.contains(&Reach::Port(port)) {
            self.reporter
                .send(&Report::Reached(Reach::Port(port).to_string()));
            return Ok(());
        }
        let on_port = |process: &Path| -> Vec<u64> {
            let all = listeners(process).into_iter();
            all.filter_map(|(number, inode)| (number == port).then_some(inode))
                .collect()
        };
        let outside = on_port(Path::new("/proc/self"));
        // Last, since a server that is starting may listen by the time that the call goes on.
        let inside = if self.grants.is_some() {
            outside.clone()
        } else {
            on_port(&folder_of(call))
        };
        let is_own = !inside.is_empty()
            && (self.grants.is_none() || {
                let own = processes::socket_inodes();
                inside.iter().all(|inode| own.contains(inode))
            });
        if is_own {
            lock(&self.ports).insert(port, PortState::Own(Instant::now()));
            return Ok(());
        }
        if outside.is_empty() {
            // One that began to listen just now has not been looked at.
            return Err(Errno::CONNREFUSED);
        }
        let state = match known {
            Some(PortState::Refused { since, count }) => PortState::Refused {
                since,
                count: count + 1,
            },
            _ => PortState::Refused {
                since: Instant::now(),
                count: 1,
            },
        };
        lock(&self.ports).insert(port, state);
        Err(Errno::CONNREFUSED)
    }

    fn judge_address(&self, address: SocketAddr, host: &Reach) -> Result<(), Errno> {
        let leads_there = |(name, port): &(&str, u16)| {
            *port == address.port()
                && (*name, *port)
                    .to_socket_addrs()
                    .is_ok_and(|mut all| all.any(|one| one.ip() == address.ip()))
        };
        if let Some((name, port)) = self
            .network
            .direct()
            .find(leads_there)
            .filter(|_| self.grants.is_some())
        {
            self.reporter
                .send(&Report::Reached(Reach::of(name, port).to_string()));
            return Ok(());
        }
        // No setting would let the web be reached past the proxy.
        if !Reach::Web.covers(host) && address.port() != 53 {
            self.reporter.send(&Report::Refused(host.to_string()));
        }
        Err(Errno::NETUNREACH)
    }

    fn judge_socket(&self, path: &Path, call: &Call) -> Result<(), Errno> {
        let (Ok(real), name) = (path.canonicalize(), path_text(path)) else {
            return Ok(());
        };
        let mentions = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_open = match &self.grants {
            None => mirrored(&folder_of(call).join("root"), &real).exists(),
            Some(grants) => {
                self.may_write(&real) || grants.iter().any(|(granted, _)| *granted == real)
            }
        };
        let is_socket = real
            .metadata()
            .is_ok_and(|found| found.file_type().is_socket());
        if is_open || !is_socket || mentions(&NAME_SERVICES) {
            return Ok(());
        }
        if !mentions(&DESKTOP) {
            self.reporter.send(&Report::Refused(name));
        }
        Err(Errno::ACCESS)
    }
}
