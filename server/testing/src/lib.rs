//! Scratch folders and git repositories for tests. Whatever goes wrong here panics.

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use tempfile::TempDir;
use walkdir::WalkDir;

/// Makes git the same on every machine.
const GIT_VARIABLES: [(&str, &str); 6] = [
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_AUTHOR_NAME", "Test"),
    ("GIT_AUTHOR_EMAIL", "test@example.com"),
    ("GIT_COMMITTER_NAME", "Test"),
    ("GIT_COMMITTER_EMAIL", "test@example.com"),
];

/// A repository of its own, with these files committed on `main`.
pub fn repository(files: &[(&str, &str)]) -> Folder {
    Folder::temporary().repository("shop", files)
}

#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    /// The temporary folder goes when the last folder in it is dropped.
    root: Arc<TempDir>,
}

impl Folder {
    /// Not under the usual temporary folder, which may lie in memory.
    pub fn temporary() -> Self {
        let root = TempDir::with_prefix_in("goalpost-", "/var/tmp").unwrap();
        Self {
            path: root.path().canonicalize().unwrap(),
            root: Arc::new(root),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn path_text(&self) -> &str {
        self.path.to_str().unwrap()
    }

    pub fn at(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// A folder in this one, which is made if need be.
    pub fn folder(&self, name: impl AsRef<Path>) -> Self {
        let path = self.at(name);
        fs::create_dir_all(&path).unwrap();
        Self {
            path,
            root: Arc::clone(&self.root),
        }
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.with_parents(name), content).unwrap();
        self
    }

    /// Writes an executable bash script.
    pub fn script(&self, name: impl AsRef<Path>, source: impl AsRef<str>) -> PathBuf {
        let path = self.with_parents(name);
        // A file that this process has open for writing cannot be executed while another thread
        // forks, so a child writes it.
        let written = Command::new("bash")
            .args(["-c", r#"printf '#!/bin/bash\n%s\n' "$1" > "$2""#, "bash"])
            .arg(source.as_ref())
            .arg(&path)
            .status();
        assert!(written.unwrap().success());
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn symlink(&self, name: impl AsRef<Path>, target: impl AsRef<Path>) {
        symlink(target, self.with_parents(name)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.at(name);
        match fs::read_to_string(&path) {
            Ok(content) => content,
            Err(error) => panic!("cannot read {}: {error}", path.display()),
        }
    }

    pub fn has(&self, name: impl AsRef<Path>) -> bool {
        self.at(name).symlink_metadata().is_ok()
    }

    pub fn remove(&self, name: impl AsRef<Path>) {
        let path = self.at(name);
        if path.symlink_metadata().unwrap().is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }

    /// Runs git here, and returns its trimmed output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.run(Command::new("git").args(arguments))
    }

    /// Runs a bash script here, which stops at its first failure.
    #[track_caller]
    pub fn shell(&self, source: impl AsRef<str>) -> String {
        self.run(Command::new("bash").args(["-ec", source.as_ref()]))
    }

    /// A repository in this folder, with these files committed on `main`.
    pub fn repository(&self, name: impl AsRef<Path>, files: &[(&str, &str)]) -> Self {
        let repository = self.folder(name);
        for (name, content) in files {
            repository.write(name, content);
        }
        repository.git(&["init", "--quiet", "--initial-branch=main"]);
        repository.git(&["add", "--all"]);
        repository.git(&["commit", "--quiet", "--allow-empty", "--message=Start"]);
        repository
    }

    /// Each file outside `.git`, with its mode and its content or target.
    pub fn listing(&self) -> BTreeMap<String, String> {
        let entries = WalkDir::new(&self.path)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");
        let mut listing = BTreeMap::new();
        for entry in entries.map(Result::unwrap) {
            let path = entry.path();
            let description = if entry.file_type().is_symlink() {
                format!("-> {}", path.read_link().unwrap().display())
            } else if entry.file_type().is_file() {
                let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
                format!("{mode:o} {}", fs::read(path).unwrap().escape_ascii())
            } else {
                continue;
            };
            let name = path.strip_prefix(&self.path).unwrap();
            listing.insert(name.to_string_lossy().into_owned(), description);
        }
        listing
    }

    fn with_parents(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.at(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    #[track_caller]
    fn run(&self, command: &mut Command) -> String {
        command.current_dir(&self.path).envs(GIT_VARIABLES);
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{command:?} failed: {stderr}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }
}
