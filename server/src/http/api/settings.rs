//! The settings in `config.toml`.

use goalpost_model::settings::{Settings, SettingsChange};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::Answer,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(show_settings, change_settings))
}

/// Parallel runs, the budget, notifications, and what is allowed. It answers also while the file has a fault.
#[utoipa::path(get, path = "/api/settings", responses((status = 200, body = Settings)))]
async fn show_settings(context: Context) -> Answer<Settings> {
    context
        .ask(|engine, locale| Ok(engine.settings_editor.describe(locale)))
        .await
}

/// Makes one change. The file's comments stay.
#[utoipa::path(post, path = "/api/settings", request_body = SettingsChange, responses((status = 200, body = Settings)))]
async fn change_settings(context: Context, Body(change): Body<SettingsChange>) -> Answer<Settings> {
    context
        .ask(move |engine, locale| {
            engine.settings_editor.change(&change)?;
            Ok(engine.settings_editor.describe(locale))
        })
        .await
}
