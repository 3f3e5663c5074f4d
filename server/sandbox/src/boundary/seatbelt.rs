//! The boundary on macOS.

use std::path::{Path, PathBuf};

use super::rules::{Permission, Rules};

const READ_ONLY_SYSTEM: &str =
    r#"(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))"#;

/// What tools and agents write on macOS, wherever `TMPDIR` points. Claude Code saves a refreshed token
/// in the keychain.
pub fn everyday_folders(home: &Path) -> [PathBuf; 5] {
    [
        PathBuf::from("/private/tmp"),
        home.join("Library/Caches"),
        home.join("Library/Keychains"),
        home.join("Library/pnpm/store"),
        home.join(".cache"),
    ]
}

/// The words that come before the program's own.
pub fn prefix(rules: &Rules) -> Vec<String> {
    let mut words = vec!["/usr/bin/sandbox-exec".to_owned()];
    // A later rule beats an earlier one.
    let mut profile = vec![READ_ONLY_SYSTEM.to_owned()];
    for (number, (path, permission)) in rules.to_enforce().into_iter().enumerate() {
        let rule = match permission {
            Permission::Writable | Permission::Device => "allow file-read* file-write*",
            // Nothing can be mounted here, so no write can be private.
            Permission::ReadOnly | Permission::Private | Permission::Extensible => {
                "deny file-write*"
            }
            Permission::Hidden => "deny file-read* file-write*",
        };
        // As a parameter, no path is read as part of the profile.
        words.extend(["-D".to_owned(), format!("P{number}={}", path.display())]);
        profile.push(format!(r#"({rule} (subpath (param "P{number}")))"#));
        let around = path.parent().map(|parent| rules.permission_for(parent));
        if around == Some(Permission::Hidden) && permission != Permission::Hidden {
            // A private copy lies in Goalpost's hidden folder, and the way to it must be open.
            profile.push(format!(
                r#"(allow file-read* (subpath (param "P{number}")))"#
            ));
            profile.push(format!(
                r#"(allow file-read-metadata (path-ancestors (param "P{number}")))"#
            ));
        }
    }
    words.extend(["-p".to_owned(), profile.concat()]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_everyday_folders_are_writable_unless_they_are_hidden() {
        let folders = everyday_folders(Path::new("/Users/a"));
        let mut rules: Vec<_> = folders
            .iter()
            .map(|folder| (folder.to_str().unwrap(), Permission::Writable))
            .collect();
        rules.push(("/Users/a/Library/Caches/secret", Permission::Hidden));

        let text = prefix(&Rules::of(&rules)).join(" ");

        for (number, path, rule) in [
            (1, "/Users/a/Library/Caches", "allow"),
            (2, "/Users/a/Library/Caches/secret", "deny"),
            (3, "/Users/a/Library/Keychains", "allow"),
            (5, "/private/tmp", "allow"),
        ] {
            assert!(text.contains(&format!("-D P{number}={path} ")), "{text}");
            let line = format!(r#"({rule} file-read* file-write* (subpath (param "P{number}")))"#);
            assert!(text.contains(&line), "{text}");
        }
    }

    #[test]
    fn a_path_never_becomes_part_of_the_profile() {
        let words = prefix(&Rules::of(&[(r#"/a") (allow"#, Permission::Writable)]));
        let rule = r#"(allow file-read* file-write* (subpath (param "P0")))"#;
        let profile = format!("{READ_ONLY_SYSTEM}{rule}");
        assert_eq!(words[1..], ["-D", r#"P0=/a") (allow"#, "-p", &profile]);
    }
}
