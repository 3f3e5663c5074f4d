//! What this machine can enforce.

use goalpost_model::{Locale, Phrase, Problem, agent::Host, phrase, scope::Boundary};
use goalpost_sandbox::boundary::find_obstacle;
use goalpost_support::{Environment, Result};
use goalpost_workspace::overlays_work_in;

use crate::settings::{config::Config, home::Home};

pub fn describe_host(environment: &Environment, locale: Locale) -> Host {
    let obstacle = find_obstacle();
    Host {
        boundary: match obstacle {
            None => Boundary::Enforced,
            Some(_) => Boundary::Advisory,
        },
        detail: obstacle.map(|obstacle| obstacle.phrase().text(locale)),
        has_git: environment.find_program("git").is_some(),
    }
}

/// What private copies lack on this machine, if anything.
pub fn describe_copying(home: &Home) -> Option<Phrase> {
    if !cfg!(target_os = "linux") || find_obstacle().is_some() {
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

/// The best that this machine has, unless that is less than the run or `config.toml` demands.
pub(crate) fn boundary_for(wanted: Option<Boundary>, config: &Config) -> Result<Boundary> {
    let is_required = config.require_boundary || wanted == Some(Boundary::Enforced);
    match find_obstacle() {
        None => Ok(Boundary::Enforced),
        Some(obstacle) if is_required => {
            let message = phrase!("This needs an enforced boundary, which cannot be had here.");
            Err(Problem::conflict("boundary-unavailable", message).hint(obstacle.phrase()))
        }
        Some(_) => Ok(Boundary::Advisory),
    }
}
