//! The user's index as a list of entries, which can be compared and written back path by path.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use goalpost_sandbox::git::{Git, joined, path_of, records};
use goalpost_support::{Result, text::path_text};

use crate::store::{ObjectId, Shadow, blob_id, snapshot_damaged};

const SUBMODULE_MODE: &str = "160000";

#[derive(Clone, PartialEq)]
struct Entry {
    /// The letter by which `git ls-files -v` shows the entry's flags.
    tag: String,
    mode: String,
    id: ObjectId,
    stage: String,
}

impl Entry {
    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        Some(Self {
            tag: words.next()?.to_owned(),
            mode: words.next()?.to_owned(),
            id: ObjectId::parse(words.next()?)?,
            stage: words.next()?.to_owned(),
        })
    }

    /// As `git update-index --index-info` takes it.
    fn without_flags(&self) -> String {
        format!("{} {} {}", self.mode, self.id, self.stage)
    }

    fn skips_work_tree(&self) -> bool {
        self.tag == "S" || self.tag == "s"
    }

    fn is_assumed_unchanged(&self) -> bool {
        self.tag == "h" || self.tag == "s"
    }

    fn is_empty_file(&self) -> bool {
        self.stage == "0" && self.id == blob_id(&[])
    }
}

/// A path in conflict has several entries.
#[derive(Clone, Default)]
pub struct Index(BTreeMap<PathBuf, Vec<Entry>>);

impl Index {
    pub fn load(shadow: &Shadow, id: &ObjectId) -> Result<Self> {
        let Some(listing) = shadow.objects.read(id)? else {
            let index = shadow.work_tree.join(".git/index");
            return Err(snapshot_damaged(&[path_text(&index)]));
        };
        let mut index = Self::default();
        for record in records(&listing) {
            index.add_record(record);
        }
        Ok(index)
    }

    /// Takes one record of `git ls-files --stage -v`.
    pub fn add_record(&mut self, record: &[u8]) {
        if let Some(tab) = record.iter().position(|byte| *byte == b'\t')
            && let Some(entry) = Entry::parse(&String::from_utf8_lossy(&record[..tab]))
        {
            let path = path_of(&record[tab + 1..]);
            self.0.entry(path).or_default().push(entry);
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (path, entries) in &self.0 {
            for entry in entries {
                let text = format!("{} {}", entry.tag, entry.without_flags());
                push_record(&mut bytes, &text, path);
            }
        }
        bytes
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn is_submodule(&self, path: &Path) -> bool {
        self.entries(path)
            .iter()
            .any(|entry| entry.mode == SUBMODULE_MODE)
    }

    /// Whether both have staged the same for a path, whatever its flags.
    pub fn stages_the_same(&self, other: &Self, path: &Path) -> bool {
        let own = self.entries(path).iter().map(Entry::without_flags);
        own.eq(other.entries(path).iter().map(Entry::without_flags))
    }

    /// The objects that the user's repository must have for a path's entries to be of use.
    pub fn objects_of(&self, path: &Path) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        for entry in self.entries(path) {
            if entry.mode != SUBMODULE_MODE && !entry.skips_work_tree() && !entry.is_empty_file() {
                objects.push(entry.id.clone());
            }
        }
        objects
    }

    pub fn differences(&self, other: &Self) -> BTreeSet<PathBuf> {
        let all = self.paths().chain(other.paths());
        all.filter(|path| self.entries(path) != other.entries(path))
            .cloned()
            .collect()
    }

    pub fn take_from(&mut self, other: &Self, path: &Path) {
        match other.0.get(path) {
            Some(entries) => self.0.insert(path.to_owned(), entries.clone()),
            None => self.0.remove(path),
        };
    }

    /// Gives these paths of the real index, which is `present`, the entries that they have here.
    pub fn write(&self, git: &Git, present: &Self, paths: &BTreeSet<PathBuf>) -> Result<()> {
        let mut input = Vec::new();
        for path in paths {
            for entry in present.entries(path) {
                // Mode 0 removes an entry.
                push_record(&mut input, &format!("0 {} {}", entry.id, entry.stage), path);
            }
            for entry in self.entries(path) {
                push_record(&mut input, &entry.without_flags(), path);
            }
        }
        feed_if_any(git, &["update-index", "-z", "--index-info"], &input)?;

        let skipping = joined(&self.those_that(paths, Entry::skips_work_tree));
        feed_if_any(
            git,
            &["update-index", "--skip-worktree", "-z", "--stdin"],
            &skipping,
        )?;
        let assumed = joined(&self.those_that(paths, Entry::is_assumed_unchanged));
        feed_if_any(
            git,
            &["update-index", "--assume-unchanged", "-z", "--stdin"],
            &assumed,
        )
    }

    /// `git add -N` lists as an empty file. This tells the two apart again, once the files are back.
    pub fn mark_intents(&self, shadow: &Shadow, paths: &BTreeSet<PathBuf>) -> Result<()> {
        let git = shadow.users_git().with("GIT_LITERAL_PATHSPECS", "1");
        let mut intents = self.those_that(paths, Entry::is_empty_file);
        intents.retain(|path| {
            let file = shadow.work_tree.join(path);
            let has_content = file.metadata().is_ok_and(|file| file.len() > 0);
            let committed = format!("HEAD:{}", path.display());
            has_content && git.text(&["cat-file", "-e", &committed]).is_err()
        });
        let input = joined(&intents);
        feed_if_any(
            &git,
            &["update-index", "--force-remove", "-z", "--stdin"],
            &input,
        )?;
        let add = [
            "add",
            "--force",
            "--intent-to-add",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ];
        feed_if_any(&git, &add, &input)
    }

    fn entries(&self, path: &Path) -> &[Entry] {
        match self.0.get(path) {
            Some(entries) => entries,
            None => &[],
        }
    }

    fn those_that(&self, paths: &BTreeSet<PathBuf>, applies: fn(&Entry) -> bool) -> Vec<PathBuf> {
        let paths = paths.iter();
        paths
            .filter(|path| self.entries(path).iter().any(applies))
            .cloned()
            .collect()
    }
}

fn push_record(bytes: &mut Vec<u8>, entry: &str, path: &Path) {
    bytes.extend_from_slice(entry.as_bytes());
    bytes.push(b'\t');
    bytes.extend_from_slice(path.as_os_str().as_bytes());
    bytes.push(0);
}

fn feed_if_any(git: &Git, command: &[&str], input: &[u8]) -> Result<()> {
    if !input.is_empty() {
        git.feed(command, input)?;
    }
    Ok(())
}
