//! Runs.

use axum::{
    Json,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
};
use goalpost_engine::{RunFilter, runs::Window};
use goalpost_model::{
    Problem,
    event::Transcript,
    phrase,
    run::{Diff, FollowUp, Run, RunPage, RunRequest, Status},
    submission::Submission,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::context::{Answer, Body, Context, Params, Refusal, Shared};

const LARGEST_PAGE: usize = 500;

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_runs, start_run))
        .routes(routes!(show_run, delete_run))
        .routes(routes!(show_request))
        .routes(routes!(show_transcript))
        .routes(routes!(export_run))
        .routes(routes!(show_diff))
        .routes(routes!(cancel_run))
        .routes(routes!(continue_run))
        .routes(routes!(undo_run))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Words from the title, goal, project or id.
    search: Option<String>,
    /// States, with commas between.
    status: Option<String>,
    preset: Option<String>,
    agent: Option<String>,
    /// The `next` of the page before.
    before: Option<i64>,
    /// 50 by default, and at most 500.
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Stretch {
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
    /// Go ahead though the run's files were edited since. The opposite step brings those edits back.
    #[serde(default)]
    force: bool,
}

/// Runs, the newest first.
#[utoipa::path(get, path = "/api/runs", params(Listing), responses((status = 200, body = RunPage)))]
async fn list_runs(context: Context, Params(listing): Params<Listing>) -> Answer<RunPage> {
    let Listing {
        search,
        status,
        preset,
        agent,
        before,
        limit,
    } = listing;
    let parse = |item: &str| {
        let known = || Status::ALL.map(Status::name).join(", ");
        Status::parse(item).ok_or_else(|| {
            Problem::bad_input(
                "request-invalid",
                phrase!("“%{item}” is not one of: %{known}.", item, known = known()),
            )
        })
    };
    let statuses: Result<_, _> = status
        .iter()
        .flat_map(|names| names.split(','))
        .filter(|name| !name.is_empty())
        .map(parse)
        .collect();
    let limit = limit.unwrap_or(50).clamp(1, LARGEST_PAGE);
    context
        .ask(move |engine, locale| {
            engine.runs(
                &RunFilter {
                    search,
                    statuses: statuses?,
                    preset,
                    agent,
                    before,
                    limit,
                },
                locale,
            )
        })
        .await
}

/// Starts a run.
#[utoipa::path(
    post, path = "/api/runs", request_body = Submission, responses((status = 201, body = Run)),
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeated submission returns the first run")),
)]
async fn start_run(
    context: Context,
    headers: HeaderMap,
    Body(submission): Body<Submission>,
) -> Result<impl IntoResponse, Refusal> {
    let key = headers
        .get("idempotency-key")
        .filter(|key| !key.is_empty())
        .map(|key| key.as_bytes().escape_ascii().to_string());
    let run = context
        .ask(move |engine, locale| Ok(engine.submit(&submission, key.as_deref())?.run(locale)))
        .await?;
    Ok((
        StatusCode::CREATED,
        [(header::LOCATION, format!("/api/runs/{}", run.id))],
        run,
    ))
}

/// A run's state, usage and changed files.
#[utoipa::path(get, path = "/api/runs/{id}", responses((status = 200, body = Run)))]
async fn show_run(context: Context, Path(id): Path<String>) -> Answer<Run> {
    context
        .ask(move |engine, locale| engine.run(&id, locale))
        .await
}

/// Forgets an ended run. The user's files stay as they are.
#[utoipa::path(delete, path = "/api/runs/{id}", responses((status = 204)))]
async fn delete_run(context: Context, Path(id): Path<String>) -> Result<StatusCode, Refusal> {
    context.order(move |engine| engine.delete_run(&id)).await
}

/// What the run was asked to do.
#[utoipa::path(get, path = "/api/runs/{id}/request", responses((status = 200, body = RunRequest)))]
async fn show_request(context: Context, Path(id): Path<String>) -> Answer<RunRequest> {
    context.ask(move |engine, _| engine.run_request(&id)).await
}

/// A page of the run's events, with Markdown as HTML.
#[utoipa::path(get, path = "/api/runs/{id}/transcript", params(Stretch), responses((status = 200, body = Transcript)))]
async fn show_transcript(
    context: Context,
    Path(id): Path<String>,
    Params(stretch): Params<Stretch>,
) -> Answer<Transcript> {
    let window = stretch.after.map_or(
        Window::Before(stretch.before.unwrap_or(u64::MAX)),
        Window::After,
    );
    context
        .ask(move |engine, locale| {
            engine.transcript(
                &id,
                window,
                stretch.limit.unwrap_or(200).min(LARGEST_PAGE),
                locale,
            )
        })
        .await
}

/// The whole run as Markdown.
#[utoipa::path(get, path = "/api/runs/{id}/export", responses((status = 200, body = String, content_type = "text/markdown")))]
async fn export_run(
    context: Context,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Refusal> {
    let disposition = format!(
        "attachment; filename=\"run-{}.md\"",
        goalpost_model::share::segment(&id)
    );
    let Json(markdown) = context
        .ask(move |engine, locale| engine.export(&id, locale))
        .await?;
    Ok((
        [
            (
                header::CONTENT_TYPE,
                "text/markdown; charset=utf-8".to_owned(),
            ),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        markdown,
    ))
}

/// The run's own changes, file by file.
#[utoipa::path(get, path = "/api/runs/{id}/diff", responses((status = 200, body = Diff)))]
async fn show_diff(context: Context, Path(id): Path<String>) -> Answer<Diff> {
    context.ask(move |engine, _| engine.diff(&id)).await
}

/// Asks for the run to end. It becomes `cancelled` once its processes are gone.
#[utoipa::path(post, path = "/api/runs/{id}/cancel", responses((status = 200, body = Run)))]
async fn cancel_run(context: Context, Path(id): Path<String>) -> Answer<Run> {
    context
        .ask(move |engine, locale| engine.cancel(&id).and_then(|()| engine.run(&id, locale)))
        .await
}

/// Carries an ended run on. Limits count over the whole run.
#[utoipa::path(post, path = "/api/runs/{id}/continue", request_body = Option<FollowUp>, responses((status = 200, body = Run)))]
async fn continue_run(
    context: Context,
    Path(id): Path<String>,
    Body(follow_up): Body<FollowUp>,
) -> Answer<Run> {
    context
        .ask(move |engine, locale| Ok(engine.continue_run(&id, &follow_up)?.run(locale)))
        .await
}

/// Takes the run's changes back. Done again, it puts them back.
#[utoipa::path(post, path = "/api/runs/{id}/undo", params(Insistence), responses((status = 200, body = Run)))]
async fn undo_run(
    context: Context,
    Path(id): Path<String>,
    Params(insistence): Params<Insistence>,
) -> Answer<Run> {
    context
        .ask(move |engine, locale| engine.undo(&id, insistence.force, locale))
        .await
}
