//! A project with a user's usual mess in it, and short ways to run and keep there.

use std::{collections::BTreeMap, fs};

use goalpost_model::{
    ApiError,
    copy::Review,
    run::{Run, Status},
};
use walkdir::WalkDir;

use crate::harness::{
    Folder, Outcome, World, assert_contains,
    cli::{self, PrintedRun},
};

/// Far enough apart for git to merge edits of the first and the last.
pub const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
pub const IN_COPY: [&str; 2] = ["--workspace", "copy"];

pub struct Shop {
    pub project: Folder,
    pub world: World,
}

impl Shop {
    pub fn new() -> Self {
        let world = World::new();
        let files = [
            (".gitignore", ".env\nnode_modules/\n"),
            ("lines.txt", LINES),
            ("src/main.js", "main\n"),
        ];
        Self {
            project: world.projects.repository("shop", &files),
            world,
        }
    }

    /// Adds an ignored folder that is too large to be really copied.
    pub fn with_packages(self) -> Self {
        for number in 0..600 {
            self.project
                .write(format!("node_modules/left-pad/{number}.js"), "pad\n");
        }
        self
    }

    /// A run in a copy, whose agent runs this script, stopping at a failure, and claims the goal.
    #[track_caller]
    pub fn run(&self, script: &str, flags: &[&str]) -> PrintedRun {
        self.run_in(&self.project, script, flags)
    }

    #[track_caller]
    pub fn run_in(&self, project: &Folder, script: &str, flags: &[&str]) -> PrintedRun {
        let agent = self.world.plain_agent(&format!("set -e\n{script}\nmet"));
        let run = cli::goal(
            &self.world,
            &agent.name,
            project,
            &[&IN_COPY, flags].concat(),
        );
        assert!(run.status.is_success(), "{run:#?}");
        run
    }

    /// `goalpost runs ARGS… --json`.
    #[track_caller]
    pub fn act(&self, args: &[&str]) -> Outcome {
        cli::exec_json(&self.world, &[&["runs"], args].concat())
    }

    #[track_caller]
    pub fn show(&self, id: &str) -> Run {
        self.act(&["show", id]).json()
    }

    #[track_caller]
    pub fn keep(&self, id: &str, flags: &[&str]) -> Run {
        let run: Run = self
            .act(&[&["keep", id], flags].concat())
            .assert_code(0)
            .json();
        assert_eq!(run.review, Some(Review::Kept));
        run
    }

    /// The refusal must give its cause and a next step, change nothing, and leave the run pending.
    #[track_caller]
    pub fn assert_keep_is_refused(
        &self,
        id: &str,
        flags: &[&str],
        code: &str,
        cause: &str,
    ) -> ApiError {
        let before = every_byte(&self.world.projects);
        let outcome = self.act(&[&["keep", id], flags].concat());
        let error: ApiError = outcome.json();
        assert_eq!(error.code, code, "{error:#?}");
        outcome.assert_code(if code.ends_with("invalid") { 2 } else { 1 });
        assert_contains(&error.message, cause);
        assert!(error.hint.is_some(), "{error:#?}");
        // A push needs the commit among the user's objects, where nothing points to it.
        let is_pushed =
            ["push-failed", "pull-request-failed"].contains(&code) || flags.contains(&"pr");
        let counts = |path: &String| !is_pushed || !path.contains("/.git/");
        let mut differing = differences(&before, &every_byte(&self.world.projects));
        differing.retain(counts);
        assert_eq!(differing, [""; 0]);
        assert_eq!(self.show(id).review, Some(Review::Pending));
        error
    }

    /// What a command prints in the run's workspace.
    #[track_caller]
    pub fn inside(&self, id: &str, script: &str) -> String {
        let outcome = cli::exec(
            &self.world,
            &["runs", "shell", id, "--", "bash", "-ec", script],
        );
        outcome.assert_code(0).stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn continued(&self, id: &str, flags: &[&str]) -> Run {
        let run: Run = self.act(&[&["continue", id], flags].concat()).json();
        assert!(
            [Status::Done, Status::Verified].contains(&run.status),
            "{run:#?}"
        );
        run
    }

    #[track_caller]
    pub fn assert_no_copy_is_left(&self) {
        let copies = fs::read_dir(self.world.goalpost_home.at("copies")).unwrap();
        let left: Vec<_> = copies.flatten().map(|entry| entry.path()).collect();
        assert!(left.is_empty(), "{left:?}");
    }
}

/// All files in a folder, those of git too.
pub fn every_byte(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let entries = WalkDir::new(folder.path()).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path().display().to_string(),
                fs::read(file.path()).unwrap(),
            )
        })
        .collect()
}

pub fn differences(
    before: &BTreeMap<String, Vec<u8>>,
    after: &BTreeMap<String, Vec<u8>>,
) -> Vec<String> {
    let paths = before.keys().chain(after.keys());
    paths
        .filter(|path| before.get(*path) != after.get(*path))
        .cloned()
        .collect()
}

#[track_caller]
pub fn assert_unchanged(folder: &Folder, before: &BTreeMap<String, Vec<u8>>) {
    assert_eq!(differences(before, &every_byte(folder)), [""; 0]);
}
