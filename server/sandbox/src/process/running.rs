//! A started process. Its output arrives through a bounded channel, and dropping it ends it.

use std::{
    io::{ErrorKind, Read, Write},
    process::{Child, ExitStatus},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process_group};

use super::sweep::{self, Sweeper};

const CHUNK_BYTES: usize = 64 * 1024;
/// How long output may go on after the exit. A pipe that stays open longer is held by a stray child.
const LINGER: Duration = Duration::from_secs(3);
/// How long processes get to clean up before they are killed.
const GRACE: Duration = Duration::from_millis(1500);

pub enum Input {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    /// Comes last.
    Exited(ExitStatus),
    Woken,
}

pub struct Running {
    group: Pid,
    stdin: Option<Sender<Vec<u8>>>,
    inputs: Receiver<Input>,
    sender: SyncSender<Input>,
    /// Once set, the group's number may be somebody else's.
    reaped: Arc<AtomicBool>,
    exited: bool,
}

impl Running {
    pub(super) fn follow(mut child: Child, sweeper: Option<Sweeper>) -> Self {
        let (sender, inputs) = mpsc::sync_channel(16);
        let (stdin, unwritten) = mpsc::channel::<Vec<u8>>();
        if let Some(mut pipe) = child.stdin.take() {
            thread::spawn(move || {
                unwritten
                    .iter()
                    .try_for_each(|bytes| pipe.write_all(&bytes))
            });
        }
        // Nothing is sent on this channel. It closes when both readers have ended.
        let (reading, all_read) = mpsc::channel();
        forward(
            child.stdout.take(),
            Input::Stdout,
            sender.clone(),
            reading.clone(),
        );
        forward(child.stderr.take(), Input::Stderr, sender.clone(), reading);

        let (group, reaped) = (Pid::from_child(&child), Arc::new(AtomicBool::new(false)));
        let (exit_sender, now_reaped) = (sender.clone(), Arc::clone(&reaped));
        thread::spawn(move || {
            let status = child.wait().unwrap_or_default();
            now_reaped.store(true, Ordering::SeqCst);
            let _ = kill_process_group(group, Signal::KILL);
            drop(sweeper);
            let _ = all_read.recv_timeout(LINGER);
            let _ = exit_sender.send(Input::Exited(status));
        });
        Self {
            group,
            stdin: Some(stdin),
            inputs,
            sender,
            reaped,
            exited: false,
        }
    }

    /// Never blocks, also if the process does not read.
    pub fn write(&self, bytes: Vec<u8>) {
        self.stdin.as_ref().map(|stdin| stdin.send(bytes));
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// A sender for [`Input::Woken`].
    pub fn waker(&self) -> SyncSender<Input> {
        self.sender.clone()
    }

    /// None once the deadline has passed, however much the process prints.
    pub fn next(&mut self, deadline: Instant) -> Option<Input> {
        let input = self
            .inputs
            .recv_timeout(deadline.checked_duration_since(Instant::now())?)
            .ok()?;
        self.exited |= matches!(input, Input::Exited(_));
        Some(input)
    }

    /// Waits for the exit, and discards what is printed meanwhile.
    pub fn drain(&mut self, limit: Duration) {
        let deadline = Instant::now() + limit;
        while !self.exited && self.next(deadline).is_some() {}
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.reaped.load(Ordering::SeqCst) {
            sweep::ask_to_end(self.group);
            self.drain(GRACE);
        }
        if !self.reaped.load(Ordering::SeqCst) {
            let _ = kill_process_group(self.group, Signal::KILL);
        }
        self.drain(2 * LINGER);
    }
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    wrap: fn(Vec<u8>) -> Input,
    sender: SyncSender<Input>,
    reading: Sender<()>,
) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match pipe.read(&mut buffer) {
                Ok(count @ 1..) if sender.send(wrap(buffer[..count].to_vec())).is_ok() => {}
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => break drop(reading),
            }
        }
    });
}
