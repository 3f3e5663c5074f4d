//! What this machine can enforce.

use goalpost_model::{Locale, Phrase, agent::Host, phrase, run::Boundary};
use goalpost_sandbox::boundary::find_obstacle;
use goalpost_support::Environment;
use goalpost_workspace::overlays_work_in;

use crate::home::Home;

pub fn describe_host(environment: &Environment, locale: Locale) -> Host {
    Host {
        boundary: best_boundary(),
        detail: find_obstacle().map(|obstacle| obstacle.phrase().text(locale)),
        has_git: environment.find_program("git").is_some(),
    }
}

/// What private copies lack on this machine, if anything.
pub fn describe_copying(home: &Home) -> Option<Phrase> {
    if !cfg!(target_os = "linux") || best_boundary() == Boundary::Advisory {
        return Some(phrase!(
            "A private copy cannot be mounted here, so it has a path of its own. Give the project a `setup` command in goalpost.toml."
        ));
    }
    (!overlays_work_in(&home.staging())).then(|| {
        phrase!(
            "Overlays do not work here, so large ignored folders are copied in full unless the file system can clone them. They need bubblewrap 0.11."
        )
    })
}

pub(crate) fn best_boundary() -> Boundary {
    match find_obstacle() {
        None => Boundary::Enforced,
        Some(_) => Boundary::Advisory,
    }
}
