//! Turns files into git's trees and back. A tree lists one folder: for each entry a mode, a space,
//! a name, a zero and a hash.

use std::{
    collections::BTreeMap,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use goalpost_sandbox::git::path_of;
use goalpost_support::{Result, text::path_text};

use super::{
    content::{Kind, id_of},
    damage::snapshot_damaged,
    files::{Files, Mode, Version},
    object_id::ObjectId,
    objects::Objects,
    shadow::Shadow,
};

const FOLDER_MODE: &str = "40000";

/// The trees that describe a set of files.
pub struct Trees {
    pub root: ObjectId,
    pub contents: Vec<Vec<u8>>,
}

/// A file, by the part of its path that lies below the folder being listed.
struct Below<'a> {
    path: &'a [u8],
    version: &'a Version,
}

impl Trees {
    pub fn of(files: &Files) -> Self {
        let mut sorted = Vec::new();
        for (path, version) in files.versions() {
            let path = path.as_os_str().as_bytes();
            sorted.push(Below { path, version });
        }
        // Git orders by bytes, and not part by part.
        sorted.sort_by_key(|file| file.path);
        let mut contents = Vec::new();
        let root = list_folder(&sorted, &mut contents);
        Self { root, contents }
    }
}

fn list_folder(mut files: &[Below], contents: &mut Vec<Vec<u8>>) -> ObjectId {
    let mut tree = Vec::new();
    while let Some(first) = files.first() {
        let Some(slash) = first.path.iter().position(|byte| *byte == b'/') else {
            push_entry(
                &mut tree,
                first.version.mode.in_git(),
                first.path,
                &first.version.id,
            );
            files = &files[1..];
            continue;
        };
        let mut inner = Vec::new();
        for file in files {
            let Some(path) = file.path.strip_prefix(&first.path[..=slash]) else {
                break;
            };
            let version = file.version;
            inner.push(Below { path, version });
        }
        let id = list_folder(&inner, contents);
        push_entry(&mut tree, FOLDER_MODE, &first.path[..slash], &id);
        files = &files[inner.len()..];
    }
    let id = id_of(Kind::Tree, &tree);
    contents.push(tree);
    id
}

fn push_entry(tree: &mut Vec<u8>, mode: &str, name: &[u8], id: &ObjectId) {
    tree.extend_from_slice(mode.as_bytes());
    tree.push(b' ');
    tree.extend_from_slice(name);
    tree.push(0);
    tree.extend_from_slice(id.as_bytes());
}

#[derive(PartialEq)]
pub struct Entry {
    name: PathBuf,
    pub id: ObjectId,
    /// None for a folder.
    pub mode: Option<Mode>,
}

impl Entry {
    fn as_file(&self) -> Option<Version> {
        let mode = self.mode?;
        let id = self.id.clone();
        Some(Version { id, mode })
    }
}

/// None if the tree is damaged or missing.
pub fn read_entries(objects: &Objects, tree: &ObjectId) -> Result<Option<Vec<Entry>>> {
    // Git knows the empty tree without storing it.
    if *tree == id_of(Kind::Tree, &[]) {
        return Ok(Some(Vec::new()));
    }
    Ok(objects.read(tree)?.and_then(|bytes| parse(&bytes)))
}

fn parse(mut bytes: &[u8]) -> Option<Vec<Entry>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let space = bytes.iter().position(|byte| *byte == b' ')?;
        let zero = bytes.iter().position(|byte| *byte == 0)?;
        let (hash, rest) = bytes[zero + 1..].split_first_chunk()?;
        let mode = match std::str::from_utf8(&bytes[..space]).ok()? {
            FOLDER_MODE => None,
            "120000" => Some(Mode::Link),
            "100755" => Some(Mode::File(0o755)),
            _ => Some(Mode::File(0o644)),
        };
        entries.push(Entry {
            name: path_of(bytes.get(space + 1..zero)?),
            id: ObjectId::Sha1(*hash),
            mode,
        });
        bytes = rest;
    }
    Some(entries)
}

/// Visits all the files that a tree leads to. `work_tree` serves to name a folder whose tree is damaged.
pub fn visit_files(
    objects: &Objects,
    root: &ObjectId,
    work_tree: &Path,
    mut visit: impl FnMut(PathBuf, Version),
) -> Result<()> {
    let mut unread = vec![(PathBuf::new(), root.clone())];
    while let Some((folder, tree)) = unread.pop() {
        let Some(entries) = read_entries(objects, &tree)? else {
            return Err(snapshot_damaged(&[path_text(&work_tree.join(folder))]));
        };
        for Entry { name, id, mode } in entries {
            let mut path = folder.join(name);
            path.shrink_to_fit();
            match mode {
                Some(mode) => visit(path, Version { id, mode }),
                None => unread.push((path, id)),
            }
        }
    }
    Ok(())
}

/// The files that differ between two trees, as the second has them. Folders that are the same in both
/// are not read.
pub fn changed_files(
    shadow: &Shadow,
    from: &ObjectId,
    to: &ObjectId,
) -> Result<BTreeMap<PathBuf, Option<Version>>> {
    let versions = changed_versions(shadow, from, to)?.into_iter();
    Ok(versions.map(|(path, [_, new])| (path, new)).collect())
}

/// The same, as each of the trees has them.
pub fn changed_versions(
    shadow: &Shadow,
    from: &ObjectId,
    to: &ObjectId,
) -> Result<BTreeMap<PathBuf, [Option<Version>; 2]>> {
    let mut changed = BTreeMap::new();
    let empty = id_of(Kind::Tree, &[]);
    let mut unread = vec![(PathBuf::new(), [from.clone(), to.clone()])];
    while let Some((folder, trees)) = unread.pop() {
        let mut by_name: BTreeMap<PathBuf, [Option<Entry>; 2]> = BTreeMap::new();
        for (side, tree) in trees.iter().enumerate() {
            let Some(entries) = read_entries(&shadow.objects, tree)? else {
                return Err(snapshot_damaged(&[path_text(
                    &shadow.users_folder.join(folder),
                )]));
            };
            for entry in entries {
                let name = entry.name.clone();
                by_name.entry(name).or_default()[side] = Some(entry);
            }
        }
        for (name, sides) in by_name.into_iter().filter(|(_, [old, new])| old != new) {
            let [old, new] = sides
                .each_ref()
                .map(|side| side.as_ref().and_then(Entry::as_file));
            if old != new {
                changed.insert(folder.join(&name), [old, new]);
            }
            let inner = sides.map(|side| match side {
                Some(Entry { id, mode: None, .. }) => id,
                _ => empty.clone(),
            });
            if inner[0] != inner[1] {
                unread.push((folder.join(name), inner));
            }
        }
    }
    Ok(changed)
}

#[cfg(test)]
mod tests {
    use goalpost_sandbox::Stop;
    use goalpost_testing::repository;

    use super::*;

    #[test]
    fn trees_are_read_and_written_as_git_does() {
        let names = ["a.txt", "a/b", "a-b", "a/c/茶", "a0"];
        let project = repository(&names.map(|name| (name, name)));
        project.shell("chmod +x a0; ln -s a.txt link; git add --all");
        let root = ObjectId::parse(&project.git(&["write-tree"])).unwrap();
        let objects = Objects::new(&project.at(".git"), &Stop::default());

        let mut files = Files::default();
        let add = |path, version| files.insert(path, version);
        visit_files(&objects, &root, project.path(), add).unwrap();

        assert_eq!(files.paths().count(), 6);
        assert_eq!(files.get(Path::new("link")).unwrap().mode, Mode::Link);
        assert_eq!(Trees::of(&files).root, root);
    }
}
