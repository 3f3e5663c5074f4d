//! Where a branch is pushed, and where its pull request belongs.

use std::path::{Path, PathBuf};

use goalpost_model::{Problem, phrase};
use goalpost_sandbox::{Output, Stop, git::Git};
use goalpost_support::{Result, text::printable};
use goalpost_workspace::{
    keep::{BranchName, branch_exists},
    users_git,
};

use super::web_address::{WebAddress, without_credentials};

pub struct Remote {
    pub(super) repository: PathBuf,
    name: String,
    /// Where the branch goes. None for a remote that is a folder.
    pub(super) pushed_to: Option<WebAddress>,
    /// Where the pull request belongs, if the branch goes to a fork of that.
    upstream: Option<WebAddress>,
    /// The branch there that the run's own tracks, or else the one of the same name.
    pub(super) base_branch: Option<String>,
    pub(super) is_the_only_one: bool,
}

impl Remote {
    /// That of the branch which is checked out.
    pub(super) fn of_checkout(folder: &Path) -> Result<Self> {
        let branch = git_in(folder).ask_text(&["symbolic-ref", "--quiet", "--short", "HEAD"])?;
        Self::of(folder, branch.as_deref())
    }

    /// Of all its remotes.
    pub(super) fn hosts_of(folder: &Path) -> Vec<String> {
        let git = git_in(folder);
        let listed = [
            &["remote", "--verbose"][..],
            &["config", "--get-regexp", r"^remote\..*\.url$"],
        ]
        .map(|command| git.text(command).unwrap_or_default())
        .join("\n");
        let addresses = listed
            .lines()
            .filter_map(|line| WebAddress::of(line.split_whitespace().nth(1)?));
        addresses.map(|address| address.host).collect()
    }

    /// The one that `git push` would choose on the branch that the run started on.
    pub fn of(repository: &Path, started_on: Option<&str>) -> Result<Self> {
        let git = git_in(repository);
        let listed = git.text(&["remote"])?;
        let known: Vec<&str> = listed.lines().collect();
        let Some(first) = known.first() else {
            let folder = repository.display();
            let message = phrase!("%{folder} has no remote to push to.", folder);
            let hint = phrase!("Add one with `git remote add`, or keep the run as a branch.");
            return Err(Problem::conflict("no-remote", message).hint(hint));
        };
        let setting = |key: &str| git.ask_text(&["config", "--get", key]);
        let named_by = |key: &str| -> Result<Option<String>> {
            Ok(setting(key)?.filter(|name| known.contains(&name.as_str())))
        };
        let base = started_on.unwrap_or("HEAD");
        let usual = if known.contains(&"origin") {
            "origin"
        } else {
            first
        };
        let source =
            named_by(&format!("branch.{base}.remote"))?.unwrap_or_else(|| usual.to_owned());
        let name = named_by(&format!("branch.{base}.pushRemote"))?
            .or(named_by("remote.pushDefault")?)
            .unwrap_or_else(|| source.clone());

        let address_of = |remote: &str, options: &[&str]| -> Result<Option<WebAddress>> {
            let expanded =
                git.text(&[&["remote", "get-url"], options, &["--", remote]].concat())?;
            let typed = setting(&format!("remote.{remote}.url"))?.unwrap_or_default();
            Ok(WebAddress::of(&expanded).or_else(|| WebAddress::of(&typed)))
        };
        let pushed_to = address_of(&name, &["--push"])?;
        let is_fork_of = |other: &WebAddress| {
            pushed_to
                .as_ref()
                .is_some_and(|own| own.host == other.host && own.path != other.path)
        };
        let (parent, upstream) = match chosen_default(&git, &known)? {
            Some((remote, Some(path))) => {
                let address = address_of(&remote, &[])?.map(|own| own.with_path(&path));
                (None, address)
            }
            Some((remote, None)) => (Some(remote.clone()), address_of(&remote, &[])?),
            None => (Some(source.clone()), address_of(&source, &[])?),
        };
        let has_branch = |remote: &str, name: &str| -> Result<bool> {
            let pattern = format!("refs/remotes/{remote}/{name}");
            Ok(!git
                .text(&["for-each-ref", "--count=1", &pattern])?
                .is_empty())
        };
        let tracked = named_by(&format!("branch.{base}.remote"))?
            .and(setting(&format!("branch.{base}.merge"))?)
            .and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
        // Of a parent that was never fetched, the fork's branches are all that is known.
        let informant = match parent {
            Some(parent) if has_branch(&parent, "")? => parent,
            _ => source,
        };
        let mut base_branch = None;
        for name in tracked.into_iter().chain(started_on.map(str::to_owned)) {
            if base_branch.is_none() && has_branch(&informant, &name)? {
                base_branch = Some(name);
            }
        }
        Ok(Self {
            repository: repository.to_owned(),
            upstream: upstream.filter(is_fork_of),
            pushed_to,
            base_branch,
            is_the_only_one: known.len() == 1,
            name,
        })
    }

    /// Where the branch goes, if that is not where a pull request is opened.
    pub(super) fn fork(&self) -> Option<&WebAddress> {
        self.pushed_to.as_ref().filter(|_| self.upstream.is_some())
    }

    /// Where a pull request is opened.
    pub(super) fn target(&self) -> Option<&WebAddress> {
        self.upstream.as_ref().or(self.pushed_to.as_ref())
    }

    /// Where the branch is there. None if the remote does not have it.
    pub fn fetch(&self, branch: &BranchName) -> Result<Option<String>> {
        let git = git_in(&self.repository)
            .with("GIT_NO_LAZY_FETCH", "0")
            .with("LC_ALL", "C");
        let tracking = format!("refs/remotes/{}/{branch}", self.name);
        let refspec = format!("+{}:{tracking}", branch.reference());
        // The address for fetching may be that of the repository which this one is a fork of.
        let address = git.text(&["remote", "get-url", "--push", "--", &self.name])?;
        let is_same = address == git.text(&["remote", "get-url", "--", &self.name])?;
        let source = if is_same { &self.name } else { &address };
        let output = git.attempt(&[
            "fetch",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--no-auto-maintenance",
            "--",
            source,
            &refspec,
        ])?;
        if output.success {
            return git.text(&["rev-parse", "--verify", &tracking]).map(Some);
        }
        if output.stderr.contains("couldn't find remote ref") {
            return Ok(None);
        }
        let error = without_credentials(&printable(output.stderr.trim()));
        let message = phrase!(
            "The branch %{branch} could not be fetched from %{remote}. %{error}",
            branch,
            remote = self.name,
            error
        );
        Err(Problem::conflict("fetch-failed", message).hint(phrase!("See to that, and try again.")))
    }

    /// Git LFS does that in a hook, which it installs only when it is first used.
    pub fn push_large_files(&self, commit: &str, branch: &BranchName) -> Result<()> {
        let upload = self
            .git_for_push()
            .attempt(&["lfs", "push", &self.name, commit])?;
        self.answer_to(&upload, branch).map(drop)
    }

    /// Nothing there is ever overwritten. Returns what the forge said.
    pub fn push(&self, commit: &str, branch: &BranchName, is_new: bool) -> Result<String> {
        let reference = branch.reference();
        // The empty lease makes git refuse a branch that the remote already has.
        let only_if_new = format!("--force-with-lease={reference}:");
        let refspec = format!("{commit}:{reference}");
        let mut command = vec!["push", "--no-follow-tags"];
        command.extend(is_new.then_some(only_if_new.as_str()));
        command.extend(["--", &self.name, &refspec]);
        self.answer_to(&self.git_for_push().attempt(&command)?, branch)
    }

    /// Another remote may need what a partial clone lacks.
    fn git_for_push(&self) -> Git {
        git_in(&self.repository)
            .with("GIT_NO_LAZY_FETCH", "0")
            .with_hooks()
    }

    fn answer_to(&self, output: &Output, branch: &BranchName) -> Result<String> {
        // A hook of the user's may explain itself on stdout.
        let said = format!("{}\n{}", output.text(), output.stderr);
        let said = without_credentials(&printable(said.trim()));
        if output.success {
            return Ok(said);
        }
        if said.contains("(stale info)") {
            return Err(branch_exists(branch.as_str(), &self.name));
        }
        let message = phrase!(
            "The push to %{remote} failed. %{error}",
            remote = self.name,
            error = said
        );
        Err(Problem::conflict("push-failed", message).hint(phrase!(
            "See to that and try again, or keep the run as a branch."
        )))
    }
}

/// What `gh repo set-default` or `glab` has noted: a remote, and perhaps another repository on its host.
fn chosen_default(git: &Git, remotes: &[&str]) -> Result<Option<(String, Option<String>)>> {
    for remote in remotes {
        for client in ["gh", "glab"] {
            let key = format!("remote.{remote}.{client}-resolved");
            let Some(value) = git.ask_text(&["config", "--get", &key])? else {
                continue;
            };
            // `glab` notes the source of a merge request there too.
            if !value.starts_with("head:") && value != "head" {
                let path = value.trim_start_matches("base:");
                let path = (path != "base").then(|| path.to_owned());
                return Ok(Some(((*remote).to_owned(), path)));
            }
        }
    }
    Ok(None)
}

fn git_in(folder: &Path) -> Git {
    users_git(folder, &Stop::default())
}
