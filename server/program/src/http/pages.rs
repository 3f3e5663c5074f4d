//! Renders the pages. They get their data from the same API router, called in process.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    response::{Html, Response},
    routing::get,
};
use goalpost_app::Backend;
use goalpost_model::Locale;
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;
use tokio::{runtime::Handle, task::block_in_place};
use tower::ServiceExt;

use super::{assets, headers::locale_of};

pub fn router(api: Router) -> Router {
    // It fails only if there already is one.
    let _ = any_spawner::Executor::init_tokio();
    Router::new().fallback(get(render)).with_state(api)
}

pub fn signed_out(locale: Locale) -> Html<String> {
    Html(goalpost_app::signed_out_page(assets::FOLDER, locale))
}

async fn render(State(api): State<Router>, request: Request) -> Response {
    let locale = locale_of(request.headers());
    let prepare = move || {
        let response = expect_context::<ResponseOptions>();
        set_security_policy(&response);
        provide_context(backend(api.clone(), response, locale));
    };
    let page = move || goalpost_app::shell(assets::FOLDER, locale);
    let handler = leptos_axum::render_app_async_with_context(prepare, page);
    handler(request).await
}

fn set_security_policy(response: &ResponseOptions) {
    let Some(nonce) = use_nonce() else { return };
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' 'nonce-{nonce}'; \
         style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'"
    );
    if let Ok(policy) = HeaderValue::from_str(&policy) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}

fn backend(api: Router, response: ResponseOptions, locale: Locale) -> Backend {
    Backend {
        get: Arc::new(move |path| {
            let reply = call(api.clone(), path, locale);
            // Rendering is synchronous, so the worker steps aside while it waits.
            block_in_place(|| Handle::current().block_on(reply)).unwrap_or_default()
        }),
        not_found: Arc::new(move || response.set_status(StatusCode::NOT_FOUND)),
    }
}

/// The answer's status and body.
async fn call(api: Router, path: &str, locale: Locale) -> Option<(u16, String)> {
    let request = Request::get(path).header(header::ACCEPT_LANGUAGE, locale.tag());
    let request = request.body(Body::empty()).ok()?;
    let Ok(response) = api.oneshot(request).await;
    let status = response.status().as_u16();
    let body = to_bytes(response.into_body(), usize::MAX).await.ok()?;
    let text = String::from_utf8(body.into()).ok()?;
    Some((status, text))
}
