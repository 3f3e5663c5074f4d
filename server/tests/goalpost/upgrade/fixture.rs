//! What an earlier release left behind, unpacked into a test's world. `make-version-N` writes it.

use std::{collections::BTreeMap, fs};

use goalpost_model::run::Run;
use serde_json::Value;
use walkdir::WalkDir;

use super::requests::{all_runs, project_name};
use crate::harness::{Folder, TestApp, World, cli, wait_until};

const THIS_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/goalpost/upgrade");

/// What the user had written in `notes.txt` of the projects `forced` and `mixed`.
pub const USERS_EDIT: &str = "An edit of my own";
/// What is in each ignored `.env`.
pub const SECRET: &str = "KEY=a decoy";
/// `notes.txt` after one round from before the upgrade.
pub const NOTES_WITH_WORK: &str = "First note\nWritten by the agent\n";

/// Unpacking gives each file a fresh ctime, so a copy would take them all for the agent's writes.
/// This dates each manifest after its files, and then the agent's real writes after that.
const RESTORE_ORDER_OF_WRITES: &str = r"
    touch goalpost/copies/*/own/manifest.json
    sleep 0.05
    xargs --arg-file=recorded/written-in-copies.txt --delimiter='\n' touch -a --no-dereference";

pub struct Fixture {
    pub world: World,
    /// The schema of the release's database.
    pub version: u32,
    /// Where the release saw its files. They hold this path, and snapshots are named by its hash.
    pub root: String,
    /// The runs' ids, by the names that the script gave them.
    pub ids: BTreeMap<String, String>,
}

impl Fixture {
    /// The fixture of each release in turn.
    pub fn each() -> impl Iterator<Item = Self> {
        [1, 5].into_iter().map(Self::unpack)
    }

    /// That of the first release with private copies and schedules.
    pub fn version_5() -> Self {
        Self::unpack(5)
    }

    fn unpack(version: u32) -> Self {
        let world = World::new();
        world.root.shell(format!(
            "tar --extract --no-same-owner --preserve-permissions \
                 --file '{THIS_FOLDER}/version-{version}.tar.xz'
             cp '{THIS_FOLDER}/stand-in' stand-in
             ln -s stand-in vanishing
             mkdir tmp/heard tmp/told
             touch tmp/upgraded"
        ));
        if world.root.has("recorded/written-in-copies.txt") {
            world.root.shell(RESTORE_ORDER_OF_WRITES);
        }
        let root = format!("/var/tmp/goalpost-version-{version}");
        world.set_variable("HOME", &format!("{root}/home"));
        world.set_variable("TMPDIR", &format!("{root}/tmp"));
        world.set_variable("GOALPOST_HOME", &format!("{root}/goalpost"));
        // The stand-in talks through the temporary folder, which the releases let every run write.
        let shared = format!("\n[projects.'/']\nwritable = ['{root}/tmp']\n");
        let settings = world.goalpost_home.read("config.toml");
        world.goalpost_home.write("config.toml", settings + &shared);
        let ids = serde_json::from_str(&world.root.read("recorded/runs.json")).unwrap();
        Self {
            world,
            version,
            root,
            ids,
        }
    }

    /// Starts a server that sees the world at `root`, and waits for the runs that it takes up.
    pub fn serve(&self) -> TestApp {
        let world_root = self.world.root.path_text();
        let binary = cli::binary();
        let mut wrapper = vec!["bwrap", "--die-with-parent", "--dev-bind", "/", "/"];
        // The tmpfs keeps the mount point off the real disk. What it hides is mounted again.
        wrapper.extend(["--tmpfs", "/var/tmp"]);
        wrapper.extend(["--bind", world_root, world_root]);
        wrapper.extend(["--ro-bind", binary.as_str(), binary.as_str()]);
        wrapper.extend(["--bind", world_root, self.root.as_str()]);

        let args = ["serve", "--port", "0", "--no-open"];
        let app = TestApp::when_listening(cli::spawn_wrapped(&self.world, &wrapper, &args));
        wait_until("every run that is due has ended", || {
            let is_settled = |run: &Run| run.status.is_final() || project_name(run) == "later";
            all_runs(&app).iter().all(is_settled)
        });
        app
    }

    pub fn id(&self, name: &str) -> &str {
        &self.ids[name]
    }

    pub fn project(&self, name: &str) -> Folder {
        self.world.projects.folder(name)
    }

    /// Asserts that a project has exactly the files that it had before its runs.
    #[track_caller]
    pub fn assert_as_before(&self, project: &str) {
        let earlier = self.world.root.folder(format!("earlier/{project}"));
        let files = self.project(project).listing();
        assert_eq!(files, earlier.listing(), "the files of {project}");
    }

    /// All that the agents in a project have been sent since the upgrade.
    pub fn heard_in(&self, project: &str) -> String {
        self.world.tmp.read(format!("heard/{project}"))
    }

    /// The text of all files that were rescued from a run.
    pub fn rescued_from(&self, name: &str) -> String {
        let folder = format!("rescued/{}", self.id(name));
        let entries = WalkDir::new(self.world.goalpost_home.at(folder));
        entries
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| fs::read_to_string(entry.path()).unwrap())
            .collect()
    }

    /// The release's own answers, by route.
    pub fn recorded(&self, language: &str) -> BTreeMap<String, Value> {
        let text = self.world.root.read(format!("recorded/{language}.json"));
        serde_json::from_str(&text).unwrap()
    }
}
