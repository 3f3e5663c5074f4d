//! One call of the API, and its answer.

use std::{collections::BTreeMap, marker::PhantomData};

use goalpost_model::{ApiError, share};
use leptos::task::spawn_local;
use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::transport::{self, Body, Reply, Request};
use crate::live::Topic;

/// The code of the error for a call that got no answer.
pub(super) const UNREACHABLE: &str = "unreachable";

#[derive(Clone)]
pub struct Call<T> {
    pub(super) request: Request,
    pub(super) topic: Topic,
    pub(super) is_subject_of_page: bool,
    answer: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned + 'static> Call<T> {
    pub(super) fn new(method: &'static str, path: &str) -> Self {
        Self {
            request: Request {
                method,
                path: path.to_owned(),
                body: None,
                idempotency_key: None,
            },
            topic: Topic::default(),
            is_subject_of_page: false,
            answer: PhantomData,
        }
    }

    pub(super) fn get(path: &str) -> Self {
        Self::new("GET", path)
    }

    /// Says when a page that shows the answer is to ask again.
    pub fn following(mut self, topic: Topic) -> Self {
        self.topic = topic;
        self
    }

    /// For the data that a page is about: without it, the page has the status 404.
    pub fn or_not_found(mut self) -> Self {
        self.is_subject_of_page = true;
        self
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
        self.request.body = Some(Body::Json(json));
        self
    }

    pub(super) fn file(mut self, file: web_sys::File) -> Self {
        self.request.body = Some(Body::File(SendWrapper::new(file)));
        self
    }

    pub fn once(mut self, idempotency_key: String) -> Self {
        self.request.idempotency_key = Some(idempotency_key);
        self
    }

    pub(super) fn untyped(self) -> Call<Json> {
        Call {
            request: self.request,
            topic: self.topic,
            is_subject_of_page: self.is_subject_of_page,
            answer: PhantomData,
        }
    }

    pub async fn answer(self) -> Result<T, ApiError> {
        self.untyped().send().await?.read()
    }

    /// For a call that shows no progress and changes nothing else on the page.
    pub fn then(self, finish: impl FnOnce(Result<T, ApiError>) + 'static) {
        let read = |answer: Result<Json, ApiError>| finish(answer.and_then(|json| json.read()));
        self.untyped().send_then(Box::new(read));
    }
}

impl Call<Json> {
    fn send_then(self, finish: Box<dyn FnOnce(Result<Json, ApiError>)>) {
        spawn_local(async move { finish(self.send().await) });
    }

    pub(super) async fn send(self) -> Result<Json, ApiError> {
        let reply = transport::send(self.request).await;
        let Reply { status, body } = reply.ok_or_else(unreachable)?;
        if status == 404 && self.is_subject_of_page {
            transport::report_missing();
        }
        match status {
            204 => parse("null"),
            200..300 => parse(&body),
            _ => Err(parse::<ApiError>(&body)?),
        }
    }
}

/// An answer that has not yet been read as its type.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Json(Box<RawValue>);

impl Json {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        parse(self.0.get())
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        // Leptos escapes some characters of what it puts into a page.
        self.0.get() == other.0.get() || self.read::<Value>().ok() == other.read().ok()
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, ApiError> {
    serde_json::from_str(json).map_err(|_| unreachable())
}

fn unreachable() -> ApiError {
    ApiError {
        code: UNREACHABLE.into(),
        message: t!("Goalpost does not answer."),
        hint: Some(t!("Check that it is still running, then try again.")),
        fields: BTreeMap::new(),
    }
}
