//! Projects and vaults.

use axum::http::StatusCode;
use goalpost_model::{
    evidence::{CheckTrial, TriedCheck},
    folder::{Folder, FolderKind, Project},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::{Body, Params},
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_folders, remember_folder, forget_folder))
        .routes(routes!(complete_path))
        .routes(routes!(show_project))
        .routes(routes!(try_check))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct At {
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Known {
    #[param(inline)]
    kind: FolderKind,
    path: String,
}

/// The projects and vaults that Goalpost remembers, the most recently used first.
#[utoipa::path(get, path = "/api/folders", responses((status = 200, body = Vec<Folder>)))]
async fn list_folders(context: Context) -> Answer<Vec<Folder>> {
    context.ask(|engine, _| engine.projects.remembered()).await
}

/// Adds a project or vault, or renames one.
#[utoipa::path(post, path = "/api/folders", request_body = Folder, responses((status = 200, body = Folder)))]
async fn remember_folder(context: Context, Body(folder): Body<Folder>) -> Answer<Folder> {
    context
        .ask(move |engine, _| engine.projects.remember(&folder))
        .await
}

/// Forgets a project or vault. Its files stay.
#[utoipa::path(delete, path = "/api/folders", params(Known), responses((status = 204)))]
async fn forget_folder(
    context: Context,
    Params(known): Params<Known>,
) -> Result<StatusCode, Refusal> {
    context
        .order(move |engine| engine.projects.forget(known.kind, &known.path))
        .await
}

/// The folders whose path starts like this.
#[utoipa::path(get, path = "/api/folders/complete", params(At), responses((status = 200, body = Vec<String>)))]
async fn complete_path(context: Context, Params(at): Params<At>) -> Answer<Vec<String>> {
    context
        .ask(move |engine, _| Ok(engine.projects.complete_path(&at.path)))
        .await
}

/// The repositories in a folder, and a done-when command that suits it.
#[utoipa::path(get, path = "/api/project", params(At), responses((status = 200, body = Project)))]
async fn show_project(context: Context, Params(at): Params<At>) -> Answer<Project> {
    context
        .ask(move |engine, _| engine.projects.describe(&at.path))
        .await
}

/// Runs a check in a throwaway copy of a project, for two minutes at most.
#[utoipa::path(post, path = "/api/project/check", request_body = CheckTrial, responses((status = 200, body = TriedCheck)))]
async fn try_check(context: Context, Body(trial): Body<CheckTrial>) -> Answer<TriedCheck> {
    context
        .ask(move |engine, _| engine.check_trials.run(&trial))
        .await
}
