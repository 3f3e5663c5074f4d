//! The calls about runs.

use goalpost_model::{
    allowance::AllowRequest,
    attempts::{Attempts, Contender, TrackRecord},
    backlog::{BacklogOrder, BacklogRuns},
    copy::{CopyUsage, EditorFolder, KeepRequest},
    event::Transcript,
    forge::{Issue, IssueQuery},
    message::{Attachment, Message, Receipt},
    plan::{PlanText, TaskEdit, TaskList},
    preview::Preview,
    review::{ChangeList, FileEntry, FileView, Side},
    run::{FollowUp, Recheck, RetryRequest, Run, RunPage, RunRequest, ShelvedRuns},
    share::{filled_address, segment},
    spending::Spending,
    submission::Submission,
};

use super::{Call, Done};
use crate::live::Topic;

pub fn run_path(id: &str, rest: &str) -> String {
    format!("/api/runs/{}{rest}", segment(id))
}

/// As a query's value. An empty one is left out.
fn flag(is_on: bool) -> &'static str {
    if is_on { "true" } else { "" }
}

pub fn runs(query: &[(&str, &str)]) -> Call<RunPage> {
    Call::get("/api/runs")
        .query(query)
        .following(Topic::Progress)
}

pub fn run_titles(search: &str) -> Call<RunPage> {
    Call::get("/api/runs").query(&[("search", search), ("limit", "8")])
}

pub fn runs_in(project: &str) -> Call<RunPage> {
    let states = "queued,running,waiting,verified,done";
    let query = [("project", project), ("status", states), ("limit", "20")];
    Call::get("/api/runs").query(&query).following(Topic::Runs)
}

/// An empty preset or project stands for any.
pub fn last_run(preset: &str, project: &str) -> Call<RunPage> {
    let query = [
        ("preset", preset),
        ("project", project),
        ("byHand", "true"),
        ("limit", "1"),
    ];
    Call::get("/api/runs").query(&query)
}

pub fn inbox() -> Call<Vec<ShelvedRuns>> {
    Call::get("/api/inbox").following(Topic::Progress)
}

pub fn count_of_news() -> Call<u32> {
    Call::get("/api/inbox/count").following(Topic::Runs)
}

pub fn start_run(submission: &Submission, idempotency_key: String) -> Call<Run> {
    Call::new("POST", "/api/runs")
        .json(submission)
        .once(idempotency_key)
}

pub fn read_plan(text: &PlanText) -> Call<TaskList> {
    Call::new("POST", "/api/plans/preview").json(text)
}

pub fn draft_plan(submission: &Submission, idempotency_key: String) -> Call<Run> {
    Call::new("POST", "/api/plans/draft")
        .json(submission)
        .once(idempotency_key)
}

pub fn skip_task(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/skip"))
}

pub fn accept_task(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/accept"))
}

pub fn edit_task(id: &str, edit: &TaskEdit) -> Call<Done> {
    Call::new("POST", &run_path(id, "/edit")).json(edit)
}

pub fn start_backlog(order: &BacklogOrder, idempotency_key: String) -> Call<BacklogRuns> {
    Call::new("POST", "/api/backlog")
        .json(order)
        .once(idempotency_key)
}

pub fn spending() -> Call<Spending> {
    Call::get("/api/spending").following(Topic::Progress)
}

pub fn run(id: &str) -> Call<Run> {
    Call::get(&run_path(id, ""))
}

pub fn run_request(id: &str) -> Call<RunRequest> {
    Call::get(&run_path(id, "/request")).following(Topic::Nothing)
}

pub fn answer_html(id: &str) -> Call<String> {
    Call::get(&run_path(id, "/answer"))
}

pub fn transcript(id: &str, query: &[(&str, &str)]) -> Call<Transcript> {
    Call::get(&run_path(id, "/transcript")).query(query)
}

pub fn changes(id: &str, since_follow_up: bool, is_working: bool) -> Call<ChangeList> {
    let topic = if is_working {
        Topic::Progress
    } else {
        Topic::Runs
    };
    let call = Call::get(&run_path(id, "/changes")).following(topic);
    call.query(&[("sinceFollowUp", flag(since_follow_up))])
}

/// One file of a run's changes.
#[derive(Clone, PartialEq)]
pub struct ChangedFile {
    pub run: String,
    pub entry: FileEntry,
    pub since_follow_up: bool,
}

impl ChangedFile {
    fn address(&self, rest: &str, more: &[(&str, &str)]) -> String {
        let own = [
            ("name", self.entry.name.as_str()),
            (
                "oldName",
                self.entry.old_name.as_deref().unwrap_or_default(),
            ),
            ("sinceFollowUp", flag(self.since_follow_up)),
        ];
        filled_address(&run_path(&self.run, rest), &[&own, more].concat())
    }

    pub fn first_rows(&self) -> Call<FileView> {
        Call::get(&self.address("/changes/file", &[])).following(Topic::Nothing)
    }

    pub fn rows(&self, from: usize, to: usize, with_unchanged: bool) -> Call<FileView> {
        let (from, to) = (from.to_string(), to.to_string());
        let query = [
            ("from", from.as_str()),
            ("to", &to),
            ("unchanged", flag(with_unchanged)),
        ];
        Call::get(&self.address("/changes/file", &query))
    }

    pub fn picture_address(&self, side: Side) -> String {
        let side = match side {
            Side::Before => "before",
            Side::After => "after",
        };
        // The version makes the browser fetch a picture that has changed again.
        self.address(
            "/changes/picture",
            &[("side", side), ("version", &self.entry.version)],
        )
    }
}

pub fn upload_attachment(file: web_sys::File) -> Call<Attachment> {
    Call::new("POST", "/api/attachments")
        .query(&[("name", &file.name())])
        .file(file)
}

pub fn say(id: &str, message: &Message) -> Call<Receipt> {
    Call::new("POST", &run_path(id, "/say")).json(message)
}

pub fn dismiss_run(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/dismiss"))
}

pub fn cancel_run(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/cancel"))
}

pub fn continue_run(id: &str, follow_up: &FollowUp) -> Call<Done> {
    Call::new("POST", &run_path(id, "/continue")).json(follow_up)
}

pub fn retry_run(id: &str, agent: Option<String>) -> Call<Done> {
    Call::new("POST", &run_path(id, "/retry")).json(&RetryRequest { agent })
}

pub fn recheck_run(id: &str, recheck: Recheck) -> Call<Done> {
    Call::new("POST", &run_path(id, "/recheck")).json(&recheck)
}

pub fn allow_run(id: &str, request: &AllowRequest) -> Call<Done> {
    Call::new("POST", &run_path(id, "/allow")).json(request)
}

pub fn keep_run(id: &str, request: &KeepRequest) -> Call<Done> {
    Call::new("POST", &run_path(id, "/keep")).json(request)
}

pub fn discard_run(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/discard"))
}

pub fn second_opinion(id: &str, opinion: &Contender) -> Call<Run> {
    Call::new("POST", &run_path(id, "/second-opinion")).json(opinion)
}

pub fn attempts(id: &str) -> Call<Attempts> {
    Call::get(&run_path(id, "/attempts")).following(Topic::Progress)
}

pub fn pick_attempt(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/pick"))
}

pub fn track_records() -> Call<Vec<TrackRecord>> {
    Call::get("/api/track-records").following(Topic::Runs)
}

pub fn copy_usage() -> Call<CopyUsage> {
    Call::get("/api/copies").following(Topic::Runs)
}

pub fn undo_run(id: &str, force: bool) -> Call<Done> {
    Call::new("POST", &run_path(id, "/undo")).query(&[("force", flag(force))])
}

pub fn redo_run(id: &str, force: bool) -> Call<Done> {
    Call::new("POST", &run_path(id, "/redo")).query(&[("force", flag(force))])
}

pub fn delete_run(id: &str) -> Call<Done> {
    Call::new("DELETE", &run_path(id, ""))
}

pub fn read_issues(query: &IssueQuery) -> Call<Vec<Issue>> {
    Call::new("POST", "/api/issues").json(query)
}

pub fn address_review(id: &str) -> Call<Done> {
    Call::new("POST", &run_path(id, "/address"))
}

pub fn follow(id: &str, is_wanted: bool) -> Call<Done> {
    Call::new(
        if is_wanted { "POST" } else { "DELETE" },
        &run_path(id, "/follow"),
    )
}

pub fn open_for_editor(id: &str) -> Call<EditorFolder> {
    Call::new("POST", &run_path(id, "/open"))
}

pub fn dev_server(id: &str) -> Call<Preview> {
    Call::get(&run_path(id, "/preview")).following(Topic::Machine)
}

pub fn switch_dev_server(id: &str, is_wanted: bool) -> Call<Done> {
    Call::new(
        if is_wanted { "POST" } else { "DELETE" },
        &run_path(id, "/preview"),
    )
}
