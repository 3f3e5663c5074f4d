//! What every handler starts from: the engine, the reader's language, and input that has been read.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use cookie::Cookie;
use futures::StreamExt;
use goalpost_engine::{Engine, bell::Topic, text};
use goalpost_model::{Locale, Problem, ProblemKind, limits::REQUEST_BYTES, phrase};
use serde::de::DeserializeOwned;
use tokio::sync::watch;

/// A body is read on for this long past its limit, so that its sender gets the refusal and not a broken pipe.
const DRAINED_BYTES: usize = 64 * 1024 * 1024;

#[derive(Clone)]
pub struct Shared {
    engine: Arc<Engine>,
    /// Changes with every ring of the bell. The number counts the reloads of presets.
    rings: watch::Receiver<u64>,
}

impl Shared {
    pub fn new(engine: Arc<Engine>) -> Self {
        let (sender, rings) = watch::channel(0);
        engine.bell.listen(move |topic| {
            sender.send_modify(|reloads| *reloads += u64::from(topic == Topic::Presets));
            true
        });
        Self { engine, rings }
    }
}

#[derive(Clone)]
pub struct Context {
    engine: Arc<Engine>,
    pub rings: watch::Receiver<u64>,
    pub locale: Locale,
}

pub type Answer<T> = Result<Json<T>, Refusal>;

impl Context {
    /// Calls the engine, which blocks, on a thread meant for that.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Arc<Engine>, Locale) -> Result<T, Problem> + Send + 'static,
    ) -> Answer<T> {
        let (engine, locale) = (Arc::clone(&self.engine), self.locale);
        let result = tokio::task::spawn_blocking(move || work(&engine, locale))
            .await
            .unwrap_or_else(|panic| Err(Problem::internal(panic)));
        result.map(Json).map_err(|problem| Refusal(problem, locale))
    }

    /// For work that has nothing to report.
    pub async fn order(
        &self,
        work: impl FnOnce(&Arc<Engine>) -> Result<(), Problem> + Send + 'static,
    ) -> Result<StatusCode, Refusal> {
        self.ask(|engine, _| work(engine))
            .await
            .map(|_| StatusCode::NO_CONTENT)
    }
}

impl FromRequestParts<Shared> for Context {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        shared: &Shared,
    ) -> Result<Self, Self::Rejection> {
        Ok(Self {
            engine: Arc::clone(&shared.engine),
            rings: shared.rings.clone(),
            locale: locale_of(&parts.headers),
        })
    }
}

pub fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn cookie_value(headers: &HeaderMap, name: &str) -> Option<String> {
    // Another local site's cookie may hold any bytes.
    let all = String::from_utf8_lossy(headers.get(header::COOKIE)?.as_bytes());
    Cookie::split_parse_encoded(all)
        .flatten()
        .find(|cookie| cookie.name() == name)
        .map(|cookie| cookie.value().to_owned())
}

/// The language that the user switched to, else the browser's.
pub fn locale_of(headers: &HeaderMap) -> Locale {
    let chosen = cookie_value(headers, goalpost_app::LOCALE_COOKIE);
    Locale::negotiate(
        chosen
            .as_deref()
            .or(header_text(headers, header::ACCEPT_LANGUAGE))
            .unwrap_or_default(),
    )
}

pub struct Refusal(pub Problem, pub Locale);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0.kind {
            ProblemKind::BadInput => StatusCode::BAD_REQUEST,
            ProblemKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ProblemKind::NotFound => StatusCode::NOT_FOUND,
            ProblemKind::Conflict | ProblemKind::RequirementUnmet => StatusCode::CONFLICT,
            ProblemKind::Unauthorized => StatusCode::UNAUTHORIZED,
            ProblemKind::Forbidden => StatusCode::FORBIDDEN,
            ProblemKind::Unreachable => StatusCode::BAD_GATEWAY,
            ProblemKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(self.0.localize(self.1))).into_response()
    }
}

fn malformed(error: impl std::fmt::Display) -> Problem {
    Problem::bad_input(
        "request-invalid",
        phrase!("Cannot read the request: %{error}", error),
    )
    .hint(phrase!("/api/openapi.json describes each request."))
}

/// A request's body, within the limit.
pub struct Bytes(pub Vec<u8>);

impl<S: Sync> FromRequest<S> for Bytes {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let (locale, mut chunks) = (
            locale_of(request.headers()),
            request.into_body().into_data_stream(),
        );
        let (mut bytes, mut size) = (Vec::new(), 0);
        while size <= DRAINED_BYTES
            && let Some(chunk) = chunks.next().await
        {
            let chunk = chunk.map_err(|error| Refusal(malformed(error), locale))?;
            size += chunk.len();
            bytes.extend_from_slice(if size <= REQUEST_BYTES { &chunk } else { &[] });
        }
        if size > REQUEST_BYTES {
            let problem = Problem::too_large(phrase!("The request is over the limit of 4 MiB."));
            return Err(Refusal(
                problem.hint(phrase!(
                    "Give the path of a large file or zip instead of its content."
                )),
                locale,
            ));
        }
        Ok(Self(bytes))
    }
}

/// A JSON body. An empty one stands for `{}`.
pub struct Body<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let locale = locale_of(request.headers());
        let Bytes(bytes) = Bytes::from_request(request, state).await?;
        let json = text::decode(&bytes)
            .ok_or_else(|| Refusal(malformed("the body is not UTF-8"), locale))?;
        let parsed = serde_json::from_str(if json.trim().is_empty() { "{}" } else { &json });
        parsed
            .map(Self)
            .map_err(|error| Refusal(malformed(format_args!("JSON body: {error}")), locale))
    }
}

/// A query string.
pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(params)| Self(params))
            .map_err(|error| Refusal(malformed(error), locale_of(&parts.headers)))
    }
}
