//! Signs a browser in, and lets a request through only if it has the token or the key.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, Uri},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use goalpost_app::KEY_PARAMETER;
use goalpost_model::{Locale, Problem, ProblemKind, phrase, share};

use super::{
    credentials::Credentials,
    headers::{bearer, locale_of},
    pages,
    refusal::Refusal,
};

pub async fn require_credentials(
    State(credentials): State<Arc<Credentials>>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Some(page) = page_of_printed_link(&credentials, request.uri()) {
        // The page stores the key, and takes it out of its address.
        let sign = if page.contains('?') { '&' } else { '?' };
        return Redirect::to(&format!(
            "{page}{sign}{KEY_PARAMETER}={}",
            credentials.key()
        ))
        .into_response();
    }
    let is_safe = request.method().is_safe();
    let offered = is_safe.then(|| take_key(request.uri_mut())).flatten();
    let has_key_in_address = offered.as_ref().is_some_and(|key| credentials.is_key(key));
    let has_bearer = bearer(request.headers())
        .is_some_and(|offered| credentials.is_token(offered) || credentials.is_key(offered));
    let locale = locale_of(request.headers());
    let address = request.uri().to_string();
    if has_bearer && offered.is_some() && !has_key_in_address && share::is_local_path(&address) {
        // The page would store the wrong key in the place of its own.
        Redirect::to(&address).into_response()
    } else if has_key_in_address || has_bearer {
        next.run(request).await
    } else if is_api(request.uri()) {
        token_needed(locale).into_response()
    } else {
        (StatusCode::UNAUTHORIZED, pages::signed_out(locale)).into_response()
    }
}

/// It stands last in the address, where no header can be set. The pages are not to see it.
fn take_key(uri: &mut Uri) -> Option<String> {
    let whole = uri.path_and_query()?.as_str();
    let (before, key) = whole.rsplit_once(&format!("{KEY_PARAMETER}="))?;
    let (rest, key) = (
        before.strip_suffix(['?', '&'])?.parse().ok()?,
        key.to_owned(),
    );
    *uri = rest;
    Some(key)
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
    let hint = phrase!(
        "In another tab, open the link that Goalpost printed when it started. Then try again here."
    );
    let problem = Problem::new(ProblemKind::Unauthorized, "token-needed", message);
    Refusal::new(problem.hint(hint), locale)
}
