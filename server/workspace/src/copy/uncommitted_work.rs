//! An agent that tidies its copy with git drops the user's uncommitted work too. That is no change
//! of the run's, so the work is put back.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
    time::SystemTime,
};

use fs_err as fs;
use goalpost_model::Problem;
use goalpost_sandbox::Stop;
use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};

use super::{
    copies::Copies,
    git_commands::{forget_git_commands, last_forgotten, may_have_dropped_work},
    private_copy::PrivateCopy,
};
use crate::{
    changes::Changes,
    file_writing::{is_blocked, overwrite_copy},
    generated::is_made_by_tool,
    snapshot::{GitEntries, GitEntry, Tracked},
    store::{Batch, Mode, Shadow, Snapshots, TextMerge, Version, blob_id},
    three_way::{RUNS_SIDE, USERS_SIDE},
};

const NOTE: &str = "put-back.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PutBack {
    /// As users see them.
    pub files: BTreeSet<String>,
    /// The full paths of those that got conflict markers.
    pub conflicts: BTreeSet<String>,
    /// The files that could not be merged with the agent's version, as users see them.
    pub unmergeable: BTreeSet<String>,
}

/// What becomes of a file in which the user's work is missing.
enum Repair {
    /// None stands for no file.
    PutBack(Option<Version>),
    WithMarkers(Version),
    /// The agent has since deleted it, or written what git cannot merge.
    Impossible,
}

impl PutBack {
    pub fn so_far(copy: &PrivateCopy) -> Self {
        let json = fs::read(copy.layout.notes().join(NOTE)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }
}

/// Returns the files, as users see them. No program may be at work in the copy.
pub fn put_back_uncommitted_work(
    copies: &Copies,
    snapshots: &Snapshots,
    changes: &Changes,
) -> Result<Vec<String>> {
    let Some(copy) = PrivateCopy::find(&copies.own()) else {
        return Ok(Vec::new());
    };
    if !may_have_dropped_work(&copy, changes)? {
        return Ok(Vec::new());
    }
    let mut note = PutBack::so_far(&copy);
    let mut names = Vec::new();
    for tracked in changes.writable() {
        let shadow = snapshots.open_in_copy(&tracked.folder, &Stop::default())?;
        for (path, repair) in put_back_in(tracked, &shadow, last_forgotten(&copy))? {
            if matches!(repair, Repair::Impossible) {
                note.unmergeable.insert(tracked.name_of(&path));
                continue;
            }
            names.push(tracked.name_of(&path));
            if matches!(repair, Repair::WithMarkers(_)) {
                note.conflicts.insert(path_text(&tracked.folder.join(path)));
            }
        }
    }
    note.files.extend(names.iter().cloned());
    let json = serde_json::to_vec(&note).map_err(Problem::internal)?;
    fs::write(copy.layout.notes().join(NOTE), json)?;
    forget_git_commands(&copy)?;
    Ok(names)
}

/// The git commands ran after `since`.
fn put_back_in(
    tracked: &Tracked,
    shadow: &Shadow,
    since: Option<SystemTime>,
) -> Result<Vec<(PathBuf, Repair)>> {
    let mut scan = tracked.scan(shadow)?;
    scan.store(shadow)?;
    let (start, present) = (tracked.merge_base().files(shadow)?, scan.files);
    let known_to_git = known_to_git(tracked, shadow)?;
    // A file that git has brought back was not moved there by the agent.
    let is_new = |path: &Path| {
        !start.contains(path) && !known_to_git.iter().any(|known| known.0.contains_key(path))
    };
    let added = present.versions().filter(|(path, _)| is_new(path));
    let moved: HashSet<_> = added.map(|(_, version)| &version.id).collect();

    let mut wanted = present.clone();
    let mut repairs = Vec::new();
    for path in start.differences(&present) {
        let file = File {
            shadow,
            path: &path,
            users: start.get(&path),
            present: present.get(&path),
        };
        let was_moved = file.present.is_none()
            && file
                .users
                .is_some_and(|users| moved.contains(&users.id) && users.id != blob_id(b""));
        if was_moved || is_blocked(&shadow.work_tree, &path, |_| false) {
            continue;
        }
        let Some(repair) = file.best_repair(&known_to_git)? else {
            continue;
        };
        match &repair {
            Repair::PutBack(Some(version)) | Repair::WithMarkers(version) => {
                wanted.insert(path.clone(), version.clone());
            }
            Repair::PutBack(None) => drop(wanted.remove(&path)),
            Repair::Impossible if !file.may_have_been_dropped(since) => continue,
            Repair::Impossible => {}
        }
        repairs.push((path, repair));
    }
    overwrite_copy(shadow, &present, &wanted)?;
    Ok(repairs)
}

/// What git would go back to: the commit that the run started at, and the index.
fn known_to_git(tracked: &Tracked, shadow: &Shadow) -> Result<Vec<GitEntries>> {
    let mut committed = GitEntries::default();
    if let Some(commit) = tracked.origin.as_ref().and_then(|own| own.commit.as_ref()) {
        // The user's repository may have lost it. Then all files count as uncommitted.
        let command = ["ls-tree", "-r", "-z", &commit.to_string()];
        committed = GitEntries::of_tree(&shadow.users_git().attempt(&command)?.stdout);
    }
    let staged = GitEntries::at_start(shadow);
    Ok([committed].into_iter().chain(staged).collect())
}

/// A file that differs between the run's start and now.
struct File<'a> {
    shadow: &'a Shadow,
    path: &'a Path,
    users: Option<&'a Version>,
    present: Option<&'a Version>,
}

impl File<'_> {
    fn best_repair(&self, known_to_git: &[GitEntries]) -> Result<Option<Repair>> {
        let mut best = None;
        for entries in known_to_git {
            match self.repair(entries.0.get(self.path))? {
                None => {}
                Some(Repair::Impossible) => best = Some(Repair::Impossible),
                possible => return Ok(possible),
            }
        }
        Ok(best)
    }

    /// Git makes a file anew, so one that is older than its commands was only written to. And what a
    /// tool makes is not the user's work.
    fn may_have_been_dropped(&self, since: Option<SystemTime>) -> bool {
        let place = self.shadow.work_tree.join(self.path);
        let made = place.symlink_metadata().and_then(|file| file.created());
        let is_older = made.is_ok_and(|made| Some(made) < since);
        !is_older && !is_made_by_tool(&place, &place)
    }

    /// Brings back what the user had added to git's version. None if they had added nothing, or if
    /// that is still there.
    fn repair(&self, in_git: Option<&GitEntry>) -> Result<Option<Repair>> {
        let is_same = |version: Option<&Version>, id: Option<&str>| {
            let own = version.map(|own| (own.id.to_string(), own.mode.in_git()));
            own == id
                .map(str::to_owned)
                .zip(in_git.map(|entry| entry.mode.as_str()))
        };
        if is_same(self.users, in_git.map(|entry| entry.id.as_str())) {
            return Ok(None);
        }
        let base = in_git.map(|entry| self.checked_out(entry));
        let base_id = base.as_deref().map(|text| blob_id(text).to_string());
        if is_same(self.users, base_id.as_deref()) {
            return Ok(None);
        }
        if is_same(self.present, base_id.as_deref()) {
            return Ok(Some(Repair::PutBack(self.users.cloned())));
        }
        match (self.users, self.present) {
            (Some(users), Some(present))
                if users.mode != Mode::Link && present.mode != Mode::Link =>
            {
                self.merge(users, &base.unwrap_or_default(), present)
            }
            _ => Ok(Some(Repair::Impossible)),
        }
    }

    /// With the user's filters and line endings.
    fn checked_out(&self, entry: &GitEntry) -> Vec<u8> {
        let path = format!("--path={}", path_text(self.path));
        let command = if entry.mode == Mode::Link.in_git() {
            vec!["cat-file", "blob", &entry.id]
        } else {
            vec!["cat-file", "--filters", &path, &entry.id]
        };
        self.shadow
            .users_git()
            .feed(&command, &[])
            .unwrap_or_default()
    }

    /// For a file that the agent has edited, before or after it was tidied.
    fn merge(&self, users: &Version, base: &[u8], present: &Version) -> Result<Option<Repair>> {
        let objects = &self.shadow.objects;
        let (Some(ours), Some(theirs)) = (objects.read(&users.id)?, objects.read(&present.id)?)
        else {
            return Ok(None);
        };
        let is_text = !ours.contains(&0);
        if ours == theirs || (is_text && has_most_edits(base, &ours, &theirs)) {
            return Ok(None);
        }
        let labels = ["-L", USERS_SIDE, "-L", "committed", "-L", RUNS_SIDE];
        let Some(merged) = TextMerge::of(self.shadow, &ours, base, &theirs)?.run(&labels)? else {
            return Ok(Some(Repair::Impossible));
        };
        if merged.text == theirs {
            return Ok(None);
        }
        let id = Batch::store_blob(self.shadow, &merged.text)?;
        let mode = present.mode;
        let version = Version { id, mode };
        Ok(Some(if merged.has_conflicts {
            Repair::WithMarkers(version)
        } else {
            Repair::PutBack(Some(version))
        }))
    }
}

/// Whether `text` has more than half of the edits that turned `base` into `edited`. One shared line,
/// such as `return None`, shows nothing.
fn has_most_edits(base: &[u8], edited: &[u8], text: &[u8]) -> bool {
    let [base, edited, text] = [base, edited, text].map(lines_of);
    let edits: Vec<_> = base.symmetric_difference(&edited).collect();
    let is_there = |line: &&&&[u8]| text.contains(**line) == edited.contains(**line);
    edits.iter().filter(is_there).count() * 2 > edits.len()
}

fn lines_of(text: &[u8]) -> HashSet<&[u8]> {
    let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).collect()
}
