//! A package's files, on disk or in the binary. No path gets out of the package.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use goalpost_model::{limits::PACKAGE_FILE_BYTES, phrase};
use goalpost_support::text;
use include_dir::Dir;

use super::finding::{Code, Findings, Place};

pub const MANIFEST: &str = "manifest.json";

#[derive(Clone, Debug)]
pub enum Files {
    /// A canonical folder.
    Disk(PathBuf),
    Embedded(&'static Dir<'static>),
}

pub struct TextFile {
    /// Relative to the package.
    pub path: String,
    pub text: String,
}

/// Holds no path: its report names the file as the package does.
pub enum FileError {
    Missing,
    LeavesPackage,
    TooLarge,
    NotText,
    Io(io::Error),
}

/// The package-relative path that `reference` means in the file `from`.
pub fn resolve(from: &str, reference: &str) -> Result<String, FileError> {
    if reference.starts_with(['/', '\\']) {
        return Err(FileError::LeavesPackage);
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in reference.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or(FileError::LeavesPackage)?;
            }
            name => parts.push(name),
        }
    }
    Ok(parts.join("/"))
}

impl Files {
    pub fn root(&self) -> &Path {
        match self {
            Self::Disk(root) => root,
            Self::Embedded(folder) => folder.path(),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        match self {
            Self::Disk(root) => root.join(path).symlink_metadata().is_ok(),
            Self::Embedded(folder) => folder.contains(folder.path().join(path)),
        }
    }

    /// Where a file or folder really lies, once symlinks are followed.
    pub fn locate(&self, path: &str) -> Result<PathBuf, FileError> {
        let Self::Disk(root) = self else {
            return Err(FileError::Missing);
        };
        let real = root
            .join(path)
            .canonicalize()
            .map_err(|_| FileError::Missing)?;
        if real.starts_with(root) {
            Ok(real)
        } else {
            Err(FileError::LeavesPackage)
        }
    }

    pub fn read(&self, path: &str) -> Result<String, FileError> {
        let bytes = match self {
            Self::Disk(_) => read_from_disk(&self.locate(path)?)?,
            Self::Embedded(folder) => {
                let file = folder.get_file(folder.path().join(path));
                file.ok_or(FileError::Missing)?.contents().to_vec()
            }
        };
        text::decode(&bytes).ok_or(FileError::NotText)
    }

    /// The names in a folder, sorted. Empty if it cannot be read.
    pub fn list(&self, path: &str) -> Vec<String> {
        let mut names = Vec::new();
        match self {
            Self::Disk(_) => {
                if let Ok(folder) = self.locate(path)
                    && let Ok(entries) = folder.read_dir()
                {
                    for entry in entries.flatten() {
                        names.push(text::file_name(&entry.path()));
                    }
                }
            }
            Self::Embedded(root) => {
                if let Some(folder) = root.get_dir(root.path().join(path)) {
                    for file in folder.files() {
                        names.push(text::file_name(file.path()));
                    }
                }
            }
        }
        names.sort();
        names
    }

    /// Reads the file that `reference` names in the file `from`, or reports at `place` why not.
    pub fn follow(
        &self,
        from: &str,
        reference: &str,
        place: impl FnOnce() -> Place,
        findings: &mut Findings,
    ) -> Option<TextFile> {
        match self.read_reference(from, reference) {
            Ok(file) => Some(file),
            Err(error) => {
                error.report(reference, place, findings);
                None
            }
        }
    }

    fn read_reference(&self, from: &str, reference: &str) -> Result<TextFile, FileError> {
        let path = resolve(from, reference)?;
        let text = self.read(&path)?;
        Ok(TextFile { path, text })
    }

    /// A place in a file whose text is no longer at hand.
    pub fn place(&self, path: &str, line: usize, column: usize) -> Place {
        let text = self.read(path).unwrap_or_default();
        Place::at_line(path, &text, line, column)
    }
}

fn read_from_disk(path: &Path) -> Result<Vec<u8>, FileError> {
    let metadata = path.metadata().map_err(FileError::Io)?;
    if !metadata.is_file() {
        return Err(FileError::Missing);
    }
    if metadata.len() > PACKAGE_FILE_BYTES {
        return Err(FileError::TooLarge);
    }
    fs::read(path).map_err(FileError::Io)
}

impl FileError {
    pub fn report(self, path: &str, place: impl FnOnce() -> Place, findings: &mut Findings) {
        let (code, message, hint) = match self {
            Self::Missing => (
                Code::FILE_MISSING,
                phrase!("The file %{path} does not exist.", path),
                phrase!(
                    "Add it, or correct the path. A path is relative to the file that names it."
                ),
            ),
            Self::LeavesPackage => (
                Code::PATH_LEAVES_PACKAGE,
                phrase!("%{path} leads out of the package.", path),
                phrase!("Move the file into the package."),
            ),
            Self::TooLarge => (
                Code::FILE_TOO_LARGE,
                phrase!("%{path} is over the limit of 1 MiB.", path),
                phrase!("Shorten it, or move reference text into a skill."),
            ),
            Self::NotText => (
                Code::FILE_UNREADABLE,
                phrase!("%{name} is not UTF-8 text.", name = path),
                phrase!("Save it as UTF-8."),
            ),
            Self::Io(error) => (
                Code::FILE_UNREADABLE,
                phrase!("Cannot read %{name}: %{error}", name = path, error),
                phrase!("Check the file's permissions."),
            ),
        };
        findings.add(code, place, message, hint);
    }
}
