//! Signs a browser in, and lets a request through only if its credentials permit it.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{Method, StatusCode, Uri, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use goalpost_model::{Locale, Problem, ProblemKind, phrase, share};

use super::{
    credentials::{Credentials, MayAct},
    headers::{header_text, locale_of},
    own_site::is_this_machine,
    pages,
    refusal::{Refusal, key_needed},
};

pub async fn require_credentials(
    State(credentials): State<Arc<Credentials>>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Some(page) = page_of_printed_link(&credentials, request.uri()) {
        // A browser sends a fragment to no server. The page stores the key and removes it.
        let target = format!("{page}#key={}", credentials.key());
        let host = header_text(request.headers(), header::HOST).unwrap_or_default();
        let cookie = credentials.pass_cookie(!is_this_machine(host));
        return ([(header::SET_COOKIE, cookie)], Redirect::to(&target)).into_response();
    }

    let headers = request.headers();
    let locale = locale_of(headers);
    let may_act = credentials.bearer_is_token_or_key(headers);
    let may_read = credentials.cookie_is_pass(headers);
    let only_reads = [Method::GET, Method::HEAD].contains(request.method());

    if may_act {
        request.extensions_mut().insert(MayAct);
    }
    if may_act || (may_read && only_reads) {
        next.run(request).await
    } else if may_read {
        Refusal::new(key_needed(), locale).into_response()
    } else if is_api(request.uri()) {
        token_needed(locale).into_response()
    } else {
        (StatusCode::UNAUTHORIZED, pages::signed_out(locale)).into_response()
    }
}

/// The address without its token. None unless it is a page's address and has the right token.
fn page_of_printed_link(credentials: &Credentials, uri: &Uri) -> Option<String> {
    if is_api(uri) || !share::is_local_path(uri.path()) {
        return None;
    }
    let mut has_token = false;
    let mut others = Vec::new();
    for (name, value) in form_urlencoded::parse(uri.query()?.as_bytes()) {
        if name == "token" && credentials.is_token(&value) {
            has_token = true;
        } else {
            others.push((name, value));
        }
    }
    if !has_token {
        return None;
    }
    let query = others.iter().map(|(name, value)| (&**name, &**value));
    Some(share::address(uri.path(), query))
}

fn is_api(uri: &Uri) -> bool {
    uri.path().starts_with("/api/")
}

fn token_needed(locale: Locale) -> Refusal {
    let message = phrase!("This needs Goalpost's access token.");
    let hint = phrase!("Open the link that Goalpost printed when it started.");
    let problem = Problem::new(ProblemKind::Unauthorized, "token-needed", message);
    Refusal::new(problem.hint(hint), locale)
}
