//! Opens a pull request for a pushed branch, through the user's own `gh` or `glab`.

use std::{io::ErrorKind, time::Duration};

use goalpost_model::{Problem, phrase, share};
use goalpost_sandbox::Program;
use goalpost_support::{Result, text::printable};
use goalpost_workspace::keep::{BranchName, Commit};

use super::{remote::Remote, web_address::WebAddress};

const TIME_LIMIT: Duration = Duration::from_mins(2);
const MOST_OUTPUT_BYTES: usize = 64 * 1024;
const NO_QUESTIONS: [(&str, &str); 2] = [("GH_PROMPT_DISABLED", "1"), ("GLAB_NO_PROMPT", "1")];

pub struct PullRequestText {
    pub title: String,
    pub body: String,
}

pub enum PullRequest {
    Opened {
        url: String,
    },
    /// No client could do it. The link leads to the forge's form.
    LeftToUser {
        link: Option<String>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Client {
    GitHub,
    GitLab,
}

/// `push_output` is what the forge said to the push.
pub fn open_pull_request(
    commit: &Commit,
    remote: &Remote,
    branch: &BranchName,
    text: &PullRequestText,
    push_output: &str,
) -> Result<PullRequest> {
    let link = form_link(remote, branch, push_output);
    for client in [Client::GitHub, Client::GitLab] {
        let is_its_forge = remote.target().is_some_and(|target| client.serves(target));
        // Without an address the client chooses a remote itself, so there must be no other.
        let may_know_better = remote.target().is_none() && remote.is_the_only_one;
        if !is_its_forge && !may_know_better {
            continue;
        }
        let program = client
            .command(remote, branch, text)
            .folder(&commit.repository)
            .envs(NO_QUESTIONS);
        let output = match program.output(text.body.as_bytes(), TIME_LIMIT, MOST_OUTPUT_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            started => started?,
        };
        let url = if output.success {
            last_link(&output.text()).or_else(|| last_link(&output.stderr))
        } else {
            already_open(&output.stderr, remote)
        };
        match url {
            Some(url) => return Ok(PullRequest::Opened { url }),
            None if is_its_forge => return Err(not_opened(client, branch, &output.stderr, link)),
            None => tracing::info!(
                client = client.program(),
                error = output.stderr,
                "no pull request"
            ),
        }
    }
    Ok(PullRequest::LeftToUser { link })
}

/// An earlier attempt may have been killed after it had opened one.
fn already_open(error: &str, remote: &Remote) -> Option<String> {
    let words: Vec<&str> = error.split_whitespace().collect();
    if !words.join(" ").contains("already exists") {
        return None;
    }
    // GitLab gives only the number, as in `!7`.
    let number = words.iter().find_map(|word| {
        let mut digits = word
            .strip_prefix('!')?
            .split(|character: char| !character.is_ascii_digit());
        digits.next().filter(|digits| !digits.is_empty())
    });
    match number {
        Some(number) => Some(format!("{}/-/merge_requests/{number}", remote.target()?)),
        None => last_link(error).filter(|url| url.contains("/pull/")),
    }
}

impl Client {
    fn forge(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::GitHub => "gh",
            Self::GitLab => "glab",
        }
    }

    /// A company's own forge can have any name, but the user has signed in to it.
    fn serves(self, address: &WebAddress) -> bool {
        if address.is_on("github") || address.is_on("gitlab") {
            return address.is_on(self.forge());
        }
        let host = format!("--hostname={}", address.host);
        let question = Program::new([self.program(), "auth", "status", &host]).envs(NO_QUESTIONS);
        question.probe().is_ok_and(|answer| answer.success)
    }

    /// Each value is joined to its flag, so that none is taken for one.
    fn command(self, remote: &Remote, branch: &BranchName, text: &PullRequestText) -> Program {
        let mut words = vec![self.program().to_owned()];
        let base_flag = match self {
            Self::GitHub => {
                words.extend(["pr", "create", "--body-file=-"].map(str::to_owned));
                words.push(format!("--head={}", head_of(remote, branch.as_str())));
                "--base"
            }
            Self::GitLab => {
                words.extend(["mr", "create", "--yes"].map(str::to_owned));
                words.push(format!("--description={}", text.body));
                words.push(format!("--source-branch={branch}"));
                words.extend(remote.fork().map(|fork| format!("--head={}", fork.path)));
                "--target-branch"
            }
        };
        words.push(format!("--title={}", text.title));
        words.extend(
            remote
                .base_branch
                .as_ref()
                .map(|base| format!("{base_flag}={base}")),
        );
        words.extend(remote.target().map(|target| format!("--repo={target}")));
        Program::new(words)
    }
}

/// A branch as the repository that takes the pull request names it.
fn head_of(remote: &Remote, branch: &str) -> String {
    match remote.fork() {
        Some(fork) => format!("{}:{branch}", fork.owner()),
        None => branch.to_owned(),
    }
}

fn last_link(output: &str) -> Option<String> {
    let output = printable(output);
    let is_link = |word: &&str| word.starts_with("https://") || word.starts_with("http://");
    output.split_whitespace().rfind(is_link).map(str::to_owned)
}

/// Most forges answer a push with the link to their form.
fn link_in(push_output: &str) -> Option<String> {
    let from_forge = push_output
        .lines()
        .filter(|line| line.starts_with("remote:"));
    let is_form = |link: &String| {
        ["/pull", "/merge_requests", "/compare/"]
            .iter()
            .any(|part| link.contains(part))
    };
    from_forge.filter_map(last_link).find(is_form)
}

/// The forge's own link compares with its default branch, so it is used only if no other is known.
fn form_link(remote: &Remote, branch: &BranchName, push_output: &str) -> Option<String> {
    let offered = link_in(push_output);
    let base = remote.base_branch.as_deref();
    let (Some(pushed_to), Some(target)) = (&remote.pushed_to, remote.target()) else {
        return offered;
    };
    if offered.is_some() && base.is_none() {
        return offered;
    }
    let offers = |part: &str| offered.as_ref().is_some_and(|link| link.contains(part));
    let (name, base) = (branch.as_str(), base.unwrap_or_default());
    if target.is_on("gitlab") || offers("/merge_requests") {
        let form = format!("{pushed_to}/-/merge_requests/new");
        let query = [
            ("merge_request[source_branch]", name),
            ("merge_request[target_branch]", base),
        ];
        return Some(share::filled_address(&form, &query));
    }
    if target.is_on("bitbucket") || offers("/pull-requests") {
        let form = format!("{pushed_to}/pull-requests/new");
        return offered.or(Some(share::filled_address(
            &form,
            &[("source", name), ("dest", base)],
        )));
    }
    let in_path = |name: &str| share::segment(name).replace("%2F", "/");
    let head = head_of(remote, &in_path(name));
    if base.is_empty() {
        return Some(format!("{target}/compare/{head}"));
    }
    Some(format!("{target}/compare/{}...{head}", in_path(base)))
}

fn not_opened(client: Client, branch: &BranchName, error: &str, link: Option<String>) -> Problem {
    let message = phrase!(
        "The branch %{branch} was pushed, but `%{program}` opened no pull request: %{error}",
        branch,
        program = client.program(),
        error = printable(error.trim())
    );
    let link = link.unwrap_or_default();
    Problem::conflict("pull-request-failed", message).hint(phrase!(
        "See to that and try again, or open one yourself: %{link}",
        link
    ))
}
