//! An answer of the HTTP API, read to its end.

use std::io::Read;

use goalpost_model::ApiError;
use serde::de::DeserializeOwned;
use ureq::{Body, http};

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub text: String,
    headers: http::HeaderMap,
}

impl Response {
    pub(super) fn read(response: http::Response<Body>) -> Self {
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        body.into_reader().read_to_end(&mut bytes).unwrap();
        Self {
            status: head.status.as_u16(),
            text: String::from_utf8_lossy(&bytes).into_owned(),
            headers: head.headers,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    #[track_caller]
    pub fn json<Json: DeserializeOwned>(&self) -> Json {
        match serde_json::from_str(&self.text) {
            Ok(body) => body,
            Err(error) => panic!("unexpected body ({error}): {:.2000}", self.text),
        }
    }

    #[track_caller]
    pub fn assert_status(&self, status: u16) -> &Self {
        assert_eq!(self.status, status, "{:.2000}", self.text);
        self
    }

    /// Any 2xx.
    #[track_caller]
    pub fn assert_success(&self) -> &Self {
        assert!((200..300).contains(&self.status), "{self:?}");
        self
    }

    /// A 4xx with a code, a message and a hint, which names the cause somewhere.
    #[track_caller]
    pub fn assert_refusal(&self, cause: &str) {
        assert!((400..500).contains(&self.status), "not refused: {self:?}");
        let error: ApiError = self.json();
        assert!(!error.code.is_empty(), "no code: {error:?}");
        assert!(!error.message.is_empty(), "no message: {error:?}");
        let hint = error.hint.as_deref().unwrap_or_default();
        assert!(!hint.is_empty(), "no hint: {error:?}");
        assert!(self.text.contains(cause), "no {cause:?} in {error:?}");
    }
}
