//! Tells from git's own log whether the agent has run a command that drops uncommitted work.
//!
//! The files alone cannot tell `git clean` from a deletion that was asked for.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    time::SystemTime,
};

use fs_err as fs;
use goalpost_support::Result;

use super::private_copy::PrivateCopy;
use crate::{changes::Changes, file_writing::remove_if_there, git_folders::git_folders};

/// A note whose time says up to when the commands have been dealt with.
const FORGOTTEN: &str = "git-log-read";
const COMMAND_MARK: &str = " trace: built-in: git ";
const NOTING_HEAD: [&str; 5] = ["am", "merge", "pull", "rebase", "reset"];
const QUIET: [&str; 2] = ["-q", "--quiet"];

/// What the logged commands may have done.
#[derive(Default)]
struct Effects {
    has_discarded: bool,
    /// Whether one of them writes `ORIG_HEAD`.
    has_noted_head: bool,
    stashes: usize,
    unstashes: usize,
}

/// Since the commands were last forgotten. In doubt it says yes.
pub fn may_have_dropped_work(copy: &PrivateCopy, changes: &Changes) -> Result<bool> {
    let origins = changes.writable().filter_map(|own| own.origin.as_ref());
    let git_folders: Vec<_> = origins
        .filter_map(|origin| git_folders(&copy.place_of(&origin.repository)))
        .collect();
    let since = last_forgotten(copy);

    let log = copy.layout.git_log();
    // Only a regular file, since opening a pipe would wait for ever.
    if !log.symlink_metadata().is_ok_and(|found| found.is_file()) {
        // Then the agent's shell did not pass the variable on, or git never ran.
        let mut indexes = git_folders.iter().map(|git| git.own.join("index"));
        return Ok(indexes.any(|index| written(&index) > since));
    }
    let effects = effects_in(&log)?;
    let mut stashes = git_folders.iter().map(|git| git.common.join("refs/stash"));
    let has_stash_left = effects.stashes > effects.unstashes
        || (effects.stashes > 0 && stashes.any(|stash| written(&stash) >= since));
    // A reset leaves this file also when it runs without the variable.
    let mut noted_heads = git_folders.iter().map(|git| git.own.join("ORIG_HEAD"));
    let has_unlogged_reset =
        !effects.has_noted_head && noted_heads.any(|head| written(&head) > since);
    Ok(effects.has_discarded || has_stash_left || has_unlogged_reset)
}

/// At first, when the copy was made.
pub fn last_forgotten(copy: &PrivateCopy) -> Option<SystemTime> {
    written(&copy.layout.notes().join(FORGOTTEN)).max(written(&copy.layout.manifest()))
}

fn written(file: &Path) -> Option<SystemTime> {
    file.symlink_metadata().ok()?.modified().ok()
}

pub fn forget_git_commands(copy: &PrivateCopy) -> Result<()> {
    fs::write(copy.layout.notes().join(FORGOTTEN), "")?;
    remove_if_there(&copy.layout.git_log())
}

fn effects_in(log: &Path) -> Result<Effects> {
    let mut effects = Effects::default();
    let (mut is_in_stash, mut is_started_by_git) = (false, false);
    for line in BufReader::new(fs::File::open(log)?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let Some((_, command)) = line.split_once(COMMAND_MARK) else {
            is_started_by_git |= line.contains(" trace: run_command: ") && line.contains(" git ");
            continue;
        };
        // A stash does its work with `git reset` and `git clean`.
        if std::mem::take(&mut is_started_by_git) && is_in_stash {
            continue;
        }
        let words: Vec<&str> = command
            .split(' ')
            .filter(|word| !QUIET.contains(word))
            .collect();
        is_in_stash = words[0] == "stash";
        effects.has_noted_head |= NOTING_HEAD.contains(&words[0]) && !words.contains(&"--");
        match words[..] {
            ["stash", "pop" | "apply" | "branch", ..] => effects.unstashes += 1,
            ["stash", "list" | "show" | "create", ..]
            | ["checkout", "-b" | "-qb", _]
            | ["switch", "-c" | "-qc" | "--create", _] => {}
            ["stash", ..] if !words.contains(&"drop") && !words.contains(&"clear") => {
                effects.stashes += 1;
                effects.has_noted_head = true;
            }
            ["apply", ..] => {
                effects.has_discarded |= words.contains(&"-R") || words.contains(&"--reverse");
            }
            ["reset", ..] => {
                let mut modes = ["--hard", "--merge", "--keep"].iter();
                effects.has_discarded |= modes.any(|mode| words.contains(mode));
            }
            [
                "stash" | "clean" | "checkout" | "checkout-index" | "read-tree" | "restore"
                | "revert" | "switch",
                ..,
            ] => {
                effects.has_discarded = true;
            }
            _ => effects.has_discarded |= words.contains(&"--abort"),
        }
    }
    Ok(effects)
}

#[cfg(test)]
mod tests {
    use goalpost_testing::repository;

    use super::*;

    #[test]
    fn real_commands_are_told_apart() {
        for (script, has_discarded, stashes, unstashes) in [
            (
                "git status; git add -A; git commit -qm x; git reset -q HEAD~",
                false,
                0,
                0,
            ),
            ("git checkout -qb other", false, 0, 0),
            ("git stash -qu; git stash pop -q", false, 1, 1),
            ("git stash -q", false, 1, 0),
            ("git stash -q; git clean -qfd; git stash pop -q", true, 1, 1),
            ("git -C . reset -q --hard", true, 0, 0),
            ("git -c alias.wipe=clean wipe -qfd", true, 0, 0),
            ("git restore .", true, 0, 0),
        ] {
            let shop = repository(&[("a.txt", "a\n")]);
            shop.shell(format!(
                "echo b >> a.txt; touch new.txt; export GIT_TRACE=$PWD/.git/log; {script}"
            ));
            let found = effects_in(&shop.at(".git/log")).unwrap();
            assert_eq!(
                (found.has_discarded, found.stashes, found.unstashes),
                (has_discarded, stashes, unstashes),
                "{script}"
            );
        }
    }
}
