//! Checks one commit of a git source out, through the user's own git.

use std::path::Path;

use goalpost_model::{Problem, ProblemKind, phrase};
use goalpost_sandbox::git::Git;
use goalpost_support::Result;

use super::address::{GitAddress, Location};

pub struct Checkout {
    pub commit: String,
    /// The folder in the repository that the address names.
    pub folder: String,
}

pub fn check_out(address: &GitAddress, into: &Path) -> Result<Checkout> {
    let url = address.url.as_str();
    let cannot_fetch = |problem: Problem| {
        let message = phrase!("Cannot fetch %{url}: %{error}", url).with("error", problem.message);
        Problem::new(ProblemKind::Unreachable, "source-unreachable", message).hint(phrase!(
            "Check the address, and that `git clone` works for it."
        ))
    };
    let git = Git::at(into).with("GIT_LFS_SKIP_SMUDGE", "1");
    git.text(&["init", "--quiet", "--template="])?;

    let (reference, folder) = match &address.location {
        Location::Separate { reference, folder } => (reference.as_str(), folder.as_str()),
        Location::Joined(path) => {
            let listing = git
                .text(&["ls-remote", "--heads", "--tags", "--", url])
                .map_err(cannot_fetch)?;
            split_after_ref(path, &listing)
        }
    };
    let revision = fetch(&git, url, reference).map_err(cannot_fetch)?;
    git.text(&[
        "-c",
        "core.autocrlf=false",
        "checkout",
        "--quiet",
        "--detach",
        revision,
    ])
    .map_err(cannot_fetch)?;
    Ok(Checkout {
        commit: git.text(&["rev-parse", "HEAD"])?,
        folder: folder.to_owned(),
    })
}

/// Returns the name under which the commit is then known.
fn fetch<'a>(git: &Git, url: &str, reference: &'a str) -> Result<&'a str> {
    let Err(problem) = git.text(&["fetch", "--quiet", "--depth=1", "--", url, reference]) else {
        return Ok("FETCH_HEAD");
    };
    // No server knows a shortened commit.
    if reference.chars().all(|digit| digit.is_ascii_hexdigit()) {
        git.text(&[
            "fetch",
            "--quiet",
            "--",
            url,
            "+refs/heads/*:refs/fetched/*",
        ])?;
        return Ok(reference);
    }
    // A plain file server has no shallow fetch.
    if problem.to_string().contains("shallow") {
        git.text(&["fetch", "--quiet", "--", url, reference])?;
        return Ok("FETCH_HEAD");
    }
    Err(problem)
}

/// Splits after the longest ref that `git ls-remote` listed, else after the first part.
fn split_after_ref<'a>(path: &'a str, listing: &str) -> (&'a str, &'a str) {
    let longest = listing
        .lines()
        .filter_map(ref_name)
        .filter(|name| path == *name || path.starts_with(&format!("{name}/")))
        .map(str::len)
        .max();
    let end = longest.or(path.find('/')).unwrap_or(path.len());
    let (reference, folder) = path.split_at(end);
    (reference, folder.trim_start_matches('/'))
}

fn ref_name(line: &str) -> Option<&str> {
    let (_, name) = line
        .split_once("refs/heads/")
        .or(line.split_once("refs/tags/"))?;
    Some(name)
}

#[cfg(test)]
mod tests {
    use goalpost_testing::{Folder, repository};

    use super::*;

    #[test]
    fn a_ref_may_have_slashes() {
        let listing = "1\trefs/heads/feature\n2\trefs/heads/feature/tea\n";
        assert_eq!(
            split_after_ref("feature/tea/skills", listing),
            ("feature/tea", "skills")
        );
        assert_eq!(
            split_after_ref("feature/teapot", listing),
            ("feature", "teapot")
        );
        assert_eq!(
            split_after_ref("abc123/skills", listing),
            ("abc123", "skills")
        );
    }

    #[test]
    fn a_branch_or_a_shortened_commit_is_checked_out() {
        let source = repository(&[("a.txt", "one\n")]);
        let commit = source.git(&["rev-parse", "HEAD"]);
        for reference in ["main", &commit[..10]] {
            let address =
                GitAddress::parse(&format!("{}#{reference}", source.path_text())).unwrap();
            let into = Folder::temporary();

            assert_eq!(check_out(&address, into.path()).unwrap().commit, commit);
            assert_eq!(into.read("a.txt"), "one\n");
        }
    }
}
