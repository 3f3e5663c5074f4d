//! Connects to a server that this process has started, inside its boundary or not.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream},
    path::Path,
};

use super::ports::listeners;
use crate::supervisor::{PROCESS_NAME, processes};

#[derive(Clone, Copy)]
pub struct Door {
    /// Where the supervisor listens. None where the server's ports are the user's own.
    pub(crate) outside: Option<u16>,
}

impl Door {
    pub(crate) fn new(has_own_ports: bool) -> io::Result<Self> {
        Ok(Self {
            outside: has_own_ports.then(free_port).transpose()?,
        })
    }

    pub fn connect(self, port: u16) -> io::Result<TcpStream> {
        let Some(outside) = self.outside else {
            return connect_to_loopback(port);
        };
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, outside))?;
        stream.write_all(&port.to_be_bytes())?;
        Ok(stream)
    }
}

/// The ports on which this process's descendants listen. Only Linux tells that.
pub fn ports_of_descendants() -> Option<BTreeSet<u16>> {
    let mut ports = BTreeSet::new();
    for process in processes::descendants() {
        let sockets = processes::sockets_of(process.pid);
        if !sockets.is_empty()
            && processes::table_of(process.pid, "comm").trim_end() != PROCESS_NAME
        {
            let all = listeners(Path::new(&format!("/proc/{}", process.pid)));
            ports.extend(
                all.into_iter()
                    .filter(|(_, inode)| sockets.contains(inode))
                    .map(|(port, _)| port),
            );
        }
    }
    cfg!(target_os = "linux").then_some(ports)
}

pub fn free_port() -> io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
        .local_addr()?
        .port())
}

/// A server on `localhost` may have taken either address.
pub(crate) fn connect_to_loopback(port: u16) -> io::Result<TcpStream> {
    let addresses: [SocketAddr; 2] = [
        (Ipv4Addr::LOCALHOST, port).into(),
        (Ipv6Addr::LOCALHOST, port).into(),
    ];
    TcpStream::connect(&addresses[..])
}
