//! Attempts at one goal. Their set is started, read and kept like any run.

use axum::{
    extract::Path,
    http::{StatusCode, header},
    response::IntoResponse,
};
use goalpost_model::{
    attempts::{Attempts, Contender, TrackRecord},
    run::Run,
};
use goalpost_support::RunId;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(ask_second_opinion))
        .routes(routes!(list_attempts))
        .routes(routes!(pick_attempt))
        .routes(routes!(list_track_records))
}

/// Adds an attempt at a run's goal, in a copy with the same starting state. For a task, the answer is its plan.
#[utoipa::path(post, path = "/api/runs/{id}/second-opinion", request_body = Contender, responses((status = 201, body = Run)))]
async fn ask_second_opinion(
    context: Context,
    Path(id): Path<String>,
    Body(contender): Body<Contender>,
) -> Result<impl IntoResponse, Refusal> {
    let id = RunId::from(id.as_str());
    let run = context
        .ask(move |engine, locale| {
            Ok(engine
                .attempt_desk
                .second_opinion(&id, &contender)?
                .run(locale))
        })
        .await?;
    let location = [(header::LOCATION, format!("/api/runs/{}", run.id))];
    Ok((StatusCode::CREATED, location, run))
}

/// All the attempts at this run's goal, whichever of them or their set is named.
#[utoipa::path(get, path = "/api/runs/{id}/attempts", responses((status = 200, body = Attempts)))]
async fn list_attempts(context: Context, Path(id): Path<String>) -> Answer<Attempts> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.history.attempts(&id, locale))
        .await
}

/// Makes this attempt the result of its set, which is the answer. It is safe to repeat.
#[utoipa::path(post, path = "/api/runs/{id}/pick", responses((status = 200, body = Run)))]
async fn pick_attempt(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.history.run(&engine.attempt_desk.pick(&id)?, locale))
        .await
}

/// How each agent has done in each project, by the latest 1,000 runs.
#[utoipa::path(get, path = "/api/track-records", responses((status = 200, body = Vec<TrackRecord>)))]
async fn list_track_records(context: Context) -> Answer<Vec<TrackRecord>> {
    context
        .ask(|engine, _| engine.history.track_records())
        .await
}
