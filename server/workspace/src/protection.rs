//! The files that the agent must not change, given as patterns like those of `.gitignore`.

use std::path::{Path, PathBuf};

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::WalkDir;

/// Stands for any name that a folder may come to hold.
const ANY_NAME: &str = "\u{1}";

pub struct Protection(Gitignore);

impl Protection {
    pub fn new(globs: &[String]) -> Result<Self> {
        let invalid = |error| {
            let message = phrase!("This pattern cannot be used: %{error}", error);
            Problem::bad_input("protect-invalid", message).at("protect")
        };
        let mut builder = GitignoreBuilder::new("");
        for glob in globs {
            let line = glob.strip_prefix("./").map(|rest| format!("/{rest}"));
            let line = line.as_deref().unwrap_or(glob);
            builder.add_line(None, line).map_err(invalid)?;
        }
        builder.build().map(Self).map_err(invalid)
    }

    /// A pattern that protects nothing is most likely mistyped.
    pub fn ensure_each_matches(globs: &[String], project: &Path) -> Result<()> {
        for glob in globs.iter().filter(|glob| !glob.starts_with('!')) {
            let alone = Self::new(std::slice::from_ref(glob))?;
            if alone.paths_in(project).next().is_none() {
                let message = phrase!("No file of the project matches “%{glob}”.", glob);
                return Err(Problem::bad_input("protect-unmatched", message)
                    .hint(phrase!(
                        "Write it as in .gitignore, from the project's folder."
                    ))
                    .at("protect"));
            }
        }
        Ok(())
    }

    /// `name` is relative to the project.
    pub fn covers(&self, name: &str) -> bool {
        !name.starts_with('/') && self.0.matched_path_or_any_parents(name, false).is_ignore()
    }

    /// The outermost files and folders that it covers whole, relative to the project.
    pub fn paths_in<'a>(&'a self, project: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
        let mut walk = WalkDir::new(project).min_depth(1).into_iter();
        std::iter::from_fn(move || {
            while let Some(entry) = walk.next().filter(|_| !self.0.is_empty()) {
                let Ok(entry) = entry else { continue };
                let path = entry.path().strip_prefix(project).unwrap_or(entry.path());
                let is_folder = entry.file_type().is_dir();
                let inside = if is_folder {
                    &path.join(ANY_NAME)
                } else {
                    path
                };
                let has_exceptions = is_folder && self.0.num_whitelists() > 0;
                let is_covered = !has_exceptions && self.covers(&inside.to_string_lossy());
                if is_folder
                    && (is_covered || path.ends_with(".git") || path.ends_with("node_modules"))
                {
                    walk.skip_current_dir();
                }
                if is_covered {
                    return Some(path.to_owned());
                }
            }
            None
        })
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_folder_is_guarded_whole_only_if_any_new_file_in_it_would_be() {
        let project = Folder::temporary();
        for file in [
            "migrations/1.sql",
            "db/a.sql",
            "db/notes.txt",
            "build/x.sql",
        ] {
            project.write(file, "");
        }
        let paths = |glob: &str| -> Vec<PathBuf> {
            let protection = Protection::new(&[glob.to_owned()]).unwrap();
            protection.paths_in(project.path()).collect()
        };
        assert_eq!(paths("migrations/**"), [Path::new("migrations")]);
        assert_eq!(paths("./migrations"), [Path::new("migrations")]);
        assert_eq!(paths("db/*.sql"), [Path::new("db/a.sql")]);
        assert_eq!(paths("build/*.sql"), [Path::new("build/x.sql")]);
    }
}
