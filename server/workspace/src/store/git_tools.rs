//! What git is asked to do with a shadow.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::review::Diffstat;
use goalpost_sandbox::{
    Exit,
    git::{path_of, records},
};
use goalpost_support::{Result, text::path_text};
use tempfile::TempDir;

use super::{object_id::ObjectId, shadow::Shadow};

const PATCHES_BYTES: usize = 16 * 1024 * 1024;
pub const PATCH_CUT: &str = "\n@@ cut: the diff is over the limit of 16 MiB @@\n";

/// What the user's repository tracks or does not ignore.
pub fn users_files(shadow: &Shadow) -> Result<Vec<PathBuf>> {
    let command = [
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ];
    shadow.users_git().paths(&command)
}

/// What the ignore files from `top` down leave of a folder, without asking the repository there.
pub fn unignored_files(
    shadow: &Shadow,
    top: &Path,
    folder: &Path,
    more_rules: &Path,
) -> Result<Vec<PathBuf>> {
    let git = shadow.objects.git_at(folder).with("GIT_WORK_TREE", top);
    let more_rules = format!("--exclude-from={}", path_text(more_rules));
    git.paths(&[
        "ls-files",
        "-z",
        "--others",
        "--exclude-standard",
        &more_rules,
    ])
}

/// One patch for each file that differs between two trees, ordered by the bytes of their paths,
/// until the limit is reached.
pub fn patches(
    shadow: &Shadow,
    from: &ObjectId,
    to: &ObjectId,
    prefix: &str,
) -> Result<Vec<String>> {
    let source = format!("--src-prefix=a/{prefix}");
    let destination = format!("--dst-prefix=b/{prefix}");
    let command = [
        "-c",
        "core.bigFileThreshold=2m",
        "diff-tree",
        "-r",
        "-p",
        source.as_str(),
        destination.as_str(),
        &from.to_string(),
        &to.to_string(),
    ];
    let git = shadow.objects.git_at(&shadow.folder);
    let mut output = git.feed_keeping(&command, &[], PATCHES_BYTES)?;
    if output.len() == PATCHES_BYTES {
        output.extend(PATCH_CUT.bytes());
    }

    let mut patches: Vec<String> = Vec::new();
    for line in String::from_utf8_lossy(&output).split_inclusive('\n') {
        let is_heading = line.starts_with("diff --git ");
        match patches.last_mut() {
            // A file that became a symlink has two parts under one heading.
            Some(patch) if !is_heading || patch.starts_with(line) => patch.push_str(line),
            _ => patches.push(line.to_owned()),
        }
    }
    Ok(patches)
}

/// The old path of each file that was moved, by its new one.
pub fn renames(
    shadow: &Shadow,
    from: &ObjectId,
    to: &ObjectId,
) -> Result<HashMap<PathBuf, PathBuf>> {
    let output = compare(
        shadow,
        from,
        to,
        &["--name-status", "--diff-filter=R", "-z"],
    )?;
    let fields: Vec<&[u8]> = records(&output).collect();
    let moves = fields.chunks_exact(3);
    Ok(moves
        .map(|fields| (path_of(fields[2]), path_of(fields[1])))
        .collect())
}

pub fn count_lines(shadow: &Shadow, from: &ObjectId, to: &ObjectId) -> Result<Diffstat> {
    let output = compare(shadow, from, to, &["--numstat"])?;
    let mut total = Diffstat::default();
    for line in String::from_utf8_lossy(&output).lines() {
        // A binary file has dashes for numbers.
        let mut counts = line.split('\t').map(|count| count.parse().unwrap_or(0));
        total.added += counts.next().unwrap_or(0);
        total.removed += counts.next().unwrap_or(0);
    }
    Ok(total)
}

fn compare(shadow: &Shadow, from: &ObjectId, to: &ObjectId, options: &[&str]) -> Result<Vec<u8>> {
    let trees = [from.to_string(), to.to_string()];
    // Among more files than `-l` says, only those that moved unchanged are found.
    let mut command = vec![
        "-c",
        "core.bigFileThreshold=8m",
        "diff-tree",
        "-r",
        "-M",
        "-l100",
    ];
    command.extend(options);
    command.extend(trees.iter().map(String::as_str));
    shadow.objects.git_at(&shadow.folder).feed(&command, &[])
}

/// Three versions of one file, for `git merge-file`.
pub struct TextMerge<'a> {
    shadow: &'a Shadow,
    scratch: TempDir,
}

pub struct MergedText {
    pub text: Vec<u8>,
    pub has_conflicts: bool,
}

impl<'a> TextMerge<'a> {
    const FILES: [&'static str; 3] = ["ours", "base", "theirs"];

    pub fn of(shadow: &'a Shadow, ours: &[u8], base: &[u8], theirs: &[u8]) -> Result<Self> {
        let scratch = shadow.scratch()?;
        for (name, text) in Self::FILES.into_iter().zip([ours, base, theirs]) {
            fs::write(scratch.path().join(name), text)?;
        }
        Ok(Self { shadow, scratch })
    }

    /// None if one of them is binary.
    pub fn run(&self, options: &[&str]) -> Result<Option<MergedText>> {
        let git = self.shadow.objects.git_at(self.scratch.path());
        let output = git.attempt(&[&["merge-file", "--stdout"], options, &Self::FILES].concat())?;
        // The exit code is the number of conflicts.
        let Some(Exit::Code(conflicts @ 0..=127)) = output.exit else {
            return Ok(None);
        };
        Ok(Some(MergedText {
            text: output.stdout,
            has_conflicts: conflicts > 0,
        }))
    }
}
