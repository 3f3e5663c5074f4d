//! Ways to get between Goalpost and what it relies on.

use rusqlite::Connection;

use crate::harness::{Folder, Outcome, PlainAgent, World, cli, wait_until};

/// What `World::repository` puts in `README.md`.
pub const README: &str = "A project.\n";
/// The same, after one round of `editing_agent`.
pub const EDITED_README: &str = "A project.\nThe agent's line.\n";

/// Adds a line to `README.md`, and claims the goal.
pub fn editing_agent(world: &World) -> PlainAgent {
    world.plain_agent(r#"echo "The agent's line." >> README.md; met"#)
}

#[track_caller]
pub fn undo(world: &World, id: &str, flags: &[&str]) -> Outcome {
    let mut args = vec!["runs", "undo", id];
    args.extend_from_slice(flags);
    cli::exec_json(world, &args)
}

pub fn open_database(world: &World) -> Connection {
    Connection::open(world.goalpost_home.at("goalpost.db")).unwrap()
}

/// Makes a program on PATH run this bash source before it does its own work.
pub fn wrap_program(world: &World, name: &str, source: &str) {
    let real = which::which(name).unwrap();
    world.install(name, &format!("{source}\nexec '{}' \"$@\"", real.display()));
}

/// A place at which a shell waits for the test.
pub struct Hold {
    /// In the temporary folder, which can be written from inside the boundary.
    state: Folder,
}

impl Hold {
    pub fn new(world: &World) -> Self {
        Self {
            state: world.tmp.folder("hold"),
        }
    }

    /// Holds git whenever it lists a project's files, as it does for each copy.
    pub fn in_git(world: &World, project: &Folder) -> Self {
        let hold = Self::new(world);
        let source = format!(
            "if [[ $* == *ls-files* && $PWD == '{}' ]]; then {}; fi",
            project.path_text(),
            hold.source()
        );
        wrap_program(world, "git", &source);
        hold
    }

    /// Holds git whenever it merges the lines of a file.
    pub fn in_merge(world: &World) -> Self {
        let hold = Self::new(world);
        let source = format!("if [[ $* == *merge-file* ]]; then {}; fi", hold.source());
        wrap_program(world, "git", &source);
        hold
    }

    pub fn source(&self) -> String {
        let state = self.state.path_text();
        format!(": > '{state}/reached'; until [ -e '{state}/released' ]; do sleep 0.05; done")
    }

    #[track_caller]
    pub fn wait_until_reached(&self) {
        wait_until("the hold is reached", || self.state.has("reached"));
    }

    pub fn release(&self) {
        self.state.write("released", "");
    }
}
