//! Keeps one program with its children from using up the machine.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use rustix::process::{Resource, Signal, getrlimit, kill_process};

use super::processes::{self, Descendant, figure, table_of};
use crate::boundary::{Excess, Limits};

const MOST_PROCESSES: u64 = 4096;
/// Of the processes that the user may have, a run gets this part.
const SHARE_OF_PROCESSES: u64 = 5;
const TIME_BETWEEN_COUNTS: Duration = Duration::from_millis(200);
/// A program that has written this much is ended when the disk has less left.
const DISK_RESERVE_BYTES: u64 = 1024 * 1024 * 1024;

pub struct LimitWatch {
    pub most_processes: u64,
    most_megabytes: u64,
    disk: PathBuf,
    counted_at: Instant,
    /// The whole machine's, at that time.
    all_threads: u64,
}

fn number_in(file: impl AsRef<Path>) -> Option<u64> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

/// The tightest among this process's control groups, which have other names in version 1.
fn limit_of_group(controller: &str, names: [&str; 2]) -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let limits = groups.lines().filter_map(|line| {
        let (own, group) = line.split_once(':')?.1.split_once(':')?;
        let name = names[usize::from(own == controller)];
        let top = Path::new("/sys/fs/cgroup").join(own);
        let folders = Path::new(group.trim_start_matches('/')).ancestors();
        folders
            .filter_map(|folder| number_in(top.join(folder).join(name)))
            .min()
    });
    limits.min()
}

fn usual_processes() -> u64 {
    let allowances = [
        getrlimit(Resource::Nproc).current,
        number_in("/proc/sys/kernel/pid_max"),
        limit_of_group("pids", ["pids.max"; 2]),
    ];
    let shares = allowances
        .into_iter()
        .flatten()
        .map(|all| all / SHARE_OF_PROCESSES);
    shares.fold(MOST_PROCESSES, u64::min)
}

/// Half of what there is.
fn usual_megabytes() -> u64 {
    let table = fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let sizes = [
        figure(&table, "MemTotal:").map(|kilobytes| kilobytes * 1024),
        limit_of_group("memory", ["memory.max", "memory.limit_in_bytes"]),
    ];
    sizes.into_iter().flatten().min().unwrap_or(u64::MAX) / 1024 / 1024 / 2
}

/// This costs next to nothing, unlike a count of the run's own.
fn threads_of_machine() -> Option<u64> {
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    load.split_once('/')?.1.split(' ').next()?.parse().ok()
}

/// Its fair part of what it shares, which is slow to find out.
fn own_kilobytes(process: &Descendant) -> u64 {
    let table = table_of(process.pid, "smaps_rollup");
    let parts = ["Pss_Anon:", "Pss_Shmem:", "SwapPss:"].map(|name| figure(&table, name));
    parts
        .into_iter()
        .sum::<Option<u64>>()
        .unwrap_or(process.kilobytes)
}

impl LimitWatch {
    /// `disk` is a folder where the program's writes go.
    pub fn new(limits: Limits, disk: &Path) -> Self {
        Self {
            most_processes: limits.processes.unwrap_or_else(usual_processes),
            most_megabytes: limits.memory_mb.unwrap_or_else(usual_megabytes),
            disk: disk.to_owned(),
            counted_at: Instant::now(),
            all_threads: threads_of_machine().unwrap_or(0),
        }
    }

    /// Ends what is too much: for memory the largest process, and otherwise all.
    pub fn enforce(&mut self) -> Option<Excess> {
        let all_threads = threads_of_machine()?;
        let has_jumped = all_threads > self.all_threads + self.most_processes / 8;
        if !has_jumped && self.counted_at.elapsed() < TIME_BETWEEN_COUNTS {
            return None;
        }
        (self.counted_at, self.all_threads) = (Instant::now(), all_threads);
        let (mut members, mut threads) = (Vec::new(), 0);
        for process in processes::descendants() {
            threads += process.threads;
            if threads > self.most_processes {
                processes::kill_all();
                let most = self.most_processes;
                return Some(Excess::Processes { most });
            }
            members.push(process);
        }
        if self.is_filling_disk(&members) {
            processes::kill_all();
            return Some(Excess::Disk);
        }
        let megabytes = self.most_megabytes;
        let is_over =
            |size: fn(&Descendant) -> u64| members.iter().map(size).sum::<u64>() / 1024 > megabytes;
        if !is_over(|process| process.kilobytes) || !is_over(own_kilobytes) {
            return None;
        }
        let largest = members.iter().max_by_key(|process| process.kilobytes)?;
        kill_process(largest.pid, Signal::KILL).ok()?;
        Some(Excess::Memory { megabytes })
    }

    fn is_filling_disk(&self, members: &[Descendant]) -> bool {
        let is_low = rustix::fs::statvfs(&self.disk)
            .is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < DISK_RESERVE_BYTES);
        // A process's figure takes in those of its ended children.
        let written = members
            .iter()
            .filter_map(|process| figure(&table_of(process.pid, "io"), "write_bytes:"));
        is_low && written.sum::<u64>() > DISK_RESERVE_BYTES
    }
}
