//! A started process. Its output arrives through a bounded channel, and dropping it ends it.

use std::{
    io::{ErrorKind, PipeReader, Read, Write},
    process::{Child, ChildStdin},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::{
    awake::{AwakeInstant, TICK},
    exit::Exit,
    tree::{self, GRACE},
    watchdog::Watchdog,
};

const CHUNK_BYTES: usize = 64 * 1024;
const CHUNKS_IN_FLIGHT: usize = 16;
/// How long output may go on after the exit. A pipe that stays open longer is held by a stray child.
const LINGER: Duration = Duration::from_secs(3);

pub enum ProcessEvent {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    /// Comes last.
    Exited(Exit),
}

pub(crate) struct Pipes {
    pub stdout: PipeReader,
    pub stderr: Option<PipeReader>,
}

pub struct Process {
    group: Pid,
    stdin: Option<Sender<Vec<u8>>>,
    events: Receiver<ProcessEvent>,
    /// Once set, the group's number may be somebody else's.
    is_reaped: Arc<AtomicBool>,
    has_exited: bool,
}

impl Process {
    pub(crate) fn follow(mut child: Child, pipes: Pipes, watchdog: Option<Watchdog>) -> Self {
        let (sender, events) = mpsc::sync_channel(CHUNKS_IN_FLIGHT);
        // Nothing is sent on this channel. It closes when all readers have ended.
        let (reading, all_read) = mpsc::channel();
        if let Some(stderr) = pipes.stderr {
            forward(
                stderr,
                ProcessEvent::Stderr,
                sender.clone(),
                reading.clone(),
            );
        }
        forward(pipes.stdout, ProcessEvent::Stdout, sender.clone(), reading);

        let process = Self {
            group: Pid::from_child(&child),
            stdin: child.stdin.take().map(feed),
            events,
            is_reaped: Arc::default(),
            has_exited: false,
        };
        let group = process.group;
        let is_reaped = Arc::clone(&process.is_reaped);
        thread::spawn(move || {
            let exit = Exit::of_wait(&child.wait());
            is_reaped.store(true, Ordering::SeqCst);
            let _ = kill_process_group(group, Signal::KILL);
            if let Some(watchdog) = watchdog {
                watchdog.end_leftovers(exit);
            }
            let _ = all_read.recv_timeout(LINGER);
            let _ = sender.send(ProcessEvent::Exited(exit));
        });
        process
    }

    /// Never blocks, also if the process does not read.
    pub fn write(&self, bytes: Vec<u8>) {
        if let Some(stdin) = &self.stdin {
            let _ = stdin.send(bytes);
        }
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Waits a moment at most, so that the caller can mind its limits between two calls.
    pub fn next_event(&mut self) -> Option<ProcessEvent> {
        let event = match self.events.recv_timeout(TICK) {
            Ok(event) => event,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => ProcessEvent::Exited(Exit::Unknown),
        };
        self.has_exited |= matches!(event, ProcessEvent::Exited(_));
        Some(event)
    }

    /// Waits for the exit, and discards what is printed meanwhile.
    pub fn wait_for_exit(&mut self, limit: Duration) {
        let started = AwakeInstant::now();
        while !self.has_exited && started.elapsed() < limit {
            self.next_event();
        }
    }

    fn is_alive(&self) -> bool {
        !self.is_reaped.load(Ordering::SeqCst)
    }

    /// Ends an agent in the middle of its turn, so that it does not react to the end of its command.
    pub fn halt(mut self) {
        self.end(tree::halt);
    }

    fn end(&mut self, signal_tree: fn(Pid)) {
        if self.is_alive() {
            signal_tree(self.group);
            self.wait_for_exit(GRACE);
        }
        if self.is_alive() {
            let _ = kill_process_group(self.group, Signal::KILL);
        }
        self.wait_for_exit(2 * LINGER);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(tree::ask_to_end);
    }
}

/// Writes to the process from a thread, which ends with the returned sender.
fn feed(mut stdin: ChildStdin) -> Sender<Vec<u8>> {
    let (sender, unwritten) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || {
        unwritten
            .iter()
            .try_for_each(|bytes| stdin.write_all(&bytes))
    });
    sender
}

/// Reads a pipe on a thread, which holds on to `reading` until the pipe closes.
fn forward(
    mut pipe: PipeReader,
    wrap: fn(Vec<u8>) -> ProcessEvent,
    sender: SyncSender<ProcessEvent>,
    reading: Sender<()>,
) {
    thread::spawn(move || {
        let _reading = reading;
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let count = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(count) => count,
            };
            if sender.send(wrap(buffer[..count].to_vec())).is_err() {
                return;
            }
        }
    });
}
