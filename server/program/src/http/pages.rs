//! Renders the pages. They get their data from the same API router, called in process.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use goalpost_app::PageRequest;
use goalpost_model::Locale;
use goalpost_support::random_word;
use tokio::{runtime::Handle, task::spawn_blocking};
use tower::ServiceExt;

use super::{assets, headers::locale_of};

pub fn router(api: Router) -> Router {
    Router::new().fallback(get(render)).with_state(api)
}

pub fn signed_out(locale: Locale) -> Html<String> {
    Html(goalpost_app::signed_out_page(assets::FOLDER, locale))
}

async fn render(State(api): State<Router>, request: Request) -> Response {
    let locale = locale_of(request.headers());
    let nonce = random_word();
    let policy = [(header::CONTENT_SECURITY_POLICY, security_policy(&nonce))];
    let address = request.uri().path_and_query();
    let wanted = PageRequest {
        address: address.map(ToString::to_string).unwrap_or_default(),
        locale,
        assets: assets::FOLDER,
        nonce,
        get: Arc::new(move |path| {
            let reply = call(api.clone(), path, locale);
            Handle::current().block_on(reply).unwrap_or_default()
        }),
    };
    match spawn_blocking(move || goalpost_app::render_page(wanted)).await {
        Ok(page) if page.exists => (policy, Html(page.html)).into_response(),
        Ok(page) => (StatusCode::NOT_FOUND, policy, Html(page.html)).into_response(),
        Err(_panic) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

fn security_policy(nonce: &str) -> String {
    format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' 'nonce-{nonce}'; \
         style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'"
    )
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
