//! Ends a whole process tree. Children leave their group, but keep their parent or their environment.

use std::{ffi::OsString, iter, thread, time::Duration};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};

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
    let system = read_processes(ProcessRefreshKind::nothing());
    let root = Pid::from_u32(root.as_raw_nonzero().get().unsigned_abs());
    let mut levels: Vec<Vec<&Process>> = Vec::new();
    for level in levels_from(&system, root) {
        let members = level.into_iter().filter_map(|pid| system.process(pid));
        levels.push(
            members
                .filter(|process| process.name() != "bwrap")
                .collect(),
        );
    }
    levels.retain(|level| !level.is_empty());
    // A parent that saw its child end before it was told to end itself would take its next step.
    for process in levels.iter().flatten() {
        process.kill_with(Signal::Stop);
    }
    // The deepest come first, since the end of the topmost takes the whole namespace down.
    for level in levels.iter().rev() {
        for process in level {
            process.kill_with(Signal::Term);
            process.kill_with(Signal::Continue);
        }
        thread::sleep(PAUSE_BETWEEN_LEVELS);
    }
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
