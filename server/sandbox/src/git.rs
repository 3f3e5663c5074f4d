//! The user's own `git`, made to run no hook or fsmonitor and to ask nothing.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use goalpost_model::{Problem, phrase};

use crate::{Result, process::Program};

const TIME_LIMIT: Duration = Duration::from_mins(10);
const HARMLESS: [&str; 7] = [
    "git",
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotePath=false",
];
const SILENT: [(&str, &str); 6] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            variables: Vec::new(),
        }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<PathBuf>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn feed(&self, arguments: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        self.feed_keeping(arguments, stdin, usize::MAX)
    }

    pub fn feed_keeping(
        &self,
        arguments: &[&str],
        stdin: &[u8],
        most_bytes: usize,
    ) -> Result<Vec<u8>> {
        let failed =
            |error: &str| Problem::conflict("git-failed", phrase!("git failed: %{error}", error));
        let program = Program::new(HARMLESS).args(arguments).folder(&self.folder);
        let program = program.without(&[
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_COMMON_DIR",
            "GIT_OBJECT_DIRECTORY",
        ]);
        let output = program
            .envs(SILENT)
            .envs(self.variables.clone())
            .output(stdin, TIME_LIMIT, most_bytes);
        match output {
            Ok(output) if output.success => Ok(output.stdout),
            Ok(output) => Err(failed(if output.timed_out {
                "timeout"
            } else {
                &output.stderr
            })),
            Err(error) => Err(failed(&error.to_string()).hint(phrase!(
                "Check that git is installed and the folder exists."
            ))),
        }
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.feed(arguments, &[])?)
            .trim_end()
            .to_owned())
    }

    /// The output of a command that was given `-z`.
    pub fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(records(&self.feed(arguments, &[])?).map(path_of).collect())
    }
}

pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

pub fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Paths as the input of a command that was given `-z --stdin`.
pub fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    paths
        .into_iter()
        .flat_map(|path| path.as_os_str().as_bytes().iter().copied().chain([0]))
        .collect()
}

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Whether git covers a folder's files: it is a repository, or lies in one that does not ignore it.
pub fn covers(folder: &Path) -> bool {
    is_repository(folder)
        || folder.ancestors().any(is_repository)
            && Git::at(folder).text(&["check-ignore", "."]).is_err()
}
