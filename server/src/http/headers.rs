//! Reads a request's headers.

use axum::http::{HeaderMap, header};
use cookie::Cookie;
use goalpost_model::Locale;

pub fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn cookie_value(headers: &HeaderMap, name: &str) -> Option<String> {
    // Another local site's cookie may hold any bytes.
    let all = String::from_utf8_lossy(headers.get(header::COOKIE)?.as_bytes());
    let mut cookies = Cookie::split_parse_encoded(all).flatten();
    let cookie = cookies.find(|cookie| cookie.name() == name)?;
    Some(cookie.value().to_owned())
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = header_text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    is_bearer.then_some(secret.trim())
}

/// The language that the user switched to, else the browser's.
pub fn locale_of(headers: &HeaderMap) -> Locale {
    if let Some(chosen) = cookie_value(headers, goalpost_app::LOCALE_COOKIE) {
        return Locale::negotiate(&chosen);
    }
    let accepted = header_text(headers, header::ACCEPT_LANGUAGE);
    Locale::negotiate(accepted.unwrap_or_default())
}

pub fn idempotency_key(headers: &HeaderMap) -> Option<String> {
    let key = headers.get("idempotency-key")?;
    if key.is_empty() {
        return None;
    }
    Some(key.as_bytes().escape_ascii().to_string())
}
