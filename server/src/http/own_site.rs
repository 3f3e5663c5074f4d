//! This server runs programs, so it answers only its own site: on this machine, or behind a
//! tunnel that `allowed_hosts` names.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use goalpost_engine::Settings;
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

pub async fn require_own_site(
    State(settings): State<Arc<Settings>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = if is_from_own_site(&request, &settings) {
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

fn is_from_own_site(request: &Request, settings: &Settings) -> bool {
    // The settings are read only for a request that needs them.
    let is_tunnel = |host: &str| {
        let mut allowed = settings.allowed_hosts().into_iter();
        allowed.any(|allowed| name_in(&allowed).eq_ignore_ascii_case(name_in(host)))
    };
    let host = header_text(request.headers(), header::HOST).unwrap_or_default();
    if !is_this_machine(host) && !is_tunnel(host) {
        return false;
    }
    // Only browsers send an origin.
    let origin = request.headers().get(header::ORIGIN);
    let Some(origin) = origin.filter(|_| !request.method().is_safe()) else {
        return true;
    };
    let origin = origin.to_str().unwrap_or_default();
    match origin.strip_prefix("https://") {
        // A proxy may have put its own target in place of the host.
        Some(site) => {
            is_tunnel(site)
                && (is_this_machine(host) || name_in(site).eq_ignore_ascii_case(name_in(host)))
        }
        None => is_this_machine(host) && origin == format!("http://{host}"),
    }
}

fn is_this_machine(host: &str) -> bool {
    OWN_HOSTS
        .iter()
        .any(|own| own.eq_ignore_ascii_case(name_in(host)))
}

/// Any port will do, since a tunnel may have changed it.
fn name_in(host: &str) -> &str {
    match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    }
}

fn foreign_site(headers: &HeaderMap) -> Refusal {
    let message = phrase!("Goalpost answers only its own pages, on this machine.");
    let hint = phrase!(
        "Open the link that Goalpost printed when it started. Behind a tunnel, use HTTPS and add its name to `allowed_hosts` in config.toml."
    );
    let problem = Problem::new(ProblemKind::Forbidden, "foreign-site", message);
    Refusal::new(problem.hint(hint), locale_of(headers))
}
