//! Searches, lists and copies folders.

use std::{
    fs::Permissions,
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::Problem;
use goalpost_support::{Result, text::path_text};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::limits::{Budget, leads_out};

/// The folders down to `depth` that hold a file of this name, the shallowest first.
pub fn folders_holding(folder: &Path, name: &str, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name();
    let mut folders: Vec<PathBuf> = walk
        .into_iter()
        .filter_entry(|entry| is_content(entry) && entry.file_name() != "node_modules")
        .flatten()
        .map(DirEntry::into_path)
        .filter(|path| path.join(name).is_file())
        .collect();
    folders.sort_by_key(|folder| folder.components().count());
    folders
}

/// All but the folders, relative to `folder` and sorted. A link is listed, not followed.
///
/// A part that cannot be read is an error: callers decide by this list what may be deleted.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(io::Error::from)?;
        if !entry.file_type().is_dir() {
            files.push(relative_to(folder, entry.path()).to_owned());
        }
    }
    Ok(files)
}

/// Copies files with their run bits, within the limits for a package or skill.
/// A symlink is copied as what it leads to, which must lie within `root`.
pub fn copy_tree(from: &Path, to: &Path, root: &Path) -> Result<()> {
    let link_leads_out = |link: &Path| leads_out(&path_text(relative_to(from, link)));
    let mut budget = Budget::default();
    let walk = WalkDir::new(from).follow_links(true);
    for entry in walk.into_iter().filter_entry(is_content) {
        let entry = entry.map_err(|error| match error.path() {
            Some(path) if path.is_symlink() => link_leads_out(path),
            _ => Problem::from(io::Error::from(error)),
        })?;
        let path = entry.path();
        if entry.path_is_symlink() && !fs::canonicalize(path)?.starts_with(root) {
            return Err(link_leads_out(path));
        }
        let target = to.join(relative_to(from, path));
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            fs::create_dir_all(&target)?;
        } else if metadata.is_file() {
            budget.add_file(metadata.len())?;
            fs::copy(path, &target)?;
            let mode = plain_mode(metadata.permissions().mode());
            fs::set_permissions(&target, Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}

/// Of a stranger's permissions, only whether the file can be run is taken over.
pub fn plain_mode(mode: u32) -> u32 {
    if mode & 0o111 == 0 { 0o644 } else { 0o755 }
}

pub fn sha256_of(file: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut fs::File::open(file)?, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}

fn is_content(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.depth() == 0 || (name != ".git" && name != "__MACOSX")
}

fn relative_to<'a>(folder: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(folder).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_search_finds_the_shallowest_first_and_skips_dependencies() {
        let root = Folder::temporary();
        for folder in ["a/deep", "b", "node_modules/c", ".git", "d/too/deep"] {
            root.write(format!("{folder}/mark"), "");
        }
        assert_eq!(
            folders_holding(root.path(), "mark", 2),
            [root.at("b"), root.at("a/deep")]
        );
    }

    #[test]
    fn a_copy_has_run_bits_and_linked_files_but_no_git_folder() {
        let root = Folder::temporary();
        root.write("shared.md", "shared").write("tea/.git/HEAD", "");
        root.script("tea/run", "true");
        root.symlink("tea/link.md", "../shared.md");
        let copy = root.at("copy");

        copy_tree(&root.at("tea"), &copy, root.path()).unwrap();

        assert_eq!(
            files_in(&copy).unwrap(),
            ["link.md", "run"].map(PathBuf::from)
        );
        let mode = |name: &str| {
            copy.join(name)
                .symlink_metadata()
                .unwrap()
                .permissions()
                .mode()
        };
        assert_eq!(mode("link.md"), 0o100_644);
        assert_eq!(mode("run"), 0o100_755);
    }

    #[test]
    fn a_link_that_leads_out_or_nowhere_is_refused() {
        for target in ["../secret", "missing"] {
            let root = Folder::temporary();
            root.write("secret", "key");
            let tea = root.folder("tea");
            tea.symlink("link", target);

            let problem = copy_tree(tea.path(), &root.at("copy"), tea.path()).unwrap_err();

            assert_eq!(problem.to_string(), "link leads out of the package.");
        }
    }
}
