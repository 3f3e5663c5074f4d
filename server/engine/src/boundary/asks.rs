//! What a preset or a project asks of the boundary. Only the user can allow it.

use std::path::Path;

use goalpost_library::package::Package;
use goalpost_model::allowance::{AllowKind, Allowance};
use goalpost_support::{Environment, Result};

use crate::settings::{
    allowed::{Allowed, Audience},
    project_file,
};

/// By the name of a required skill or program, as `goalpost allow` takes them. Published presets cannot ask.
const KNOWN_NEEDS: [(&str, &str); 3] = [
    (
        "last30days",
        "read ~/.config/last30days, variable SCRAPECREATORS_API_KEY, variable OPENAI_API_KEY, variable XAI_API_KEY, \
        variable OPENROUTER_API_KEY, variable BRAVE_API_KEY, variable PARALLEL_API_KEY, variable EXA_API_KEY, \
        variable BSKY_HANDLE, variable BSKY_APP_PASSWORD, reach *",
    ),
    // For fonts, icons and the pages that it is asked to learn from.
    ("impeccable", "reach *"),
    (
        "gh",
        "read ~/.config/gh, variable GH_TOKEN, variable GITHUB_TOKEN, reach github.com, reach api.github.com",
    ),
];

pub fn required_by(package: &Package) -> Vec<String> {
    package
        .requirements
        .iter()
        .map(|one| one.name.clone())
        .collect()
}

fn asks_of_preset(required: &[String]) -> Vec<Allowance> {
    let is_required = |name: &str| required.iter().any(|one| one == name);
    let lists = KNOWN_NEEDS.iter().filter(|(name, _)| is_required(name));
    let allowance = |text: &str| {
        let (kind, what) = text.split_once(' ')?;
        let kind = AllowKind::ALL.into_iter().find(|one| one.name() == kind)?;
        Some(Allowance {
            kind,
            what: what.to_owned(),
        })
    };
    lists
        .flat_map(|(_, list)| list.split(", "))
        .filter_map(allowance)
        .collect()
}

/// Only those that would change something, each with whom it would be allowed for.
pub fn unallowed_asks(
    preset: &str,
    required: &[String],
    project: &Path,
    allowed: &Allowed,
    holds_secrets: bool,
    environment: &Environment,
) -> Result<Vec<(Allowance, Audience)>> {
    let of_preset = asks_of_preset(required).into_iter();
    let mut asks: Vec<_> = of_preset
        .map(|ask| (ask, Audience::Preset(preset.to_owned())))
        .collect();
    let of_project = project_file::read_needs(project)?.asks.into_iter();
    asks.extend(of_project.map(|ask| (ask, Audience::Project(project.to_owned()))));
    asks.retain(|(ask, _)| {
        let is_there = match ask.kind {
            AllowKind::Read => environment.expand_home(&ask.what).exists(),
            AllowKind::Variable => environment.variable(&ask.what).is_some(),
            AllowKind::Write | AllowKind::Reach => true,
        };
        is_there && !allowed.covers(ask, environment)
    });
    let lets_in_secrets = asks
        .iter()
        .any(|(ask, _)| matches!(ask.kind, AllowKind::Read | AllowKind::Variable));
    if !holds_secrets && !lets_in_secrets {
        // The web is open then. A project may mean a host of its own network.
        asks.retain(|(ask, audience)| matches!(audience, Audience::Project(_)) && ask.what != "*");
    }
    Ok(asks)
}
