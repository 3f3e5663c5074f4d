//! What this machine can enforce.

use goalpost_model::{Locale, agent::Host, run::Boundary};
use goalpost_sandbox::boundary::find_obstacle;

pub fn describe_host(locale: Locale) -> Host {
    match find_obstacle() {
        None => Host {
            boundary: Boundary::Enforced,
            detail: None,
        },
        Some(obstacle) => Host {
            boundary: Boundary::Advisory,
            detail: Some(obstacle.phrase().text(locale)),
        },
    }
}

pub(crate) fn best_boundary() -> Boundary {
    describe_host(Locale::English).boundary
}
