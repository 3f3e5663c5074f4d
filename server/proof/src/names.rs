//! The parts of a file's name. The project's own folder has the empty name.

pub fn file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

pub fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Without its folder and its last ending.
pub fn stem(name: &str) -> &str {
    let file = file_name(name);
    match file.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => file,
    }
}

pub fn ending(name: &str) -> &str {
    let parts = file_name(name).rsplit_once('.');
    parts.map_or("", |(_, ending)| ending)
}

/// Where a path leads from a folder.
pub fn join(folder: &str, path: &str) -> String {
    let whole = if path.starts_with('/') || folder.is_empty() {
        path.to_owned()
    } else {
        format!("{folder}/{path}")
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    let root = if whole.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// The folders that hold a file, the nearest first and the project's last.
pub fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    let ends = name.rmatch_indices('/').map(|(end, _)| end);
    ends.chain([0]).map(|end| &name[..end])
}

/// The runs of letters and digits.
pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|character: char| !character.is_alphanumeric());
    pieces.filter(|word| !word.is_empty())
}

/// Whether a text has the name, and not just as a part of a longer one.
pub fn mentions(text: &str, name: &str) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(is_in_name) && !text[start + name.len()..].starts_with(is_in_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_followed_from_its_folder() {
        assert_eq!(join("web", "./scripts/../check.sh"), "web/check.sh");
        assert_eq!(join("web", ".."), "");
        assert_eq!(join("", "../other/x"), "../other/x");
        assert_eq!(join("web", "/usr/bin/env"), "/usr/bin/env");
    }

    #[test]
    fn a_part_of_a_longer_name_is_no_mention() {
        assert!(mentions("read ./cases.json", "cases.json"));
        assert!(!mentions("read edge-cases.json", "cases.json"));
    }
}
