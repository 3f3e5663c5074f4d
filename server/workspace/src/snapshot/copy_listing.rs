//! Which files of a private copy a snapshot holds.
//!
//! The agent may write the copy's git folder, so git is never run on it. The shadow's git lists the
//! files instead, with the ignore rules that the user's repository had.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::git::{path_of, records};
use goalpost_support::{Result, text::path_text};

use super::{
    listing::Listing,
    look::{Look, is_real_folder},
    origin::Origin,
    unheld::Unheld,
};
use crate::store::{Shadow, unignored_files};

/// The user's ignore rules that lie outside the working tree.
const EXCLUDES: &str = "excludes";
const SUBMODULE_MODE: &[u8] = b"160000";

/// Looks at a copy that has just been made. Also returns what is not the run's to change, which
/// includes the parts that are `tracked_apart`. The `wanted` paths are looked at in any case.
pub fn first_look(
    shadow: &Shadow,
    origin: Option<&Origin>,
    tracked_apart: &[PathBuf],
    wanted: BTreeSet<PathBuf>,
) -> Result<(Look, Unheld)> {
    let folder = &shadow.users_folder;
    let mut unheld = Unheld::default();
    let mut listed = BTreeSet::new();
    save_excludes(shadow, origin)?;
    if origin.is_some() {
        unheld.add_ignored(folder, &shadow.stop)?;
        // A file that git tracks counts, even if a rule ignores it.
        let index = shadow
            .users_git()
            .feed(&["ls-files", "-z", "--stage"], &[])?;
        for record in records(&index) {
            let path = record.splitn(2, |byte| *byte == b'\t').nth(1);
            let path = path_of(path.unwrap_or_default());
            if record.starts_with(SUBMODULE_MODE) {
                unheld.add(folder, &path);
            } else {
                listed.insert(path);
            }
        }
    }
    let listing = list(shadow, &top_of(shadow, origin), &shadow.work_tree)?;
    for part in tracked_apart.iter().chain(&listing.repositories) {
        unheld.add(folder, part);
    }
    listed.extend(listing.files);
    listed.retain(|path| !unheld.covers(path));
    listed.extend(wanted);
    Ok((Look::at_paths(shadow, listed)?, unheld))
}

/// The files of a repository that the agent has made count like any others, or they would be lost
/// with the copy.
pub fn later_look(
    shadow: &Shadow,
    origin: Option<&Origin>,
    unheld: &Unheld,
    mut paths: BTreeSet<PathBuf>,
) -> Result<Look> {
    let mut nested = BTreeSet::new();
    let mut unread = vec![(top_of(shadow, origin), PathBuf::new())];
    while let Some((top, part)) = unread.pop() {
        let listing = list(shadow, &top, &shadow.work_tree.join(&part))?;
        let files = listing.files.into_iter().map(|path| part.join(path));
        paths.extend(files.filter(|path| !unheld.covers(path)));
        for repository in listing.repositories {
            let repository = part.join(repository);
            if repository != part && !unheld.covers(&repository) {
                nested.insert(path_text(&repository));
                unread.push((shadow.work_tree.join(&repository), repository));
            }
        }
    }
    Ok(Look {
        nested,
        ..Look::at_paths(shadow, paths)?
    })
}

/// The ignore files of all folders from here down apply.
fn top_of(shadow: &Shadow, origin: Option<&Origin>) -> PathBuf {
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
    let paths = unignored_files(shadow, top, folder, Some(&excludes))?;
    Ok(Listing::of_untracked(paths))
}

fn save_excludes(shadow: &Shadow, origin: Option<&Origin>) -> Result<()> {
    let mut rules = Vec::new();
    if origin.is_some() {
        let git = shadow.users_git();
        let global = git.ask_text(&["config", "--path", "core.excludesFile"])?;
        let own = git.text(&["rev-parse", "--git-path", "info/exclude"])?;
        for file in global.into_iter().chain([own]) {
            rules.extend(fs::read(shadow.users_folder.join(file)).unwrap_or_default());
            rules.push(b'\n');
        }
    }
    fs::create_dir_all(&shadow.notes)?;
    Ok(fs::write(shadow.notes.join(EXCLUDES), rules)?)
}
