//! Who runs again when a process tree is ended.

// `setsid` is a program only on Linux.
#![cfg(target_os = "linux")]

use std::iter;

use goalpost_sandbox::{Process, ProcessEvent, Program};
use tempfile::TempDir;

/// It outlives SIGTERM, and takes its next step once its command has ended.
const AGENT: &str = r#"
    trap : TERM
    setsid sh -c 'trap ": > cleaned; exit" TERM; sleep 60 & echo ready; wait'
    : > stepped"#;

fn start_until_ready(script: &str) -> (Process, TempDir) {
    let folder = TempDir::new().unwrap();
    let program = Program::new(["/bin/sh", "-c", script]).folder(folder.path());
    let mut process = program.start().unwrap();
    let first = iter::repeat_with(|| process.next_event()).flatten().next();
    assert!(matches!(first, Some(ProcessEvent::Stdout(_))));
    (process, folder)
}

#[test]
fn a_halted_agent_takes_no_further_step_and_its_command_cleans_up() {
    let (agent, folder) = start_until_ready(AGENT);
    agent.halt();
    assert!(folder.path().join("cleaned").exists());
    assert!(!folder.path().join("stepped").exists());
}

#[test]
fn a_halted_agent_without_a_command_may_save_its_state() {
    let (agent, folder) =
        start_until_ready("trap ': > saved; exit' TERM; sleep 60 & echo ready; wait");
    agent.halt();
    assert!(folder.path().join("saved").exists());
}

#[test]
fn a_dropped_program_may_go_on_after_its_command() {
    let (program, folder) = start_until_ready(AGENT);
    drop(program);
    assert!(folder.path().join("stepped").exists());
}
