//! One call of the API, and its reply. The untyped half is kept apart, so that the wasm has it only once.

use std::{collections::BTreeMap, marker::PhantomData};

use goalpost_model::{ApiError, share};
use leptos::{
    prelude::window,
    task::spawn_local,
    wasm_bindgen::{JsCast, JsValue},
};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Headers, RequestInit, Response};

use crate::{json, language, live::Topic, storage};

/// Where the browser stores the key that permits acting. Its cookie permits only reading.
pub const KEY_SETTING: &str = "goalpost.key";

/// A status and a body. The status is 0 when the server could not be reached.
pub type Reply = (u16, String);

#[derive(Default)]
pub struct Request {
    pub method: &'static str,
    pub path: String,
    pub topic: Topic,
    text: Option<String>,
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

    /// Says when a page that shows the answer is to ask again.
    pub(super) fn following(mut self, topic: Topic) -> Self {
        self.request.topic = topic;
        self
    }

    /// Empty values are left out.
    pub(super) fn query(mut self, pairs: &[(&str, &str)]) -> Self {
        self.request.path = share::filled_address(&self.request.path, pairs);
        self
    }

    pub(super) fn json(self, body: &impl Serialize) -> Self {
        self.text(json::write(body))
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

    pub async fn answer(self) -> Result<T, ApiError> {
        parse(&self.request.fetch().await.unwrap_or_default())
    }

    /// For a call that shows no progress and changes nothing else on the page.
    pub fn then(self, finish: impl FnOnce(Result<T, ApiError>) + 'static) {
        self.request
            .send(Box::new(move |reply| finish(parse(&reply))));
    }
}

impl Request {
    pub fn send(self, finish: Box<dyn FnOnce(Reply)>) {
        spawn_local(async move { finish(self.fetch().await.unwrap_or_default()) });
    }

    async fn fetch(self) -> Result<Reply, JsValue> {
        let headers = Headers::new()?;
        headers.set("accept-language", language::current().tag())?;
        // Read anew each time, so that signing in from another tab counts here too.
        if let Some(key) = storage::setting(KEY_SETTING) {
            headers.set("authorization", &format!("Bearer {key}"))?;
        }
        if let Some(key) = &self.idempotency_key {
            headers.set("idempotency-key", key)?;
        }
        let options = RequestInit::new();
        options.set_method(self.method);
        if let Some(json) = self.text {
            headers.set("content-type", "application/json")?;
            options.set_body(&json.into());
        } else if let Some(file) = self.file {
            options.set_body(&file);
        }
        options.set_headers(&headers);
        let sent = window().fetch_with_str_and_init(&self.path, &options);
        let response: Response = JsFuture::from(sent).await?.unchecked_into();
        let body = JsFuture::from(response.text()?).await?;
        Ok((response.status(), body.as_string().unwrap_or_default()))
    }
}

pub fn parse<T: DeserializeOwned>(reply: &Reply) -> Result<T, ApiError> {
    json::parse(success(reply)?).ok_or_else(unreachable)
}

fn success((status, body): &Reply) -> Result<&str, ApiError> {
    match status {
        204 => Ok("null"),
        200..300 => Ok(body),
        _ => Err(json::parse(body).unwrap_or_else(unreachable)),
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
