//! Opens a pull request for a pushed branch, and keeps its evidence current.

use std::io::ErrorKind;

use goalpost_model::{Problem, phrase, share};
use goalpost_sandbox::Program;
use goalpost_support::{Result, text::printable};
use goalpost_workspace::keep::BranchName;
use serde_json::json;

use super::{
    api::{self, Client, TIME_LIMIT},
    page::Page,
    remote::Remote,
};

pub const EVIDENCE_HEADING: &str = "## Evidence";
const MOST_OUTPUT_BYTES: usize = 64 * 1024;

pub struct PullRequestText {
    pub title: String,
    pub body: String,
    /// The address of the issue that it closes.
    pub issue: Option<String>,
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

/// `push_output` is what the forge said to the push.
pub fn open_pull_request(
    remote: &Remote,
    branch: &BranchName,
    text: &PullRequestText,
    push_output: &str,
) -> Result<PullRequest> {
    let link = form_link(remote, branch, push_output);
    let body = text.body_for(remote);
    for client in Client::ALL {
        let is_its_forge = remote.target().is_some_and(|target| client.serves(target));
        // Without an address the client chooses a remote itself, so there must be no other.
        let may_know_better = remote.target().is_none() && remote.is_the_only_one;
        if !is_its_forge && !may_know_better {
            continue;
        }
        let program =
            command(client, remote, branch, &text.title, &body).folder(&remote.repository);
        let output = match program.output(body.as_bytes(), TIME_LIMIT, MOST_OUTPUT_BYTES) {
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
                client = client.name(),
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

impl PullRequestText {
    fn body_for(&self, remote: &Remote) -> String {
        let Some(url) = &self.issue else {
            return self.body.clone();
        };
        let reference = Page::parse(url)
            .zip(remote.target())
            .and_then(|(issue, own)| issue.reference_from(own));
        format!(
            "Closes {}\n\n{}",
            reference.as_ref().unwrap_or(url),
            self.body
        )
    }
}

/// Each value is joined to its flag, so that none is taken for one.
fn command(
    client: Client,
    remote: &Remote,
    branch: &BranchName,
    title: &str,
    body: &str,
) -> Program {
    let mut words = Vec::new();
    let base_flag = match client {
        Client::GitHub => {
            words.extend(["pr", "create", "--body-file=-"].map(str::to_owned));
            words.push(format!("--head={}", head_of(remote, branch.as_str())));
            "--base"
        }
        Client::GitLab => {
            words.extend(["mr", "create", "--yes"].map(str::to_owned));
            words.push(format!("--description={body}"));
            words.push(format!("--source-branch={branch}"));
            words.extend(remote.fork().map(|fork| format!("--head={}", fork.path)));
            "--target-branch"
        }
    };
    words.push(format!("--title={title}"));
    words.extend(
        remote
            .base_branch
            .as_ref()
            .map(|base| format!("{base_flag}={base}")),
    );
    words.extend(remote.target().map(|target| format!("--repo={target}")));
    client.program().args(words)
}

/// `evidence` starts with its heading. Its last line starts with the `signature`.
pub fn update_evidence(url: &str, evidence: &str, signature: &str) -> Result<()> {
    let page =
        Page::parse(url).ok_or_else(|| Problem::internal(format!("{url} is no pull request")))?;
    let (method, field) = match page.client {
        Client::GitHub => ("PATCH", "body"),
        Client::GitLab => ("PUT", "description"),
    };
    let path = page.path_of_pull_request();
    let body = with_evidence(
        api::text(&page.api().get(&path)?[field]),
        evidence,
        signature,
    );
    page.api()
        .send(method, &path, &json!({ field: body }))
        .map(drop)
}

/// What people have written around Goalpost's own part stays.
fn with_evidence(body: &str, evidence: &str, signature: &str) -> String {
    let mut lines: Vec<&str> = body.lines().collect();
    let last = lines.iter().rposition(|line| line.starts_with(signature));
    let own = last.and_then(|last| {
        Some(
            lines[..last]
                .iter()
                .rposition(|line| *line == EVIDENCE_HEADING)?..=last,
        )
    });
    match own {
        Some(own) => drop(lines.splice(own, [evidence])),
        None => lines.extend(["", evidence]),
    }
    lines.join("\n")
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
        program = client.name(),
        error = printable(error.trim())
    );
    let link = link.unwrap_or_default();
    Problem::conflict("pull-request-failed", message).hint(phrase!(
        "See to that and try again, or open one yourself: %{link}",
        link
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_goalposts_own_part_of_a_description_is_replaced() {
        let update = |body| {
            with_evidence(
                body,
                "## Evidence\nnew\nGoalpost run a1, twice",
                "Goalpost run a1,",
            )
        };
        assert_eq!(
            update("Mine.\r\n## Evidence\r\nold\r\nGoalpost run a1, once\r\nMine too."),
            "Mine.\n## Evidence\nnew\nGoalpost run a1, twice\nMine too."
        );
        assert_eq!(
            update("## Evidence\nMine."),
            "## Evidence\nMine.\n\n## Evidence\nnew\nGoalpost run a1, twice"
        );
    }
}
