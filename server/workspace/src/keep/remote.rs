//! Where a branch is pushed, and where its pull request belongs.

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::printable};

use super::{
    branch_name::{BranchName, branch_exists},
    commit::Commit,
    web_address::{WebAddress, without_credentials},
};

pub struct Remote {
    name: String,
    /// Where the branch goes. None for a remote that is a folder.
    pub(super) pushed_to: Option<WebAddress>,
    /// Where the pull request belongs, if the branch goes to a fork of that.
    upstream: Option<WebAddress>,
    /// The branch that the run started on, if the remote has it.
    pub(super) base_branch: Option<String>,
    pub(super) is_the_only_one: bool,
}

impl Remote {
    /// The one that `git push` would choose.
    pub fn of(commit: &Commit) -> Result<Self> {
        let git = commit.users_git();
        let listed = git.text(&["remote"])?;
        let known: Vec<&str> = listed.lines().collect();
        let Some(first) = known.first() else {
            let folder = commit.repository.display();
            let message = phrase!("%{folder} has no remote to push to.", folder);
            let hint = phrase!("Add one with `git remote add`, or keep the run as a branch.");
            return Err(Problem::conflict("no-remote", message).hint(hint));
        };
        let setting = |key: &str| git.ask_text(&["config", "--get", key]);
        let named_by = |key: &str| -> Result<Option<String>> {
            Ok(setting(key)?.filter(|name| known.contains(&name.as_str())))
        };
        let base = commit.base_branch.as_deref().unwrap_or("HEAD");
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
        let tracking = format!("refs/remotes/{source}/{base}");
        let has_base = git
            .ask_text(&["rev-parse", "--quiet", "--verify", &tracking])?
            .is_some();
        Ok(Self {
            upstream: address_of(&source, &[])?.filter(is_fork_of),
            pushed_to,
            base_branch: commit.base_branch.clone().filter(|_| has_base),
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
        let output = commit.users_git().with_hooks().attempt(&command)?;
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
