//! What a run may read and reach, and allowing more.

use axum::extract::Path;
use goalpost_model::{
    allowance::{AllowRequest, Consent, Outlook},
    run::Run,
};
use goalpost_support::RunId;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::{Body, Params},
    refusal::Answer,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(show_outlook, give_consent))
        .routes(routes!(allow_and_go_on))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Place {
    project: Option<String>,
    agent: Option<String>,
}

/// What a run of this preset could read and reach, and what it asks for beyond that.
#[utoipa::path(get, path = "/api/presets/{id}/boundary", params(Place), responses((status = 200, body = Outlook)))]
async fn show_outlook(
    context: Context,
    Path(id): Path<String>,
    Params(place): Params<Place>,
) -> Answer<Outlook> {
    context
        .ask(move |engine, locale| {
            let package = engine.library.presets.package(&id)?;
            let project = engine
                .environment
                .optional_folder(place.project.as_deref())?;
            engine
                .boundaries
                .outlook(&package, project.as_deref(), place.agent.as_deref(), locale)
        })
        .await
}

/// Allows what the preset and the project ask for.
#[utoipa::path(post, path = "/api/presets/{id}/boundary", request_body = Consent, responses((status = 200, body = Outlook)))]
async fn give_consent(
    context: Context,
    Path(id): Path<String>,
    Body(consent): Body<Consent>,
) -> Answer<Outlook> {
    context
        .ask(move |engine, locale| {
            let package = engine.library.presets.package(&id)?;
            let project = engine.environment.optional_folder(Some(&consent.project))?;
            engine
                .boundaries
                .consent(&package, project.as_deref(), &consent.asks, locale)?;
            engine
                .boundaries
                .outlook(&package, project.as_deref(), None, locale)
        })
        .await
}

/// Allows some of what an ended run was denied, for its project, and carries the run on.
#[utoipa::path(post, path = "/api/runs/{id}/allow", request_body = AllowRequest, responses((status = 200, body = Run)))]
async fn allow_and_go_on(
    context: Context,
    Path(id): Path<String>,
    Body(request): Body<AllowRequest>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            Ok(engine
                .resumer
                .allow_and_go_on(&id, &request.denied)?
                .run(locale))
        })
        .await
}
