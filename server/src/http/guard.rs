//! This server runs programs, so it answers only its own site and whoever has the token.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use cookie::{Cookie, SameSite, time::Duration};
use goalpost_model::{Problem, ProblemKind, phrase, share};
use subtle::ConstantTimeEq;

use super::{
    context::{Refusal, cookie_value, header_text, locale_of},
    pages,
};

const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
/// A page replaces the policy with its own.
const STANDING_HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    token: String,
    /// Cookies do not tell ports apart, so the name does.
    cookie_name: String,
}

impl Guard {
    pub fn new(token: String, port: u16) -> Self {
        Self {
            token,
            cookie_name: format!("goalpost_{port}"),
        }
    }

    fn accepts(&self, offered: &str) -> bool {
        offered.as_bytes().ct_eq(self.token.as_bytes()).into()
    }
}

pub async fn require_own_site(request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = header_text(headers, header::HOST).unwrap_or_default();
    // Any port will do, since a tunnel may have changed it.
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    let has_own_origin = headers
        .get(header::ORIGIN)
        .is_none_or(|origin| *origin == *format!("http://{host}"));
    let mut response = if OWN_HOSTS.iter().any(|own| own.eq_ignore_ascii_case(name))
        && (request.method().is_safe() || has_own_origin)
    {
        next.run(request).await
    } else {
        let problem = Problem::new(
            ProblemKind::Forbidden,
            "foreign-site",
            phrase!("Goalpost answers only its own pages, on this machine."),
        );
        Refusal(
            problem.hint(phrase!(
                "Open the link that Goalpost printed when it started."
            )),
            locale_of(headers),
        )
        .into_response()
    };
    for (name, value) in STANDING_HEADERS {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

pub async fn require_token(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let (headers, path) = (request.headers(), request.uri().path());
    let is_api = path.starts_with("/api/");
    let query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let (tokens, rest): (Vec<_>, Vec<_>) =
        query.partition(|(name, value)| name == "token" && guard.accepts(value));
    if !is_api && !tokens.is_empty() && share::is_local_path(path) {
        // Lax, so that a link from elsewhere opens signed in. No GET changes anything.
        let cookie = Cookie::build((&guard.cookie_name, &guard.token))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .max_age(Duration::days(365));
        let target = share::address(
            path,
            rest.iter()
                .map(|(name, value)| (name.as_ref(), value.as_ref())),
        );
        return (
            [(header::SET_COOKIE, cookie.build().encoded().to_string())],
            Redirect::to(&target),
        )
            .into_response();
    }
    let bearer = header_text(headers, header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let offered = [
        bearer.map(|(_, token)| token.trim().to_owned()),
        cookie_value(headers, &guard.cookie_name),
    ];
    if offered.iter().flatten().any(|token| guard.accepts(token)) {
        next.run(request).await
    } else if is_api {
        let problem = Problem::new(
            ProblemKind::Unauthorized,
            "token-needed",
            phrase!("This needs Goalpost's access token."),
        );
        Refusal(
            problem.hint(phrase!(
                "Open the link that Goalpost printed when it started."
            )),
            locale_of(headers),
        )
        .into_response()
    } else {
        (
            StatusCode::UNAUTHORIZED,
            pages::signed_out(locale_of(headers)),
        )
            .into_response()
    }
}
