//! This process's descendants, as Linux's `/proc` shows them. Elsewhere there seem to be none.

use std::{
    collections::{BTreeSet, VecDeque},
    fs, io, iter, thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, getpgid, getpgrp, getpid, kill_process, kill_process_group};

const MOST_SWEEPS: usize = 500;

pub struct Descendant {
    pub pid: Pid,
    pub threads: u64,
    /// What it shares with another process counts for both.
    pub kilobytes: u64,
    is_alive: bool,
}

/// The number after `name` in one of `/proc`'s tables.
pub fn figure(table: &str, name: &str) -> Option<u64> {
    let line = table.lines().find_map(|line| line.strip_prefix(name))?;
    line.split_whitespace().next()?.parse().ok()
}

pub fn table_of(pid: Pid, name: &str) -> String {
    let bytes = fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn children_of(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let numbers = lists.collect::<String>();
    numbers
        .split_whitespace()
        .filter_map(|number| Pid::from_raw(number.parse().ok()?))
        .collect()
}

/// From the top down, each read only when it is asked for.
pub fn descendants() -> impl Iterator<Item = Descendant> {
    let mut unread = VecDeque::from(children_of(getpid()));
    iter::from_fn(move || {
        let pid = unread.pop_front()?;
        unread.extend(children_of(pid));
        let status = table_of(pid, "status");
        let sizes = ["RssAnon:", "RssShmem:", "VmSwap:"].map(|name| figure(&status, name));
        let threads = figure(&status, "Threads:").unwrap_or(0);
        Some(Descendant {
            pid,
            threads,
            kilobytes: sizes.iter().flatten().sum(),
            // One that is on its way out has given up its memory.
            is_alive: sizes[0].is_some() || threads > 1,
        })
    })
}

pub fn living() -> Vec<Descendant> {
    descendants().filter(|process| process.is_alive).collect()
}

#[cfg(target_os = "linux")]
pub fn is_descendant(pid: Pid) -> bool {
    let parent_of = |pid: &Pid| {
        Pid::from_raw(
            figure(&table_of(*pid, "status"), "PPid:")?
                .try_into()
                .ok()?,
        )
    };
    iter::successors(parent_of(&pid), parent_of).any(|above| above == getpid())
}

/// Of the sockets that they have open.
pub fn socket_inodes() -> BTreeSet<u64> {
    descendants()
        .flat_map(|process| sockets_of(process.pid))
        .collect()
}

/// Their inodes.
pub fn sockets_of(pid: Pid) -> Vec<u64> {
    let inode_of = |file: fs::DirEntry| {
        let target = fs::read_link(file.path()).ok()?;
        target
            .to_str()?
            .strip_prefix("socket:[")?
            .strip_suffix(']')?
            .parse()
            .ok()
    };
    let files = fs::read_dir(format!("/proc/{pid}/fd"))
        .into_iter()
        .flatten();
    files.flatten().filter_map(inode_of).collect()
}

/// As a server does that has become another user.
pub fn one_hides_its_files() -> bool {
    living().iter().any(|process| {
        fs::read_link(format!("/proc/{}/cwd", process.pid))
            .is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
    })
}

pub fn kill_all() {
    for _ in 0..MOST_SWEEPS {
        let mut has_killed = false;
        for process in descendants().filter(|process| process.is_alive) {
            // A group that forks without end can be caught only as a whole.
            let group = getpgid(Some(process.pid)).ok();
            if let Some(group) = group.filter(|group| *group != getpgrp()) {
                let _ = kill_process_group(group, Signal::KILL);
            }
            has_killed |= kill_process(process.pid, Signal::KILL).is_ok();
        }
        if !has_killed {
            return;
        }
        thread::sleep(Duration::from_millis(1));
    }
}
