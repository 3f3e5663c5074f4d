//! Ends a whole process tree. Children leave their group, but keep their parent or their environment.

use std::{
    ffi::OsString,
    io,
    process::{Child, Command, Stdio},
};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Program;

const MARK: &str = "GOALPOST_PROCESS_TREE";

/// Sends SIGTERM to a process and all below it, so that git, for one, removes its locks. The deepest come
/// first, since the end of the topmost takes the namespace down with all that is in it.
pub fn ask_to_end(root: rustix::process::Pid) {
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let mut levels = vec![vec![sysinfo::Pid::from_u32(
        root.as_raw_nonzero().get().unsigned_abs(),
    )]];
    while let Some(parents) = levels
        .last()
        .filter(|parents| !parents.is_empty() && levels.len() < 64)
    {
        let children = system.processes().values().filter(|process| {
            process
                .parent()
                .is_some_and(|parent| parents.contains(&parent))
        });
        levels.push(children.map(sysinfo::Process::pid).collect());
    }
    for level in levels.iter().rev() {
        let members = level
            .iter()
            .filter_map(|pid| system.process(*pid))
            .filter(|process| process.name() != "bwrap");
        if members
            .filter_map(|process| process.kill_with(sysinfo::Signal::Term))
            .count()
            > 0
        {
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
    }
}

/// A watchdog process, for where there is no PID namespace. It sweeps when its stdin closes: when this is dropped, or when Goalpost dies.
pub struct Sweeper(Child);

impl Sweeper {
    pub fn attach(command: &mut Command, watchdog: &[String]) -> io::Result<Self> {
        let mark = crate::random_word();
        command.env(MARK, &mark);
        Program::new(watchdog)
            .args([mark])
            .command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        let _ = self.0.wait();
    }
}

/// The watchdog's whole life: waits for stdin to close, then kills the marked processes and their descendants.
pub fn watch_over(mark: &str) {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    let entry = OsString::from(format!("{MARK}={mark}"));
    // A process may fork while the list is read, so it is read again until it has none.
    for _ in 0..50 {
        let mut system = System::new();
        system.refresh_processes_specifics(
            ProcessesToUpdate::All,
            true,
            ProcessRefreshKind::nothing().with_environ(UpdateKind::Always),
        );
        let line_of = |process| {
            std::iter::successors(Some(process), |child: &&sysinfo::Process| {
                system.process(child.parent()?)
            })
            .take(64)
        };
        let marked = system
            .processes()
            .values()
            .filter(|process| line_of(process).any(|member| member.environ().contains(&entry)));
        if marked.filter(|process| process.kill()).count() == 0 {
            return;
        }
    }
}
