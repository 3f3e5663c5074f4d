//! Recognises an installed skill that its source has renamed.

use goalpost_support::text::file_name;
use similar::TextDiff;

use super::{copies::Copies, file::SkillFile, found::Found, installation::Installation};

/// The share of its lines that a renamed skill must have kept.
const LEAST_LIKENESS: f32 = 0.7;

/// The name under which the source now has the skill. Its own, if nothing else is certain.
///
/// `is_wider` says that more was searched than the source names, where the siblings are not known.
pub fn successor_of(name: &str, installed: &Installation, found: &Found, is_wider: bool) -> String {
    if found.skills.contains_key(name) || found.unreadable.contains_key(name) {
        return name.to_owned();
    }
    if let Some(known) = &installed.receipt.renamed_to
        && found.skills.contains_key(known)
    {
        return known.clone();
    }
    let body = SkillFile::read(&installed.folder).map(|file| file.body);
    let body = body.unwrap_or_default();
    let kept_its_folder = |copies: &Copies| copies.values().any(|folder| file_name(folder) == name);
    let siblings = installed.receipt.siblings.as_ref().filter(|_| !is_wider);
    // Skills of one source are often made from one template.
    let least_likeness = if siblings.is_some() {
        LEAST_LIKENESS
    } else {
        1.0
    };
    let reads_alike = |copies: &Copies| {
        let mut files = copies
            .values()
            .filter_map(|folder| SkillFile::read(folder).ok());
        !body.is_empty()
            && files.any(|file| TextDiff::from_lines(&body, &file.body).ratio() >= least_likeness)
    };
    let is_sibling = |other: &String| {
        installed
            .receipt
            .siblings
            .iter()
            .flatten()
            .any(|known| known == other)
            || installed.folder.with_file_name(other).exists()
    };
    let mut candidates = found.skills.iter().filter(|(other, copies)| {
        kept_its_folder(copies) || (!is_sibling(other) && reads_alike(copies))
    });
    match (candidates.next(), candidates.next()) {
        (Some((only, _)), None) => only.clone(),
        _ => name.to_owned(),
    }
}
