//! Where a branch is pushed, and that place's address on the web.

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::printable};

use super::{branch_name::BranchName, commit::Commit};

pub struct Remote {
    pub(super) name: String,
    /// Such as `https://github.com/owner/shop`. None for a remote that is a folder.
    pub(super) web_address: Option<String>,
    /// The branch that the run started on, if the remote has it.
    pub(super) base_branch: Option<String>,
}

impl Remote {
    /// The one that `git push` would choose.
    pub fn of(commit: &Commit) -> Result<Self> {
        let git = commit.users_git();
        let setting = |key: &str| git.ask_text(&["config", "--get", key]);
        let listed = git.text(&["remote"])?;
        let known: Vec<&str> = listed.lines().collect();
        let base = commit.base_branch.as_deref().unwrap_or("HEAD");
        let preferred = [
            setting(&format!("branch.{base}.pushRemote"))?,
            setting("remote.pushDefault")?,
            setting(&format!("branch.{base}.remote"))?,
            Some("origin".to_owned()),
            known.first().map(|name| (*name).to_owned()),
        ];
        let Some(name) = preferred
            .into_iter()
            .flatten()
            .find(|name| known.contains(&name.as_str()))
        else {
            let folder = commit.repository.display();
            let message = phrase!("%{folder} has no remote to push to.", folder);
            let hint = phrase!("Add one with `git remote add`, or keep the run as a branch.");
            return Err(Problem::conflict("no-remote", message).hint(hint));
        };

        let typed = setting(&format!("remote.{name}.url"))?.unwrap_or_default();
        let expanded = git.text(&["remote", "get-url", "--", &name])?;
        let tracking = format!("refs/remotes/{name}/{base}");
        let has_base = git
            .ask_text(&["rev-parse", "--quiet", "--verify", &tracking])?
            .is_some();
        Ok(Self {
            web_address: web_address(&expanded).or_else(|| web_address(&typed)),
            base_branch: commit.base_branch.clone().filter(|_| has_base),
            name,
        })
    }

    /// Needs the commit to be imported. Returns what the forge said.
    pub fn push(&self, commit: &Commit, branch: &BranchName) -> Result<String> {
        let reference = branch.reference();
        // The empty lease makes git refuse a branch that the remote already has.
        let only_if_new = format!("--force-with-lease={reference}:");
        let refspec = format!("{}:{reference}", commit.id);
        let command = [
            "push",
            "--no-follow-tags",
            &only_if_new,
            "--",
            &self.name,
            &refspec,
        ];
        match commit.users_git().with_hooks().report(&command) {
            Ok(report) if report.is_clean => Ok(report.stderr),
            Ok(report) => Err(self.rejected(&report.stderr, branch)),
            Err(problem) => Err(self.rejected(&problem.to_string(), branch)),
        }
    }

    fn rejected(&self, error: &str, branch: &BranchName) -> Problem {
        let remote = &self.name;
        if error.contains("(stale info)") {
            let message = phrase!(
                "The branch %{name} already exists in %{folder}.",
                name = branch,
                folder = remote
            );
            return Problem::conflict("branch-exists", message)
                .hint(phrase!("Choose another name (--branch)."))
                .at("branch");
        }
        let error = printable(error.trim());
        let message = phrase!("The push to %{remote} failed. %{error}", remote, error);
        Problem::conflict("push-failed", message).hint(phrase!(
            "See to that and try again, or keep the run as a branch."
        ))
    }
}

/// Without any password or token that the remote's address has in it.
fn web_address(remote: &str) -> Option<String> {
    let (scheme, (authority, path)) = match remote.split_once("://") {
        Some((scheme, rest)) => (scheme, rest.split_once('/')?),
        None => ("ssh", remote.split_once(':')?),
    };
    let mut host = authority.rsplit('@').next()?;
    if host.is_empty() || host.contains('/') {
        return None;
    }
    let scheme = match scheme {
        "http" | "https" => scheme,
        _ => {
            // The port is ssh's.
            host = host.split(':').next()?;
            "https"
        }
    };
    let path = path.trim_matches('/').trim_end_matches(".git");
    Some(format!("{scheme}://{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_a_remote_gives_its_page() {
        for (remote, page) in [
            (
                "git@github.com:acme/shop.git",
                Some("https://github.com/acme/shop"),
            ),
            (
                "ssh://git@git.example:2222/a/b/shop.git",
                Some("https://git.example/a/b/shop"),
            ),
            (
                "https://me:secret@gitlab.com/acme/shop/",
                Some("https://gitlab.com/acme/shop"),
            ),
            (
                "http://127.0.0.1:3000/acme/shop.git",
                Some("http://127.0.0.1:3000/acme/shop"),
            ),
            ("/srv/git/shop.git", None),
            ("../a:b/shop", None),
            ("file:///srv/shop.git", None),
        ] {
            assert_eq!(web_address(remote).as_deref(), page, "{remote}");
        }
    }
}
