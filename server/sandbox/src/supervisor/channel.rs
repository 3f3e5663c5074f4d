//! The line between a supervisor and its `init`. A message can carry an open file.

use std::{
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::{BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
    path::PathBuf,
};

use rustix::{
    cmsg_space,
    io::{FdFlags, fcntl_setfd, retry_on_intr},
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::boundary::{Backend, Report, Service};

/// It carries the program's stderr. Up to here stderr is the back end's, whose failure may be mended.
#[derive(Serialize, Deserialize)]
pub struct ToInit {
    pub backend: Option<Backend>,
    /// Where the proxy listens, if the run shares the user's ports.
    pub proxy_port: Option<u16>,
    pub bridges: Vec<Bridge>,
    pub publishes_port: bool,
    pub grants: Vec<(PathBuf, Grant)>,
    pub services: Vec<Service>,
    pub most_processes: u64,
    pub keeps_terminal: bool,
}

/// A port in the run's own network that leads to the same port of a host outside.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bridge {
    pub address: std::net::SocketAddr,
    pub host: String,
}

/// What Landlock permits for a path, and for all below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grant {
    List,
    Read,
    Write,
}

#[derive(Serialize, Deserialize)]
pub enum FromInit {
    /// The back end has done its part.
    Started,
    /// With a listener.
    Proxy,
    Bridge(Bridge),
    /// With a channel that answers a port's number with a connection to it.
    Dialler,
    /// With the end of the filter at which the program's calls wait.
    Calls,
    Report(Report),
}

pub struct Channel(pub UnixStream);

impl Channel {
    pub fn send(&self, message: &impl Serialize, file: Option<BorrowedFd>) -> io::Result<()> {
        let json = serde_json::to_vec(message)?;
        let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if file.is_some() {
            control.push(SendAncillaryMessage::ScmRights(file.as_slice()));
        }
        let length = json.len().to_ne_bytes();
        let length = [IoSlice::new(&length)];
        retry_on_intr(|| sendmsg(&self.0, &length, &mut control, SendFlags::empty()))?;
        (&self.0).write_all(&json)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Option<OwnedFd>)> {
        let mut length = 0_usize.to_ne_bytes();
        let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let parts = &mut [IoSliceMut::new(&mut length)];
        let received = retry_on_intr(|| recvmsg(&self.0, parts, &mut control, RecvFlags::WAITALL))?;
        if received.bytes < length.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let file = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next(),
            _ => None,
        });
        if let Some(file) = &file {
            fcntl_setfd(file, FdFlags::CLOEXEC)?;
        }
        let mut json = Vec::new();
        let length = usize::from_ne_bytes(length) as u64;
        (&self.0).take(length).read_to_end(&mut json)?;
        Ok((serde_json::from_slice(&json)?, file))
    }
}
