//! What this machine can enforce.

use goalpost_model::{Locale, Phrase, Problem, agent::Host, phrase, scope::Boundary};
use goalpost_sandbox::boundary::{Backend, Obstacle};
use goalpost_support::{Environment, Result};
use goalpost_workspace::overlays_work_in;

use crate::settings::home::Home;

pub fn describe_host(environment: &Environment, locale: Locale) -> Host {
    let (backend, obstacle) = Backend::find();
    Host {
        boundary: backend.map_or(Boundary::Advisory, |_| Boundary::Enforced),
        backend: backend.map(|backend| backend.name().to_owned()),
        detail: caveat_of(backend, obstacle.as_ref(), locale),
        has_git: environment.find_program("git").is_some(),
    }
}

/// What the boundary cannot hold, and how to get a better one.
pub(crate) fn caveat_of(
    backend: Option<Backend>,
    obstacle: Option<&Obstacle>,
    locale: Locale,
) -> Option<String> {
    let gaps = backend.map_or_else(|| Some(no_boundary()), Backend::gaps)?;
    let sentences = [gaps].into_iter().chain(obstacle.map(Obstacle::phrase));
    Some(
        sentences
            .map(|sentence| sentence.text(locale))
            .collect::<Vec<_>>()
            .join(" "),
    )
}

fn no_boundary() -> Phrase {
    phrase!("No boundary can be enforced here, so a run is refused unless it may go without one.")
}

/// What private copies lack on this machine, if anything.
pub fn describe_copying(home: &Home) -> Option<Phrase> {
    if !Backend::find().0.is_some_and(Backend::has_namespaces) {
        return Some(phrase!(
            "A private copy cannot be mounted here, so it has a path of its own. Give the project a `setup` command in goalpost.toml."
        ));
    }
    (!overlays_work_in(&home.staging())).then(|| {
        phrase!(
            "Overlays do not work here. So large ignored folders are copied in full unless the file system can clone them, and large caches start cold."
        )
    })
}

/// The best that this machine has. None only if it has none, and the run may be advisory.
pub(crate) fn backend_for(wanted: Option<Boundary>) -> Result<Option<Backend>> {
    match Backend::find() {
        (None, Some(obstacle)) if wanted != Some(Boundary::Advisory) => {
            let hint = phrase!("%{cure} Or run without one.").with("cure", obstacle.phrase());
            Err(Problem::conflict("boundary-unavailable", no_boundary())
                .hint(hint)
                .on_command_line("--boundary advisory"))
        }
        (backend, _) => Ok(backend),
    }
}
