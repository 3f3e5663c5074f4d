//! What can be done with a run in a private copy.

use axum::extract::Path;
use goalpost_model::{
    copy::{CopyUsage, EditorFolder, KeepRequest},
    preview::Preview,
    run::Run,
};
use goalpost_support::{RunId, text::path_text};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::Answer,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(keep_run))
        .routes(routes!(discard_run))
        .routes(routes!(open_for_editor))
        .routes(routes!(show_preview, start_preview, stop_preview))
        .routes(routes!(show_copy_usage))
}

/// Keeps the changes in a run's copy. It is safe to repeat.
///
/// The answer comes once any check of the merged result has ended. After a refusal nothing has changed.
#[utoipa::path(post, path = "/api/runs/{id}/keep", request_body = Option<KeepRequest>, responses((status = 200, body = Run)))]
async fn keep_run(
    context: Context,
    Path(id): Path<String>,
    Body(request): Body<KeepRequest>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.decisions.keep(&id, &request, locale))
        .await
}

/// Frees a run's copy, and leaves its diff. It is safe to repeat.
#[utoipa::path(post, path = "/api/runs/{id}/discard", responses((status = 200, body = Run)))]
async fn discard_run(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.decisions.discard(&id, locale))
        .await
}

/// How many runs have a copy on disk, and the room that these take.
#[utoipa::path(get, path = "/api/copies", responses((status = 200, body = CopyUsage)))]
async fn show_copy_usage(context: Context) -> Answer<CopyUsage> {
    context
        .ask(|engine, _| Ok(engine.decisions.copy_usage()))
        .await
}

/// A folder with the run's work. What is saved there becomes part of the run.
#[utoipa::path(post, path = "/api/runs/{id}/open", responses((status = 200, body = EditorFolder)))]
async fn open_for_editor(context: Context, Path(id): Path<String>) -> Answer<EditorFolder> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, _| {
            Ok(EditorFolder {
                folder: path_text(&engine.decisions.open_for_editor(&id)?),
            })
        })
        .await
}

/// Whether the project's dev server runs on the run's work, and where.
#[utoipa::path(get, path = "/api/runs/{id}/preview", responses((status = 200, body = Preview)))]
async fn show_preview(context: Context, Path(id): Path<String>) -> Answer<Preview> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.previews.describe(&id, locale))
        .await
}

/// Starts the preview, and answers once it listens. It is safe to repeat.
#[utoipa::path(post, path = "/api/runs/{id}/preview", responses((status = 200, body = Preview)))]
async fn start_preview(context: Context, Path(id): Path<String>) -> Answer<Preview> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine.decisions.show_edits(&id);
            engine.previews.start(&id, locale)
        })
        .await
}

/// Ends the preview, and frees its copy.
#[utoipa::path(delete, path = "/api/runs/{id}/preview", responses((status = 200, body = Preview)))]
async fn stop_preview(context: Context, Path(id): Path<String>) -> Answer<Preview> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| engine.previews.stop(&id, locale))
        .await
}
