//! Renders the pages. They get their data from the same API router, called in process.

use any_spawner::Executor;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::{HeaderValue, header, request::Parts},
    response::{Html, IntoResponse},
    routing::get,
};
use goalpost_app::{InProcessApi, Reply};
use goalpost_model::Locale;
use leptos::{
    nonce::Nonce,
    prelude::{expect_context, provide_context},
};
use leptos_axum::{ResponseOptions, render_app_async_with_context};
use tower::ServiceExt;

use super::{assets, headers::locale_of};

/// Answers every address, since the app's router also has the page for an unknown one.
pub fn router(api: Router) -> Router {
    // It fails only if it has been done already.
    let _ = Executor::init_tokio();
    // A page is sent when all its data is there, so it can be read without the wasm.
    let render = render_app_async_with_context(
        move || prepare_page(api.clone()),
        || goalpost_app::shell(assets::FOLDER),
    );
    Router::new().fallback(get(render))
}

pub fn signed_out(locale: Locale) -> impl IntoResponse {
    let nonce = Nonce::new();
    let policy = [(header::CONTENT_SECURITY_POLICY, security_policy(&nonce))];
    (
        policy,
        Html(goalpost_app::signed_out_page(assets::FOLDER, locale, nonce)),
    )
}

/// Provides the contexts that the app expects, and sets the response's security policy.
fn prepare_page(api: Router) {
    let locale = locale_of(&expect_context::<Parts>().headers);
    provide_context(locale);
    provide_context(InProcessApi::new(move |path| {
        call(api.clone(), path, locale)
    }));
    let policy = security_policy(&expect_context::<Nonce>());
    let policy = HeaderValue::try_from(policy).expect("a nonce is written in base64");
    expect_context::<ResponseOptions>().insert_header(header::CONTENT_SECURITY_POLICY, policy);
}

fn security_policy(nonce: &Nonce) -> String {
    format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' 'nonce-{nonce}'; \
         style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'"
    )
}

async fn call(api: Router, path: String, locale: Locale) -> Option<Reply> {
    let request = Request::get(path).header(header::ACCEPT_LANGUAGE, locale.tag());
    let request = request.body(Body::empty()).ok()?;
    let Ok(response) = api.oneshot(request).await;
    let status = response.status().as_u16();
    let bytes = to_bytes(response.into_body(), usize::MAX).await.ok()?;
    let body = String::from_utf8(bytes.into()).ok()?;
    Some(Reply { status, body })
}
