//! Reads pull requests on GitHub. Only its GraphQL API knows which threads are resolved.

use std::collections::BTreeMap;

use goalpost_model::share;
use goalpost_support::Result;
use serde_json::{Value, json};

use super::{
    api::{Api, MOST_PAGES, PAGE_SIZE, items, text},
    page::Page,
    review::{Comment, FailedCheck, Feedback, PullRequestState, Thread, as_shown},
};

/// So many cost one point of the hourly allowance.
const PULL_REQUESTS_PER_QUERY: usize = 50;
const STATE_FIELDS: &str = "fragment standing on PullRequest { state updatedAt headRefOid \
    reviews { totalCount } comments { totalCount } \
    commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } }";
const COMMENT: &str = "id body viewerDidAuthor author { login }";
const MORE: &str = "pageInfo { hasNextPage endCursor }";
const FAILURES: [&str; 4] = ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"];

pub fn states(api: &Api, pages: &[&Page]) -> Result<Vec<PullRequestState>> {
    let mut all = Vec::new();
    for some in pages.chunks(PULL_REQUESTS_PER_QUERY) {
        let ask =
            |(place, page): (usize, &&Page)| format!("p{place}: {}", about(page, "...standing"));
        let asked: Vec<String> = some.iter().enumerate().map(ask).collect();
        let query = format!("query Standings {{ {} }} {STATE_FIELDS}", asked.join(" "));
        let data = api.graphql(&query, &json!({}))?;
        all.extend(
            (0..some.len()).map(|place| state_in(&data[format!("p{place}")]["pullRequest"])),
        );
    }
    Ok(all)
}

fn about(page: &Page, fields: &str) -> String {
    let (owner, name) = page.repository.path.split_once('/').unwrap_or_default();
    let (owner, name, number) = (json!(owner), json!(name), page.number);
    format!(
        "repository(owner: {owner}, name: {name}) {{ pullRequest(number: {number}) {{ {fields} }} }}"
    )
}

fn state_in(request: &Value) -> PullRequestState {
    let checks = &request["commits"]["nodes"][0]["commit"]["statusCheckRollup"]["state"];
    match text(&request["state"]) {
        "OPEN" => PullRequestState::Open {
            mark: request.to_string(),
            has_failed_check: FAILURES.contains(&text(checks)),
        },
        "MERGED" => PullRequestState::Merged,
        "CLOSED" => PullRequestState::Closed,
        _ => PullRequestState::Gone,
    }
}

pub fn feedback(page: &Page) -> Result<Feedback> {
    let list = |name: &str, fields: &str| {
        format!("{name}(first: {PAGE_SIZE}, after: $after) {{ {MORE} nodes {{ {fields} }} }}")
    };
    let all_of =
        |name: &str, fields: &str| all_nodes(page, name, &list(name, fields), &format!("/{name}"));
    let mut writers = Writers {
        page,
        known: BTreeMap::new(),
    };

    let reviews = all_of(
        "reviews",
        &format!("{COMMENT} state authorCanPushToRepository"),
    )?;
    for review in &reviews {
        let login = text(&review["author"]["login"]).to_owned();
        writers
            .known
            .insert(login, review["authorCanPushToRepository"] == true);
    }
    let mut feedback = Feedback::default();
    let fields = format!(
        "isResolved isOutdated path line originalLine comments(last: {PAGE_SIZE}) {{ nodes {{ {COMMENT} state }} }}"
    );
    for thread in all_of("reviewThreads", &fields)?
        .iter()
        .filter(|thread| thread["isResolved"] != true)
    {
        feedback.threads.push(Thread {
            is_resolvable: true,
            file: Some(text(&thread["path"]).to_owned()),
            line: thread["line"].as_u64().or(thread["originalLine"].as_u64()),
            is_outdated: thread["isOutdated"] == true,
            comments: writers.comments_in(items(&thread["comments"]["nodes"]))?,
        });
    }
    let asks_nothing = |review: &Value| matches!(text(&review["state"]), "APPROVED" | "DISMISSED");
    let mut on_the_whole: Vec<Value> = reviews
        .into_iter()
        .filter(|review| !asks_nothing(review))
        .collect();
    on_the_whole.extend(all_of("comments", &format!("{COMMENT} isMinimized"))?);
    feedback.threads.extend(
        writers
            .comments_in(&on_the_whole)?
            .into_iter()
            .map(|comment| Thread {
                is_resolvable: false,
                file: None,
                line: None,
                is_outdated: false,
                comments: vec![comment],
            }),
    );

    let contexts = list(
        "contexts",
        "... on CheckRun { id databaseId name conclusion title summary checkSuite { app { slug } } } \
         ... on StatusContext { id context state description createdAt }",
    );
    let of_head = format!(
        "commits(last: 1) {{ nodes {{ commit {{ statusCheckRollup {{ {contexts} }} }} }} }}"
    );
    let checks = all_nodes(
        page,
        "contexts",
        &of_head,
        "/commits/nodes/0/commit/statusCheckRollup/contexts",
    )?;
    feedback.failed_checks = checks
        .iter()
        .filter_map(|check| failure_of(page, check))
        .collect();
    Ok(feedback)
}

/// The nodes on all pages of the list that lies at `pointer` within the `fields`.
fn all_nodes(page: &Page, name: &str, fields: &str, pointer: &str) -> Result<Vec<Value>> {
    let query = format!("query {name}($after: String) {{ {} }}", about(page, fields));
    let (mut all, mut after) = (Vec::new(), Value::Null);
    for _ in 0..MOST_PAGES {
        let data = page.api().graphql(&query, &json!({ "after": after }))?;
        let list = data["repository"]["pullRequest"]
            .pointer(pointer)
            .unwrap_or(&Value::Null);
        all.extend_from_slice(items(&list["nodes"]));
        if list["pageInfo"]["hasNextPage"] != true {
            break;
        }
        after = list["pageInfo"]["endCursor"].clone();
    }
    Ok(all)
}

fn failure_of(page: &Page, check: &Value) -> Option<FailedCheck> {
    let both = |one: &str, other: &str| format!("{}{}", text(&check[one]), text(&check[other]));
    let is_job = check["checkSuite"]["app"]["slug"] == "github-actions";
    FAILURES
        .contains(&both("conclusion", "state").as_str())
        .then(|| FailedCheck {
            id: both("id", "createdAt"),
            name: both("name", "context"),
            summary: as_shown(&format!(
                "{}\n{}",
                both("title", "description"),
                text(&check["summary"])
            )),
            log_path: is_job
                .then(|| format!("{}/actions/jobs/{}/logs", page.root(), check["databaseId"])),
        })
}

/// Who has write access. Being a member or a collaborator does not say that.
struct Writers<'a> {
    page: &'a Page,
    known: BTreeMap<String, bool>,
}

impl Writers<'_> {
    fn comments_in(&mut self, nodes: &[Value]) -> Result<Vec<Comment>> {
        let mut comments = Vec::new();
        for node in nodes {
            let (author, words) = (
                text(&node["author"]["login"]),
                as_shown(text(&node["body"])),
            );
            // A pending one is the user's own draft.
            if words.is_empty() || node["state"] == "PENDING" || node["isMinimized"] == true {
                continue;
            }
            comments.push(Comment {
                id: text(&node["id"]).to_owned(),
                author: author.to_owned(),
                can_write: node["viewerDidAuthor"] == true || self.includes(author)?,
                text: words,
            });
        }
        Ok(comments)
    }

    fn includes(&mut self, login: &str) -> Result<bool> {
        if let Some(known) = self.known.get(login) {
            return Ok(*known);
        }
        let path = format!(
            "{}/collaborators/{}/permission",
            self.page.root(),
            share::segment(login)
        );
        let can_write = match self.page.api().get(&path) {
            Ok(answer) => matches!(text(&answer["permission"]), "admin" | "write"),
            // So it answers for a bot, and to a user who has no write access.
            Err(problem) if problem.code == "forge-refused" => false,
            Err(problem) => return Err(problem),
        };
        self.known.insert(login.to_owned(), can_write);
        Ok(can_write)
    }
}
