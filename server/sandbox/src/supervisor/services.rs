//! Starts a project's service, and waits until it is up.

use std::{
    collections::BTreeSet,
    io::{self, Read},
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use goalpost_support::lock;
use rustix::process::{Signal, kill_process};

use super::processes;
use crate::{
    awake::AwakeInstant,
    lines::Tail,
    network::ports::{listeners, socket_listeners},
};

const PAUSE: Duration = Duration::from_millis(25);
/// A database listens a moment before it answers, and is still printing then.
const SETTLING: Duration = Duration::from_millis(300);
const LONGEST_SETTLING: Duration = Duration::from_secs(2);
/// How long what a command has left in the background gets to listen. It may be a worker, which never does.
const BACKGROUND_TIME: Duration = Duration::from_secs(5);
/// Less than Goalpost waits for the end of a program.
const ENDING_TIME: Duration = Duration::from_secs(1);

struct Printed {
    tail: Tail,
    latest: AwakeInstant,
}

/// It is up once it listens, or has ended well. Otherwise this fails with its output.
pub fn start(command: Command, seconds: u64) -> Result<(), String> {
    let printed = Arc::new(Mutex::new(Printed {
        tail: Tail::default(),
        latest: AwakeInstant::now(),
    }));
    let outcome = wait_until_up(command, Duration::from_secs(seconds), &printed);
    outcome.map_err(|error| {
        thread::sleep(SETTLING);
        format!("{}\n[{error}]", lock(&printed).tail.text())
            .trim()
            .to_owned()
    })
}

fn wait_until_up(
    mut command: Command,
    limit: Duration,
    printed: &Arc<Mutex<Printed>>,
) -> io::Result<()> {
    let (earlier_listeners, earlier_processes) = (all_listeners(), processes::living().len());
    let (mut reader, writer) = io::pipe()?;
    // It stays open, since some servers end when their input does.
    command
        .stdin(Stdio::piped())
        .stderr(writer.try_clone()?)
        .stdout(writer);
    let mut child = command.spawn()?;
    std::mem::forget(child.stdin.take());
    let shared = Arc::clone(printed);
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            let mut printed = lock(&shared);
            printed.tail.push(&buffer[..count]);
            printed.latest = AwakeInstant::now();
        }
    });

    let started = AwakeInstant::now();
    let (mut listening_since, mut ended_at) = (None, None);
    loop {
        match child.try_wait()? {
            Some(status) if !status.success() => {
                return Err(io::Error::other(format!("It ended with {status}.")));
            }
            Some(_) => drop(ended_at.get_or_insert_with(AwakeInstant::now)),
            None => {}
        }
        let mut new = all_listeners();
        new.retain(|inode| !earlier_listeners.contains(inode));
        let listens = !new.is_empty()
            && (!new.is_disjoint(&processes::socket_inodes()) || processes::one_hides_its_files());
        listening_since = listens.then(|| listening_since.unwrap_or_else(AwakeInstant::now));
        let has_settled = listening_since.is_some_and(|since: AwakeInstant| {
            let is_quiet = lock(printed).latest.elapsed() >= SETTLING;
            since.elapsed() >= if is_quiet { SETTLING } else { LONGEST_SETTLING }
        });
        let is_done = ended_at.is_some_and(|at| {
            at.elapsed() >= BACKGROUND_TIME || processes::living().len() <= earlier_processes
        });
        // Only Linux tells who listens.
        let is_presumed = !cfg!(target_os = "linux") && started.elapsed() >= BACKGROUND_TIME;
        if has_settled || is_done || is_presumed {
            return Ok(());
        }
        if started.elapsed() >= limit && ended_at.is_none() && !listens {
            let seconds = limit.as_secs();
            return Err(io::Error::other(format!(
                "It neither listened nor ended within {seconds} s."
            )));
        }
        thread::sleep(PAUSE);
    }
}

fn all_listeners() -> BTreeSet<u64> {
    let ports = listeners(Path::new("/proc/self"))
        .into_iter()
        .map(|(_, inode)| inode);
    let sockets = socket_listeners().into_iter().map(|(_, inode)| inode);
    ports.chain(sockets).collect()
}

/// Lets them clean up what would outlast them, such as containers.
pub fn end_all() {
    for process in processes::living() {
        let _ = kill_process(process.pid, Signal::TERM);
    }
    let asked_at = AwakeInstant::now();
    while asked_at.elapsed() < ENDING_TIME && !processes::living().is_empty() {
        thread::sleep(PAUSE);
    }
}
