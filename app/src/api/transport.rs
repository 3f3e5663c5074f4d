//! Takes a request to the API: over HTTP in the browser, and in process on the server.

use std::{pin::Pin, sync::Arc};

use gloo_net::http::RequestBuilder;
use leptos::prelude::*;
use send_wrapper::SendWrapper;

use crate::{language, side::ON_SERVER, storage};

/// Where the browser stores its key.
pub const KEY_SETTING: &str = "goalpost.key";

#[derive(Clone)]
pub struct Request {
    pub method: &'static str,
    pub path: String,
    pub body: Option<Body>,
    pub idempotency_key: Option<String>,
}

#[derive(Clone)]
pub enum Body {
    Json(String),
    File(SendWrapper<web_sys::File>),
}

pub struct Reply {
    pub status: u16,
    pub body: String,
}

/// None if the API could not be reached.
type FutureReply = Pin<Box<dyn Future<Output = Option<Reply>> + Send>>;

/// The context through which the server answers a page's GET requests, given their paths.
#[derive(Clone)]
pub struct InProcessApi(Arc<dyn Fn(String) -> FutureReply + Send + Sync>);

impl InProcessApi {
    pub fn new<F>(get: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<Reply>> + Send + 'static,
    {
        Self(Arc::new(move |path: String| -> FutureReply {
            Box::pin(get(path))
        }))
    }
}

pub fn send(request: Request) -> FutureReply {
    if ON_SERVER {
        let InProcessApi(get) = expect_context();
        get(request.path)
    } else {
        Box::pin(SendWrapper::new(fetch(request)))
    }
}

async fn fetch(request: Request) -> Option<Reply> {
    let mut builder = RequestBuilder::new(&request.path)
        .method(request.method.parse().ok()?)
        .header("accept-language", language::current().tag());
    // Read anew each time, so that signing in from another tab counts here too.
    if let Some(key) = storage::setting(KEY_SETTING) {
        builder = builder.header("authorization", &format!("Bearer {key}"));
    }
    if let Some(key) = &request.idempotency_key {
        builder = builder.header("idempotency-key", key);
    }
    let built = match request.body {
        Some(Body::Json(json)) => builder
            .header("content-type", "application/json")
            .body(json),
        Some(Body::File(file)) => builder.body(file.take()),
        None => builder.build(),
    };
    let response = built.ok()?.send().await.ok()?;
    Some(Reply {
        status: response.status(),
        body: response.text().await.ok()?,
    })
}

/// Gives a page that the server renders the status 404.
pub fn report_missing() {
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(http::StatusCode::NOT_FOUND);
    }
}
