//! The HTTP server: the API, the pages and their assets, behind the guards.

mod api;
mod assets;
mod context;
mod guard;
mod pages;

use std::sync::Arc;

use axum::{Router, middleware, routing::get};
use goalpost_engine::Engine;

use self::{context::Shared, guard::Guard};

pub fn router(engine: Arc<Engine>, token: String, port: u16) -> Router {
    let (guard, api) = (
        Arc::new(Guard::new(token, port)),
        api::router(Shared::new(engine)),
    );
    api.clone()
        .fallback_service(pages::router(api))
        .layer(middleware::from_fn_with_state(guard, guard::require_token))
        .route("/healthz", get(|| async { "ok" }))
        .merge(assets::router())
        .layer(middleware::from_fn(guard::require_own_site))
}
