//! Messages to a run that works, and attachments.

use axum::{Json, extract::Path, http::HeaderMap, response::Response};
use goalpost_engine::attachments;
use goalpost_model::message::{Attachment, Message, Receipt};
use goalpost_support::RunId;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    headers::idempotency_key,
    input::{Body, Bytes, Params},
    refusal::{Answer, Refusal},
    user_files::inert,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(say_to_run))
        .routes(routes!(upload_attachment))
        .routes(routes!(show_attachment))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Upload {
    name: String,
}

/// Steers a run that has not ended.
#[utoipa::path(post, path = "/api/runs/{id}/say", request_body = Message, params(("Idempotency-Key" = Option<String>, Header, description = "A repeated message is not sent again")), responses((status = 200, body = Receipt)))]
async fn say_to_run(
    context: Context,
    headers: HeaderMap,
    Path(id): Path<String>,
    Body(message): Body<Message>,
) -> Answer<Receipt> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, _| {
            engine
                .steering
                .say(&id, &message, idempotency_key(&headers).as_deref())
        })
        .await
}

/// Keeps the body as a file for a day. Its `path` can go in `attachments`.
#[utoipa::path(post, path = "/api/attachments", params(Upload), request_body(content_type = "application/octet-stream"), responses((status = 200, body = Attachment)))]
async fn upload_attachment(
    context: Context,
    Params(upload): Params<Upload>,
    Bytes(bytes): Bytes,
) -> Answer<Attachment> {
    context
        .ask(move |engine, _| attachments::upload(&engine.home, &upload.name, &bytes))
        .await
}

/// A file that was attached to the run or to a message.
#[utoipa::path(get, path = "/api/runs/{id}/attachments/{attachment}", responses((status = 200, content_type = "application/octet-stream")))]
async fn show_attachment(
    context: Context,
    Path((id, attachment)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let id = RunId::from(id.as_str());
    let Json((name, bytes)) = context
        .ask(move |engine, _| attachments::open(&engine.home, &id, &attachment))
        .await?;
    Ok(inert(&name, bytes))
}
