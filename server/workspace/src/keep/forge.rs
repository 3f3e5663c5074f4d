//! Opens a pull request for a pushed branch, through the user's own `gh` or `glab`.

use std::{io::ErrorKind, time::Duration};

use goalpost_model::{Problem, phrase, share};
use goalpost_sandbox::Program;
use goalpost_support::{Result, text::printable};

use super::{branch_name::BranchName, commit::Commit, remote::Remote};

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
    let link = link_in(push_output).or_else(|| form_link(remote, branch));
    let known = [Client::GitHub, Client::GitLab]
        .into_iter()
        .find(|client| is_hosted_by(remote, client.forge()));
    // A company's own forge can have any name. Each client refuses a host that it does not know.
    let clients = known.map_or(vec![Client::GitHub, Client::GitLab], |client| vec![client]);
    for client in clients {
        let program = client.command(remote, branch, text, known.is_some());
        let program = program.folder(&commit.repository).envs(NO_QUESTIONS);
        let output = match program.output(text.body.as_bytes(), TIME_LIMIT, MOST_OUTPUT_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            started => started?,
        };
        // An earlier attempt may have been killed after it had opened one.
        let url = if output.success {
            last_link(&output.text()).or_else(|| last_link(&output.stderr))
        } else {
            last_link(&output.stderr)
                .filter(|url| output.stderr.contains("already exists") && url.contains("/pull/"))
        };
        match url {
            Some(url) => return Ok(PullRequest::Opened { url }),
            None if known.is_some() => {
                return Err(not_opened(client, branch, &output.stderr, link));
            }
            None => tracing::info!(
                client = client.program(),
                error = output.stderr,
                "no pull request"
            ),
        }
    }
    Ok(PullRequest::LeftToUser { link })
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

    /// Each value is joined to its flag, so that none is taken for one.
    fn command(
        self,
        remote: &Remote,
        branch: &BranchName,
        text: &PullRequestText,
        is_known_host: bool,
    ) -> Program {
        let mut words = vec![self.program().to_owned()];
        let base_flag = match self {
            Self::GitHub => {
                words.extend(["pr", "create", "--body-file=-"].map(str::to_owned));
                words.push(format!("--head={branch}"));
                "--base"
            }
            Self::GitLab => {
                words.extend(["mr", "create", "--yes"].map(str::to_owned));
                words.push(format!("--description={}", text.body));
                words.push(format!("--source-branch={branch}"));
                "--target-branch"
            }
        };
        words.push(format!("--title={}", text.title));
        if let Some(base) = &remote.base_branch {
            words.push(format!("{base_flag}={base}"));
        }
        // Or the client might choose another remote, which does not have the branch.
        if is_known_host && let Some(address) = &remote.web_address {
            words.push(format!("--repo={address}"));
        }
        Program::new(words)
    }
}

fn is_hosted_by(remote: &Remote, forge: &str) -> bool {
    let host = remote
        .web_address
        .as_deref()
        .and_then(|address| address.split('/').nth(2));
    host.is_some_and(|host| host.split('.').any(|label| label == forge))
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

fn form_link(remote: &Remote, branch: &BranchName) -> Option<String> {
    let address = remote.web_address.as_deref()?;
    let in_path = |name: &str| share::segment(name).replace("%2F", "/");
    let name = branch.as_str();
    Some(if is_hosted_by(remote, "gitlab") {
        let form = format!("{address}/-/merge_requests/new");
        share::address(&form, [("merge_request[source_branch]", name)])
    } else if is_hosted_by(remote, "bitbucket") {
        share::address(&format!("{address}/pull-requests/new"), [("source", name)])
    } else if let Some(base) = &remote.base_branch {
        format!("{address}/compare/{}...{}", in_path(base), in_path(name))
    } else {
        format!("{address}/compare/{}", in_path(name))
    })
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
