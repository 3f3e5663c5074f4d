//! Notifications.

use goalpost_model::notification::Delivery;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    refusal::Answer,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(send_test))
}

/// Sends a test to each `[[notify]]` of `config.toml`.
#[utoipa::path(post, path = "/api/notify/test", responses((status = 200, body = Vec<Delivery>)))]
async fn send_test(context: Context) -> Answer<Vec<Delivery>> {
    context.ask(|engine, _| engine.notifier.send_test()).await
}
