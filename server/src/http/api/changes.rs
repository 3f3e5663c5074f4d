//! A run's changes, for reading one file at a time.

use axum::{Json, extract::Path, response::Response};
use goalpost_diff::Excerpt;
use goalpost_engine::history::FileName;
use goalpost_model::review::{ChangeList, FileView, Side};
use goalpost_support::RunId;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Params,
    refusal::{Answer, Refusal},
    user_files::inert,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_changes))
        .routes(routes!(show_changed_file))
        .routes(routes!(show_changed_picture))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct Start {
    /// Leave out what the run had done by its latest follow-up.
    #[serde(default)]
    since_follow_up: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct Names {
    name: String,
    old_name: Option<String>,
}

impl Names {
    fn since(self, start: &Start) -> FileName {
        FileName {
            name: self.name,
            old_name: self.old_name,
            since_follow_up: start.since_follow_up,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Rows {
    from: Option<usize>,
    to: Option<usize>,
    /// Also give the rows that are far from any change.
    #[serde(default)]
    unchanged: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichSide {
    #[param(inline)]
    side: Side,
}

/// The changed files. While the run works, they are a few seconds old.
#[utoipa::path(get, path = "/api/runs/{id}/changes", params(Start), responses((status = 200, body = ChangeList)))]
async fn list_changes(
    context: Context,
    Path(id): Path<String>,
    Params(start): Params<Start>,
) -> Answer<ChangeList> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, _| engine.change_reader.list(&id, start.since_follow_up))
        .await
}

/// One file's changed lines, at most 200 at a time.
#[utoipa::path(get, path = "/api/runs/{id}/changes/file", params(Start, Names, Rows), responses((status = 200, body = FileView)))]
async fn show_changed_file(
    context: Context,
    Path(id): Path<String>,
    Params(start): Params<Start>,
    Params(names): Params<Names>,
    Params(rows): Params<Rows>,
) -> Answer<FileView> {
    let id = RunId::from(id.as_str());
    let excerpt = Excerpt {
        rows: rows.from.unwrap_or(0)..rows.to.unwrap_or(usize::MAX),
        shows_unchanged: rows.unchanged,
    };
    context
        .ask(move |engine, locale| {
            engine
                .change_reader
                .view(&id, &names.since(&start), &excerpt, locale)
        })
        .await
}

/// A changed picture, before or after.
#[utoipa::path(get, path = "/api/runs/{id}/changes/picture", params(Start, Names, WhichSide), responses((status = 200, content_type = "image/*")))]
async fn show_changed_picture(
    context: Context,
    Path(id): Path<String>,
    Params(start): Params<Start>,
    Params(names): Params<Names>,
    Params(which): Params<WhichSide>,
) -> Result<Response, Refusal> {
    let id = RunId::from(id.as_str());
    let name = names.name.clone();
    let Json(bytes) = context
        .ask(move |engine, _| {
            engine
                .change_reader
                .picture(&id, &names.since(&start), which.side)
        })
        .await?;
    Ok(inert(&name, bytes))
}
