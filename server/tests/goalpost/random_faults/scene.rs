//! The world under test, and the test's own account of what has been done in it.

use std::{collections::BTreeSet, path::PathBuf};

use super::{stand_in::StandIn, task::Task};
use crate::harness::{Folder, TestApp, World};

/// Agents commit only here. Elsewhere no moved branch can excuse a refused undo.
const PROJECT_WITH_COMMITS: &str = "commits";
/// The runs in these work in copies. The first has enough that is ignored to need an overlay.
const PROJECTS_WITH_COPIES: [&str; 2] = ["large-copies", "copies"];
const PROJECTS: [&str; 3] = ["shop", "blog", PROJECT_WITH_COMMITS];

pub struct UserLine {
    pub file: PathBuf,
    pub text: String,
}

pub struct Scene {
    pub app: TestApp,
    /// A variable with its value, that all the server's agents and checks inherit.
    pub server_mark: String,
    pub stand_in: StandIn,
    pub projects: Vec<Folder>,
    /// The runs that have not been deleted, the oldest first.
    pub tasks: Vec<Task>,
    pub user_lines: Vec<UserLine>,
    /// The folders in which Goalpost has said that it keeps overwritten edits.
    pub rescue_folders: BTreeSet<PathBuf>,
    /// Last, so that it is dropped after the processes in it.
    pub world: World,
}

impl Scene {
    pub fn new() -> Self {
        let world = World::new();
        // Fewer than the projects, so that runs also wait for a place.
        world.configure("max_parallel_runs = 2");
        let stand_in = StandIn::install(&world);
        let names = PROJECTS_WITH_COPIES.iter().chain(&PROJECTS);
        let projects: Vec<Folder> = names.map(|name| world.repository(name)).collect();
        projects[0].shell(
            "echo target > .git/info/exclude; mkdir target; cd target; seq 600 | xargs touch",
        );
        let server_mark = mark_next_process(&world, "first-server");
        Self {
            app: TestApp::serve(&world),
            server_mark,
            stand_in,
            projects,
            tasks: Vec::new(),
            user_lines: Vec::new(),
            rescue_folders: BTreeSet::new(),
            world,
        }
    }

    pub fn unfinished_in(&self, project: &Folder) -> Vec<&Task> {
        let tasks = self.tasks.iter();
        tasks
            .filter(|task| task.is_unfinished() && task.works_in(project))
            .collect()
    }
}

pub fn has_commits(project: &Folder) -> bool {
    project.path().ends_with(PROJECT_WITH_COMMITS)
}

/// Returns the mark as it stands in a process's environment.
pub fn mark_next_process(world: &World, name: &str) -> String {
    world.set_variable("STARTED_BY", name);
    format!("STARTED_BY={name}")
}
