//! Files that are not read as lines.

/// They can hold no script, and every model that takes pictures knows them.
const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const LOCKFILE_ENDINGS: [&str; 8] = [
    ".lock",
    ".lockb",
    ".lockfile",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    "npm-shrinkwrap.json",
    "go.sum",
];

/// By its content, whatever it is called.
pub fn picture_type(bytes: &[u8]) -> Option<&'static str> {
    let found = infer::get(bytes)?.mime_type();
    PICTURE_TYPES.contains(&found).then_some(found)
}

pub fn is_lockfile(name: &str) -> bool {
    LOCKFILE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
