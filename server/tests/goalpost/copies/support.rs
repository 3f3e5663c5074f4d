//! A project with a user's usual mess in it, and short ways to run and keep there.

use std::{collections::BTreeMap, fs};

use goalpost_model::{
    ApiError,
    copy::Review,
    evidence::Level,
    run::{Run, Status},
};
use serde_json::json;
use walkdir::WalkDir;

use crate::harness::{
    Folder, Outcome, PlainAgent, World, assert_contains,
    cli::{self, PrintedRun},
};

/// Far enough apart for git to merge edits of the first and the last.
pub const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
pub const IN_COPY: [&str; 2] = ["--workspace", "copy"];
pub const AS_BRANCH: [&str; 4] = ["--as", "branch", "--branch", "work"];
pub const AS_PR: [&str; 4] = ["--as", "pr", "--branch", "work"];

/// The flags for a check that runs only after the work, and only in the run's own copy.
pub fn basic_check(command: &str) -> [&str; 4] {
    ["--proof", "basic", "--done-when", command]
}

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

    /// Adds `vendor/library`, which has two commits and comes from the project `library`.
    pub fn with_submodule(self) -> Self {
        let library = self.world.repository("library");
        library.shell("echo Version 2 >> README.md; git commit -qam Second");
        self.project.shell(
            "git -c protocol.file.allow=always submodule add -q ../library vendor/library
            git commit -qm Library",
        );
        self
    }

    /// Adds `origin` with the address of a forge. Its pushes go to the folder that this returns.
    pub fn add_remote(&self, address: &str) -> Folder {
        let remote = self.world.root.folder("remote.git");
        remote.git(&["init", "--quiet", "--bare"]);
        let folder = remote.path_text();
        self.project.shell(format!(
            "git remote add origin {address}; git config url.{folder}.insteadOf {address}
            git push -q origin main"
        ));
        remote
    }

    /// It runs this script, stopping at a failure, and claims the goal.
    pub fn agent(&self, script: &str) -> PlainAgent {
        self.world.plain_agent(&format!("set -e\n{script}\nmet"))
    }

    /// A run whose changes are merged when it ends, as `goalpost run` makes by default.
    #[track_caller]
    pub fn run_in_place(&self, script: &str) -> PrintedRun {
        let run = cli::goal(&self.world, &self.agent(script).name, &self.project, &[]);
        assert_eq!(run.exit_code, Some(0), "{run:#?}");
        run
    }

    /// A run of such an agent that succeeds, and whose changes stay in its copy.
    #[track_caller]
    pub fn run(&self, script: &str, flags: &[&str]) -> PrintedRun {
        self.run_in(&self.project, script, flags)
    }

    #[track_caller]
    pub fn run_in(&self, project: &Folder, script: &str, flags: &[&str]) -> PrintedRun {
        let agent = self.agent(script);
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

    /// The same, for a command that must succeed and print a run.
    #[track_caller]
    pub fn succeed(&self, args: &[&str]) -> Run {
        self.act(args).assert_code(0).json()
    }

    /// The same, for a command that must be refused.
    #[track_caller]
    pub fn refusal(&self, args: &[&str]) -> ApiError {
        self.act(args).assert_code(1).json()
    }

    #[track_caller]
    pub fn show(&self, id: &str) -> Run {
        self.act(&["show", id]).json()
    }

    #[track_caller]
    pub fn keep(&self, id: &str, flags: &[&str]) -> Run {
        let run = self.succeed(&[&["keep", id], flags].concat());
        assert_eq!(run.review, Some(Review::Kept));
        run
    }

    /// Like `keep_refusal`, and the message must give the cause.
    #[track_caller]
    pub fn assert_keep_is_refused(
        &self,
        id: &str,
        flags: &[&str],
        code: &str,
        cause: &str,
    ) -> ApiError {
        let error = self.keep_refusal(id, flags, code);
        assert_contains(&error.message, cause);
        error
    }

    /// The refusal must give a next step, change nothing, and leave the run pending.
    #[track_caller]
    pub fn keep_refusal(&self, id: &str, flags: &[&str], code: &str) -> ApiError {
        let before = every_byte(&self.world.projects);
        let outcome = self.act(&[&["keep", id], flags].concat());
        let error: ApiError = outcome.json();
        assert_eq!(error.code, code, "{error:#?}");
        outcome.assert_code(if code.ends_with("invalid") { 2 } else { 1 });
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

    /// An in-place run whose `1.txt` was merged, and whose later `2.txt` conflicts with the user's.
    pub fn run_with_refused_follow_up(&self) -> String {
        let agent = self.agent("echo run > $round.txt; [ $round = 1 ] || hold");
        let id = cli::goal(&self.world, &agent.name, &self.project, &[])
            .run
            .id;
        let mut following = cli::spawn(&self.world, &["runs", "continue", &id]);
        agent.wait_until_holding();
        self.project.write("2.txt", "mine\n");
        agent.release();
        following.wait().assert_code(1);
        id
    }

    /// All the text in the folders of a run's `rescuedEdits`.
    pub fn rescued_edits(&self, run: &Run) -> String {
        let folders = run.rescued_edits.iter();
        let files =
            folders.flat_map(|path| every_byte(&self.world.root.folder(path)).into_values());
        String::from_utf8(files.flatten().collect()).unwrap()
    }

    /// An ignored file of the agent's, if it was rescued when the run's copy was freed.
    pub fn rescued_ignored_file(&self, id: &str, path: &str) -> Option<String> {
        let folder = self.world.goalpost_home.at(format!("rescued/{id}/ignored"));
        let mut entries = WalkDir::new(folder).into_iter().flatten();
        let file = entries.find(|entry| entry.path().ends_with(path))?;
        Some(fs::read_to_string(file.path()).unwrap())
    }

    #[track_caller]
    pub fn assert_no_copy_is_left(&self) {
        let copies = fs::read_dir(self.world.goalpost_home.at("copies")).unwrap();
        let left: Vec<_> = copies.flatten().map(|entry| entry.path()).collect();
        assert!(left.is_empty(), "{left:?}");
    }
}

#[track_caller]
pub fn level(run: &Run) -> Level {
    run.evidence.as_ref().unwrap().level
}

/// Whether the latest look of a kind, such as `kept`, passed. `None` if none was taken.
#[track_caller]
pub fn look_passed(run: &Run, kind: &str) -> Option<bool> {
    let looks = &run.evidence.as_ref().unwrap().looks;
    let look = looks.iter().rfind(|look| json!(look.kind) == kind)?;
    Some(look.passed)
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
