//! What the first release left behind, unpacked into a test's world. `make-fixture` writes it.

use std::collections::BTreeMap;

use goalpost_model::run::{Run, Status};
use serde_json::Value;

use crate::harness::{Folder, TestApp, World, cli, wait_until};

/// Where the release saw its files. They hold this path, and snapshots are named by its hash.
pub const ROOT: &str = "/var/tmp/goalpost-version-1";

const THIS_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/goalpost/upgrade");

pub struct Fixture {
    pub world: World,
    /// The runs' ids, by the names that `make-fixture` gave them.
    pub ids: BTreeMap<String, String>,
}

impl Fixture {
    pub fn unpack() -> Self {
        let world = World::new();
        world.root.shell(format!(
            "tar --extract --no-same-owner --preserve-permissions \
                 --file '{THIS_FOLDER}/version-1.tar.xz'
             cp '{THIS_FOLDER}/stand-in' stand-in
             ln -s stand-in vanishing
             mkdir tmp/heard
             touch tmp/upgraded"
        ));
        world.set_variable("HOME", &format!("{ROOT}/home"));
        world.set_variable("TMPDIR", &format!("{ROOT}/tmp"));
        world.set_variable("GOALPOST_HOME", &format!("{ROOT}/goalpost"));
        let ids = serde_json::from_str(&world.root.read("recorded/runs.json")).unwrap();
        Self { world, ids }
    }

    /// Starts a server that sees the world at `ROOT`, and waits for the runs that it takes up.
    pub fn serve(&self) -> TestApp {
        let world_root = self.world.root.path_text();
        let binary = cli::binary();
        let mut wrapper = vec!["bwrap", "--die-with-parent", "--dev-bind", "/", "/"];
        // The tmpfs keeps the mount point off the real disk. What it hides is mounted again.
        wrapper.extend(["--tmpfs", "/var/tmp"]);
        wrapper.extend(["--bind", world_root, world_root]);
        wrapper.extend(["--ro-bind", binary.as_str(), binary.as_str()]);
        wrapper.extend(["--bind", world_root, ROOT]);

        let args = ["serve", "--port", "0", "--no-open"];
        let app = TestApp::when_listening(cli::spawn_wrapped(&self.world, &wrapper, &args));
        wait_until("every run has ended", || {
            app.runs().iter().all(|run| run.status.is_final())
        });
        app
    }

    pub fn id(&self, name: &str) -> &str {
        &self.ids[name]
    }

    pub fn project(&self, name: &str) -> Folder {
        self.world.projects.folder(name)
    }

    /// The project as it must be once its runs are undone.
    pub fn earlier_project(&self, name: &str) -> Folder {
        self.world.root.folder(format!("earlier/{name}"))
    }

    /// All that the agents in a project have been sent since the upgrade.
    pub fn heard_in(&self, project: &str) -> String {
        self.world.tmp.read(format!("heard/{project}"))
    }

    /// The release's own answers, by route.
    pub fn recorded(&self, language: &str) -> BTreeMap<String, Value> {
        let text = self.world.root.read(format!("recorded/{language}.json"));
        serde_json::from_str(&text).unwrap()
    }
}

/// The status in one of the release's answers.
pub fn recorded_status(run: &Value) -> Status {
    serde_json::from_value(run["status"].clone()).unwrap()
}

pub fn project_name(run: &Run) -> &str {
    run.project.rsplit('/').next().unwrap()
}
