//! The user's own `git`, made to run no hook or fsmonitor and to ask nothing.

use std::{
    ffi::OsStr,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::path_text};

use crate::{
    boundary::Launcher,
    exit::Exit,
    program::{Output, Program},
    stop::Stop,
};

const TIME_LIMIT: Duration = Duration::from_mins(10);
const NO_HOOKS: &str = "core.hooksPath=/dev/null";
const HARMLESS_SETTINGS: [&str; 2] = ["core.fsmonitor=false", "core.quotePath=false"];
const NO_QUESTIONS: [(&str, &str); 6] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];
/// Set where Goalpost was started from a hook. They would point git at another repository.
const LOCATIONS: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
    settings: Vec<String>,
    runs_hooks: bool,
    launcher: Option<Launcher>,
    stop: Stop,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            variables: Vec::new(),
            settings: Vec::new(),
            runs_hooks: false,
            launcher: None,
            stop: Stop::default(),
        }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<PathBuf>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn with_setting(mut self, key: &str, value: &Path) -> Self {
        self.settings.push(format!("{key}={}", value.display()));
        self
    }

    /// Only ever for the user's own hooks.
    pub fn with_hooks(mut self) -> Self {
        self.runs_hooks = true;
        self
    }

    /// It runs inside that boundary, in the launcher's folder.
    pub fn inside(mut self, launcher: Launcher) -> Self {
        self.launcher = Some(launcher);
        self
    }

    /// Once the stop is requested, a running git is ended and every call fails.
    pub fn stopped_by(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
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
        let output = self.run(arguments, stdin, most_bytes)?;
        self.stdout_of(arguments, output)
    }

    /// For a command whose exit code 1 means "no", which gives None.
    pub fn ask(&self, arguments: &[&str], stdin: &[u8]) -> Result<Option<Vec<u8>>> {
        let output = self.run(arguments, stdin, usize::MAX)?;
        if output.exit == Some(Exit::Code(1)) {
            return Ok(None);
        }
        self.stdout_of(arguments, output).map(Some)
    }

    /// The same, for an answer of one line.
    pub fn ask_text(&self, arguments: &[&str]) -> Result<Option<String>> {
        let answer = self.ask(arguments, &[])?;
        Ok(answer.map(|line| String::from_utf8_lossy(&line).trim_end().to_owned()))
    }

    /// For a command that has something to say when it fails, as a merge has of its conflicts.
    pub fn attempt(&self, arguments: &[&str]) -> Result<Output> {
        self.run(arguments, &[], usize::MAX)
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        let stdout = self.feed(arguments, &[])?;
        Ok(String::from_utf8_lossy(&stdout).trim_end().to_owned())
    }

    /// The output of a command that was given `-z`.
    pub fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        let stdout = self.feed(arguments, &[])?;
        Ok(records(&stdout).map(path_of).collect())
    }

    fn run(&self, arguments: &[&str], stdin: &[u8], most_bytes: usize) -> Result<Output> {
        self.stop.check()?;
        let hooks = (!self.runs_hooks).then_some(NO_HOOKS);
        let own = self.settings.iter().map(String::as_str);
        let settings = HARMLESS_SETTINGS.into_iter().chain(hooks).chain(own);
        let options = settings.flat_map(|setting| ["-c", setting]);
        let words: Vec<&str> = (["git"]
            .into_iter()
            .chain(options)
            .chain(arguments.iter().copied()))
        .collect();
        let started = self.program(&words).and_then(|program| {
            program
                .stopped_by(&self.stop)
                .output(stdin, TIME_LIMIT, most_bytes)
        });
        let output = started.map_err(|error| {
            failed(&format!("{}: {error}", self.folder.display()))
                .hint(phrase!(
                    "Check that git is installed and the folder exists."
                ))
                .caused_by(error)
        })?;
        self.stop.check()?;
        Ok(output)
    }

    fn program(&self, words: &[&str]) -> io::Result<Program> {
        let Some(launcher) = self.launcher.clone() else {
            let program = Program::new(words).folder(&self.folder).without(&LOCATIONS);
            return Ok(program.envs(NO_QUESTIONS).envs(self.variables.clone()));
        };
        let variables =
            (self.variables.iter()).map(|(name, value)| ((*name).to_owned(), path_text(value)));
        let words: Vec<String> = words.iter().map(ToString::to_string).collect();
        launcher
            .with_more_variables(variables.collect())
            .program(&words)
    }

    fn stdout_of(&self, arguments: &[&str], output: Output) -> Result<Vec<u8>> {
        if output.success {
            return Ok(output.stdout);
        }
        let error = match output.exit {
            None => "timeout".to_owned(),
            Some(exit) if output.stderr.is_empty() => exit.to_string(),
            Some(_) => output.stderr,
        };
        tracing::debug!(folder = ?self.folder, ?arguments, error, "git failed");
        Err(failed(&error))
    }
}

pub fn failed(error: &str) -> Problem {
    let problem = Problem::conflict("git-failed", phrase!("git failed: %{error}", error));
    if error.contains("No space left") {
        return problem.hint(phrase!("Make room on the disk, then try again."));
    }
    problem
}

/// The parts of an output that was asked for with `-z`.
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
    let mut input = Vec::new();
    for path in paths {
        input.extend_from_slice(path.as_os_str().as_bytes());
        input.push(0);
    }
    input
}

pub fn is_bare_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

#[cfg(test)]
mod tests {
    use goalpost_testing::repository;

    use super::*;

    #[test]
    fn no_hook_of_the_repository_runs() {
        let shop = repository(&[]);
        shop.script(".git/hooks/reference-transaction", "touch hooked");
        Git::at(shop.path()).text(&["branch", "other"]).unwrap();
        assert!(!shop.has("hooked"));
    }

    #[test]
    fn a_no_is_told_from_an_error() {
        let shop = repository(&[(".gitignore", "build\n")]);
        let git = Git::at(shop.path());
        assert!(git.ask(&["check-ignore", "build"], &[]).unwrap().is_some());
        assert!(git.ask(&["check-ignore", "src"], &[]).unwrap().is_none());
        assert!(git.ask(&["check-ignore", "/elsewhere"], &[]).is_err());
    }
}
