//! Schedules.

use axum::{extract::Path, http::StatusCode, response::IntoResponse};
use goalpost_model::schedule::{NewSchedule, Schedule, ScheduleEdit, Schedules};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_schedules, add_schedule))
        .routes(routes!(show_schedule, edit_schedule, remove_schedule))
        .routes(routes!(pause_schedule))
        .routes(routes!(resume_schedule))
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

/// A schedule, with all that it starts.
#[utoipa::path(get, path = "/api/schedules/{name}", responses((status = 200, body = Schedule)))]
async fn show_schedule(context: Context, Path(name): Path<String>) -> Answer<Schedule> {
    context
        .ask(move |engine, locale| engine.schedules.show(&name, locale))
        .await
}

/// Changes a schedule. What is left out stays as it is.
#[utoipa::path(put, path = "/api/schedules/{name}", request_body = ScheduleEdit, responses((status = 200, body = Schedule)))]
async fn edit_schedule(
    context: Context,
    Path(name): Path<String>,
    Body(edit): Body<ScheduleEdit>,
) -> Answer<Schedule> {
    context
        .ask(move |engine, locale| engine.schedules.edit(&name, &edit, locale))
        .await
}

/// Keeps a schedule from firing. It is safe to repeat.
#[utoipa::path(post, path = "/api/schedules/{name}/pause", responses((status = 200, body = Schedule)))]
async fn pause_schedule(context: Context, Path(name): Path<String>) -> Answer<Schedule> {
    context
        .ask(move |engine, locale| engine.schedules.set_paused(&name, true, locale))
        .await
}

/// Lets a schedule fire again, from its next time on. It is safe to repeat.
#[utoipa::path(post, path = "/api/schedules/{name}/resume", responses((status = 200, body = Schedule)))]
async fn resume_schedule(context: Context, Path(name): Path<String>) -> Answer<Schedule> {
    context
        .ask(move |engine, locale| engine.schedules.set_paused(&name, false, locale))
        .await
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
