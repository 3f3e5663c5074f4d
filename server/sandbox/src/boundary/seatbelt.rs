//! The boundary on macOS.

use super::rules::{Permission, Rules};

const READ_ONLY_SYSTEM: &str =
    r#"(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))"#;

/// The words that come before the program's own.
pub fn prefix(rules: &Rules) -> Vec<String> {
    let mut words = vec!["/usr/bin/sandbox-exec".to_owned()];
    // A later rule beats an earlier one.
    let mut profile = vec![READ_ONLY_SYSTEM.to_owned()];
    for (number, (path, permission)) in rules.to_enforce().into_iter().enumerate() {
        let rule = match permission {
            Permission::Writable => "allow file-read* file-write*",
            Permission::ReadOnly => "deny file-write*",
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
    fn a_path_never_becomes_part_of_the_profile() {
        let words = prefix(&Rules::of(&[(r#"/a") (allow"#, Permission::Writable)]));
        let rule = r#"(allow file-read* file-write* (subpath (param "P0")))"#;
        let profile = format!("{READ_ONLY_SYSTEM}{rule}");
        assert_eq!(words[1..], ["-D", r#"P0=/a") (allow"#, "-p", &profile]);
    }
}
