//! The system's manager of a user's services.

use std::{
    fs::Permissions,
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::Duration,
};

use goalpost_model::{Problem, ProblemKind, phrase};
use goalpost_sandbox::Program;
use goalpost_support::{Environment, Result, text::path_text};

use super::definition::{Definition, LAUNCHD_LABEL};

const UNIT: &str = "goalpost.service";
/// Stopping waits for the runs to be stored.
const LONGEST_ANSWER: Duration = Duration::from_mins(2);

#[derive(Clone, Copy)]
pub enum Manager {
    Systemd,
    Launchd,
}

/// It may hold a proxy's password.
fn write_privately(file: &Path, text: &str) -> io::Result<()> {
    fs_err::write(file, "")?;
    fs_err::set_permissions(file, Permissions::from_mode(0o600))?;
    fs_err::write(file, text)
}

impl Manager {
    pub const OF_THIS_SYSTEM: Self = if cfg!(target_os = "macos") {
        Self::Launchd
    } else {
        Self::Systemd
    };

    pub fn file(self, environment: &Environment) -> PathBuf {
        let home = &environment.home;
        match self {
            Self::Systemd => {
                let settings = environment.variable("XDG_CONFIG_HOME");
                let settings = settings.map_or_else(|| home.join(".config"), PathBuf::from);
                settings.join("systemd/user").join(UNIT)
            }
            Self::Launchd => home.join(format!("Library/LaunchAgents/{LAUNCHD_LABEL}.plist")),
        }
    }

    /// Also starts it, or starts it anew. If the manager refuses, the file is as it was before.
    pub fn install(self, definition: &Definition, environment: &Environment) -> Result<()> {
        let file = self.file(environment);
        fs_err::create_dir_all(file.parent().unwrap_or(&file))?;
        let earlier = fs_err::read(&file);
        let started = match self {
            Self::Systemd => {
                write_privately(&file, &definition.systemd_unit())?;
                let steps: [&[&str]; 3] =
                    [&["daemon-reload"], &["enable", UNIT], &["restart", UNIT]];
                steps.into_iter().try_for_each(systemctl)
            }
            Self::Launchd => {
                write_privately(&file, &definition.launchd_list())?;
                // It fails if there was none before.
                let _ = ask(&["launchctl", "unload", &path_text(&file)]);
                // It says why it refuses, and exits with 0 all the same.
                ask(&["launchctl", "load", "-w", &path_text(&file)]).and_then(|said| {
                    let listed = ask(&["launchctl", "list", LAUNCHD_LABEL]);
                    listed
                        .map(drop)
                        .map_err(|_| failed(&["launchctl", "load"], &said))
                })
            }
        };
        match (&started, earlier) {
            (Ok(()), _) => {}
            (Err(_), Ok(earlier)) => fs_err::write(&file, earlier)?,
            (Err(_), Err(_)) => fs_err::remove_file(&file)?,
        }
        started
    }

    /// The file goes even if the manager cannot be reached. That refusal is returned.
    pub fn remove(self, environment: &Environment) -> Result<Option<Problem>> {
        let file = self.file(environment);
        let stopped = match self {
            Self::Systemd => systemctl(&["disable", "--now", UNIT]),
            Self::Launchd => ask(&["launchctl", "unload", &path_text(&file)]).map(drop),
        };
        fs_err::remove_file(file)?;
        Ok(match self {
            Self::Systemd => stopped.and_then(|()| systemctl(&["daemon-reload"])).err(),
            Self::Launchd => stopped.err(),
        })
    }
}

fn systemctl(words: &[&str]) -> Result<()> {
    ask(&[&["systemctl", "--user"], words].concat()).map(drop)
}

/// Returns what it has printed on stderr.
fn ask(words: &[&str]) -> Result<String> {
    match Program::new(words).output(&[], LONGEST_ANSWER, 0) {
        Ok(output) if output.success => Ok(output.stderr),
        Ok(output) => Err(failed(words, &output.stderr)),
        Err(error) => Err(failed(words, &error.to_string())),
    }
}

fn failed(words: &[&str], error: &str) -> Problem {
    let message = phrase!(
        "`%{command}` failed: %{error}",
        command = words.join(" "),
        error
    );
    let hint =
        phrase!("Without a service, `--detach` still leaves runs working in the background.");
    Problem::new(ProblemKind::RequirementUnmet, "service-failed", message).hint(hint)
}
