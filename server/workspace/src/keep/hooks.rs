//! Runs the user's commit hooks on drafted commits.
//!
//! They run in a scratch checkout, so they see just what is committed, and cannot stash or rewrite the
//! user's uncommitted work. The hooks themselves are always the user's own files.

use std::{
    fmt::Write as _,
    io::Write as _,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Phrase, Problem, phrase};
use goalpost_sandbox::{boundary::Launcher, git::Git};
use goalpost_support::{
    Result,
    text::{self, path_text},
};

use super::{commit::Commit, drafting::Message};
use crate::snapshot::ignored_paths;

const BEFORE_A_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
const SHOWN_OUTPUT_BYTES: usize = 1500;

/// The folders that hooks need.
pub struct HookRoom {
    pub checkout: PathBuf,
    /// Where git writes what they stage.
    pub objects: PathBuf,
    pub readable: Vec<PathBuf>,
}

pub struct Hooks {
    folder: PathBuf,
}

impl Hooks {
    /// None if the repository has none that runs before a commit.
    pub fn of(commit: &Commit) -> Result<Option<Self>> {
        let git = commit.users_git().with_hooks();
        let folder = commit
            .repository
            .join(git.text(&["rev-parse", "--git-path", "hooks"])?);
        let can_be_run = |name: &&str| {
            let file = folder.join(name).metadata();
            file.is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
        };
        Ok(BEFORE_A_COMMIT
            .iter()
            .any(can_be_run)
            .then_some(Self { folder }))
    }

    /// Makes each commit of the series anew, with the files and the message that the hooks leave.
    /// Returns the files that they have changed. `confine` may give them a boundary.
    pub fn run_on(
        &self,
        commit: &mut Commit,
        confine: impl FnOnce(&HookRoom) -> Result<Option<Launcher>>,
    ) -> Result<Vec<String>> {
        let checkout = commit.drafting.scratch().join("checkout");
        let mut git = self.open_checkout(commit, &checkout)?;
        let objects = commit
            .users_git()
            .text(&["rev-parse", "--git-path", "objects"])?;
        let room = HookRoom {
            checkout: checkout.clone(),
            objects: commit.drafting.scratch().join("objects"),
            readable: vec![self.folder.clone(), commit.repository.join(objects)],
        };
        // A hook can change the checkout's settings, so every later git in it is confined too.
        if let Some(launcher) = confine(&room)? {
            git = git.inside(launcher);
        }
        let drafting = &commit.drafting;
        let message_file = checkout.join(".git/COMMIT_EDITMSG");
        let message_path = path_text(&message_file);

        let mut parent = commit.parent.clone();
        let mut earlier = drafting.tree_with(parent.as_deref(), &[])?;
        for (place, (tree, message)) in commit.series.iter().enumerate() {
            let staged =
                drafting.tree_with(parent.as_deref(), &drafting.differences(&earlier, tree)?)?;
            earlier.clone_from(tree);
            if let Some(parent) = &parent {
                git.text(&["update-ref", "HEAD", parent])?;
            }
            git.text(&[
                "read-tree",
                "--reset",
                "-u",
                "--no-recurse-submodules",
                &staged,
            ])?;
            if place == 0 {
                link_ignored(commit, &checkout)?;
            } else {
                fs::remove_file(&message_file)?;
            }
            fs::File::create_new(&message_file)?.write_all(message.text.as_bytes())?;

            let arguments = [
                &[][..],
                &[message_path.as_str(), "message"],
                &[message_path.as_str()],
            ];
            for (hook, arguments) in BEFORE_A_COMMIT.into_iter().zip(arguments) {
                let command =
                    [&["hook", "run", "--ignore-missing", hook, "--"], arguments].concat();
                let hooked = git.clone().with_hooks().with("GIT_EDITOR", ":");
                let output = hooked.attempt(&command)?;
                if !output.success {
                    return Err(refusal(hook, message, &output.stderr));
                }
            }
            let id = git.text(&["hash-object", "-w", "--no-filters", &message_path])?;
            let message = Message {
                text: git.text(&["cat-file", "blob", &id])? + "\n",
                time: message.time,
            };
            commit.id =
                drafting.commit(&git.text(&["write-tree"])?, parent.as_deref(), &message)?;
            parent = Some(commit.id.clone());
        }
        let rewritten = drafting.differences(&commit.tree, &commit.id)?;
        Ok(rewritten.iter().map(|(path, _)| path_text(path)).collect())
    }

    /// A repository with the user's settings and history, whose new objects are the draft's.
    fn open_checkout(&self, commit: &Commit, checkout: &Path) -> Result<Git> {
        let users = commit.users_git();
        let common = commit
            .repository
            .join(users.text(&["rev-parse", "--git-common-dir"])?);
        let format = users.text(&["rev-parse", "--show-object-format"])?;
        let branch = commit.base_branch.as_deref().unwrap_or("main");

        fs::create_dir_all(checkout)?;
        let git = commit
            .drafting
            .git_at(checkout)
            .with("GIT_LFS_SKIP_SMUDGE", "1");
        git.text(&[
            "init",
            "--quiet",
            "--template=",
            "--object-format",
            &format,
            "-b",
            branch,
        ])?;
        let own = checkout.join(".git");
        fs::remove_dir_all(own.join("objects"))?;
        symlink(
            commit.drafting.scratch().join("objects"),
            own.join("objects"),
        )?;

        symlink(common.join("hooks"), own.join("hooks"))?;
        // A hook may ask what differs from `origin/main`.
        let format = "--format=create %(refname) %(objectname)";
        let listing = [
            "for-each-ref",
            format,
            "refs/heads",
            "refs/remotes",
            "refs/tags",
        ];
        git.feed(&["update-ref", "--stdin"], &users.feed(&listing, &[])?)?;

        // The later file holds, so nothing can lead git to the user's own folder.
        let overrides = path_text(&own.join("overrides"));
        for (key, value) in [
            ("core.hooksPath", path_text(&self.folder)),
            ("core.worktree", path_text(checkout)),
            ("core.bare", "false".to_owned()),
            ("core.sparseCheckout", "false".to_owned()),
        ] {
            git.text(&["config", "--file", &overrides, key, &value])?;
        }
        for file in [path_text(&common.join("config")), overrides] {
            git.text(&["config", "--add", "include.path", &file])?;
        }
        Ok(git)
    }
}

/// A hook needs the installed tools, and they are among what git ignores.
fn link_ignored(commit: &Commit, checkout: &Path) -> Result<()> {
    let rules_file = checkout.join(".git/info/exclude");
    let mut rules = String::new();
    for path in ignored_paths(&commit.users_git())? {
        let path = path.components().as_path();
        let place = checkout.join(path);
        // A committed link on the way could lead anywhere.
        let is_inside = place
            .ancestors()
            .take_while(|above| *above != checkout)
            .all(|above| !above.is_symlink());
        if is_inside && !place.exists() && fs::create_dir_all(place.with_file_name("")).is_ok() {
            symlink(commit.repository.join(path), place)?;
            let _ = writeln!(rules, "/{}", path.display());
        }
    }
    fs::create_dir_all(rules_file.with_file_name(""))?;
    Ok(fs::write(rules_file, rules)?)
}

fn refusal(hook: &str, message: &Message, output: &str) -> Problem {
    let subject = message.text.lines().next().unwrap_or_default();
    let message = phrase!(
        "Nothing was committed, because your %{hook} hook refused “%{subject}”.",
        hook,
        subject
    );
    let mut problem = Problem::conflict("hook-refused", message).hint(phrase!(
        "Continue the run with what the hook asks for, or keep it in another way."
    ));
    let output = text::printable(text::tail(output.trim(), SHOWN_OUTPUT_BYTES));
    if !output.is_empty() {
        problem
            .fields
            .insert(hook.to_owned(), Phrase::verbatim(output));
    }
    problem
}
