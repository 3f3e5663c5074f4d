//! Reads, from the memory of a program that waits, what its call is aimed at.

use std::{
    ffi::{CStr, OsStr},
    fs::File,
    net::{IpAddr, SocketAddr},
    os::unix::{ffi::OsStrExt, fs::FileExt},
    path::{Path, PathBuf},
};

use super::call_filter::{CHANGES_AT, Call, FCHMODAT2};

const LONGEST_PATH: usize = 4096;

pub enum Target {
    Tcp(SocketAddr),
    Socket(PathBuf),
    AbstractSocket(String),
    Other,
}

pub fn folder_of(call: &Call) -> PathBuf {
    format!("/proc/{}", call.thread).into()
}

/// Of a `connect`.
pub fn target_of(call: &Call) -> Option<Target> {
    let [socket, address, length, ..] = call.arguments;
    let mut bytes = vec![0; usize::try_from(length & 0xffff_ffff).ok()?.min(128)];
    let process = folder_of(call);
    File::open(process.join("mem"))
        .ok()?
        .read_exact_at(&mut bytes, address)
        .ok()?;
    let (family, rest) = bytes.split_first_chunk()?;
    let ip: IpAddr = match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => (*rest.get(2..)?.first_chunk::<4>()?).into(),
        libc::AF_INET6 => (*rest.get(6..)?.first_chunk::<16>()?).into(),
        libc::AF_UNIX if rest.first() == Some(&0) => {
            return Some(Target::AbstractSocket(
                String::from_utf8_lossy(rest).replace('\0', "@"),
            ));
        }
        libc::AF_UNIX => {
            let name = OsStr::from_bytes(rest.split(|byte| *byte == 0).next()?);
            return Some(Target::Socket(
                process.join("cwd").read_link().ok()?.join(name),
            ));
        }
        _ => return Some(Target::Other),
    };
    let mut protocol = [0; 16];
    let file = process.join(format!("fd/{}", socket & 0xffff_ffff));
    rustix::fs::getxattr(file, "system.sockprotoname", &mut protocol).ok()?;
    // To connect a datagram socket sends nothing.
    if protocol.starts_with(b"UDP") {
        return Some(Target::Other);
    }
    Some(Target::Tcp(
        (ip.to_canonical(), u16::from_be_bytes(*rest.first_chunk()?)).into(),
    ))
}

/// The real path of the file whose mode or owner is to change. None if there is no such file.
pub fn changed_file(call: &Call) -> Option<PathBuf> {
    let process = folder_of(call);
    let [first, second, _, fourth, fifth, _] = call.arguments;
    let (folder, address) = match u32::try_from(first & 0xffff_ffff).ok()?.cast_signed() {
        _ if !CHANGES_AT.contains(&call.number) => ("cwd".to_owned(), first),
        libc::AT_FDCWD => ("cwd".to_owned(), second),
        number => (format!("fd/{number}"), second),
    };
    let flags = match call.number {
        FCHMODAT2 => fourth,
        libc::SYS_fchownat => fifth,
        _ => 0,
    };
    let mut bytes = [0; LONGEST_PATH];
    // The end of its memory may cut this short.
    let _length = File::open(process.join("mem"))
        .ok()?
        .read_at(&mut bytes, address)
        .ok()?;
    let name = Path::new(OsStr::from_bytes(
        CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes(),
    ));
    let path = match name.strip_prefix("/proc/self") {
        Ok(rest) => process.join(rest),
        Err(_) if name.as_os_str().is_empty() => return process.join(folder).canonicalize().ok(),
        Err(_) => process.join(folder).join(name),
    };
    let is_about_link =
        flags & u64::from(libc::AT_SYMLINK_NOFOLLOW.cast_unsigned()) != 0 && path.is_symlink();
    let changed = if is_about_link { path.parent()? } else { &path };
    changed.canonicalize().ok()
}
