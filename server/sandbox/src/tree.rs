//! Ends a whole process tree. Children leave their group, but keep their parent or their environment.

use std::{collections::HashSet, ffi::OsString, iter, thread, time::Duration};

use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

use crate::{awake::AwakeInstant, supervisor::PROCESS_NAME};

/// How long processes get to clean up before they are killed.
pub const GRACE: Duration = Duration::from_millis(1500);
const DEEPEST: usize = 64;
const MOST_SWEEPS: usize = 50;
const PAUSE_BETWEEN_LEVELS: Duration = Duration::from_millis(25);

fn read_processes(details: ProcessRefreshKind) -> System {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details.without_tasks());
    system
}

/// Sends SIGTERM to a process and all below it, so that git, for one, removes its locks.
pub fn ask_to_end(root: rustix::process::Pid) {
    FrozenTree::freeze(root).wake_with_sigterm(&[]);
}

/// Like [`ask_to_end`], but a program that is running a command is killed without waking again.
///
/// An agent that handles SIGTERM works on while it shuts down. Gemini then takes the end of its
/// command for a result and calls the model, also if it gets the signal first.
pub fn halt(root: rustix::process::Pid) {
    let tree = FrozenTree::freeze(root);
    let runners = tree.command_runners();
    tree.wake_with_sigterm(&runners);
    if runners.is_empty() {
        return;
    }
    let mut woken = tree.levels.concat();
    woken.retain(|pid| !runners.contains(pid));
    wait_for_end(&woken);
    // The deepest come first, since the system wakes a frozen group that loses its parent.
    for pid in runners.iter().rev() {
        tree.send(*pid, Signal::Kill);
    }
}

/// A tree in which no process runs, so that none sees another end and takes its next step.
struct FrozenTree {
    system: System,
    /// From the top down, without the boundary's own processes.
    levels: Vec<Vec<Pid>>,
}

impl FrozenTree {
    fn freeze(root: rustix::process::Pid) -> Self {
        let root = Pid::from_u32(root.as_raw_nonzero().get().unsigned_abs());
        let mut frozen = HashSet::new();
        let mut sweeps = 0;
        // A process may fork before it is frozen, so the list is read again until it has no new one.
        loop {
            let tree = Self::read(root);
            let known = frozen.len();
            for pid in tree.levels.iter().flatten() {
                tree.send(*pid, Signal::Stop);
                frozen.insert(*pid);
            }
            sweeps += 1;
            if frozen.len() == known || sweeps == MOST_SWEEPS {
                return tree;
            }
        }
    }

    fn read(root: Pid) -> Self {
        let system = read_processes(ProcessRefreshKind::nothing());
        let mut levels = levels_from(&system, root);
        for level in &mut levels {
            level.retain(|pid| {
                system.process(*pid).is_some_and(|process| {
                    process.name() != "bwrap" && process.name() != PROCESS_NAME
                })
            });
        }
        levels.retain(|level| !level.is_empty());
        Self { system, levels }
    }

    fn send(&self, pid: Pid, signal: Signal) {
        if let Some(process) = self.system.process(pid) {
            process.kill_with(signal);
        }
    }

    fn wake_with_sigterm(&self, left_frozen: &[Pid]) {
        // The deepest come first, since the end of the topmost takes the whole namespace down.
        for level in self.levels.iter().rev() {
            for pid in level.iter().filter(|pid| !left_frozen.contains(pid)) {
                self.send(*pid, Signal::Term);
                self.send(*pid, Signal::Continue);
            }
            thread::sleep(PAUSE_BETWEEN_LEVELS);
        }
    }

    /// The program's own processes that have a command below them, from the top down.
    ///
    /// An agent gives each command a Unix session of its own, which tells the two apart.
    fn command_runners(&self) -> Vec<Pid> {
        let session_of = |pid: Pid| self.system.process(pid).and_then(Process::session_id);
        let members = self.levels.concat();
        let own_session = members.first().copied().and_then(session_of);
        let (mut own, others): (Vec<Pid>, Vec<Pid>) = members
            .into_iter()
            .partition(|pid| session_of(*pid) == own_session);
        let above_commands: HashSet<Pid> = others
            .into_iter()
            .filter_map(|pid| self.system.process(pid))
            .flat_map(|command| lineage(&self.system, command))
            .map(Process::pid)
            .collect();
        own.retain(|pid| above_commands.contains(pid));
        own
    }
}

/// Gives up after the [`GRACE`].
fn wait_for_end(pids: &[Pid]) {
    let started = AwakeInstant::now();
    while started.elapsed() < GRACE {
        let system = read_processes(ProcessRefreshKind::nothing());
        let mut left = pids.iter().filter_map(|pid| system.process(*pid));
        if !left.any(is_running) {
            return;
        }
        thread::sleep(PAUSE_BETWEEN_LEVELS);
    }
}

/// The child of a frozen parent stays in the list after its end.
fn is_running(process: &Process) -> bool {
    process.status() != ProcessStatus::Zombie
}

/// The root, its children, their children and so on.
fn levels_from(system: &System, root: Pid) -> Vec<Vec<Pid>> {
    let mut levels = Vec::new();
    let mut level = vec![root];
    while !level.is_empty() && levels.len() < DEEPEST {
        let is_child =
            |process: &&Process| process.parent().is_some_and(|pid| level.contains(&pid));
        let children = system.processes().values().filter(is_child);
        let next_level = children.map(Process::pid).collect();
        levels.push(level);
        level = next_level;
    }
    levels
}

/// Kills the processes that have this `NAME=value` in their environment, and their descendants.
pub fn kill_marked(mark: &OsString) {
    // A process may fork while the list is read, so it is read again until it has none.
    for _ in 0..MOST_SWEEPS {
        let system = read_processes(ProcessRefreshKind::nothing().with_environ(UpdateKind::Always));
        let mut has_killed = false;
        for process in system.processes().values() {
            if lineage(&system, process).any(|member| member.environ().contains(mark)) {
                has_killed |= process.kill();
            }
        }
        if !has_killed {
            return;
        }
    }
}

/// A process, its parent, and so on.
fn lineage<'a>(system: &'a System, process: &'a Process) -> impl Iterator<Item = &'a Process> {
    iter::successors(Some(process), |child| system.process(child.parent()?)).take(DEEPEST)
}
