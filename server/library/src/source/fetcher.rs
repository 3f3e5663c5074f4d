//! Tells what kind of source was typed, and fetches it.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::{Git, is_bare_repository};
use goalpost_support::{Environment, Result, text::path_text};
use tempfile::{NamedTempFile, TempDir};
use url::Url;

use super::{address::GitAddress, archive::unpack, checkout::check_out, download::download};

#[derive(Debug)]
pub struct Fetched {
    /// As it can be fetched again: a local path is made absolute.
    pub source: String,
    /// The folder that the source names.
    pub folder: PathBuf,
    /// The whole of what was fetched. A symlink may lead anywhere in it.
    pub root: PathBuf,
    pub commit: Option<String>,
    _scratch: Option<TempDir>,
}

#[derive(Clone, Copy)]
enum Part {
    Named,
    Whole,
}

#[derive(Clone)]
pub struct Fetcher {
    staging: PathBuf,
    environment: Environment,
}

impl Fetcher {
    pub fn new(staging: &Path, environment: &Environment) -> Self {
        Self {
            staging: staging.to_owned(),
            environment: environment.clone(),
        }
    }

    /// A folder that lasts until it is dropped. Its path is free of links.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(fs::canonicalize(&self.staging)?)?)
    }

    pub fn download(&self, url: &str) -> Result<NamedTempFile> {
        let mut file = NamedTempFile::new_in(&self.staging)?;
        download(url, &mut file)?;
        Ok(file)
    }

    pub fn fetch(&self, typed: &str) -> Result<Fetched> {
        self.fetch_part(typed, Part::Named)
    }

    /// All of a repository, whichever of its folders the address names.
    pub fn fetch_whole(&self, typed: &str) -> Result<Fetched> {
        self.fetch_part(typed, Part::Whole)
    }

    fn fetch_part(&self, typed: &str, part: Part) -> Result<Fetched> {
        let typed = typed.trim().trim_matches(['"', '\'']);
        if let Ok(path) = self.environment.expand_home(typed).canonicalize() {
            return self.fetch_local(&path);
        }
        if is_address_of_zip(typed) {
            let archive = self.download(typed)?;
            return self.unpack(typed, archive.path());
        }
        self.fetch_repository(typed, part)
    }

    pub fn unpack_upload(&self, zip: &[u8]) -> Result<Fetched> {
        let mut archive = NamedTempFile::new_in(&self.staging)?;
        archive.write_all(zip)?;
        self.unpack("zip", archive.path())
    }

    pub fn unpack(&self, source: &str, archive: &Path) -> Result<Fetched> {
        let scratch = self.scratch()?;
        Ok(Fetched {
            source: source.to_owned(),
            folder: unpack(archive, scratch.path())?,
            root: scratch.path().to_owned(),
            commit: None,
            _scratch: Some(scratch),
        })
    }

    fn fetch_local(&self, path: &Path) -> Result<Fetched> {
        let source = path_text(path);
        if path.is_file() {
            return self.unpack(&source, path);
        }
        if !path.is_dir() || is_bare_repository(path) {
            return self.fetch_repository(&source, Part::Whole);
        }
        Ok(Fetched {
            source,
            folder: path.to_owned(),
            root: path.to_owned(),
            commit: Git::at(path).text(&["rev-parse", "--verify", "HEAD"]).ok(),
            _scratch: None,
        })
    }

    fn fetch_repository(&self, typed: &str, part: Part) -> Result<Fetched> {
        let address = GitAddress::parse(typed).ok_or_else(|| unknown_source(typed))?;
        let scratch = self.scratch()?;
        // Named after the repository, for a skill at its root that has no name of its own.
        let root = scratch.path().join(address.name());
        fs::create_dir(&root)?;
        let checkout = check_out(&address, &root)?;
        Ok(Fetched {
            source: typed.to_owned(),
            folder: match part {
                Part::Named => folder_within(&root, &checkout.folder)?,
                Part::Whole => root.clone(),
            },
            root,
            commit: Some(checkout.commit),
            _scratch: Some(scratch),
        })
    }
}

fn is_address_of_zip(typed: &str) -> bool {
    let Ok(url) = Url::parse(typed) else {
        return false;
    };
    url.scheme().starts_with("http") && url.path().to_lowercase().ends_with(".zip")
}

fn folder_within(root: &Path, below: &str) -> Result<PathBuf> {
    if let Ok(folder) = root.join(below).canonicalize()
        && folder.starts_with(root)
        && folder.is_dir()
    {
        return Ok(folder);
    }
    let message = phrase!("The repository has no folder “%{below}”.", below);
    Err(Problem::bad_input("source-unknown", message).hint(phrase!("Check the address.")))
}

fn unknown_source(typed: &str) -> Problem {
    let message = if typed.is_empty() {
        phrase!("No source was given.")
    } else {
        phrase!("“%{typed}” is no folder, zip or git source.", typed)
    };
    Problem::bad_input("source-unknown", message).hint(phrase!(
        "Give owner/repo, a git URL, the URL of a zip, or the path of a folder or zip."
    ))
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    fn fetcher(home: &Folder) -> Fetcher {
        let environment = Environment {
            home: home.path().to_owned(),
            ..Environment::default()
        };
        Fetcher::new(home.folder("staging").path(), &environment)
    }

    #[test]
    fn a_folder_is_read_in_place_under_its_full_path() {
        let home = Folder::temporary();
        let skills = home.repository("my skills", &[("a.txt", "one\n")]);

        let fetched = fetcher(&home).fetch(" '~/my skills' ").unwrap();

        assert_eq!(fetched.source, skills.path_text());
        assert_eq!(fetched.folder, skills.path());
        assert_eq!(fetched.commit, Some(skills.git(&["rev-parse", "HEAD"])));
    }

    #[test]
    fn a_bare_repository_is_checked_out_for_as_long_as_it_is_needed() {
        let home = Folder::temporary();
        home.repository("work", &[("a.txt", "one\n")]);
        home.git(&["clone", "--quiet", "--bare", "work", "tea.git"]);

        let fetched = fetcher(&home).fetch("~/tea.git").unwrap();

        let file = fetched.folder.join("a.txt");
        assert!(file.ends_with("tea/a.txt") && file.is_file());
        drop(fetched);
        assert!(!file.exists());
    }

    #[test]
    fn what_is_no_source_is_refused() {
        let home = Folder::temporary();
        for typed in ["", "./no-such-folder"] {
            assert_eq!(
                fetcher(&home).fetch(typed).unwrap_err().code,
                "source-unknown"
            );
        }
        assert_eq!(
            folder_within(home.path(), "..").unwrap_err().code,
            "source-unknown"
        );
    }
}
