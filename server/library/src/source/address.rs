//! The address of a git source, as people paste it.

use std::path::Path;

use goalpost_support::text::is_plain_name;
use percent_encoding::percent_decode_str;

/// What a forge's web pages put between a repository and a ref.
const WEB_MARKS: [&str; 6] = [
    "/-/tree/",
    "/-/blob/",
    "/tree/",
    "/blob/",
    "/src/branch/",
    "/commit/",
];

#[derive(Debug, PartialEq)]
pub struct GitAddress {
    pub url: String,
    pub location: Location,
}

/// Which commit of the repository is meant, and which folder in it.
#[derive(Debug, PartialEq)]
pub enum Location {
    Separate {
        reference: String,
        folder: String,
    },
    /// `REF/FOLDER`. A ref may have slashes of its own, so only the remote can tell where it ends.
    Joined(String),
}

/// However each is spelled, and whichever of its commits or folders each names.
pub fn is_same_source(one: &str, other: &str) -> bool {
    let repository = |typed: &str| {
        let url = GitAddress::parse(typed)?.url.to_lowercase();
        let place = url.rsplit('@').next()?.trim_start_matches("https://");
        Some(place.trim_end_matches(".git").replace(':', "/"))
    };
    let is_folder_in =
        |inner: &str, outer: &str| outer.starts_with('/') && Path::new(inner).starts_with(outer);
    one == other
        || is_folder_in(one, other)
        || is_folder_in(other, one)
        || repository(one).is_some_and(|one| Some(one) == repository(other))
}

impl GitAddress {
    pub fn parse(typed: &str) -> Option<Self> {
        let (address, fragment) = split_at_first('#', typed);
        let address = address.strip_prefix("git+").unwrap_or(address);
        let address = address.trim_end_matches('/');

        if address.starts_with("http://") || address.starts_with("https://") {
            return Self::from_web_address(address, fragment);
        }
        let is_local_folder = address.starts_with('/') && Path::new(address).is_dir();
        if address.contains(':') || is_local_folder {
            return Self::new(address, fragment, "");
        }
        if starts_with_host(address) {
            return Self::parse(&format!("https://{typed}"));
        }
        Self::from_github_shorthand(address, fragment)
    }

    fn new(url: &str, reference: Option<&str>, folder: &str) -> Option<Self> {
        let reference = reference.unwrap_or("HEAD");
        // Git would take either for an option.
        if url.starts_with('-') || reference.starts_with('-') {
            return None;
        }
        Some(Self {
            url: url.to_owned(),
            location: Location::Separate {
                reference: reference.to_owned(),
                folder: folder.to_owned(),
            },
        })
    }

    fn from_web_address(address: &str, fragment: Option<&str>) -> Option<Self> {
        let (address, _query) = split_at_first('?', address);
        let Some((position, mark)) = first_web_mark(address) else {
            let reference = fragment.filter(|fragment| *fragment != "readme");
            return Self::new(address, reference, "");
        };
        let path = percent_decode_str(&address[position + mark.len()..]).decode_utf8_lossy();
        let mut ref_and_folder: &str = &path;
        if mark.contains("blob") {
            let (folder, _file) = ref_and_folder.rsplit_once('/')?;
            ref_and_folder = folder;
        }
        Some(Self {
            url: address[..position].to_owned(),
            location: Location::Joined(ref_and_folder.to_owned()),
        })
    }

    /// `owner/repository[/folder][@ref]`
    fn from_github_shorthand(address: &str, fragment: Option<&str>) -> Option<Self> {
        let (address, reference) = split_at_first('@', address);
        let (owner, rest) = address.split_once('/')?;
        if !is_plain_name(owner) {
            return None;
        }
        let (repository, folder) = split_at_first('/', rest);
        let url = format!("https://github.com/{owner}/{repository}");
        Self::new(&url, fragment.or(reference), folder.unwrap_or_default())
    }

    /// The repository's name, fit to be a folder's.
    pub fn name(&self) -> &str {
        let last_part = self.url.rsplit(['/', ':']).next().unwrap_or_default();
        let name = last_part.trim_end_matches(".git");
        if is_plain_name(name) { name } else { "source" }
    }
}

fn split_at_first(separator: char, text: &str) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

/// As `github.com/owner/repository` does.
fn starts_with_host(address: &str) -> bool {
    address
        .split_once('/')
        .is_some_and(|(first, _)| first.contains('.') && !first.starts_with('.'))
}

fn first_web_mark(address: &str) -> Option<(usize, &'static str)> {
    // The search starts after the owner and repository, either of which may be called "tree".
    let (start, _) = address.match_indices('/').nth(4)?;
    let locate = |mark: &'static str| Some((start + address[start..].find(mark)?, mark));
    WEB_MARKS.into_iter().filter_map(locate).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(typed: &str) -> String {
        let GitAddress { url, location } = GitAddress::parse(typed).unwrap();
        match location {
            Location::Separate { reference, folder } => {
                format!("{url} at {reference} in /{folder}")
            }
            Location::Joined(path) => format!("{url} at {path}"),
        }
    }

    #[test]
    fn a_source_is_the_same_in_any_spelling() {
        for spelling in [
            "https://github.com/Birds/skills.git",
            "git@github.com:birds/skills",
            "https://github.com/birds/skills/tree/main/tea",
        ] {
            assert!(is_same_source("birds/skills", spelling), "{spelling}");
        }
        assert!(is_same_source("/skills", "/skills/tea"));
        assert!(!is_same_source("birds/skills", "bees/skills"));
        assert!(!is_same_source("/skills", "/skills-2"));
    }

    #[test]
    fn sources_are_read_as_people_paste_them() {
        for (typed, expected) in [
            ("o/r", "https://github.com/o/r at HEAD in /"),
            (
                "o/r/skills/tea@v2",
                "https://github.com/o/r at v2 in /skills/tea",
            ),
            ("github.com/o/r#v2", "https://github.com/o/r at v2 in /"),
            (
                "git+https://example.com/r.git/",
                "https://example.com/r.git at HEAD in /",
            ),
            (
                "https://github.com/o/r?tab=readme-ov-file#readme",
                "https://github.com/o/r at HEAD in /",
            ),
            (
                "https://github.com/o/tree/tree/main/my%20skills/",
                "https://github.com/o/tree at main/my skills",
            ),
            (
                "https://gitlab.com/g/s/r/-/blob/main/tea/SKILL.md#L3",
                "https://gitlab.com/g/s/r at main/tea",
            ),
            (
                "git@example.com:o/r.git#v2",
                "git@example.com:o/r.git at v2 in /",
            ),
        ] {
            assert_eq!(parsed(typed), expected, "{typed}");
        }
    }

    #[test]
    fn options_and_missing_folders_are_no_addresses() {
        for typed in [
            "--upload-pack=x:y",
            "o/r#--all",
            "./no/such/folder",
            "/no/such/folder",
            "word",
            "",
        ] {
            assert_eq!(GitAddress::parse(typed), None, "{typed}");
        }
    }

    #[test]
    fn the_name_is_always_a_plain_one() {
        assert_eq!(GitAddress::parse("host:tea.git").unwrap().name(), "tea");
        assert_eq!(GitAddress::parse("host:..").unwrap().name(), "source");
    }
}
