//! Reads a request's body and query, and refuses in the API's own format what cannot be read.

use std::fmt;

use axum::{
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::request::Parts,
};
use futures::StreamExt;
use goalpost_model::{Problem, limits::REQUEST_BYTES, phrase};
use goalpost_support::text;
use serde::de::DeserializeOwned;

use super::{headers::locale_of, refusal::Refusal};

/// A body that is too large is read up to here, so that its sender gets the refusal and not a
/// broken pipe.
const DRAINED_BYTES: usize = 64 * 1024 * 1024;

/// A request's body, within the limit.
pub struct Bytes(pub Vec<u8>);

impl<S: Sync> FromRequest<S> for Bytes {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let locale = locale_of(request.headers());
        let mut chunks = request.into_body().into_data_stream();
        let mut bytes = Vec::new();
        let mut size = 0;
        while size <= DRAINED_BYTES
            && let Some(chunk) = chunks.next().await
        {
            let chunk = chunk.map_err(|error| Refusal::new(malformed(error), locale))?;
            size += chunk.len();
            if size <= REQUEST_BYTES {
                bytes.extend_from_slice(&chunk);
            }
        }
        if size > REQUEST_BYTES {
            return Err(Refusal::new(too_large(), locale));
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
        match parse_json(&bytes) {
            Ok(body) => Ok(Self(body)),
            Err(problem) => Err(Refusal::new(problem, locale)),
        }
    }
}

/// A query string.
pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(params)) => Ok(Self(params)),
            Err(error) => Err(Refusal::new(malformed(error), locale_of(&parts.headers))),
        }
    }
}

pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let Some(text) = text::decode(body) else {
        return Err(malformed("the body is not UTF-8"));
    };
    let json = if text.trim().is_empty() { "{}" } else { &text };
    serde_json::from_str(json).map_err(|error| {
        let problem = malformed(format!("JSON body: {error}"));
        if error.to_string().contains("`recommendedDefaults`") {
            return problem.hint(phrase!(
                "In its place, send `%{field}`.",
                field = r#""workspace": "copy""#
            ));
        }
        problem
    })
}

fn malformed(error: impl fmt::Display) -> Problem {
    let message = phrase!("Cannot read the request: %{error}", error);
    let hint = phrase!("/api/openapi.json describes each request.");
    Problem::bad_input("request-invalid", message).hint(hint)
}

fn too_large() -> Problem {
    let message = phrase!("The request is over the limit of 4 MiB.");
    let hint = phrase!("Give the path of a large file or zip instead of its content.");
    Problem::too_large(message).hint(hint)
}
