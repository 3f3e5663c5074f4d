//! Runs.

use axum::{
    Json,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
};
use goalpost_engine::{
    Direction, RunFilter,
    history::{self, Window},
};
use goalpost_model::{
    Problem,
    event::Transcript,
    inbox::Shelf,
    phrase,
    run::{Diff, FollowUp, Recheck, RetryRequest, Run, RunPage, RunRequest, words_in_list},
    share,
    submission::Submission,
};
use goalpost_support::RunId;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    headers::idempotency_key,
    input::{Body, Params},
    refusal::{Answer, Refusal},
};

const RUNS_BY_DEFAULT: usize = 50;
const EVENTS_BY_DEFAULT: usize = 200;
const LARGEST_PAGE: usize = 500;

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_runs, start_run))
        .routes(routes!(show_run, delete_run))
        .routes(routes!(show_request))
        .routes(routes!(show_answer))
        .routes(routes!(show_transcript))
        .routes(routes!(export_run))
        .routes(routes!(show_diff))
        .routes(routes!(wait_for_run))
        .routes(routes!(cancel_run))
        .routes(routes!(retry_run))
        .routes(routes!(recheck_run))
        .routes(routes!(continue_run))
        .routes(routes!(undo_run))
        .routes(routes!(redo_run))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Words from the title, goal, project or id.
    search: Option<String>,
    /// States, levels, `scheduled`, `undone` or `discarded`, with commas between.
    status: Option<String>,
    /// A part of the inbox.
    #[param(inline)]
    shelf: Option<Shelf>,
    preset: Option<String>,
    agent: Option<String>,
    /// Its real path.
    project: Option<String>,
    /// Leaves out those whose agent or checks came from a schedule, a list or the drafting of a plan.
    #[serde(default, rename = "byHand")]
    by_hand: bool,
    /// The `next` of the page before.
    before: Option<i64>,
    /// 50 by default, and at most 500.
    limit: Option<usize>,
}

impl Listing {
    fn into_filter(self) -> Result<RunFilter, Problem> {
        let mut states = Vec::new();
        for name in self.status.unwrap_or_default().split(',') {
            if !name.is_empty() {
                states.push(parse_state(name)?);
            }
        }
        Ok(RunFilter {
            search: self.search,
            states,
            shelf: self.shelf,
            preset: self.preset,
            agent: self.agent,
            project: self.project,
            is_by_hand: self.by_hand,
            before: self.before,
            limit: self.limit.unwrap_or(RUNS_BY_DEFAULT).clamp(1, LARGEST_PAGE),
        })
    }
}

fn parse_state(item: &str) -> Result<&'static str, Problem> {
    words_in_list().find(|word| *word == item).ok_or_else(|| {
        let known = words_in_list().collect::<Vec<_>>().join(", ");
        let message = phrase!("“%{item}” is not one of: %{known}.", item, known);
        Problem::bad_input("request-invalid", message)
    })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The events after this number. Without it, the newest.
    after: Option<u64>,
    /// The newest events before this number.
    before: Option<u64>,
    /// 200 by default, and at most 500.
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Insistence {
    /// Go ahead though the run's files were edited since. Those edits are saved in `rescuedEdits`, and the opposite step brings them back.
    #[serde(default)]
    force: bool,
}

/// Runs, the newest first.
#[utoipa::path(get, path = "/api/runs", params(Listing), responses((status = 200, body = RunPage)))]
async fn list_runs(context: Context, Params(listing): Params<Listing>) -> Answer<RunPage> {
    context
        .ask(move |engine, locale| engine.history.list(&listing.into_filter()?, locale))
        .await
}

/// Starts a run. With `split` set to `plan`, it is a plan.
#[utoipa::path(
    post, path = "/api/runs", request_body = Submission, responses((status = 201, body = Run)),
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeated submission returns the first run")),
)]
async fn start_run(
    context: Context,
    headers: HeaderMap,
    Body(submission): Body<Submission>,
) -> Result<impl IntoResponse, Refusal> {
    let key = idempotency_key(&headers);
    let run = context
        .ask(move |engine, locale| {
            let accepted = engine.submitter.submit(&submission, key.as_deref())?;
            Ok(accepted.run(locale))
        })
        .await?;
    let location = [(header::LOCATION, format!("/api/runs/{}", run.id))];
    Ok((StatusCode::CREATED, location, run))
}

/// A run's state, usage and changed files.
#[utoipa::path(get, path = "/api/runs/{id}", responses((status = 200, body = Run)))]
async fn show_run(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine.decisions.show_edits(&id);
            engine.history.run(&id, locale)
        })
        .await
}

/// Forgets an ended run. The user's files stay as they are.
#[utoipa::path(delete, path = "/api/runs/{id}", responses((status = 204)))]
async fn delete_run(context: Context, Path(id): Path<String>) -> Result<StatusCode, Refusal> {
    let id = RunId::from(id.as_str());
    context
        .order(move |engine| {
            // A 204 has no body. The run's `rescuedEdits` told the caller the same beforehand.
            let _warnings = engine.remover.delete(&id)?;
            Ok(())
        })
        .await
}

/// Ends the run's wait now. A run that does not wait stays as it is.
#[utoipa::path(post, path = "/api/runs/{id}/retry", request_body = RetryRequest, responses((status = 200, body = Run)))]
async fn retry_run(
    context: Context,
    Path(id): Path<String>,
    Body(request): Body<RetryRequest>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.retrier.retry(&id, &request, locale))
        .await
}

/// Runs an ended run's checks again and weighs the evidence, without its agent.
#[utoipa::path(post, path = "/api/runs/{id}/recheck", request_body = Recheck, responses((status = 200, body = Run)))]
async fn recheck_run(
    context: Context,
    Path(id): Path<String>,
    Body(recheck): Body<Recheck>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| Ok(engine.resumer.recheck(&id, recheck)?.run(locale)))
        .await
}

/// What the run was asked to do.
#[utoipa::path(get, path = "/api/runs/{id}/request", responses((status = 200, body = RunRequest)))]
async fn show_request(context: Context, Path(id): Path<String>) -> Answer<RunRequest> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, _| engine.history.request(&id))
        .await
}

/// The agent's final message, with its Markdown as HTML.
#[utoipa::path(get, path = "/api/runs/{id}/answer", responses((status = 200, body = String, content_type = "application/json")))]
async fn show_answer(context: Context, Path(id): Path<String>) -> Answer<String> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, _| engine.history.answer_html(&id))
        .await
}

/// A page of the run's events, with Markdown as HTML.
#[utoipa::path(get, path = "/api/runs/{id}/transcript", params(Paging), responses((status = 200, body = Transcript)))]
async fn show_transcript(
    context: Context,
    Path(id): Path<String>,
    Params(paging): Params<Paging>,
) -> Answer<Transcript> {
    let id = RunId::from(id.as_str());
    let window = match paging.after {
        Some(after) => Window::After(after),
        None => Window::Before(paging.before.unwrap_or(u64::MAX)),
    };
    let most = paging.limit.unwrap_or(EVENTS_BY_DEFAULT).min(LARGEST_PAGE);
    context
        .ask(move |engine, locale| engine.history.transcript(&id, window, most, locale))
        .await
}

/// The whole run as Markdown.
#[utoipa::path(get, path = "/api/runs/{id}/export", responses((status = 200, body = String, content_type = "text/markdown")))]
async fn export_run(
    context: Context,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Refusal> {
    let disposition = format!("attachment; filename=\"run-{}.md\"", share::segment(&id));
    let id = RunId::from(id.as_str());
    let Json(markdown) = context
        .ask(move |engine, locale| history::to_markdown(&engine.history, &id, locale))
        .await?;
    let headers = [
        (
            header::CONTENT_TYPE,
            "text/markdown; charset=utf-8".to_owned(),
        ),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, markdown))
}

/// The run's own changes, file by file.
#[utoipa::path(get, path = "/api/runs/{id}/diff", responses((status = 200, body = Diff)))]
async fn show_diff(context: Context, Path(id): Path<String>) -> Answer<Diff> {
    let id = RunId::from(id.as_str());
    context.ask(move |engine, _| engine.history.diff(&id)).await
}

/// Answers once the run has ended.
#[utoipa::path(method(get, post), path = "/api/runs/{id}/wait", responses((status = 200, body = Run)))]
async fn wait_for_run(
    context: Context,
    State(shared): State<Shared>,
    Path(id): Path<String>,
) -> Answer<Run> {
    let mut changes = shared.changes;
    loop {
        let id = RunId::from(id.as_str());
        let run = context
            .ask(move |engine, locale| engine.history.run(&id, locale))
            .await?;
        if run.status.is_final() || !changes.wait().await {
            return Ok(run);
        }
    }
}

/// Asks for the run to end. It becomes `cancelled` once its processes are gone.
#[utoipa::path(post, path = "/api/runs/{id}/cancel", responses((status = 200, body = Run)))]
async fn cancel_run(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine.scheduler.cancel(&id)?;
            engine.history.run(&id, locale)
        })
        .await
}

/// Carries an ended run on. Limits count over the whole run. For a task, the answer is its plan.
#[utoipa::path(post, path = "/api/runs/{id}/continue", request_body = Option<FollowUp>, params(("Idempotency-Key" = Option<String>, Header, description = "A repeated follow-up does nothing")), responses((status = 200, body = Run)))]
async fn continue_run(
    context: Context,
    headers: HeaderMap,
    Path(id): Path<String>,
    Body(follow_up): Body<FollowUp>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            let accepted =
                engine
                    .resumer
                    .follow_up(&id, &follow_up, idempotency_key(&headers).as_deref())?;
            Ok(accepted.run(locale))
        })
        .await
}

#[derive(Deserialize, ToSchema)]
struct UndoRequest {
    /// It can only be true.
    undone: Option<bool>,
}

/// Takes the run's changes out of the user's files. It is safe to repeat.
#[utoipa::path(post, path = "/api/runs/{id}/undo", params(Insistence), request_body = Option<UndoRequest>, responses((status = 200, body = Run)))]
async fn undo_run(
    context: Context,
    Path(id): Path<String>,
    Params(Insistence { force }): Params<Insistence>,
    Body(request): Body<UndoRequest>,
) -> Answer<Run> {
    // Whoever asks for that must not get the opposite.
    if request.undone == Some(false) {
        let problem = Problem::bad_input("request-invalid", phrase!("An undo only undoes."));
        return Err(context.refuse(problem.hint(phrase!("To put the changes back, use `redo`."))));
    }
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine
                .decisions
                .restore(&id, Direction::Undo, force, locale)
        })
        .await
}

/// Puts the run's changes back where the user's files lack them. It is safe to repeat.
#[utoipa::path(post, path = "/api/runs/{id}/redo", params(Insistence), responses((status = 200, body = Run)))]
async fn redo_run(
    context: Context,
    Path(id): Path<String>,
    Params(Insistence { force }): Params<Insistence>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine
                .decisions
                .restore(&id, Direction::Redo, force, locale)
        })
        .await
}
