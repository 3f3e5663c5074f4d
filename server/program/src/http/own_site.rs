//! This server runs programs, so it answers only its own site.

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use goalpost_model::{Problem, ProblemKind, phrase};

use super::{
    headers::{header_text, locale_of},
    refusal::Refusal,
};

const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
/// For every answer that does not set its own.
const DEFAULT_HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub async fn require_own_site(request: Request, next: Next) -> Response {
    let mut response = if is_from_own_site(&request) {
        next.run(request).await
    } else {
        foreign_site(request.headers()).into_response()
    };
    for (name, value) in DEFAULT_HEADERS {
        let entry = response.headers_mut().entry(name);
        entry.or_insert(HeaderValue::from_static(value));
    }
    response
}

fn is_from_own_site(request: &Request) -> bool {
    let host = header_text(request.headers(), header::HOST).unwrap_or_default();
    if !is_own_host(host) {
        return false;
    }
    if request.method().is_safe() {
        return true;
    }
    // Only browsers send an origin.
    let origin = request.headers().get(header::ORIGIN);
    origin.is_none_or(|origin| *origin == *format!("http://{host}"))
}

/// Any port will do, since a tunnel may have changed it.
fn is_own_host(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    OWN_HOSTS.iter().any(|own| own.eq_ignore_ascii_case(name))
}

fn foreign_site(headers: &HeaderMap) -> Refusal {
    let message = phrase!("Goalpost answers only its own pages, on this machine.");
    let hint = phrase!("Open the link that Goalpost printed when it started.");
    let problem = Problem::new(ProblemKind::Forbidden, "foreign-site", message);
    Refusal::new(problem.hint(hint), locale_of(headers))
}
