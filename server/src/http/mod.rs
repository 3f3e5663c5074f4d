//! The HTTP server: the API, the pages and their assets, behind the guards.

mod access;
mod api;
mod assets;
mod changes;
mod context;
mod credentials;
mod headers;
mod input;
mod own_site;
mod pages;
mod refusal;
mod user_files;

use std::sync::Arc;

use axum::{Router, middleware, routing::get};
use goalpost_engine::Engine;

use self::{context::Shared, credentials::Credentials};

pub fn router(engine: Arc<Engine>, token: String) -> Router {
    let credentials = Arc::new(Credentials::new(token));
    let access = middleware::from_fn_with_state(credentials, access::require_credentials);
    let settings = Arc::clone(&engine.settings);
    let api = api::router(Shared::new(engine));
    let pages = pages::router(api.clone());
    // A layer guards only what stands above it.
    api.fallback_service(pages)
        .layer(access)
        .route("/healthz", get(|| async { "ok" }))
        .merge(assets::router())
        .layer(middleware::from_fn_with_state(
            settings,
            own_site::require_own_site,
        ))
}
