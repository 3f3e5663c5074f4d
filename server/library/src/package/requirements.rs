//! Brings the spellings of a requirement to one form.

use goalpost_model::{
    phrase,
    requirement::{AGENT, CLI, Requirement, SKILL},
};

use super::{
    Files, MANIFEST,
    document::Document,
    files::{FileError, resolve},
    finding::{Code, Findings},
    spec,
};
use crate::text;

/// Where the skills that published presets need are kept.
pub fn known_source(skill: &str) -> Option<&'static str> {
    match skill {
        "last30days" => Some("mvanhorn/last30days-skill"),
        "impeccable" => Some("pbakaus/impeccable"),
        "ponytail" | "ponytail-review" | "ponytail-audit" | "ponytail-debt" | "ponytail-help" => {
            Some("DietrichGebert/ponytail")
        }
        _ => None,
    }
}

pub fn read(
    declared: &[spec::Requirement],
    document: &Document,
    files: &Files,
    findings: &mut Findings,
) -> Vec<Requirement> {
    let mut requirements = Vec::new();
    for (number, spec) in declared.iter().enumerate() {
        let place = || document.place(&format!("/requirements/{number}"));
        let mut requirement = normalize(spec);
        let name = requirement.name.clone();
        if requirement.kind == SKILL && !text::is_plain_name(&name)
            || requirement.kind == CLI && name.is_empty()
        {
            let message = phrase!("This requirement has no name, or its name is not a plain one.");
            findings.add(
                Code::ID_INVALID,
                place,
                message,
                phrase!("Use letters, digits and hyphens, as in “my-preset”."),
            );
        } else if requirement.kind == SKILL {
            match spec
                .source
                .as_deref()
                .map(|source| (source, locate_source(source, &document.path, files)))
            {
                Some((_, Ok(source))) => requirement.source = Some(source),
                Some((source, Err(error))) => error.report(source, place, findings),
                None => requirement.source = known_source(&name).map(str::to_owned),
            }
            if requirement.source.is_none() && spec.source.is_none() {
                let message = phrase!(
                    "Goalpost does not know where to install the skill “%{name}” from.",
                    name
                );
                let hint = phrase!(
                    "Add a source to the requirement: a git source, or a folder in the package."
                );
                findings.add(Code::SKILL_SOURCE_UNKNOWN, place, message, hint);
            }
        }
        requirements.push(requirement);
    }
    requirements
}

fn normalize(spec: &spec::Requirement) -> Requirement {
    let kind = match spec.kind.as_deref() {
        None | Some("skill") => SKILL,
        Some(kind) => kind,
    };
    let named = spec
        .name
        .as_ref()
        .or(spec.key.as_ref())
        .or(spec.command.as_ref())
        .map(|name| name.trim().to_owned());
    let mut families = Vec::new();
    if kind == AGENT {
        families.extend(
            spec.name
                .iter()
                .chain(&spec.names)
                .map(|family| family.trim().to_lowercase()),
        );
        if families.iter().any(|family| family == "any") {
            families.clear();
        }
    }
    let name = match kind {
        AGENT if families.is_empty() => "any".to_owned(),
        AGENT => families.join(", "),
        _ => named.unwrap_or_default(),
    };
    let prefix = if kind == SKILL { "skill" } else { kind };
    Requirement {
        key: spec.key.clone().unwrap_or_else(|| name.clone()),
        kind: kind.to_owned(),
        cache_key: spec
            .cache_key
            .clone()
            .unwrap_or_else(|| format!("{prefix}:{name}")),
        name,
        probe: spec
            .command
            .iter()
            .flat_map(|command| [command].into_iter().chain(&spec.args))
            .cloned()
            .collect(),
        families,
        source: None,
    }
}

/// A folder in the package as an absolute path, and any other source as it is.
fn locate_source(source: &str, from: &str, files: &Files) -> Result<String, FileError> {
    let locate = |from| resolve(from, source).and_then(|path| files.locate(&path));
    match locate(from).or_else(|error| locate(MANIFEST).map_err(|_| error)) {
        Ok(folder) => Ok(text::path_text(&folder)),
        Err(error) if source.starts_with('.') => Err(error),
        Err(_) => Ok(source.to_owned()),
    }
}
