//! The boundary: what an agent and all its children may write.

mod caches;
mod mounts;
mod scope;

use std::path::{Path, PathBuf};

use goalpost_model::{Locale, Phrase, agent::Host, phrase, run::Boundary};

use self::mounts::{Mount, Mounts};
pub(crate) use self::scope::Scope;
use crate::{Engine, process::Program, text::path_text};

const BUBBLEWRAP: &str = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-pid --die-with-parent --new-session --cap-drop ALL";
/// Root keeps the right to work on other users' files, but not the right to mount.
const ROOT_CAPABILITIES: &str =
    "--cap-add CAP_DAC_OVERRIDE --cap-add CAP_CHOWN --cap-add CAP_FOWNER";

/// Starts programs inside a run's boundary.
pub(crate) struct Fence {
    /// The words that come before the program's. Empty where nothing can be enforced.
    prefix: Vec<String>,
    project: PathBuf,
    watchdog: Option<Vec<String>>,
}

impl Fence {
    pub fn boundary(&self) -> Boundary {
        if self.prefix.is_empty() {
            Boundary::Advisory
        } else {
            Boundary::Enforced
        }
    }

    pub fn program(&self, words: &[String]) -> Program {
        let program = Program::new(self.prefix.iter().chain(words)).folder(&self.project);
        match &self.watchdog {
            Some(watchdog) => program.watched_by(watchdog),
            None => program,
        }
    }
}

impl Engine {
    pub fn host(&self, locale: Locale) -> Host {
        let obstacle = obstacle();
        Host {
            boundary: if obstacle.is_some() {
                Boundary::Advisory
            } else {
                Boundary::Enforced
            },
            detail: obstacle.map(|why| why.text(locale)),
        }
    }

    /// If `boundary` is enforced and no longer can be, its programs fail to start. It never loosens.
    pub(crate) fn fence(
        &self,
        scope: &Scope,
        state_folders: &[PathBuf],
        configured: &[PathBuf],
        boundary: Boundary,
    ) -> Fence {
        let mut prefix = Vec::new();
        if boundary == Boundary::Enforced {
            let mounts = self.mounts(scope, state_folders, configured);
            prefix = if cfg!(target_os = "macos") {
                seatbelt(&mounts)
            } else {
                bubblewrap(&mounts, &scope.project)
            };
        }
        let has_namespace = boundary == Boundary::Enforced && cfg!(target_os = "linux");
        Fence {
            prefix,
            project: scope.project.clone(),
            watchdog: (!has_namespace).then(|| self.watchdog.clone()),
        }
    }
}

/// Why this machine cannot enforce a boundary, if it cannot.
pub(crate) fn obstacle() -> Option<Phrase> {
    let nothing = Mounts::new();
    let words = if cfg!(target_os = "macos") {
        seatbelt(&nothing)
    } else {
        bubblewrap(&nothing, Path::new("/"))
    };
    match Program::new(&words).args(["/bin/sh", "-c", ":"]).probe() {
        Ok(output) if output.success => None,
        Ok(output) => Some(phrase!(
            "`%{program}` does not work here: %{error}",
            program = words[0],
            error = output.stderr
        )),
        Err(_) => Some(phrase!(
            "bubblewrap is not installed. On Debian or Ubuntu: `sudo apt install bubblewrap`."
        )),
    }
}

fn bubblewrap(mounts: &Mounts, project: &Path) -> Vec<String> {
    let capabilities = if rustix::process::geteuid().is_root() {
        ROOT_CAPABILITIES
    } else {
        ""
    };
    let mut words: Vec<String> = BUBBLEWRAP
        .split(' ')
        .chain(capabilities.split_whitespace())
        .map(str::to_owned)
        .collect();
    for (path, mount) in mounts {
        let path = path_text(path);
        words.extend(match mount {
            Mount::Writable => vec!["--bind".into(), path.clone(), path],
            Mount::ReadOnly => vec!["--ro-bind-try".into(), path.clone(), path],
            Mount::Hidden => vec!["--tmpfs".into(), path],
        });
    }
    words.extend(["--chdir".into(), path_text(project), "--".into()]);
    words
}

/// Paths go in as parameters, so that none is read as part of the profile. A later rule beats an earlier one.
fn seatbelt(mounts: &Mounts) -> Vec<String> {
    let mut words = vec!["/usr/bin/sandbox-exec".to_owned()];
    let mut rules = vec![
        r#"(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))"#
            .to_owned(),
    ];
    for (number, (path, mount)) in mounts.iter().enumerate() {
        let rule = match mount {
            Mount::Writable => "allow file-read* file-write*",
            Mount::ReadOnly => "deny file-write*",
            Mount::Hidden => "deny file-read* file-write*",
        };
        words.extend(["-D".to_owned(), format!("P{number}={}", path.display())]);
        rules.push(format!(r#"({rule} (subpath (param "P{number}")))"#));
    }
    words.extend(["-p".to_owned(), rules.concat()]);
    words
}
