//! Which files of a private copy a snapshot holds.
//!
//! The agent may write the copy's git folder, so git is never run on it. The shadow's git lists the
//! files instead, with the ignore rules that the user's repository had.

use std::{
    collections::BTreeSet,
    panic::resume_unwind,
    path::{Path, PathBuf},
    thread,
};

use fs_err as fs;
use goalpost_support::{Result, text::path_text};

use super::{
    git_index::GitEntries,
    git_start::GitStart,
    hashing::is_real_folder,
    left_out::LeftOutPaths,
    listing::{Listing, ignored_paths},
    scan::Scan,
};
use crate::{
    git_folders::git_folders,
    outside_git,
    store::{Shadow, unignored_files},
};

/// The user's ignore rules that lie outside the working tree.
const EXCLUDES: &str = "excludes";

/// What a copy had at its start, and no snapshot of it holds.
#[derive(Default)]
pub struct LeftOut {
    pub ignored: LeftOutPaths,
    /// Inner repositories, and parts that have snapshots of their own.
    pub apart: LeftOutPaths,
}

impl LeftOut {
    fn covers(&self, path: &Path) -> bool {
        self.ignored.covers(path) || self.apart.covers(path)
    }
}

/// What git says of the folder that was copied.
struct UsersView {
    ignored: Vec<PathBuf>,
    /// The output of `git ls-files --stage`.
    index: Vec<u8>,
}

impl UsersView {
    fn of(shadow: &Shadow, origin: Option<&GitStart>) -> Result<Self> {
        if origin.is_none() {
            let folder = &shadow.work_tree;
            let git = shadow.objects.git_at(folder).with("GIT_WORK_TREE", folder);
            let git = git.with_setting("core.excludesFile", &shadow.notes.join(EXCLUDES));
            return Ok(Self {
                ignored: ignored_paths(&git)?,
                index: Vec::new(),
            });
        }
        let git = shadow.users_git();
        Ok(Self {
            ignored: ignored_paths(&git)?,
            index: git.feed(&["ls-files", "-z", "--stage"], &[])?,
        })
    }
}

/// Looks at a copy that has just been made. The given `paths` are looked at in any case.
pub fn first_scan(
    shadow: &Shadow,
    origin: Option<&GitStart>,
    tracked_apart: &[PathBuf],
    mut paths: BTreeSet<PathBuf>,
    copied_at: i64,
) -> Result<(Scan, LeftOut)> {
    let folder = &shadow.work_tree;
    let mut left_out = LeftOut::default();
    save_excludes(shadow, origin)?;
    let (listing, UsersView { ignored, index }) = thread::scope(|scope| -> Result<_> {
        let asking =
            thread::Builder::new().spawn_scoped(scope, || UsersView::of(shadow, origin))?;
        let listing = list(shadow, &top_of(shadow, origin), folder)?;
        let view = asking.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok((listing, view))
    })?;
    for part in tracked_apart.iter().chain(&listing.repositories) {
        left_out.apart.add(folder, part);
    }
    for path in ignored {
        left_out.ignored.add(folder, &path);
    }
    GitEntries::note_index_at_start(shadow, &index)?;
    let index = GitEntries::of_index(&index);
    for (submodule, _) in index.submodules() {
        left_out.apart.add(folder, submodule);
    }
    // A file that git tracks counts, even if a rule ignores it.
    let listed = listing.files.into_iter().chain(index.0.into_keys());
    paths.extend(listed.filter(|path| !left_out.covers(path)));
    Ok((Scan::at_fresh_copy(shadow, paths, copied_at)?, left_out))
}

/// `paths` are those of the earlier snapshots. The files of a repository that the agent has made count
/// like any others, or they would be lost with the copy.
pub fn later_scan(
    shadow: &Shadow,
    origin: Option<&GitStart>,
    ignored: &LeftOutPaths,
    apart: &LeftOutPaths,
    mut paths: BTreeSet<PathBuf>,
) -> Result<Scan> {
    let top = top_of(shadow, origin);
    let mut new = added_to_git(shadow, &top);
    new.retain(|path| !paths.contains(path));
    let mut nested = BTreeSet::new();
    let mut unread = vec![(top, PathBuf::new())];
    while let Some((top, part)) = unread.pop() {
        let listing = list(shadow, &top, &shadow.work_tree.join(&part))?;
        let files = listing.files.into_iter().map(|path| part.join(path));
        new.extend(files.filter(|path| !paths.contains(path)));
        for repository in listing.repositories {
            let repository = part.join(repository);
            if repository != part && !ignored.covers(&repository) && !apart.covers(&repository) {
                nested.insert(path_text(&repository));
                unread.push((shadow.work_tree.join(&repository), repository));
            }
        }
    }
    new.retain(|path| !apart.covers(path) && !is_users_ignored_file(shadow, ignored, path));
    paths.extend(new);
    Ok(Scan {
        nested,
        ..Scan::at_paths(shadow, paths)?
    })
}

/// Such as a `.env`, which stays out also if the agent moves it or no longer ignores it.
fn is_users_ignored_file(shadow: &Shadow, ignored: &LeftOutPaths, path: &Path) -> bool {
    let is_from_before = || !was_written_in_copy(shadow, &shadow.work_tree.join(path));
    if ignored.covers(path) {
        return shadow.users_folder.join(path).symlink_metadata().is_ok() || is_from_before();
    }
    let is_known = |path: &Path| ignored.knows(&shadow.work_tree.join(path));
    is_known(path) || (is_from_before() && path.ancestors().skip(1).any(is_known))
}

pub fn was_written_in_copy(shadow: &Shadow, file: &Path) -> bool {
    let written = |file: &Path| {
        file.symlink_metadata()
            .and_then(|found| found.modified())
            .ok()
    };
    let made = shadow
        .copy
        .as_ref()
        .and_then(|copy| written(&copy.manifest()));
    written(file) >= made
}

/// What the agent has told git to track counts, even if a rule ignores it. The index is only read as
/// data, and one that cannot be adds nothing.
fn added_to_git(shadow: &Shadow, top: &Path) -> Vec<PathBuf> {
    let index = git_folders(top).map(|git| git.own.join("index"));
    let Some(index) = index.filter(|index| index.is_file() && was_written_in_copy(shadow, index))
    else {
        return Vec::new();
    };
    let entries = GitEntries::in_copy(shadow, top, &index).unwrap_or_default();
    entries.0.into_keys().collect()
}

/// The ignore files of all folders from here down apply.
fn top_of(shadow: &Shadow, origin: Option<&GitStart>) -> PathBuf {
    match (origin, &shadow.copy) {
        (Some(origin), Some(copy)) => copy.place_of(&origin.repository),
        _ => shadow.work_tree.clone(),
    }
}

fn list(shadow: &Shadow, top: &Path, folder: &Path) -> Result<Listing> {
    if !is_real_folder(folder) {
        return Ok(Listing::default());
    }
    let excludes = shadow.notes.join(EXCLUDES);
    let paths = unignored_files(shadow, top, folder, &excludes)?;
    Ok(Listing::of(paths))
}

fn save_excludes(shadow: &Shadow, origin: Option<&GitStart>) -> Result<()> {
    let mut rules = Vec::new();
    if origin.is_some() {
        let git = shadow.users_git();
        let global = git.ask_text(&["config", "--path", "core.excludesFile"])?;
        let own = git.text(&["rev-parse", "--git-path", "info/exclude"])?;
        for file in global.into_iter().chain([own]) {
            rules.extend(fs::read(shadow.users_folder.join(file)).unwrap_or_default());
            rules.push(b'\n');
        }
    } else {
        rules = outside_git::ignore_rules().into_bytes();
    }
    fs::create_dir_all(&shadow.notes)?;
    Ok(fs::write(shadow.notes.join(EXCLUDES), rules)?)
}
