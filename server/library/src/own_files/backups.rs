//! Copies of the user's files. They lie in Goalpost's own folder, where no agent looks for skills.

use std::{
    collections::BTreeSet,
    fs::DirBuilder,
    os::unix::fs::{DirBuilderExt, symlink},
    path::{Path, PathBuf},
    time::SystemTime,
};

use fs_err as fs;
use goalpost_model::{Problem, phrase, skill::OwnFiles};
use goalpost_support::{
    Result,
    text::{file_name, path_text, tail},
};

use crate::source::files_in;

const MOST_LABEL_BYTES: usize = 100;

/// The user's files that a change to one folder would overwrite or delete.
#[derive(Debug)]
pub struct Displaced {
    pub folder: PathBuf,
    /// Full paths.
    pub files: Vec<PathBuf>,
}

impl Displaced {
    pub fn nothing_in(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            files: Vec::new(),
        }
    }

    /// All that is at `path`. Of a link, that is only the link.
    pub fn everything_at(path: &Path) -> Result<Self> {
        let mut displaced = Self::nothing_in(path);
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {
                for file in files_in(path)? {
                    displaced.files.push(path.join(file));
                }
            }
            Ok(_) => displaced.files.push(path.to_owned()),
            Err(_) => {}
        }
        Ok(displaced)
    }
}

#[derive(Clone)]
pub struct Backups {
    folder: PathBuf,
}

impl Backups {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Names the files and says where they will be kept. Writes nothing.
    pub fn announce<'a>(&self, changes: impl IntoIterator<Item = &'a Displaced>) -> OwnFiles {
        let mut paths = BTreeSet::new();
        for displaced in changes {
            for file in &displaced.files {
                // Git's hundreds of files would bury the others.
                let git_folder = file.ancestors().find(|folder| folder.ends_with(".git"));
                paths.insert(path_text(git_folder.unwrap_or(file)));
            }
        }
        OwnFiles {
            paths: paths.into_iter().collect(),
            kept_in: path_text(&self.folder),
        }
    }

    /// Copies the files into a new folder. They must not be touched unless this succeeds.
    pub fn keep(&self, displaced: &Displaced) -> Result<()> {
        if displaced.files.is_empty() {
            return Ok(());
        }
        let backup = self.copy(displaced).map_err(|error| {
            let message = phrase!(
                "Cannot keep a copy of your files in %{folder}: %{error}",
                folder = self.folder.display(),
                error
            );
            Problem::conflict("folder-unwritable", message)
                .hint(phrase!(
                    "Nothing was changed. Check the permissions and the free space."
                ))
                .caused_by(error)
        })?;
        tracing::info!(
            from = %displaced.folder.display(),
            to = %backup.display(),
            files = displaced.files.len(),
            "kept a copy of the user's files"
        );
        Ok(())
    }

    fn copy(&self, displaced: &Displaced) -> Result<PathBuf> {
        // People keep keys beside their skills.
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;
        let parent = displaced.folder.parent().unwrap_or(&displaced.folder);
        let backup = tempfile::Builder::new()
            .prefix(&backup_prefix(parent))
            .tempdir_in(&self.folder)?;
        for file in &displaced.files {
            let relative = file.strip_prefix(parent).map_err(Problem::internal)?;
            copy_durably(file, &backup.path().join(relative))?;
        }
        Ok(backup.keep())
    }
}

/// Such as `2026-05-01T093000Z-claude-skills-` for `~/.claude/skills`.
fn backup_prefix(origin: &Path) -> String {
    let time = humantime::format_rfc3339_seconds(SystemTime::now())
        .to_string()
        .replace(':', "");
    let above = origin.parent().map(file_name).unwrap_or_default();
    let label = format!("{}-{}", above.trim_matches(['.', '/']), file_name(origin));
    format!("{time}-{}-", tail(&label, MOST_LABEL_BYTES))
}

/// A socket or a pipe holds nothing to copy.
fn copy_durably(from: &Path, to: &Path) -> Result<()> {
    if let Some(parent) = to.parent() {
        fs::create_dir_all(parent)?;
    }
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else if metadata.is_file() {
        fs::copy(from, to)?;
        fs::File::open(to)?.sync_all()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_backup_holds_files_and_links_and_never_overwrites_another() {
        let root = Folder::temporary();
        let skill = root.folder(".claude/skills/tea");
        skill.write("notes/a.md", "mine");
        skill.symlink("link", "notes/a.md");
        let displaced = Displaced::everything_at(skill.path()).unwrap();
        let backups = Backups::at(root.at("kept"));

        backups.keep(&displaced).unwrap();
        backups.keep(&displaced).unwrap();

        let kept: Vec<_> = root.at("kept").read_dir().unwrap().flatten().collect();
        assert_eq!(kept.len(), 2);
        let backup = kept[0].path();
        assert!(file_name(&backup).contains("Z-claude-skills-"));
        assert!(backup.join("tea/link").is_symlink());
        assert_eq!(fs::read(backup.join("tea/link")).unwrap(), b"mine");
    }

    #[test]
    fn a_git_folder_is_named_once() {
        let skill = Folder::temporary();
        skill
            .write(".git/HEAD", "")
            .write(".git/config", "")
            .write("a.md", "");
        let displaced = Displaced::everything_at(skill.path()).unwrap();

        let named = Backups::at(skill.at("kept")).announce([&displaced]);

        assert_eq!(
            named.paths,
            [path_text(&skill.at(".git")), path_text(&skill.at("a.md"))]
        );
    }
}
