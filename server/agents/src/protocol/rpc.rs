//! JSON-RPC over lines, as Codex and the Agent Client Protocol speak it.

use std::collections::HashMap;

use macro_rules_attribute::apply;
use serde_json::{Value, json};

use super::{
    json::{self, Readable, lenient},
    outbox::Outbox,
};

const METHOD_NOT_FOUND: i64 = -32601;

/// The requests that Goalpost makes in one protocol.
pub trait Call: Copy + PartialEq {
    fn method(self) -> &'static str;
}

pub enum Incoming<C> {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    Success {
        call: C,
        result: Value,
    },
    Refusal {
        call: C,
        error: RpcError,
    },
}

#[apply(lenient)]
pub struct Envelope {
    pub id: Value,
    pub method: Option<String>,
    pub params: Value,
    pub result: Value,
    pub error: Value,
}

#[apply(lenient)]
pub struct RpcError {
    pub code: Option<i64>,
    pub message: Readable,
    pub data: ErrorData,
}

#[apply(lenient)]
pub struct ErrorData {
    pub details: Readable,
    pub message: Readable,
    #[serde(rename = "errorName")]
    pub class: String,
}

impl RpcError {
    fn of_value(value: &Value) -> Self {
        let mut error: Self = json::read(value);
        if error.message.0.is_empty() {
            error.message = Readable(json::readable(value));
        }
        error
    }

    pub fn text(&self) -> String {
        let data = &self.data;
        let text = format!("{} {}{}", self.message.0, data.details.0, data.message.0);
        text.trim().to_owned()
    }
}

pub struct Rpc<C> {
    last_id: u64,
    unanswered: HashMap<u64, C>,
}

impl<C> Default for Rpc<C> {
    fn default() -> Self {
        Self {
            last_id: 0,
            unanswered: HashMap::new(),
        }
    }
}

impl<C: Call> Rpc<C> {
    pub fn call(&mut self, call: C, params: &Value, out: &mut Outbox) {
        self.last_id += 1;
        let id = self.last_id;
        self.unanswered.insert(id, call);
        out.write(
            &json!({ "jsonrpc": "2.0", "id": id, "method": call.method(), "params": params }),
        );
    }

    pub fn awaits(&self, call: C) -> bool {
        self.unanswered
            .values()
            .any(|unanswered| *unanswered == call)
    }

    /// None for a line that is not part of the protocol.
    pub fn read(&mut self, line: &str) -> Option<Incoming<C>> {
        let Envelope {
            id,
            method,
            params,
            result,
            error,
        } = json::read(&json::object(line)?);
        // Both sides count their ids from 1, so the method tells whose message this is.
        if let Some(method) = method {
            if id.is_null() {
                return Some(Incoming::Notification { method, params });
            }
            return Some(Incoming::Request { id, method, params });
        }
        let call = self.unanswered.remove(&id.as_u64()?)?;
        if error.is_null() {
            return Some(Incoming::Success { call, result });
        }
        let error = RpcError::of_value(&error);
        Some(Incoming::Refusal { call, error })
    }
}

pub fn answer(id: &Value, result: &Value, out: &mut Outbox) {
    out.write(&json!({ "jsonrpc": "2.0", "id": id, "result": result }));
}

pub fn answer_unknown(id: &Value, out: &mut Outbox) {
    let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
    out.write(&json!({ "jsonrpc": "2.0", "id": id, "error": error }));
}

/// How Goalpost introduces itself.
pub fn client_info() -> Value {
    json!({ "name": "goalpost", "version": env!("CARGO_PKG_VERSION") })
}
