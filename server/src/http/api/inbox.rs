//! The inbox, and what its runs have used.

use axum::extract::Path;
use goalpost_model::{
    run::{Run, ShelvedRuns},
    spending::Spending,
};
use goalpost_support::RunId;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    refusal::Answer,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(show_inbox))
        .routes(routes!(count_news))
        .routes(routes!(dismiss_run))
        .routes(routes!(show_spending))
}

/// The newest runs of each shelf.
#[utoipa::path(get, path = "/api/inbox", responses((status = 200, body = Vec<ShelvedRuns>)))]
async fn show_inbox(context: Context) -> Answer<Vec<ShelvedRuns>> {
    context
        .ask(|engine, locale| engine.history.inbox(locale))
        .await
}

/// How many runs need the user or are ready to review, up to 100.
#[utoipa::path(get, path = "/api/inbox/count", responses((status = 200, body = u32, content_type = "application/json")))]
async fn count_news(context: Context) -> Answer<u32> {
    context.ask(|engine, _| engine.history.count_news()).await
}

/// Moves an ended run that has nothing to keep to Earlier. It is safe to repeat.
#[utoipa::path(post, path = "/api/runs/{id}/dismiss", responses((status = 200, body = Run)))]
async fn dismiss_run(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.dismisser.dismiss(&id, locale))
        .await
}

/// Today's and this week's cost and tokens, by agent and by project.
#[utoipa::path(get, path = "/api/spending", responses((status = 200, body = Spending)))]
async fn show_spending(context: Context) -> Answer<Spending> {
    context.ask(|engine, _| engine.accountant.spending()).await
}
