//! Schedules.

use axum::{extract::Path, http::StatusCode, response::IntoResponse};
use goalpost_model::schedule::{NewSchedule, Schedule, Schedules};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_schedules, add_schedule))
        .routes(routes!(remove_schedule))
}

/// All schedules, with their next times.
#[utoipa::path(get, path = "/api/schedules", responses((status = 200, body = Schedules)))]
async fn list_schedules(context: Context) -> Answer<Schedules> {
    context
        .ask(|engine, locale| engine.schedules.list(locale))
        .await
}

/// Adds a schedule. It is refused if its run could not be started now.
#[utoipa::path(post, path = "/api/schedules", request_body = NewSchedule, responses((status = 201, body = Schedule)))]
async fn add_schedule(
    context: Context,
    Body(new): Body<NewSchedule>,
) -> Result<impl IntoResponse, Refusal> {
    let added = context.ask(move |engine, locale| engine.schedules.add(&new, locale));
    Ok((StatusCode::CREATED, added.await?))
}

/// Removes a schedule. Its runs stay.
#[utoipa::path(delete, path = "/api/schedules/{name}", responses((status = 204)))]
async fn remove_schedule(
    context: Context,
    Path(name): Path<String>,
) -> Result<StatusCode, Refusal> {
    context
        .order(move |engine| engine.schedules.remove(&name))
        .await
}
