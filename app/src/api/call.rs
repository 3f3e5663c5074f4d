//! One call of the API, and its reply. The untyped half is kept apart, so that the wasm has it only once.

use std::{collections::BTreeMap, marker::PhantomData};

use futures::{FutureExt, future::LocalBoxFuture};
use gloo_net::http::RequestBuilder;
use goalpost_model::{ApiError, share};
use leptos::wasm_bindgen::JsValue;
use serde::{Serialize, de::DeserializeOwned};

/// Where the browser stores the key that permits acting. Its cookie permits only reading.
pub const KEY_SETTING: &str = "goalpost.key";

/// A status and a body. The status is 0 when the server could not be reached.
pub type Reply = (u16, String);

#[derive(Default)]
pub struct Request {
    pub method: &'static str,
    pub path: String,
    pub text: Option<String>,
    file: Option<web_sys::File>,
    idempotency_key: Option<String>,
}

pub struct Call<T> {
    pub(super) request: Request,
    answer: PhantomData<T>,
}

impl<T: DeserializeOwned> Call<T> {
    pub(super) fn new(method: &'static str, path: &str) -> Self {
        Self {
            request: Request {
                method,
                path: path.to_owned(),
                ..Request::default()
            },
            answer: PhantomData,
        }
    }

    pub(super) fn get(path: &str) -> Self {
        Self::new("GET", path)
    }

    /// Empty values are left out.
    pub(super) fn query(mut self, pairs: &[(&str, &str)]) -> Self {
        self.request.path = share::filled_address(&self.request.path, pairs);
        self
    }

    pub(super) fn json(self, body: &impl Serialize) -> Self {
        self.text(serde_json::to_string(body).unwrap_or_default())
    }

    pub(super) fn text(mut self, json: String) -> Self {
        self.request.text = Some(json);
        self
    }

    pub(super) fn file(mut self, file: web_sys::File) -> Self {
        self.request.file = Some(file);
        self
    }

    pub(super) fn once(mut self, idempotency_key: String) -> Self {
        self.request.idempotency_key = Some(idempotency_key);
        self
    }

    pub async fn send(self) -> Result<T, ApiError> {
        parse(&self.request.send().await)
    }
}

impl Request {
    pub fn send(self) -> LocalBoxFuture<'static, Reply> {
        let sending = async move {
            let mut builder = RequestBuilder::new(&self.path)
                .method(self.method.parse().ok()?)
                .header("accept-language", crate::language::current().tag());
            // Read anew each time, so that signing in from another tab counts here too.
            if let Some(key) = crate::browser::setting(KEY_SETTING) {
                builder = builder.header("authorization", &format!("Bearer {key}"));
            }
            if let Some(key) = &self.idempotency_key {
                builder = builder.header("idempotency-key", key);
            }
            let request = match (self.text, self.file) {
                (Some(json), _) => builder
                    .header("content-type", "application/json")
                    .body(json),
                (_, Some(file)) => builder.body(JsValue::from(file)),
                _ => builder.build(),
            };
            let response = request.ok()?.send().await.ok()?;
            Some((response.status(), response.text().await.ok()?))
        };
        sending.map(Option::unwrap_or_default).boxed_local()
    }
}

pub fn parse<T: DeserializeOwned>(reply: &Reply) -> Result<T, ApiError> {
    serde_json::from_str(success(reply)?).map_err(|_| unreachable())
}

fn success((status, body): &Reply) -> Result<&str, ApiError> {
    match status {
        204 => Ok("null"),
        200..300 => Ok(body),
        _ => Err(serde_json::from_str(body).unwrap_or_else(|_| unreachable())),
    }
}

fn unreachable() -> ApiError {
    let (message, hint) = (
        t!("Goalpost does not answer."),
        t!("Check that it is still running, then try again."),
    );
    ApiError {
        code: "unreachable".into(),
        message,
        hint: Some(hint),
        fields: BTreeMap::new(),
    }
}
