//! The command line, run in a test's world.

use std::{env, ops::Deref};

use goalpost_model::run::{Run, RunPage};
use goalpost_testing::Folder;
use serde::de::DeserializeOwned;

use super::{
    process::{Outcome, Process},
    world::World,
};

pub const DEFAULT_GOAL: &str = "Write the greeting";
const SET_DEFAULT_GOAL: &str = "goalDescription=Write the greeting";

/// A run as a command printed it. It dereferences to the `Run`.
#[derive(Debug)]
pub struct PrintedRun {
    pub run: Run,
    pub exit_code: Option<i32>,
    pub stderr: String,
}

impl Deref for PrintedRun {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.run
    }
}

/// The path of the binary under test.
pub fn binary() -> String {
    env::var("GOALPOST_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_goalpost").to_owned())
}

/// The arguments that run the bundled `goal` preset.
pub fn goal_args<'a>(agent: &'a str, project: &'a Folder, flags: &[&'a str]) -> Vec<&'a str> {
    let mut args = vec!["run", "goal", "--agent", agent];
    args.extend(["--project", project.path_text()]);
    args.extend(["--set", SET_DEFAULT_GOAL]);
    args.extend_from_slice(flags);
    args
}

pub fn spawn(world: &World, args: &[&str]) -> Process {
    spawn_wrapped(world, &[], args)
}

/// Starts `WRAPPER… goalpost ARGS…`.
pub fn spawn_wrapped(world: &World, wrapper: &[&str], args: &[&str]) -> Process {
    let binary = world.binary();
    let mut words = wrapper.to_vec();
    words.push(&binary);
    words.extend_from_slice(args);
    world.spawn(&words)
}

#[track_caller]
pub fn exec(world: &World, args: &[&str]) -> Outcome {
    spawn(world, args).wait()
}

/// Adds `--json`.
#[track_caller]
pub fn exec_json(world: &World, args: &[&str]) -> Outcome {
    let mut args = args.to_vec();
    args.push("--json");
    exec(world, &args)
}

/// Adds `--json`, and reads stdout whatever the exit code.
#[track_caller]
pub fn json<Body: DeserializeOwned>(world: &World, args: &[&str]) -> Body {
    exec_json(world, args).json()
}

/// For the commands that print a run, such as `run`, `runs continue` and `runs show`.
#[track_caller]
pub fn run(world: &World, args: &[&str]) -> PrintedRun {
    let outcome = exec_json(world, args);
    PrintedRun {
        run: outcome.json(),
        exit_code: outcome.code,
        stderr: outcome.stderr,
    }
}

/// Runs the bundled `goal` preset to its end.
#[track_caller]
pub fn goal(world: &World, agent: &str, project: &Folder, flags: &[&str]) -> PrintedRun {
    run(world, &goal_args(agent, project, flags))
}

/// Newest first.
#[track_caller]
pub fn runs(world: &World) -> Vec<Run> {
    json::<RunPage>(world, &["runs", "list"]).runs
}

#[track_caller]
pub fn transcript(world: &World, id: &str) -> String {
    exec(world, &["runs", "show", id, "--transcript"]).stdout
}
