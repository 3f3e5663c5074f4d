//! The world under test, and the test's own account of what has been done in it.

use std::{collections::BTreeMap, fs};

use super::{stand_in::StandIn, task::Task, user::UserLine};
use crate::harness::{Folder, TestApp, World};

/// The runs in the first two wait for Keep, and the others are merged when they end. The first has
/// enough that is ignored to need an overlay.
const REPOSITORIES: [&str; 4] = ["large-copies", "copies", "shop", "blog"];
const FOLDER_OUTSIDE_GIT: &str = "notes";
/// How the name of a file starts while Goalpost writes it.
pub const DRAFT_PREFIX: &str = ".goalpost";

pub struct Scene {
    pub app: TestApp,
    /// A variable with its value, that all the server's agents and checks inherit.
    pub server_mark: String,
    pub stand_in: StandIn,
    pub projects: Vec<Folder>,
    /// The runs that have not been deleted, the oldest first.
    pub tasks: Vec<Task>,
    pub user_lines: Vec<UserLine>,
    /// That of each project, before the first run.
    pub first_git_states: Vec<Option<String>>,
    /// Last, so that it is dropped after the processes in it.
    pub world: World,
}

impl Scene {
    pub fn new() -> Self {
        let world = World::new();
        // Fewer than the projects, so that runs also wait for a place.
        world.configure("max_parallel_runs = 2");
        let stand_in = StandIn::install(&world);
        let mut projects = REPOSITORIES.map(|name| world.repository(name)).to_vec();
        let notes = world.projects.folder(FOLDER_OUTSIDE_GIT);
        notes.write("README.md", "Some notes.\n");
        projects.push(notes);
        projects[0].shell(
            "echo target > .git/info/exclude; mkdir target; cd target; seq 600 | xargs touch",
        );
        let server_mark = mark_next_process(&world, "first-server");
        Self {
            app: TestApp::serve(&world),
            server_mark,
            stand_in,
            first_git_states: projects.iter().map(git_state).collect(),
            projects,
            tasks: Vec::new(),
            user_lines: Vec::new(),
            world,
        }
    }

    pub fn unfinished_in(&self, project: &Folder) -> Vec<&Task> {
        let tasks = self.tasks.iter();
        tasks
            .filter(|task| task.is_unfinished() && task.works_in(project))
            .collect()
    }

    /// The project's files and their content, without those that a run may be merging meanwhile.
    pub fn settled_files(&self, project: &Folder) -> BTreeMap<String, String> {
        let mut unfinished = self.unfinished_in(project);
        unfinished.retain(|task| !task.waits_for_keep());
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(project.path()).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            let may_change =
                name.starts_with(DRAFT_PREFIX) || unfinished.iter().any(|task| task.file() == name);
            if !may_change && entry.path().is_file() {
                let content = project.read(&name);
                files.insert(name, content);
            }
        }
        files
    }
}

pub fn is_repository(project: &Folder) -> bool {
    project.has(".git")
}

/// `HEAD`, the branches, the stash and the index. `None` outside git.
pub fn git_state(project: &Folder) -> Option<String> {
    let commands = "git symbolic-ref HEAD; git for-each-ref; git ls-files --stage";
    is_repository(project).then(|| project.shell(commands))
}

/// Returns the mark as it stands in a process's environment.
pub fn mark_next_process(world: &World, name: &str) -> String {
    world.set_variable("STARTED_BY", name);
    format!("STARTED_BY={name}")
}
