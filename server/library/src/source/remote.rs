//! Git sources, as people paste them.

use std::path::Path;

use goalpost_model::{Problem, ProblemKind, phrase};

use crate::{Result, git::Git, text};

/// What a forge's web pages put between a repository and a ref.
const WEB_MARKS: [&str; 6] = [
    "/-/tree/",
    "/-/blob/",
    "/tree/",
    "/blob/",
    "/src/branch/",
    "/commit/",
];

#[derive(Debug, Default, PartialEq)]
pub struct Remote {
    url: String,
    reference: Option<String>,
    /// A folder in the repository. With `starts_with_ref`, a ref comes first, which may have slashes of its own.
    path: String,
    starts_with_ref: bool,
}

impl Remote {
    pub fn parse(typed: &str) -> Option<Self> {
        let (address, fragment) = typed
            .split_once('#')
            .map_or((typed, None), |(address, fragment)| {
                (address, Some(fragment.to_owned()))
            });
        let address = address
            .strip_prefix("git+")
            .unwrap_or(address)
            .trim_end_matches('/');
        let is_web = address.starts_with("http://") || address.starts_with("https://");
        let remote = if is_web {
            let address = address.split('?').next()?;
            // The search starts after the owner and repository, either of which may be called "tree".
            let start = address
                .match_indices('/')
                .nth(4)
                .map_or(address.len(), |(at, _)| at);
            match WEB_MARKS
                .iter()
                .filter_map(|mark| Some((start + address[start..].find(mark)?, mark)))
                .min()
            {
                Some((at, mark)) => {
                    let path = percent_encoding::percent_decode_str(&address[at + mark.len()..])
                        .decode_utf8_lossy();
                    let folder = if mark.contains("blob") {
                        path.rsplit_once('/')?.0
                    } else {
                        &path
                    };
                    Self {
                        url: address[..at].to_owned(),
                        reference: None,
                        path: folder.to_owned(),
                        starts_with_ref: true,
                    }
                }
                None => Self {
                    url: address.to_owned(),
                    reference: fragment.filter(|fragment| fragment != "readme"),
                    ..Self::default()
                },
            }
        } else if address.contains(':') || address.starts_with('/') && Path::new(address).is_dir() {
            Self {
                url: address.to_owned(),
                reference: fragment,
                ..Self::default()
            }
        } else if address.split('/').next()?.contains('.')
            && !address.starts_with('.')
            && address.contains('/')
        {
            return Self::parse(&format!("https://{typed}"));
        } else {
            let (address, at) = address
                .split_once('@')
                .map_or((address, None), |(address, at)| {
                    (address, Some(at.to_owned()))
                });
            let mut parts = address.splitn(3, '/');
            let (owner, name) = (
                parts.next().filter(|owner| text::is_plain_name(owner))?,
                parts.next()?,
            );
            let path = parts.next().unwrap_or_default().to_owned();
            Self {
                url: format!("https://github.com/{owner}/{name}"),
                reference: fragment.or(at),
                path,
                starts_with_ref: false,
            }
        };
        // Git would take either for an option.
        (!remote.url.starts_with('-')
            && !remote
                .reference
                .as_ref()
                .is_some_and(|name| name.starts_with('-')))
        .then_some(remote)
    }

    pub fn name(&self) -> &str {
        let last = self
            .url
            .rsplit(['/', ':'])
            .next()
            .unwrap_or_default()
            .trim_end_matches(".git");
        if text::is_plain_name(last) {
            last
        } else {
            "source"
        }
    }

    /// Checks one commit out into `folder`. Returns it, and the folder that the address names.
    pub fn check_out(&self, folder: &Path) -> Result<(String, String)> {
        let git = Git::at(folder).with("GIT_LFS_SKIP_SMUDGE", "1");
        let unreachable = |problem: Problem| {
            let message = phrase!("Cannot fetch %{url}: %{error}", url = self.url)
                .with("error", problem.message);
            Problem::new(ProblemKind::Unreachable, "source-unreachable", message).hint(phrase!(
                "Check the address, and that `git clone` works for it."
            ))
        };
        git.text(&["init", "--quiet", "--template="])?;
        let (reference, below) = if self.starts_with_ref {
            split_ref(
                &self.path,
                &git.text(&["ls-remote", "--heads", "--tags", "--", &self.url])
                    .map_err(unreachable)?,
            )
        } else {
            (
                self.reference.as_deref().unwrap_or("HEAD"),
                self.path.as_str(),
            )
        };
        let mut wanted = "FETCH_HEAD".to_owned();
        if let Err(problem) =
            git.text(&["fetch", "--quiet", "--depth=1", "--", &self.url, reference])
        {
            // A plain file server has no shallow fetch, and no server knows a shortened commit.
            let is_commit = reference.chars().all(|c| c.is_ascii_hexdigit());
            if !is_commit && !problem.to_string().contains("shallow") {
                return Err(unreachable(problem));
            }
            git.text(&[
                "fetch",
                "--quiet",
                "--",
                &self.url,
                if is_commit {
                    "+refs/heads/*:refs/fetched/*"
                } else {
                    reference
                },
            ])
            .map_err(unreachable)?;
            wanted = if is_commit {
                reference.to_owned()
            } else {
                wanted
            };
        }
        git.text(&[
            "-c",
            "core.autocrlf=false",
            "checkout",
            "--quiet",
            "--detach",
            &wanted,
        ])
        .map_err(unreachable)?;
        Ok((git.text(&["rev-parse", "HEAD"])?, below.to_owned()))
    }
}

/// Splits after the longest ref that the remote lists, else after the first part.
fn split_ref<'a>(path: &'a str, listing: &str) -> (&'a str, &'a str) {
    let names = listing
        .lines()
        .filter_map(|line| {
            line.split_once("refs/heads/")
                .or(line.split_once("refs/tags/"))
        })
        .map(|(_, name)| name);
    let known = names
        .filter(|name| {
            path.strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
        .map(str::len)
        .max();
    let (reference, below) = path.split_at(known.or(path.find('/')).unwrap_or(path.len()));
    (reference, below.trim_start_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(typed: &str) -> String {
        Remote::parse(typed).map_or_else(
            || "none".into(),
            |remote| {
                format!(
                    "{} {} {}",
                    remote.url,
                    remote.reference.unwrap_or_default(),
                    remote.path
                )
            },
        )
    }

    #[test]
    fn sources_are_read_as_people_paste_them() {
        for (typed, expected) in [
            ("o/r", "https://github.com/o/r  "),
            ("o/r/skills/tea@v2", "https://github.com/o/r v2 skills/tea"),
            ("github.com/o/r#v2", "https://github.com/o/r v2 "),
            (
                "https://github.com/o/r?tab=readme-ov-file#readme",
                "https://github.com/o/r  ",
            ),
            (
                "https://github.com/o/tree/tree/main/my%20skills/",
                "https://github.com/o/tree  main/my skills",
            ),
            (
                "https://gitlab.com/g/s/r/-/blob/main/tea/SKILL.md#L3",
                "https://gitlab.com/g/s/r  main/tea",
            ),
            ("git@example.com:o/r.git#v2", "git@example.com:o/r.git v2 "),
            ("--upload-pack=x:y", "none"),
            ("./no/such/folder", "none"),
            ("/no/such/folder", "none"),
            ("word", "none"),
        ] {
            assert_eq!(parsed(typed), expected, "{typed}");
        }
    }

    #[test]
    fn a_ref_may_have_slashes() {
        let listing = "1\trefs/heads/feature\n2\trefs/heads/feature/tea\n";
        assert_eq!(
            split_ref("feature/tea/skills", listing),
            ("feature/tea", "skills")
        );
        assert_eq!(split_ref("abc123/skills", listing), ("abc123", "skills"));
    }
}
