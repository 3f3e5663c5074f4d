//! A list of goals.

use axum::{
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
};
use goalpost_library::task_list;
use goalpost_model::{
    backlog::{Backlog, BacklogOrder, BacklogRuns, BacklogText},
    plan::Split,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    headers::idempotency_key,
    input::Body,
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(read_backlog))
        .routes(routes!(start_backlog))
}

/// The goals in a Markdown list. It starts nothing.
#[utoipa::path(post, path = "/api/backlog/preview", request_body = BacklogText, responses((status = 200, body = Backlog)))]
async fn read_backlog(context: Context, Body(list): Body<BacklogText>) -> Answer<Backlog> {
    let read = move |locale| task_list::read_unless_one_goal(&list.text, Split::Runs, locale);
    context
        .ask(move |_, locale| Ok(task_list::backlog_of(&read(locale)?)))
        .await
}

/// Starts a run for each goal, or none at all.
#[utoipa::path(
    post, path = "/api/backlog", request_body = BacklogOrder, responses((status = 201, body = BacklogRuns)),
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeated order returns the first runs")),
)]
async fn start_backlog(
    context: Context,
    headers: HeaderMap,
    Body(order): Body<BacklogOrder>,
) -> Result<impl IntoResponse, Refusal> {
    let key = idempotency_key(&headers);
    let started = context.ask(move |engine, locale| {
        let accepted = engine.submitter.submit_backlog(&order, key.as_deref())?;
        let runs = accepted.iter().map(|run| run.run(locale)).collect();
        Ok(BacklogRuns { runs })
    });
    Ok((StatusCode::CREATED, started.await?))
}
