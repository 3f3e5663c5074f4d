//! Brings the spellings of a requirement to one form.

use goalpost_model::{
    phrase,
    requirement::{AGENT, CLI, Requirement, SKILL},
};
use goalpost_support::text;

use super::{
    document::Document,
    files::{FileError, Files, MANIFEST, resolve},
    finding::{Code, Findings},
    spec,
};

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

/// Reads the requirements that stand in `document`.
pub fn read(
    all_declared: &[spec::Requirement],
    document: &Document,
    files: &Files,
    findings: &mut Findings,
) -> Vec<Requirement> {
    let mut requirements = Vec::new();
    for (number, declared) in all_declared.iter().enumerate() {
        let place = || document.place(&format!("/requirements/{number}"));
        let mut requirement = normalize(declared);
        if !has_usable_name(&requirement) {
            let message = phrase!("This requirement has no name, or its name is not a plain one.");
            let hint = phrase!("Use letters, digits and hyphens, as in “my-preset”.");
            findings.add(Code::ID_INVALID, place, message, hint);
        } else if requirement.kind == SKILL {
            if let Some(source) = &declared.source {
                match locate_source(source, &document.path, files) {
                    Ok(located) => requirement.source = Some(located),
                    Err(error) => error.report(source, place, findings),
                }
            } else if let Some(source) = known_source(&requirement.name) {
                requirement.source = Some(source.to_owned());
            } else {
                let message = phrase!(
                    "Goalpost does not know where to install the skill “%{name}” from.",
                    name = requirement.name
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

fn has_usable_name(requirement: &Requirement) -> bool {
    match requirement.kind.as_str() {
        SKILL => text::is_plain_name(&requirement.name),
        CLI => !requirement.name.is_empty(),
        _ => true,
    }
}

fn normalize(declared: &spec::Requirement) -> Requirement {
    let kind = match declared.kind.as_deref() {
        None | Some("skill") => SKILL,
        Some(kind) => kind,
    };
    let families = if kind == AGENT {
        families_of(declared)
    } else {
        Vec::new()
    };
    let name = match kind {
        AGENT if families.is_empty() => "any".to_owned(),
        AGENT => families.join(", "),
        _ => name_of(declared),
    };
    let cache_prefix = if kind == SKILL { "skill" } else { kind };
    let usual_cache_key = format!("{cache_prefix}:{name}");
    Requirement {
        key: declared.key.clone().unwrap_or_else(|| name.clone()),
        kind: kind.to_owned(),
        cache_key: declared.cache_key.clone().unwrap_or(usual_cache_key),
        name,
        probe: probe_of(declared),
        families,
        source: None,
    }
}

fn name_of(declared: &spec::Requirement) -> String {
    let name = declared
        .name
        .as_deref()
        .or(declared.key.as_deref())
        .or(declared.command.as_deref());
    name.unwrap_or_default().trim().to_owned()
}

/// Empty if any agent will do.
fn families_of(declared: &spec::Requirement) -> Vec<String> {
    let mut families = Vec::new();
    for name in declared.name.iter().chain(&declared.names) {
        let family = name.trim().to_lowercase();
        if family == "any" {
            return Vec::new();
        }
        families.push(family);
    }
    families
}

fn probe_of(declared: &spec::Requirement) -> Vec<String> {
    let Some(command) = &declared.command else {
        return Vec::new();
    };
    let mut words = vec![command.clone()];
    words.extend_from_slice(&declared.args);
    words
}

/// A folder in the package as an absolute path, and any other source as it is. The folder may be
/// relative to the file `from`, or to the package.
fn locate_source(source: &str, from: &str, files: &Files) -> Result<String, FileError> {
    let locate_from = |file: &str| files.locate(&resolve(file, source)?);
    let error = match locate_from(from) {
        Ok(folder) => return Ok(text::path_text(&folder)),
        Err(error) => error,
    };
    if let Ok(folder) = locate_from(MANIFEST) {
        return Ok(text::path_text(&folder));
    }
    let can_only_be_a_folder = source.starts_with('.');
    if can_only_be_a_folder {
        return Err(error);
    }
    Ok(source.to_owned())
}
