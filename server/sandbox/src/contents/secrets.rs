//! Tells secrets from other names, values and files.

use std::path::Path;

use goalpost_support::text::{self, file_name};
use walkdir::WalkDir;

use crate::boundary::Rules;

const SECRET_WORDS: [&str; 11] = [
    "pass",
    "pwd",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "auth",
    "authorization",
    "apikey",
    "pat",
    "dsn",
];
const SECRET_ENDINGS: [&str; 3] = ["token", "secret", "password"];
const SECRET_FILES: [&str; 9] = [
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".npmrc",
    ".envrc",
    ".git-credentials",
    ".dev.vars",
    "token",
    "master.key",
];
/// What lies in them is not the user's own writing.
const INSTALLED_FOLDERS: [&str; 5] = ["node_modules", ".venv", "venv", "target", ".git"];
const MOST_ENTRIES: usize = 5000;
const PLACEHOLDERS: [&str; 8] = [
    "true",
    "false",
    "null",
    "none",
    "changeme",
    "example",
    "secret-here",
    "todo",
];

/// In lower case. `authToken` has two.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut was_lower = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || (was_lower && character.is_uppercase()) {
            words.push(String::new());
        }
        was_lower = character.is_lowercase();
        if let Some(word) = words.last_mut().filter(|_| character.is_alphanumeric()) {
            word.extend(character.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// For a variable or a setting.
pub fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let is_key = words.len() > 1 && words.last().is_some_and(|word| word == "key");
    is_key
        || words.iter().any(|word| {
            SECRET_WORDS.contains(&word.as_str())
                || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
        })
}

pub fn is_secret_file_name(name: &str) -> bool {
    let is_sample = [".example", ".sample", ".template", ".pub"]
        .iter()
        .any(|ending| name.ends_with(ending));
    let starts = [
        ".env.",
        "id_rsa",
        "id_ed25519",
        "id_ecdsa",
        "credentials",
        ".credentials",
        "secrets.",
    ];
    let endings = [".env", ".key", ".p12", ".pfx", ".keystore", ".tfvars"];
    let is_code = [".js", ".mjs", ".ts", ".py", ".pyc", ".rb", ".h", ".md"]
        .iter()
        .any(|ending| name.ends_with(ending));
    !is_sample
        && !is_code
        && (SECRET_FILES.contains(&name)
            || starts.iter().any(|start| name.starts_with(start))
            || endings.iter().any(|ending| name.ends_with(ending)))
}

pub(super) fn hide_secret_files_in(rules: &mut Rules, folder: &Path, depth: usize) {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(depth);
    let is_own =
        |entry: &walkdir::DirEntry| !INSTALLED_FOLDERS.contains(&file_name(entry.path()).as_str());
    let entries = entries.into_iter().filter_entry(is_own).flatten();
    for entry in entries.take(MOST_ENTRIES) {
        let name = file_name(entry.path());
        // As Rails' `config/database.yml` is.
        let is_secret_setting = entry
            .path()
            .extension()
            .is_some_and(|ending| ending == "yml")
            && entry.path().with_file_name("").ends_with("config")
            && text::read(entry.path()).is_ok_and(|text| holds_credentials(&text));
        if entry.file_type().is_file() && (is_secret_file_name(&name) || is_secret_setting) {
            rules.hide(entry.path(), &[]);
        }
    }
}

/// The names and values of a text in any usual format for settings, as far as a line shows them.
pub(super) fn pairs_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let parts = text.split(['\n', ',', '{']);
    parts.filter_map(|part| {
        let part = part.trim();
        let (name, value) = [
            part.split_once("\":"),
            part.split_once('='),
            part.split_once(": "),
            part.split_once("\" "),
        ]
        .into_iter()
        .flatten()
        .min_by_key(|(name, _)| name.len())?;
        let is_wrapping = |c: char| c.is_whitespace() || "\"'}[]".contains(c);
        Some((
            name.trim_matches(is_wrapping),
            value.trim_matches(is_wrapping),
        ))
    })
}

/// As a key does that goes by no telling name.
fn looks_random(value: &str) -> bool {
    let mut pieces = value.split(['_', '-', '.', '+', '=', '/']);
    !value.contains(' ')
        && !value.starts_with(['/', '~', '.'])
        && pieces.any(|piece| {
            piece.len() >= 20
                && piece.contains(|c: char| c.is_ascii_digit())
                && piece.contains(char::is_alphabetic)
        })
}

pub fn has_secret_pair(text: &str) -> bool {
    pairs_in(text).any(|(name, value)| {
        let is_blank = value.is_empty()
            || value.starts_with('$')
            || PLACEHOLDERS.contains(&value.to_lowercase().as_str());
        !is_blank && (is_secret_name(name) || looks_random(value))
    })
}

/// Takes names and passwords out of the addresses in it.
pub fn without_passwords(text: &str) -> String {
    let mut parts = text.split("://");
    let mut clean = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|c: char| c.is_whitespace() || "/\"'<>".contains(c));
        let signed_in = part[..end.unwrap_or(part.len())].rfind('@');
        // Over ssh that is only the account's name.
        let start = signed_in.filter(|at| !clean.ends_with("ssh") || part[..*at].contains(':'));
        clean.extend(["://", &part[start.map_or(0, |at| at + 1)..]]);
    }
    clean
}

pub fn holds_credentials(text: &str) -> bool {
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let text = lines.collect::<Vec<_>>().join("\n");
    let has_password = text.split("://").skip(1).any(|rest| {
        let authority = rest.split(|c: char| c.is_whitespace() || c == '/').next();
        authority
            .and_then(|all| all.rsplit_once('@'))
            .is_some_and(|(user, _)| user.contains(':') || looks_random(user))
    });
    has_password || text.contains("PRIVATE KEY-----") || has_secret_pair(&text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_found_as_people_write_them() {
        for text in [
            "export API_KEY='abc'\r\n",
            "\u{feff}DB_PASS=x",
            "{\"clientSecret\": \"abc\"}",
            "password: hunter2",
            "DATABASE_URL=postgres://me:pw@db/shop",
            "STRIPE=sk_live_51HabcdefGHIjklMNO0123",
            "PGPASSWORD=x",
            "WEBHOOK=https://hooks.example/T01/B02/a1b2c3d4e5f6g7h8i9j0k1l2",
            "-----BEGIN OPENSSH PRIVATE KEY-----",
            "//registry.example/:_authToken=abc",
        ] {
            assert!(holds_credentials(text), "{text}");
        }
        for text in [
            "PORT=3000\nFLAVOUR=mint",
            "API_KEY=\nTOKEN=changeme",
            "# PASSWORD=x",
            "AUTH_ENABLED=true",
            "DATABASE_URL=postgres://me@localhost/shop",
            "GIT_AUTHOR_NAME=Me",
            "key: value",
            "PASSAGE=1",
            "CC=/nix/store/a1b2c3d4e5f6g7h8i9j0k1l2-gcc/bin/cc",
        ] {
            assert!(!holds_credentials(text), "{text}");
        }
    }

    #[test]
    fn an_address_loses_its_password_and_nothing_else() {
        let text = "a=https://me:p@ss@host/x@y b=ssh://git@host/a c=https://token@host";
        assert_eq!(
            without_passwords(text),
            "a=https://host/x@y b=ssh://git@host/a c=https://host"
        );
    }
}
