//! Has the kernel hold up a program's `connect`, `kill`, `chmod` and `chown`, until the supervisor has answered.
//!
//! The libraries for this either lack such notifications, or need a C library at run time.
#![expect(unsafe_code, reason = "seccomp's notifications have no safe form")]

use std::{
    io, mem,
    os::fd::{AsRawFd, FromRawFd, OwnedFd},
};

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, seccomp_data, sock_filter};
use rustix::{
    event::{PollFd, PollFlags, poll},
    io::{Errno, retry_on_intr},
};

/// `AUDIT_ARCH_*`. On any other machine no filter can be installed.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

/// It has this number on every machine.
pub const FCHMODAT2: i64 = 452;
/// Landlock lets these change any file's mode or owner. They take a folder and a path.
pub const CHANGES_AT: &[i64] = &[libc::SYS_fchmodat, FCHMODAT2, libc::SYS_fchownat];
/// The same, with a path alone.
#[cfg(target_arch = "x86_64")]
pub const CHANGES: &[i64] = &[libc::SYS_chmod, libc::SYS_chown];
#[cfg(not(target_arch = "x86_64"))]
pub const CHANGES: &[i64] = &[];

#[expect(clippy::cast_possible_truncation, reason = "the codes have eight bits")]
fn instruction(code: u32, k: u32, skipped_if_false: u8) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: skipped_if_false,
        k,
    }
}

fn program(confines: bool) -> Option<Vec<sock_filter>> {
    let load = |offset: usize| {
        Some(instruction(
            BPF_LD | BPF_W | BPF_ABS,
            offset.try_into().ok()?,
            0,
        ))
    };
    let answer = |action| instruction(BPF_RET, action, 0);
    let when = |value: i64, then: Vec<sock_filter>| {
        let test = instruction(
            BPF_JMP | BPF_JEQ,
            value.try_into().ok()?,
            then.len().try_into().ok()?,
        );
        Some([vec![test], then].concat())
    };
    let ask = vec![answer(libc::SECCOMP_RET_USER_NOTIF)];
    let mut calls = vec![load(mem::offset_of!(seccomp_data, nr))?];
    calls.extend(when(libc::SYS_connect, ask.clone())?);
    if confines {
        for number in [libc::SYS_kill].iter().chain(CHANGES_AT).chain(CHANGES) {
            calls.extend(when(*number, ask.clone())?);
        }
        // Programs then use `kill`.
        let absent = answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned());
        calls.extend(when(libc::SYS_pidfd_send_signal, vec![absent])?);
        // With this a program would hide where it connects. It is told of success, and nothing is done.
        let hiding = when(
            libc::PR_SET_DUMPABLE.into(),
            vec![answer(libc::SECCOMP_RET_ERRNO)],
        )?;
        let option = load(mem::offset_of!(seccomp_data, args))?;
        calls.extend(when(libc::SYS_prctl, [vec![option], hiding].concat())?);
    }
    let architecture = vec![load(mem::offset_of!(seccomp_data, arch))?];
    Some(
        [
            architecture,
            when(ARCHITECTURE?.into(), calls)?,
            vec![answer(libc::SECCOMP_RET_ALLOW)],
        ]
        .concat(),
    )
}

/// For this thread, and what it starts. Returns the end at which the calls wait.
pub fn install(confines: bool) -> io::Result<OwnedFd> {
    rustix::thread::set_no_new_privs(true)?;
    let mut instructions = program(confines).ok_or(io::ErrorKind::Unsupported)?;
    let program = libc::sock_fprog {
        len: instructions.len().try_into().map_err(io::Error::other)?,
        filter: instructions.as_mut_ptr(),
    };
    // Without the second, older kernels slow every program down against Spectre.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the program outlives the call, which only reads it.
    let number = unsafe {
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            flags,
            &raw const program,
        )
    };
    match i32::try_from(number) {
        // SAFETY: the kernel has just made it, for this caller.
        Ok(number @ 0..) => Ok(unsafe { OwnedFd::from_raw_fd(number) }),
        _ => Err(io::Error::last_os_error()),
    }
}

pub struct Call {
    id: u64,
    /// The number of the thread that waits.
    pub thread: u32,
    pub number: i64,
    pub arguments: [u64; 6],
}

pub struct Calls(pub OwnedFd);

impl Calls {
    /// None once no process has the filter.
    pub fn next(&self) -> Option<Call> {
        loop {
            let mut waiting = [PollFd::new(&self.0, PollFlags::IN)];
            retry_on_intr(|| poll(&mut waiting, None)).ok()?;
            if !waiting[0].revents().contains(PollFlags::IN) {
                return None;
            }
            // SAFETY: it holds only numbers, and the kernel wants it zeroed.
            let mut notice: libc::seccomp_notif = unsafe { mem::zeroed() };
            // SAFETY: this request fills in one such notice. It fails if the caller has died meanwhile.
            if unsafe {
                libc::ioctl(
                    self.0.as_raw_fd(),
                    libc::SECCOMP_IOCTL_NOTIF_RECV,
                    &raw mut notice,
                )
            } == 0
            {
                return Some(Call {
                    id: notice.id,
                    thread: notice.pid,
                    number: notice.data.nr.into(),
                    arguments: notice.data.args,
                });
            }
        }
    }

    /// Lets the call go on, or has it fail.
    pub fn answer(&self, call: &Call, verdict: Result<(), Errno>) {
        const GO_ON: u32 = 1;
        let mut answer = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: verdict.map_or_else(|error| -error.raw_os_error(), |()| 0),
            flags: if verdict.is_ok() { GO_ON } else { 0 },
        };
        // SAFETY: this request reads one such answer.
        unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &raw mut answer,
            )
        };
    }
}
