//! Issues and pull requests on GitHub and GitLab.

use macro_rules_attribute::apply;

/// What a run starts from.
#[apply(wire)]
#[derive(Default, Eq)]
#[serde(default, deny_unknown_fields)]
pub struct Issue {
    /// Its address, or its number in the project's own repository.
    pub url: String,
    /// Without it, the issue is fetched when the run is submitted.
    pub title: String,
    /// With its comments.
    pub text: String,
}

impl Issue {
    /// One that is yet to be fetched.
    pub fn named(url: String) -> Self {
        Self {
            url,
            ..Self::default()
        }
    }
}

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct IssueQuery {
    pub project: String,
    /// Addresses or numbers.
    pub issues: Vec<String>,
}

/// Whose review is answered, and how often.
#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct FollowRequest {
    /// Logins that count although they have no write access, such as a review bot's.
    pub heed: Vec<String>,
    /// After this many answers, the following ends. 5 by default.
    pub max_answers: Option<u32>,
}

/// A pull request whose reviews and failed checks are answered unattended.
#[apply(wire)]
pub struct Following {
    pub answers: u32,
    pub max_answers: u32,
    /// Why nothing is answered for now.
    pub trouble: Option<String>,
}

/// Whether a word is the address of an issue, by its shape.
pub fn is_issue_address(word: &str) -> bool {
    let Some(rest) = word
        .strip_prefix("https://")
        .or(word.strip_prefix("http://"))
    else {
        return false;
    };
    let path = rest.split(['?', '#']).next().unwrap_or_default();
    let parts: Vec<&str> = path.trim_end_matches('/').split('/').collect();
    matches!(parts[..], [_, _, _, .., "issues" | "work_items", number] if number.parse::<u64>().is_ok())
}

/// The issues whose addresses stand on lines of their own, and the rest of the text.
pub fn issues_in(text: &str) -> (Vec<String>, String) {
    let (mut addresses, mut rest) = (Vec::<String>::new(), Vec::new());
    for line in text.lines() {
        let word = line.trim().trim_start_matches(['-', '*']).trim_start();
        if word.contains(char::is_whitespace) || !is_issue_address(word) {
            rest.push(line);
        } else if !addresses.iter().any(|known| known == word) {
            addresses.push(word.to_owned());
        }
    }
    (addresses, rest.join("\n").trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_on_a_line_of_its_own_is_an_issue() {
        let text = "https://github.com/a/b/issues/7#issuecomment-1\r\n\
            - https://gitlab.com/a/b/c/-/issues/8/\n\
            Like https://github.com/a/b/issues/9, but quicker\n\
            https://github.com/a/b/pull/3\n\
            https://github.com/a/issues/3";
        let (addresses, rest) = issues_in(text);
        assert_eq!(
            addresses,
            [
                "https://github.com/a/b/issues/7#issuecomment-1",
                "https://gitlab.com/a/b/c/-/issues/8/"
            ]
        );
        assert_eq!(rest.lines().count(), 3);
    }
}
